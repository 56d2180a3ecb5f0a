"""kombu's filesystem transport, made to survive the half-written files that a crash or a full disk leaves."""

from queue import Empty
from typing import Any

from kombu.transport import filesystem


class Channel(filesystem.Channel):
    supports_fanout = False  # and so no routing table on disk to be damaged

    def _get(self, queue: str, timeout: float | None = None) -> Any:
        try:
            return super()._get(queue)
        except ValueError as error:
            # A message only says "look for work", and is sent again for as long as work waits.
            raise Empty from error


class Transport(filesystem.Transport):
    Channel = Channel
    polling_interval = 0.1
