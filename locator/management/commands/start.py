import threading
from argparse import ArgumentParser
from typing import Any

from django.conf import settings

from geoplace_web import local
from geoplace_web.server import create_server, listen, warm_up
from geoplace_web.supervisor import Supervisor, default_worker_count, exit_on_sigterm
from locator.management.base import GeoPlaceCommand, positive
from locator.services import links, schema
from locator.services.accounts import local_user


class Command(GeoPlaceCommand):
    help = "Runs GeoPlace on this computer, with its workers, and prints a link that signs you in."
    example = "geoplace start --port 8080"

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--port", type=int, default=8000, help="default: 8000; 0 takes any free port")
        parser.add_argument("--workers", type=positive, default=default_worker_count(), help="default: %(default)s")

    def handle(self, *args: Any, port: int, workers: int, **options: Any) -> None:
        exit_on_sigterm()
        with local.sole_server(), listen("127.0.0.1", port) as listener:
            address = f"http://127.0.0.1:{listener.getsockname()[1]}"
            local.announce(address)
            if schema.migrate():
                self._warm_up()
            server = create_server(listener)
            self.note(f'GeoPlace keeps its data in {settings.DATA_DIR}. Your account is "{local_user().username}".')
            self.note("Open this link to sign in; it works once. Ctrl-C stops GeoPlace.")
            self.stdout.write(address + links.new_sign_in_path())
            self.stdout.flush()
            with Supervisor(workers, group="start"):
                self._warm_up()  # the port is open already, so a browser that is quicker just waits
                server.run()

    def _warm_up(self) -> None:
        remark = threading.Timer(3, self.note, ["Loading the built-in model. The first time, this takes a minute."])
        remark.start()
        try:
            warm_up()
        finally:
            remark.cancel()
