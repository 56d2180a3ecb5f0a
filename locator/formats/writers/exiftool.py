"""The CSV that exiftool writes into photos."""

import csv
import io
from collections.abc import Iterable
from typing import IO

from locator.formats.writers.geotag import Geotag

_POSITION = ("GPSLatitude", "GPSLatitudeRef", "GPSLongitude", "GPSLongitudeRef")
_NAMES = ("XMP-photoshop:State", "XMP-photoshop:Country", "XMP-iptcCore:CountryCode")
_CERTAINTY = ("GPSHPositioningError", "GPSProcessingMethod", "XMP-exif:GPSProcessingMethod")


def write_exiftool_csv(geotags: Iterable[tuple[str, Geotag]], out: IO[bytes]) -> None:
    """Takes each file's path below the folder in which `command` is run."""
    text = io.StringIO()
    table = csv.writer(text)
    table.writerow(["SourceFile", *_POSITION, *_NAMES, *_CERTAINTY])
    for path, tag in geotags:
        # With "./" in front, no name is a spreadsheet formula or "*", exiftool's row for all files.
        names = (tag.state, tag.country, tag.country_code)
        table.writerow([f"./{path}", *_position(tag), *names, tag.radius_m, tag.mark, tag.mark])
    # A name that is not UTF-8 must reach exiftool as the bytes that the disk holds.
    out.write(text.getvalue().encode(errors="surrogateescape"))


def command(csv_path: str) -> str:
    """For a POSIX shell or PowerShell, in the folder of the photos."""
    # Copying the names from the photo itself keeps those that it has. The byte order changes nothing, but gives
    # exiftool something to copy, without which it warns.
    keep_names = " ".join(f"-{tag}" for tag in ("tagsFromFile '@'", *_NAMES, "ExifByteOrder"))
    quoted_path = csv_path.replace("'", "'\\''")
    return f"exiftool '-csv={quoted_path}' {keep_names} -if 'not ($GPSLatitude# or $GPSLongitude#)' -r ."


def _position(tag: Geotag) -> list[str]:
    if tag.lat is None or tag.lon is None:
        return [""] * len(_POSITION)
    # EXIF drops the sign and needs the Ref fields. Files that take only XMP have no Ref fields and need the sign.
    return [f"{tag.lat:.6f}", "S" if tag.lat < 0 else "N", f"{tag.lon:.6f}", "W" if tag.lon < 0 else "E"]
