"""What a worker process does: work when woken, and keep watch over the queue meanwhile."""

import logging
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field

from django.conf import settings
from django.db import Error, close_old_connections, connection
from django.db.models import QuerySet
from django.db.models.functions import Now

from locator.models.jobs import Job, Worker
from locator.services.jobs import queue
from locator.services.jobs.running import run
from locator.services.jobs.waking import wake_workers

SECONDS_BETWEEN_TIDYING = 600

logger = logging.getLogger(__name__)


@dataclass
class ThisWorker:
    name: str
    quick_only: bool
    busy: threading.Lock = field(default_factory=threading.Lock)

    def candidates(self) -> QuerySet[Job]:
        return queue.ready().filter(quick=True) if self.quick_only else queue.ready()


def work(worker: ThisWorker) -> None:
    """Run jobs until none is ready. Each claim chooses afresh among all owners."""
    close_old_connections()
    with worker.busy:
        while job := queue.claim(worker.candidates(), worker.name):
            wake_workers()  # for whatever else is ready
            run(job)
    wake_workers()


def keep_watch(worker: ThisWorker, tidy: Callable[[], None]) -> None:
    """Forever: show a sign of life, recover the jobs of silent workers, and make up for lost messages."""
    pause = min(2.0, settings.JOB_LEASE_SECONDS / 4)
    watching_since = last_round = time.time()
    last_tidied = 0.0
    while True:
        try:
            _show_life(worker)
            # After a laptop's sleep or a database outage every job looks dead: give their workers time to say not.
            if time.time() - last_round > settings.JOB_LEASE_SECONDS / 2:
                watching_since = time.time()
            last_round = time.time()
            if last_round - watching_since > settings.JOB_LEASE_SECONDS / 3:
                queue.sweep()
            if not worker.busy.locked() and worker.candidates().exists():
                wake_workers()
            if not worker.quick_only and last_round - last_tidied > SECONDS_BETWEEN_TIDYING:
                last_tidied = last_round
                threading.Thread(target=tidy, daemon=True).start()
        except Error as error:
            logger.warning("Worker %s cannot use the database (%s).", worker.name, type(error).__name__)
            connection.close()
        time.sleep(pause)


def _show_life(worker: ThisWorker) -> None:
    if not Worker.objects.filter(name=worker.name).update(seen=Now()):
        Worker.objects.create(name=worker.name, quick_only=worker.quick_only, seen=Now())


def worker_ended(name: str, *, crashed: bool) -> None:
    """Hand on a worker's job at once, without waiting for its lease to run out."""
    queue.release(Job.objects.filter(worker=name), blame=crashed)
    Worker.objects.filter(name=name).delete()
