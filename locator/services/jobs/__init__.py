"""Background work that survives being killed at any moment.

A handler takes a `Context` and returns its result (a JSON dict or None), or a `Split` to spread the rest over the
workers. It may be run again from the top at any time, so it must be idempotent, and it writes to the database only
inside `context.writing()`. An `InputError` fails the job with that message.
"""

from locator.services.jobs.context import Context, Split, Superseded
from locator.services.jobs.control import cancel, dismiss, enqueue, retry
from locator.services.jobs.running import run_pending
from locator.services.jobs.status import status

__all__ = ["Context", "Split", "Superseded", "cancel", "dismiss", "enqueue", "retry", "run_pending", "status"]
