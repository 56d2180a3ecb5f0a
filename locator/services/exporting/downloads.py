"""Each format as one stream of bytes."""

import time
import zipfile
from typing import IO

from locator.formats.writers.exiftool import write_exiftool_csv
from locator.formats.writers.geojson import write_geojson
from locator.formats.writers.geotag import Geotag
from locator.formats.writers.gpx import write_gpx
from locator.formats.writers.kml import write_kml
from locator.formats.writers.spreadsheet import write_estimate_download, write_spreadsheet
from locator.formats.writers.xmp import new_sidecar
from locator.services.exporting.naming import likely_paths, sidecar_path
from locator.services.exporting.selection import Selection, is_pinned, is_vague

_PLACE_WRITERS = {"csv": write_spreadsheet, "geojson": write_geojson, "kml": write_kml, "gpx": write_gpx}


def write_download(selection: Selection, format_key: str, out: IO[bytes]) -> None:
    if format_key in _PLACE_WRITERS:
        _PLACE_WRITERS[format_key](selection.to_look_at(), out)
    elif format_key == "estimates":
        write_estimate_download(selection.every_photo(), out)
    elif format_key == "html":
        # folium takes half a second to import.
        from locator.services.exporting.maps import write_library_map

        write_library_map(selection, out)
    elif format_key == "exiftool":
        write_exiftool_csv(_named_geotags(selection, format_key), out)
    else:
        now = time.localtime()[:6]
        with zipfile.ZipFile(out, "w") as archive:
            for path, tag in _named_geotags(selection, format_key):
                member = zipfile.ZipInfo(sidecar_path(path, format_key), now)
                member.external_attr = 0o644 << 16
                archive.writestr(member, new_sidecar(tag), zipfile.ZIP_DEFLATED, compresslevel=1)


def photos_in(selection: Selection, format_key: str) -> int:
    """How many photos a table or map holds."""
    if format_key == "estimates":
        return selection.rows.height
    rows = selection.rows_to_look_at()
    shown = {"gpx": ~is_vague(), "html": is_pinned()}
    return rows.filter(shown.get(format_key, True)).height


def _named_geotags(selection: Selection, format_key: str) -> list[tuple[str, Geotag]]:
    paths = likely_paths(selection.library, by_stem=format_key == "xmp-lightroom")
    return [(paths[pk], tag) for pk, tag in selection.geotags().items() if pk in paths]
