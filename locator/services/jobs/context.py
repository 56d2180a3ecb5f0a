"""What a handler is given, and what it can return."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

from django.db import transaction
from django.db.models import QuerySet
from django.db.models.functions import Now

from locator.models.jobs import Job

SECONDS_BETWEEN_REPORTS = 0.25


class Superseded(Exception):
    """The job was cancelled, deleted or given to another worker. Let this pass: the attempt ends quietly."""


class Split(NamedTuple):
    """Run `step` once for each of `parts` (its params), on any workers; then `then`, with the job's own params.

    Both are module-level functions that take a `Context`. `then` may split again; a part may not.
    """

    step: Callable[["Context"], Any]
    parts: Sequence[dict[str, Any]]
    then: Callable[["Context"], Any]
    message: str = ""
    ends_at: float = 0.98  # where the progress bar stands when all parts are done


class Context:
    """One attempt at a job or a part."""

    def __init__(self, job: Job) -> None:
        self.job = job
        self.owner = job.owner
        self.params: dict[str, Any] = job.params
        self._reported = (0.0, "")

    def own_row(self) -> QuerySet[Job]:
        """The job's row, for as long as this attempt holds it."""
        return Job.objects.filter(pk=self.job.pk, attempt=self.job.attempt)

    def update(self, **fields: Any) -> None:
        if not self.own_row().update(heartbeat=Now(), **fields):
            raise Superseded

    def check(self) -> None:
        if not self.own_row().exists():
            raise Superseded

    def progress(self, fraction: float, message: str = "") -> None:
        """Move the bar, and stop here if superseded. Cheap enough to call in a loop."""
        when, last_message = self._reported
        message = message or last_message
        if message != last_message or time.monotonic() - when >= SECONDS_BETWEEN_REPORTS:
            self.update(progress=min(max(float(fraction), 0.0), 1.0), message=message[:200])
            self._reported = (time.monotonic(), message)

    @contextmanager
    def writing(self) -> Iterator[None]:
        """A transaction that only the job's current attempt can open. Keep it short: SQLite has one writer."""
        with transaction.atomic():
            self.update()  # also locks the row, so the job cannot change hands before the commit
            yield

    def part_results(self) -> list[dict[str, Any]]:
        """What the parts of the latest split returned, in their order."""
        return list(self.job.parts.order_by("pk").values_list("result", flat=True))
