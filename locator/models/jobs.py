from django.contrib.auth.models import User
from django.db import models


class Job(models.Model):
    """A piece of background work, or one part of it. This table is the queue."""

    class State(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        SPLIT = "split", "Running in parts"
        DONE = "done"
        FAILED = "failed"
        CANCELLED = "cancelled"

    owner = models.ForeignKey(User, models.CASCADE, related_name="jobs")
    kind = models.CharField(max_length=40)
    params = models.JSONField(default=dict)
    parent = models.ForeignKey("self", models.CASCADE, null=True, blank=True, related_name="parts")
    step = models.CharField(max_length=200, blank=True)  # dotted path of what runs next; blank: the kind's handler
    quick = models.BooleanField(default=False)
    turn = models.CharField(max_length=40, blank=True)  # an owner's jobs with the same turn run one at a time

    state = models.CharField(max_length=10, choices=State, default=State.QUEUED)
    attempt = models.UUIDField(null=True, blank=True)  # only the holder of this token may write for the job
    worker = models.CharField(max_length=200, blank=True)
    heartbeat = models.DateTimeField(null=True, blank=True)
    interruptions = models.PositiveSmallIntegerField(default=0)

    progress = models.FloatField(default=0)
    parts_end_at = models.FloatField(default=1)  # what `progress` will be when the parts are done
    message = models.CharField(max_length=200, blank=True)
    result = models.JSONField(default=dict)
    error = models.TextField(blank=True)
    dismissed = models.BooleanField(default=False)

    created = models.DateTimeField(auto_now_add=True)
    started = models.DateTimeField(null=True, blank=True)
    finished = models.DateTimeField(null=True, blank=True)

    class Meta:
        indexes = [models.Index(fields=["state"]), models.Index(fields=["owner", "heartbeat"])]
        constraints = [
            models.UniqueConstraint(
                fields=["owner", "turn"],
                condition=models.Q(started__isnull=False, finished__isnull=True) & ~models.Q(turn=""),
                name="one_job_per_turn",
            )
        ]

    def __str__(self) -> str:
        return f"{self.kind} job {self.pk}"

    @property
    def active(self) -> bool:
        return self.state in ACTIVE

    @property
    def stopped(self) -> bool:
        return self.state in STOPPED


ACTIVE = (Job.State.QUEUED, Job.State.RUNNING, Job.State.SPLIT)
STOPPED = (Job.State.FAILED, Job.State.CANCELLED)


class Worker(models.Model):
    """The last sign of life from a worker process."""

    name = models.CharField(max_length=200, primary_key=True)
    quick_only = models.BooleanField()
    seen = models.DateTimeField()

    def __str__(self) -> str:
        return self.name
