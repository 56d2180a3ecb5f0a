"""Asking for work, and stopping or repeating it."""

from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models.functions import Now
from django.utils.module_loading import import_string

from locator.models.jobs import ACTIVE, STOPPED, Job
from locator.services.jobs.kinds import KINDS
from locator.services.jobs.waking import wake_workers


def enqueue(kind: str, owner: User, params: dict[str, Any] | None = None, *, quick: bool = False) -> Job:
    """Store a job, in the caller's transaction. `quick` promises work of seconds, for which a worker is kept free."""
    job = Job.objects.create(kind=kind, owner=owner, params=params or {}, quick=quick, turn=KINDS[kind].turn)
    transaction.on_commit(wake_workers)
    return job


def cancel(job: Job) -> None:
    """Once this returns, no attempt at the job can write any more."""
    stop(job.pk, Job.State.CANCELLED)


@transaction.atomic
def stop(job_id: int, state: Job.State, error: str = "") -> None:
    ending = {"state": state, "attempt": None, "finished": Now()}
    if Job.objects.filter(pk=job_id, state__in=ACTIVE).update(error=error, **ending):
        Job.objects.filter(parent=job_id, state__in=ACTIVE).update(**ending)


@transaction.atomic
def retry(job: Job) -> None:
    """Run a failed or cancelled job again from the top."""
    if Job.objects.filter(pk=job.pk, state__in=STOPPED, dismissed=False).update(
        state=Job.State.QUEUED, step="", interruptions=0, progress=0, message="", error="", started=None, finished=None
    ):
        job.parts.all().delete()
        transaction.on_commit(wake_workers)


@transaction.atomic
def dismiss(job: Job) -> None:
    """Give up on a failed or cancelled job."""
    clean_up = KINDS[job.kind].on_dismiss
    if Job.objects.filter(pk=job.pk, state__in=STOPPED, dismissed=False).update(dismissed=True) and clean_up:
        import_string(clean_up)(job)
