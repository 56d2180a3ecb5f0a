import sys
from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from locator.management.base import GeoPlaceCommand


class Command(GeoPlaceCommand):
    help = "Prints the photos or posts that some files hold, as a CSV table. Uses no database."
    example = "geoplace convert flickr.zip --to photos > photos.csv"

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("files", nargs="+", type=Path, metavar="FILE", help="exports, photos, tables or folders")
        parser.add_argument("--to", required=True, choices=["photos", "posts"], help="which table to print")

    def handle(self, *args: Any, **options: Any) -> None:
        from locator.formats.reading import read
        from locator.formats.writers.tables import write_photos, write_posts

        reading = read(options["files"])
        for skipped in reading.skipped:
            self.note(f"Skipped {skipped}")
        if options["to"] == "photos":
            write_photos(reading.photos, sys.stdout.buffer)
        else:
            write_posts(reading.posts, sys.stdout.buffer)
