"""XMP sidecars: new ones, and existing ones with a place added and all else kept."""

import re
from functools import lru_cache
from xml.sax.saxutils import escape

from lxml import etree

from locator.formats.values import BadRecord
from locator.formats.writers.geotag import Geotag
from locator.formats.writers.marker import CREATOR, NAMESPACE

_NAMESPACES = {
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "exif": "http://ns.adobe.com/exif/1.0/",
    "photoshop": "http://ns.adobe.com/photoshop/1.0/",
    "Iptc4xmpCore": "http://iptc.org/std/Iptc4xmpCore/1.0/xmlns/",
    "geoplace": NAMESPACE,
}
_DECLARATIONS = "".join(f'\n    xmlns:{prefix}="{uri}"' for prefix, uri in _NAMESPACES.items())
_REPLACED = (
    "exif:GPSVersionID",
    "exif:GPSLatitude",
    "exif:GPSLatitudeRef",
    "exif:GPSLongitude",
    "exif:GPSLongitudeRef",
    "exif:GPSHPositioningError",
    "exif:GPSProcessingMethod",
    "geoplace:Source",
    "geoplace:RadiusKm",
    "geoplace:Names",
)
_NAMES = ("photoshop:City", "photoshop:State", "photoshop:Country", "Iptc4xmpCore:CountryCode")


class HasOwnPlace(Exception):
    """The sidecar holds a position, or the name of a place, that GeoPlace did not write."""


@lru_cache(1024)  # photos taken together mostly share a place
def new_sidecar(tag: Geotag) -> bytes:
    return (
        '<?xpacket begin="\ufeff" id="W5M0MpCehiHzreSzNTczkc9d"?>\n'
        f'<x:xmpmeta xmlns:x="adobe:ns:meta/" x:xmptk="{CREATOR}">\n'
        f' <rdf:RDF xmlns:rdf="{_NAMESPACES["rdf"]}">\n'
        f"  {_description(tag)}\n"
        " </rdf:RDF>\n"
        "</x:xmpmeta>\n"
        '<?xpacket end="w"?>\n'
    ).encode()


def add_to_sidecar(existing: bytes, tag: Geotag) -> bytes:
    """Replaces only what GeoPlace wrote before. Raises BadRecord or HasOwnPlace."""
    try:
        root = etree.fromstring(existing.lstrip(), etree.XMLParser(resolve_entities=False, huge_tree=True))
        rdf = next(root.iter(_qualified("rdf:RDF")))
    except (etree.XMLSyntaxError, StopIteration):
        raise BadRecord("it is not XMP") from None
    descriptions = rdf.findall(_qualified("rdf:Description"))
    names = [_value(descriptions, name) for name in _NAMES]
    names_are_ours = "|".join(names) == _value(descriptions, "geoplace:Names")
    # 0,0 means no position. Anything else is somebody's, however it is spelled.
    positioned = re.search(
        "[1-9]", _value(descriptions, "exif:GPSLatitude") + _value(descriptions, "exif:GPSLongitude")
    )
    position_is_ours = _value(descriptions, "exif:GPSProcessingMethod").startswith(CREATOR)
    if (positioned and not position_is_ours) or (tag.lat is None and any(names) and not names_are_ours):
        raise HasOwnPlace
    if all(_value(descriptions, name) == value for name, value in _fields(tag).items()):
        return existing
    for description in descriptions:
        _remove(description, _REPLACED + (_NAMES if names_are_ours or tag.lat is None else ()))

    added = etree.fromstring(_description(tag))
    # All descriptions of one packet must be about the same thing.
    about = _qualified("rdf:about")
    added.set(about, next((each.get(about) for each in descriptions if each.get(about)), ""))
    added.tail = "\n "
    rdf.append(added)
    return etree.tostring(root.getroottree(), encoding="UTF-8", xml_declaration=False) + b"\n"


def coordinate(degrees: float, sides: str) -> str:
    """Degrees, decimal minutes and the side, as in "23,35.244000S". XMP has neither signs nor Ref fields."""
    whole, microminutes = divmod(round(abs(degrees) * 60e6), 60 * 10**6)
    return f"{whole},{microminutes / 1e6:.6f}{sides[degrees < 0]}"


def _fields(tag: Geotag) -> dict[str, str]:
    if tag.lat is not None and tag.lon is not None:
        fields = {"exif:GPSLatitude": coordinate(tag.lat, "NS"), "exif:GPSLongitude": coordinate(tag.lon, "EW")}
    else:
        names = ("", tag.state, tag.country, tag.country_code)
        # The copy tells a later export whether the user has changed the names since.
        fields = dict(zip(_NAMES, names, strict=True)) | {"geoplace:Names": "|".join(names)}
    return fields | {
        "exif:GPSVersionID": "2.3.0.0",
        "exif:GPSHPositioningError": f"{tag.radius_m}/1",
        "exif:GPSProcessingMethod": tag.mark,
        "geoplace:Source": tag.source,
        "geoplace:RadiusKm": str(round(tag.radius_km, 3)),
    }


def _description(tag: Geotag) -> str:
    elements = "".join(f"\n   <{name}>{escape(value)}</{name}>" for name, value in _fields(tag).items() if value)
    return f'<rdf:Description rdf:about=""{_DECLARATIONS}>{elements}\n  </rdf:Description>'


def _qualified(name: str) -> str:
    prefix, _, local = name.partition(":")
    return f"{{{_NAMESPACES[prefix]}}}{local}"


def _value(descriptions: list[etree._Element], name: str) -> str:
    """A property may be written as an attribute or as an element."""
    found = (each.get(_qualified(name)) or each.findtext(_qualified(name)) for each in descriptions)
    return next(filter(None, found), "").strip()


def _remove(description: etree._Element, names: tuple[str, ...]) -> None:
    ours = description.find(_qualified("geoplace:Source")) is not None
    for name in map(_qualified, names):
        description.attrib.pop(name, None)
        for element in description.findall(name):
            description.remove(element)
    if ours and not len(description) and len(description.attrib) <= 1:
        description.getparent().remove(description)
