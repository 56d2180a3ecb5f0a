from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from locator.management.base import GeoPlaceCommand, positive


class Command(GeoPlaceCommand):
    help = "Builds a model from geotagged photos. A GeoNames dump among the files adds landmarks. Uses no database."
    example = "geoplace train yfcc100m_dataset-0.bz2 --out my-model"

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("files", nargs="+", type=Path, metavar="FILE", help="corpora, tables or exports")
        parser.add_argument("--out", required=True, type=Path, metavar="DIR", help="the folder for the model")
        parser.add_argument(
            "--cell-size", type=positive, metavar="N", help="split cells with more photos (default: 200 to 5,000)"
        )

    def handle(self, *args: Any, **options: Any) -> None:
        from locator.formats.reading import read
        from locator.placing.training import train

        photos, _, landmarks, skipped = read(options["files"])
        for record in skipped:
            self.note(f"Skipped {record}")
        model = train(photos, options["out"], landmarks=landmarks, cell_size=options["cell_size"])
        summary = "{photos:,} photos by {owners:,} owners, {terms:,} terms, {cells:,} cells".format_map(model.info)
        self.note(f"Wrote {options['out']}: {summary}")
