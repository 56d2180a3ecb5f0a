"""Which job runs next, and what happens to those whose worker went away."""

import uuid
from datetime import timedelta

from django.conf import settings
from django.db import IntegrityError, transaction
from django.db.models import Count, Exists, F, Max, OuterRef, Q, QuerySet
from django.db.models.functions import Coalesce, Now

from locator.models.jobs import ACTIVE, Job


def lease_start() -> Now:
    """Older signs of life do not count. By the database's clock, since the hosts' clocks may differ."""
    return Now() - timedelta(seconds=settings.JOB_LEASE_SECONDS)  # type: ignore[return-value]


def ready() -> QuerySet[Job]:
    """Queued jobs that wait for nothing but a worker."""
    ahead = Job.objects.filter(
        Q(pk__lt=OuterRef("pk")) | Q(started__isnull=False),
        owner=OuterRef("owner"),
        turn=OuterRef("turn"),
        state__in=ACTIVE,
    )
    return Job.objects.filter(Q(turn="") | Q(started__isnull=False) | ~Exists(ahead), state=Job.State.QUEUED)


def claim(candidates: QuerySet[Job], worker: str) -> Job | None:
    """Take the next job of the owner who has the fewest running, and among those has waited longest."""
    while owner_id := _next_owner(candidates):
        # Whole jobs before parts, so that an owner's new request does not wait for all of their earlier one.
        order = ("-quick", F("parent_id").asc(nulls_first=True), "pk")
        job_id = candidates.filter(owner=owner_id).order_by(*order).values_list("pk", flat=True).first()
        attempt = uuid.uuid4()
        try:
            with transaction.atomic():
                Job.objects.filter(pk=job_id or 0, state=Job.State.QUEUED).update(
                    state=Job.State.RUNNING,
                    attempt=attempt,
                    worker=worker,
                    heartbeat=Now(),
                    started=Coalesce("started", Now()),
                )
        except IntegrityError:
            continue  # another worker has just started a job with the same turn
        if job := Job.objects.select_related("owner").filter(pk=job_id or 0, attempt=attempt).first():
            return job
    return None


def _next_owner(candidates: QuerySet[Job]) -> int | None:
    return (
        Job.objects.filter(owner__in=candidates.values("owner"))
        .values("owner")
        .annotate(running=Count("pk", filter=Q(state=Job.State.RUNNING)), served=Max("heartbeat"))
        .order_by("running", F("served").asc(nulls_first=True), "owner")
        .values_list("owner", flat=True)
        .first()
    )


def join_parts() -> None:
    """Queue the next step of each job whose parts are all done."""
    unfinished = Job.objects.filter(parent=OuterRef("pk")).exclude(state=Job.State.DONE)
    for job in Job.objects.filter(~Exists(unfinished), state=Job.State.SPLIT):
        same_split = Job.objects.filter(pk=job.pk, state=Job.State.SPLIT, attempt=job.attempt)
        same_split.update(state=Job.State.QUEUED, attempt=None, progress=F("parts_end_at"))


def release(jobs: QuerySet[Job], *, blame: bool) -> None:
    """Take running jobs from their workers and queue them again. With `blame`, the job may be what killed it."""
    running = jobs.filter(state=Job.State.RUNNING)
    if running.exists():  # most sweeps find nothing, and should not wait for SQLite's write lock
        running.update(state=Job.State.QUEUED, attempt=None, interruptions=F("interruptions") + int(blame))


def sweep() -> None:
    release(Job.objects.filter(heartbeat__lt=lease_start()), blame=True)
    join_parts()
