"""The claim that a running `start` command has on its data folder."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings
from filelock import FileLock, Timeout

from locator.errors import InputError


def _lock() -> FileLock:
    """The operating system drops it when the process ends, however it ends."""
    return FileLock(settings.DATA_DIR / "start.lock", timeout=0.2)


@contextmanager
def sole_server() -> Iterator[None]:
    try:
        held = _lock().acquire()
    except Timeout:
        raise InputError(
            f"GeoPlace is already running on {settings.DATA_DIR}, at {running_address() or 'an address to come'}. "
            "The signin command prints a new link to it."
        ) from None
    with held:
        yield


def announce(address: str) -> None:
    (settings.DATA_DIR / "start.address").write_text(address)


def running_address() -> str:
    """Empty unless `start` is running."""
    try:
        with _lock():
            return ""
    except Timeout:
        path = settings.DATA_DIR / "start.address"
        return path.read_text() if path.exists() else ""
