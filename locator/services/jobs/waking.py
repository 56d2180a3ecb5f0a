"""Telling the workers, through the broker, that there is work."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from locator.services.jobs.queue import ready

QUICK_QUEUE = "quick"
BULK_QUEUE = "bulk"
TASK_NAME = "geoplace.work"

logger = logging.getLogger(__name__)


def wake_workers() -> None:
    """Losing the message is harmless: idle workers send it again for as long as a job is ready."""
    for quick in ready().values_list("quick", flat=True).distinct():
        _send_wake_up(QUICK_QUEUE if quick else BULK_QUEUE)


def _send_wake_up(queue: str) -> None:
    try:
        with _connect() as (app, broker):
            app.send_task(TASK_NAME, queue=queue, connection=broker)
    except Exception as error:  # each transport has errors of its own
        logger.warning("The broker does not answer (%s). Jobs will wait for it.", type(error).__name__)


def broker_answers() -> bool:
    try:
        with _connect() as (_, broker):
            broker.default_channel.queue_declare(BULK_QUEUE)
    except Exception:
        return False
    return True


@contextmanager
def _connect() -> Iterator[tuple[Any, Any]]:
    """A connection that fails at once, since a page may be waiting."""
    from geoplace_web.celery import app  # slow to import

    with app.connection_for_write(transport_options={"max_retries": 0, "socket_timeout": 2}) as broker:
        yield app, broker
