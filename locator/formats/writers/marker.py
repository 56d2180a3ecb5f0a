"""The mark on a position that GeoPlace wrote into a photo or sidecar, so that it never comes back as a geotag.

It is the value of GPSProcessingMethod, in EXIF and in XMP: "GeoPlace accepted 38.722300 -9.139300". It repeats the
position because other programs leave the field alone when their user moves the photo, and that place is a real geotag.
"""

import re

# Also the `creator` of the GPX files that GeoPlace writes.
CREATOR = "GeoPlace"
# Of the fields that XMP and GPX have no name for.
NAMESPACE = "urn:geoplace:1/"
_MARK = re.compile(rf"{CREATOR} \w+ (-?\d+\.\d+) (-?\d+\.\d+)")
# Programs that save a position again round it, at worst to a second of arc.
SAME_SPOT_DEGREES = 1 / 3600


def mark(source: str, lat: float, lon: float) -> str:
    return f"{CREATOR} {source} {lat:.6f} {lon:.6f}"


def is_marked(processing_method: str | bytes | None, lat: float, lon: float) -> bool:
    """Whether (lat, lon) is the position that GeoPlace wrote. Takes XMP's text or EXIF's raw bytes."""
    if isinstance(processing_method, bytes):
        processing_method = processing_method.decode("latin-1")
    found = _MARK.search(processing_method or "")
    return found is not None and max(abs(float(found[1]) - lat), abs(float(found[2]) - lon)) <= SAME_SPOT_DEGREES
