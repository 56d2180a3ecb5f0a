import sys
from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from locator.errors import InputError
from locator.management.base import GeoPlaceCommand
from locator.placing.settings import METHODS, Settings


class Command(GeoPlaceCommand):
    help = "Places the photos in some files, using the posts among them, and prints a CSV table. Uses no database."
    example = "geoplace locate flickr.zip twitter.zip --out estimates.csv"

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("files", nargs="+", type=Path, metavar="FILE", help="exports, photos, tables or folders")
        parser.add_argument("--model", type=Path, metavar="DIR", help="a folder from train (default: the built-in)")
        parser.add_argument("--method", choices=METHODS, default=Settings.method)
        parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE", help="such as days=20")
        parser.add_argument("--out", type=Path, metavar="FILE", help="write here and not to standard output")

    def handle(self, *args: Any, **options: Any) -> None:
        from locator.formats.reading import read
        from locator.formats.writers.tables import write_estimates
        from locator.placing.estimator import locate
        from locator.placing.model import builtin_model, load_model

        settings = Settings(method=options["method"]).changed(dict(pair.partition("=")[::2] for pair in options["set"]))
        out = options["out"]
        if out and out.exists() and any(path.exists() and out.samefile(path) for path in options["files"]):
            raise InputError(f"{out}: this is one of the files to read; choose another name for the estimates")
        photos, posts, _, skipped = read(options["files"])
        for record in skipped:
            self.note(f"Skipped {record}")
        if photos.is_empty():
            raise InputError(f"{', '.join(map(str, options['files']))}: there are no photos to place")
        places = locate(photos, posts, load_model(options["model"]) if options["model"] else builtin_model(), settings)
        if out:
            with out.open("wb") as file:
                write_estimates(places, file)
        else:
            write_estimates(places, sys.stdout.buffer)
