import csv
import io
import sys
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Any

from django.core.management.base import CommandParser
from django.http import QueryDict

from locator.errors import InputError
from locator.management.base import GeoPlaceCommand, user_named
from locator.services.exporting.formats import FORMATS

if TYPE_CHECKING:
    from locator.services.exporting.files import Step
    from locator.services.exporting.selection import Selection

FILES_PER_NOTE = 2000


class Command(GeoPlaceCommand):
    help = "Writes an account's places as a table, a map, or files for a photo library."
    example = "geoplace export --user ada --format xmp --originals ~/Pictures --out ~/Pictures --dry-run"

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--user", required=True, metavar="NAME")
        parser.add_argument("--format", required=True, choices=FORMATS)
        parser.add_argument(
            "--out", required=True, type=Path, metavar="PATH", help="a folder for sidecars, else a file or - to print"
        )
        parser.add_argument(
            "--within",
            metavar="KM",
            help="take unconfirmed estimates up to this radius; without it, sidecars and the exiftool CSV hold none",
        )
        parser.add_argument(
            "--filter", default="", metavar="QUERY", help="the address of a view in the browser, or its part after ?"
        )
        parser.add_argument("--originals", type=Path, metavar="DIR", help="find each photo's file in this folder")
        parser.add_argument("--dry-run", action="store_true", help="write nothing, and list what would be written")

    def handle(self, *args: Any, **options: Any) -> None:
        from locator.services.exporting.selection import Selection, parse_limit

        chosen = FORMATS[options["format"]]
        if options["originals"] and not chosen.into_photos:
            raise InputError("--originals goes with the formats xmp, xmp-lightroom and exiftool.")
        selection = Selection(user_named(options["user"]), _query(options["filter"]), parse_limit(options["within"]))
        if chosen.into_photos:
            self.into_photos(selection, chosen.key, options["out"], options["originals"], options["dry_run"])
        else:
            self.as_file(selection, chosen.key, options["out"], options["dry_run"])

    def as_file(self, selection: "Selection", format_key: str, out: Path, dry_run: bool) -> None:
        from locator.services.exporting.downloads import photos_in, write_download

        if not dry_run:
            content = io.BytesIO()
            write_download(selection, format_key, content)
            _put(out, content.getvalue())
        count = photos_in(selection, format_key)
        self.note(f"{'Would write' if dry_run else 'Wrote'} {count:,} of {selection.rows.height:,} photos to {out}.")

    def into_photos(
        self, selection: "Selection", format_key: str, out: Path, originals: Path | None, dry_run: bool
    ) -> None:
        from locator.formats.writers.exiftool import command
        from locator.services.exporting import files

        if format_key != "exiftool" and (out.is_file() or str(out) == "-"):
            raise InputError(f"{out}: sidecars need a folder")
        steps = files.plan(selection, format_key, originals, self.reading)
        if format_key == "exiftool":
            steps, table = files.list_for_exiftool(steps, originals)
            if not dry_run:
                _put(out, table)
        else:
            steps = files.write_sidecars(steps, format_key, out, originals, dry_run=dry_run)

        if dry_run:
            _put(Path("-"), _listing(selection, steps))
            self.note("Dry run: nothing was written.")
        self.summarise(selection, steps)
        if format_key == "exiftool" and not dry_run and str(out) != "-":
            self.note(f"To write the places, run this in {originals or 'the folder of the photos'}:")
            self.note(f"  {command(str(out.resolve()))}")
        if damaged := [step.path for step in steps if step.outcome == files.Outcome.DAMAGED]:
            raise InputError(f"The sidecar of {damaged[0]!r} cannot be read as XMP. --dry-run lists all such files.")

    def summarise(self, selection: "Selection", steps: list["Step"]) -> None:
        for outcome, count in Counter(step.outcome for step in steps).most_common():
            self.note(f"{count:>8,}  {outcome}")
        for reason, count in selection.left_out_of_photos().items():
            self.note(f"{count:>8,}  not exported: {reason}")
        if not steps:
            self.note("Nothing to write. Accept some estimates in the browser, or add --within KM.")

    def reading(self, done: int, total: int) -> None:
        if done % FILES_PER_NOTE == 0:
            self.note(f"Reading originals: {done:,} of {total:,}")


def _query(text: str) -> QueryDict:
    from locator.services.exporting.selection import FILTER_KEYS

    is_address = text.startswith(("http://", "https://", "/", "?"))
    query = QueryDict(text.partition("#")[0].partition("?")[2] if is_address else text)
    # An address also holds the map's position. In typed text, an unknown name is a slip that would export everything.
    if not is_address and (unknown := set(query) - set(FILTER_KEYS)):
        raise InputError(f"--filter knows {', '.join(FILTER_KEYS)}, but not {min(unknown)!r}.")
    return query


def _listing(selection: "Selection", steps: list["Step"]) -> bytes:
    ids = dict(selection.library.select("pk", "id").iter_rows())
    places = dict(selection.rows.select("pk", "place").iter_rows())
    text = io.StringIO()
    table = csv.writer(text, lineterminator="\n")
    table.writerow(["file", "outcome", "matched_by", "id", "place"])
    table.writerows([s.path, s.outcome, s.matched_by, ids[s.photo], places[s.photo]] for s in steps)
    return text.getvalue().encode(errors="replace")


def _put(out: Path, content: bytes) -> None:
    from locator.services.exporting.files import save

    if str(out) == "-":
        sys.stdout.buffer.write(content)
        sys.stdout.flush()
    else:
        save(out, content)
