"""Running a claimed job to its next resting state."""

import logging
import os
import shutil
import socket
import threading
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from django.conf import settings
from django.contrib.auth.models import User
from django.db import DatabaseError, OperationalError, connection, transaction
from django.db.models.functions import Now
from django.utils.module_loading import import_string

from locator.errors import InputError
from locator.models.accounts import account_folder
from locator.models.jobs import ACTIVE, Job
from locator.services.jobs import queue
from locator.services.jobs.context import Context, Split, Superseded
from locator.services.jobs.control import stop
from locator.services.jobs.kinds import KINDS
from locator.services.storage import DISK_FULL, is_disk_full

MAX_INTERRUPTIONS = 3
KEEPS_CRASHING = (
    f"This stopped its worker {MAX_INTERRUPTIONS} times, so it was not started again. "
    "The server may have too little memory for it."
)

logger = logging.getLogger(__name__)


def run(job: Job, *, raise_bugs: bool = False) -> None:
    context = Context(job)
    try:
        if job.interruptions >= MAX_INTERRUPTIONS:
            raise InputError(KEEPS_CRASHING)
        with _heartbeat(context):
            _record(context, import_string(job.step or KINDS[job.kind].handler)(context))
    except Superseded:
        pass
    except InputError as error:
        _fail(context, str(error))
    except (KeyboardInterrupt, SystemExit):
        queue.release(context.own_row(), blame=False)
        raise
    except BaseException as error:  # a panic in a Rust library is not an Exception
        if raise_bugs:
            raise
        _handle_unexpected(context, error)
    if not User.objects.filter(pk=job.owner_id, account__deleting=False).exists():
        shutil.rmtree(account_folder(job.owner_id), ignore_errors=True)  # files written since the account went
    queue.join_parts()


def run_pending(owner: User | None = None, *, raise_bugs: bool = False) -> None:
    """Run jobs (one owner's, or all) in this process, beside any workers, until none is left unfinished."""
    scope = {"owner": owner} if owner else {}
    while Job.objects.filter(state__in=ACTIVE, **scope).exists():
        if job := queue.claim(queue.ready().filter(**scope), f"command-{os.getpid()}@{socket.gethostname()}"):
            run(job, raise_bugs=raise_bugs)
        else:
            time.sleep(0.1)
            queue.sweep()


def _record(context: Context, outcome: Split | dict | None) -> None:
    job = context.job
    if isinstance(outcome, Split) and job.parent_id:
        raise TypeError("A part cannot be split.")
    with context.writing():
        job.parts.all().delete()
        if not isinstance(outcome, Split):
            context.update(
                state=Job.State.DONE, attempt=None, progress=1, message="", result=outcome or {}, finished=Now()
            )
            return
        Job.objects.bulk_create(
            Job(owner=job.owner, kind=job.kind, parent=job, quick=job.quick, step=_path(outcome.step), params=params)
            for params in outcome.parts
        )
        context.update(
            state=Job.State.SPLIT,
            attempt=uuid.uuid4(),  # held by nobody: it tells this split from a later one
            step=_path(outcome.then),
            parts_end_at=outcome.ends_at,
            interruptions=0,
            **({"message": outcome.message} if outcome.message else {}),
        )


def _path(function: Callable) -> str:
    return f"{function.__module__}.{function.__name__}"


def _handle_unexpected(context: Context, error: BaseException) -> None:
    if connection.connection is not None and not connection.is_usable():
        # The database went away, which is not the job's fault: it runs again when its lease is over.
        connection.close()
        logger.warning("The database connection was lost during %s.", context.job)
    elif is_disk_full(error):
        logger.error("The disk is full: %s failed.", context.job)
        _fail(context, DISK_FULL)
    elif isinstance(error, OperationalError) and context.job.interruptions < MAX_INTERRUPTIONS - 1:
        logger.warning("%s met a deadlock or a busy database, and will run again.", context.job)
        queue.release(context.own_row(), blame=True)
    elif context.own_row().exists():  # else it tripped over the deletion or cancellation that superseded it
        logger.error("%s failed.", context.job, exc_info=error)
        _fail(context, f"GeoPlace ran into a fault of its own ({type(error).__name__}). The server's log says where.")


def _fail(context: Context, reason: str) -> None:
    """A part that fails takes its whole job with it."""
    job = context.job
    with suppress(Superseded), transaction.atomic():
        # The whole job's row is locked before a part's, in the order that cancelling takes.
        list(Job.objects.select_for_update().filter(pk=job.parent_id or job.pk))
        context.update()
        stop(job.parent_id or job.pk, Job.State.FAILED, reason)


@contextmanager
def _heartbeat(context: Context) -> Iterator[None]:
    """Keep the lease while the handler is busy, whether or not it reports progress."""
    over = threading.Event()

    def beat() -> None:
        while not over.wait(settings.JOB_LEASE_SECONDS / 6):
            with suppress(DatabaseError, Superseded):
                context.update()
            connection.close()

    threading.Thread(target=beat, daemon=True).start()
    try:
        yield
    finally:
        over.set()
