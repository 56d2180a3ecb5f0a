"""waitress saves a request's whole body before Django sees any of it, so two refusals have to be made here."""

from contextlib import suppress

from django.conf import settings
from django.contrib.auth import SESSION_KEY
from django.contrib.sessions.backends.db import SessionStore
from django.db import connection
from django.http import parse_cookie
from waitress.channel import HTTPChannel
from waitress.parser import HTTPRequestParser
from waitress.utilities import Error

from locator.services.storage import DISK_FULL, is_disk_full

LARGEST_FROM_STRANGERS = 256 * 1024


class SignedOut(Error):
    code, reason = 403, "Forbidden"


class NoRoom(Error):
    code, reason = 507, "Insufficient Storage"


class Nowhere:
    """Takes the rest of a refused body: a browser reads no answer until it has sent everything."""

    def append(self, data: bytes) -> None:
        pass

    def close(self) -> None:
        pass

    def __len__(self) -> int:
        return 0


class Parser(HTTPRequestParser):
    refusal: Error | None = None

    def received(self, data: bytes) -> int:
        before = self.body_bytes_received
        try:
            consumed = super().received(data)
        except OSError as error:
            if not is_disk_full(error):
                raise
            self._refuse(NoRoom(DISK_FULL))
            consumed = super().received(data)
        if before <= LARGEST_FROM_STRANGERS < self.body_bytes_received and not self._signed_in():
            self._refuse(SignedOut("Sign in before sending files."))
        if self.completed and self.refusal:
            self.error = self.refusal
        return consumed

    def _refuse(self, refusal: Error) -> None:
        with suppress(OSError):
            self.close()
        self.body_rcv.buf, self.refusal = Nowhere(), refusal

    def _signed_in(self) -> bool:
        key = parse_cookie(self.headers.get("COOKIE", "")).get(settings.SESSION_COOKIE_NAME)
        try:
            return SESSION_KEY in SessionStore(key)
        finally:
            connection.close()


class Channel(HTTPChannel):
    parser_class = Parser
