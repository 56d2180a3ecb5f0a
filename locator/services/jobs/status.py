"""A job as its owner sees it."""

from typing import Any

from django.db.models import Avg

from locator.models.jobs import Job, Worker
from locator.services.jobs.kinds import KINDS
from locator.services.jobs.queue import lease_start


def status(job: Job) -> dict[str, Any]:
    return {
        "id": job.pk,
        "kind": job.kind,
        "title": KINDS[job.kind].title,
        "state": Job.State.RUNNING if job.state == Job.State.SPLIT else job.state,
        "active": job.active,
        "stopped": job.stopped and not job.dismissed,
        "progress": round(_progress(job), 3),
        "message": _message(job),
        "result": job.result,
    }


def worker_answers() -> bool:
    """Whether a worker that takes any kind of job is alive."""
    return Worker.objects.filter(quick_only=False, seen__gte=lease_start()).exists()


def _progress(job: Job) -> float:
    if job.state != Job.State.SPLIT:
        return job.progress
    parts_done = job.parts.aggregate(mean=Avg("progress"))["mean"] or 0
    return job.progress + parts_done * max(job.parts_end_at - job.progress, 0)


def _message(job: Job) -> str:
    if not job.active:
        return job.error or f"{job.get_state_display()}."
    if not (worker_answers() or job.owner.jobs.filter(state=Job.State.RUNNING, heartbeat__gte=lease_start()).exists()):
        return "Waiting for a worker to start. Nothing is lost: this carries on by itself when one does."
    if job.state == Job.State.QUEUED and job.interruptions:
        return "Was interrupted, and is about to carry on…"
    return job.message or ("Working…" if job.started else "Waiting for its turn…")
