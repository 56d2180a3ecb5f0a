"""One Celery worker, in a process of its own."""

import multiprocessing
import os
import signal
import threading

import django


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
    queues = [waking.QUICK_QUEUE] if quick_only else [waking.QUICK_QUEUE, waking.BULK_QUEUE]
    # The solo pool, because Polars does not survive a fork.
    app.WorkController(
        hostname=name, pool_cls="solo", concurrency=1, queues=queues, without_mingle=True, without_gossip=True
    ).start()


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
