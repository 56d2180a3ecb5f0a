"""One Celery worker, in a process of its own."""

import gc
import multiprocessing
import os
import signal
import threading
import time

import django
from django.utils.module_loading import import_string

SECONDS_BEFORE_WARMING = 2  # the web server is starting too, and goes first


def main(name: str, quick_only: bool) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches the supervisor too, which stops us
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    django.setup()
    from geoplace_web.celery import app
    from locator.services import housekeeping, storage
    from locator.services.jobs import waking, workers

    storage.keep_temporary_files_private()
    this_worker = app.conf.geoplace_worker = workers.ThisWorker(name, quick_only)
    threading.Thread(target=workers.keep_watch, args=[this_worker, housekeeping.tidy], daemon=True).start()
    threading.Thread(target=_warm_up_when_idle, args=[this_worker.busy], daemon=True).start()
    queues = [waking.QUICK_QUEUE] if quick_only else [waking.QUICK_QUEUE, waking.BULK_QUEUE]
    # The solo pool, because Polars does not survive a fork.
    app.WorkController(
        hostname=name, pool_cls="solo", concurrency=1, queues=queues, without_mingle=True, without_gossip=True
    ).start()


def warm_up() -> None:
    """Load what the first import or correction would otherwise wait a second for."""
    from locator.placing.model import builtin_model
    from locator.services.jobs.kinds import KINDS

    for kind in ("import", "estimate"):
        import_string(KINDS[kind].handler)
    builtin_model().gazetteer.describe([0], [0], [1])  # builds the index of towns
    gc.freeze()  # or every full collection would go through all that was just loaded


def _warm_up_when_idle(busy: threading.Lock) -> None:
    time.sleep(SECONDS_BEFORE_WARMING)
    with busy:
        warm_up()


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
