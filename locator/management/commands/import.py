from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from locator.errors import InputError
from locator.management.base import GeoPlaceCommand, user_named


class Command(GeoPlaceCommand):
    help = "Does what an upload does, from local files and folders, and returns when the photos are placed."
    example = "geoplace import flickr.zip twitter.zip --user ada"

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("files", nargs="+", type=Path, metavar="FILE", help="exports, photos, tables or folders")
        parser.add_argument("--user", required=True, metavar="NAME", help="the account that they belong to")
        parser.add_argument("--mine", action="store_true", help="accept an export of another account than earlier ones")

    def handle(self, *args: Any, **options: Any) -> None:
        from locator.services import estimating, importing
        from locator.services.importing import summaries

        user = user_named(options["user"])
        for upload, new in importing.import_paths(user, options["files"], mine=options["mine"], note=self.note):
            self.stdout.write(f"{upload.name}: {'' if new else 'known already; '}{summaries.sentence(upload)}")
            for reason in summaries.reasons(upload) if new else ():
                self.note(f"Skipped {reason}")
        if (job := estimating.current_job(user)) and job.error:
            raise InputError(f"The files are imported, but placing the photos failed: {job.error}")
        totals = summaries.totals(user)
        self.stdout.write(
            f"The library has {summaries.counted(totals.photos, 'photo')}: {totals.geotagged:,} already geotagged, "
            f"{totals.placed:,} placed, {totals.unsure:,} with not enough to go on."
        )
