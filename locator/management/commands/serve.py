from argparse import ArgumentParser
from typing import Any

from geoplace_web.server import create_server, listen, warm_up
from geoplace_web.supervisor import exit_on_sigterm
from locator.management.base import GeoPlaceCommand
from locator.services import schema


class Command(GeoPlaceCommand):
    help = "Runs the web server alone, for hosting behind an HTTPS proxy. Jobs need the worker command."
    example = "geoplace serve --port 8000"

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--host", default="127.0.0.1", help="the address to listen on; default: %(default)s")
        parser.add_argument("--port", type=int, default=8000, help="default: %(default)s")
        parser.add_argument(
            "--proxy", default="127.0.0.1", help="the address whose X-Forwarded headers count; default: %(default)s"
        )

    def handle(self, *args: Any, host: str, port: int, proxy: str, **options: Any) -> None:
        exit_on_sigterm()
        schema.require_current()
        with listen(host, port) as listener:
            warm_up()
            server = create_server(listener, proxy)
            self.note(f"Serving on http://{host}:{listener.getsockname()[1]}")
            server.run()
