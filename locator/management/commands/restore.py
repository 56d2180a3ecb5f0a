from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.conf import settings

from locator.management.base import GeoPlaceCommand
from locator.services import schema
from locator.services.backups import restore


class Command(GeoPlaceCommand):
    help = "Puts a backup into a new data folder and an empty database."
    example = "GEOPLACE_DATA=/srv/geoplace-new geoplace restore /srv/backups/monday"

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("folder", type=Path)

    def handle(self, *args: Any, folder: Path, **options: Any) -> None:
        restore(folder)
        schema.migrate()
        self.note(f"Restored into {settings.DATA_DIR}. Jobs that were running carry on when the workers start.")
