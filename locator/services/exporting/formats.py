"""The formats on offer. The command lists them in its help, so this imports nothing."""

from typing import NamedTuple


class Format(NamedTuple):
    key: str
    file_name: str  # of the download
    content_type: str
    into_photos: bool = False


_CSV = "text/csv; charset=utf-8"
FORMATS = {
    each.key: each
    for each in (
        Format("csv", "places.csv", _CSV),
        Format("estimates", "estimates.csv", _CSV),
        Format("geojson", "places.geojson", "application/geo+json"),
        Format("kml", "places.kml", "application/vnd.google-earth.kml+xml"),
        Format("gpx", "places.gpx", "application/gpx+xml"),
        Format("html", "map.html", "text/html; charset=utf-8"),
        Format("xmp", "sidecars.zip", "application/zip", into_photos=True),
        Format("xmp-lightroom", "lightroom-sidecars.zip", "application/zip", into_photos=True),
        Format("exiftool", "exiftool.csv", _CSV, into_photos=True),
    )
}
SIDECAR_FORMATS = ("xmp", "xmp-lightroom")
