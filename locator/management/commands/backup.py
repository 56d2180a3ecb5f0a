from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from locator.management.base import GeoPlaceCommand
from locator.services.backups import back_up


class Command(GeoPlaceCommand):
    help = "Copies the database and the data folder, as they are at one moment, into a new folder. The site may run."
    example = "geoplace backup /srv/backups/monday"

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("folder", type=Path)

    def handle(self, *args: Any, folder: Path, **options: Any) -> None:
        back_up(folder)
        self.note(f"Saved to {folder}. It holds everyone's photos and positions, so keep it private.")
