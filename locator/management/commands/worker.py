import time
from argparse import ArgumentParser
from typing import Any

from geoplace_web.supervisor import Supervisor, default_worker_count, exit_on_sigterm
from locator.management.base import GeoPlaceCommand, positive
from locator.services import schema


class Command(GeoPlaceCommand):
    help = "Runs this host's Celery workers, and one more for quick jobs, restarting any that die."
    example = "geoplace worker --workers 4"

    def add_arguments(self, parser: ArgumentParser) -> None:
        count = max(default_worker_count(), 2)  # so that one person's long step never has them all
        parser.add_argument("--workers", type=positive, default=count, help="default: %(default)s")

    def handle(self, *args: Any, workers: int, **options: Any) -> None:
        from locator.placing.model import builtin_model

        exit_on_sigterm()
        schema.require_current()
        builtin_model()
        with Supervisor(workers):
            self.note("Waiting for jobs.")
            while True:
                time.sleep(60)
