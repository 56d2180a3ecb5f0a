import logging
import traceback
from typing import Any


class PrivateFormatter(logging.Formatter):
    """Logs where an exception arose, but not its message, which may quote a post or a position."""

    def formatException(self, ei: Any) -> str:
        return "".join(_describe(ei[1])).rstrip()


def _describe(error: BaseException | None) -> list[str]:
    if error is None:
        return []
    name = f"{type(error).__module__}.{type(error).__qualname__}"
    system_reason = f": {error.strerror}" if isinstance(error, OSError) and error.strerror else ""
    cause = error.__cause__ if error.__cause__ is not error else None
    return [*_describe(cause), "Traceback:\n", *traceback.format_tb(error.__traceback__), f"{name}{system_reason}\n"]
