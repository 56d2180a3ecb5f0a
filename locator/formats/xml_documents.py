"""GPX tracks, and XMP as it stands in a sidecar or inside an image."""

import re
from datetime import datetime
from typing import Any
from xml.etree.ElementTree import Element, ParseError

from defusedxml import ElementTree

from locator.formats import limits
from locator.formats.batch import Batch, Origin
from locator.formats.members import Member
from locator.formats.values import (
    NOWHERE,
    BadRecord,
    Position,
    camera_name,
    position,
    precision_of,
    text,
    utc,
    wall_clock,
    words,
)
from locator.formats.writers.marker import CREATOR, is_marked
from locator.records import Photo, Post

# A longer track is thinned to a point a minute, which places photos just as well.
_UNTHINNED_POINTS = 2000
_COORDINATE = re.compile(r"(-?[\d.]+)(?:,([\d.]+))?(?:,([\d.]+))?\s*([NSEW]?)", re.IGNORECASE)
# The mark without a position: GeoPlace wrote the name of a vague place.
OUR_NAMES = re.compile(rf"{CREATOR} \w+\b(?! -?\d)")
_NAMESPACES = ("http://purl.org/dc/", "http://ns.adobe.com/", "http://iptc.org/std/Iptc4xmpCore/")
_DESCRIPTION = "{http://www.w3.org/1999/02/22-rdf-syntax-ns#}Description"


def parse(data: bytes) -> Element:
    try:
        return ElementTree.fromstring(data.strip(b" \r\n\t") if data[:1].isspace() else data)
    except (ParseError, ValueError, LookupError) as error:
        raise BadRecord(f"its XML is damaged or declares entities ({text(str(error)[:80])})") from None


def read_gpx(member: Member, batch: Batch) -> None:
    root = parse(member.read(limits.JSON_BYTES))
    if root.get("creator") == CREATOR:
        raise BadRecord("it holds places that GeoPlace exported, not a recorded track")
    points = [point for point in root.iterfind(".//{*}trkpt") if point.findtext("{*}time")]
    if not points:
        raise BadRecord("it holds no track points with times, so it does not tell when you were there")
    minutes: set[datetime] = set()

    def read(point: Element) -> None:
        moment = utc(point.findtext("{*}time")).replace(microsecond=0)
        lat, lon = position(point.get("lat"), point.get("lon"))
        if lat is not None and (len(points) <= _UNTHINNED_POINTS or moment.replace(second=0) not in minutes):
            minutes.add(moment.replace(second=0))
            batch.add_post(Post(f"gpx-{moment:%Y%m%dT%H%M%S}", posted=moment, lat=lat, lon=lon), "gpx")

    batch.each(member.label, "point", points, read)


def read_sidecar(member: Member, batch: Batch) -> None:
    path = re.sub(r"(?i)\.xmp$", "", member.path)
    name = path.rpartition("/")[2]
    photo = read_xmp(member.read(limits.JSON_BYTES))._replace(id=name, file_name=name)
    batch.add_photo(photo, Origin("sidecar", f"sidecar:{path}", path))


def read_xmp(data: bytes) -> Photo:
    """Without an id. A position or place name that GeoPlace wrote is left out."""
    properties = _properties(parse(data))

    def first(*names: str) -> str:
        return next((properties[name][0] for name in names if properties.get(name)), "")

    taken, offset = wall_clock(first("DateTimeOriginal", "DateCreated", "CreateDate"))
    lat, lon = _position(first("GPSLatitude"), first("GPSLongitude"), first("GPSLatitudeRef"), first("GPSLongitudeRef"))
    method = first("GPSProcessingMethod")
    if lat is not None and lon is not None and is_marked(method, lat, lon):
        lat = lon = None
    places = () if OUR_NAMES.search(method) else map(first, ("Location", "City", "State", "Country"))
    return Photo(
        "",
        taken=taken,
        utc_offset=offset,
        date_precision=precision_of(taken),
        lat=lat,
        lon=lon,
        title=first("title", "Headline"),
        description=first("description"),
        tags=words([*properties.get("subject", ()), *places]),
        camera=camera_name(first("Make"), first("Model")),
    )


def _properties(root: Element) -> dict[str, list[str]]:
    """The photo's own properties, which XMP writes as attributes or as elements, by their bare names."""
    found: dict[str, list[str]] = {}
    holder = root if root.tag.endswith("RDF") else root.find("{*}RDF")
    for description in () if holder is None else holder.iterfind(_DESCRIPTION):
        values: list[tuple[str, Any]] = [(name, [value]) for name, value in description.items()]
        values += [
            (child.tag, [item.text for item in child.iterfind("*/{*}li")] or [child.text]) for child in description
        ]
        for name, items in values:
            if name[1:].startswith(_NAMESPACES):
                found.setdefault(name.rpartition("}")[2], []).extend(filter(None, map(text, items)))
    return found


def _position(lat: str, lon: str, lat_side: str, lon_side: str) -> Position:
    """From "23,35.244S", "23,35,14.6S" or plain degrees."""
    pair = []
    for spelled, side in ((lat, lat_side), (lon, lon_side)):
        if not (found := _COORDINATE.fullmatch(spelled)):
            return NOWHERE
        size = abs(float(found[1])) + float(found[2] or 0) / 60 + float(found[3] or 0) / 3600
        pair.append(-size if spelled[0] == "-" or (found[4] or side)[:1].upper() in ("S", "W") else size)
    return position(*(round(degrees, 7) for degrees in pair))
