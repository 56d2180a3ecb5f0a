"""The web server."""

import errno
import socket
from importlib import import_module
from typing import Any

import waitress
from django.conf import settings

from geoplace_web import request_bodies
from locator.errors import InputError
from locator.services import storage

LARGEST_REQUEST = 64 * 2**30  # above any export; the readers have limits of their own


def listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OverflowError:
        raise InputError(f"{port} is not a port: they go up to 65535.") from None
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise InputError(f"Port {port} is in use by another program. Choose another with --port.") from None
        raise


def warm_up() -> None:
    """Load what the first request would otherwise wait for, building the built-in model if need be."""
    from locator.placing.model import builtin_model

    import_module(settings.ROOT_URLCONF)
    builtin_model()


def create_server(listener: socket.socket, proxy: str = "") -> Any:
    """Only `proxy` is believed about the visitor's address and about HTTPS."""
    from geoplace_web.wsgi import application

    storage.keep_temporary_files_private()
    trust = {"trusted_proxy": proxy, "trusted_proxy_headers": "x-forwarded-for x-forwarded-proto"} if proxy else {}
    server = waitress.create_server(
        application,
        sockets=[listener],
        threads=8,
        connection_limit=500,
        max_request_body_size=LARGEST_REQUEST,
        ident="GeoPlace",
        **trust,
    )
    server.channel_class = request_bodies.Channel
    return server
