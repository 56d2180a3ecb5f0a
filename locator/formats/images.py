"""What an image file says about itself in EXIF, IPTC and XMP, and its thumbnail."""

import contextlib
import io
import warnings
from collections.abc import Iterator
from typing import IO, Any, NamedTuple

from PIL import ExifTags, Image, IptcImagePlugin

from locator.formats import limits
from locator.formats.values import (
    MALFORMED,
    NOWHERE,
    BadRecord,
    Position,
    camera_name,
    position,
    precision_of,
    text,
    wall_clock,
    words,
)
from locator.formats.writers.marker import is_marked
from locator.formats.xml_documents import OUR_NAMES, read_xmp
from locator.records import Photo

THUMBNAIL_PIXELS = 640
_FORMATS = ["JPEG", "PNG", "WEBP", "TIFF"]
with contextlib.suppress(ImportError):
    import pillow_heif

    pillow_heif.register_heif_opener()
    _FORMATS.append("HEIF")

# Our own limit is checked before any pixel is decoded. Flawed metadata is common, and no news to the user.
Image.MAX_IMAGE_PIXELS = None
warnings.filterwarnings("ignore", module=r"PIL\.")

_Tag, _Gps, _Flip = ExifTags.Base, ExifTags.GPS, Image.Transpose
# For each EXIF orientation: what sets it upright, and by how many degrees clockwise that turns it.
_UPRIGHT = {
    2: (_Flip.FLIP_LEFT_RIGHT, 0),
    3: (_Flip.ROTATE_180, 180),
    4: (_Flip.FLIP_TOP_BOTTOM, 180),
    5: (_Flip.TRANSPOSE, 270),
    6: (_Flip.ROTATE_270, 90),
    7: (_Flip.TRANSVERSE, 90),
    8: (_Flip.ROTATE_90, 270),
}
_CAMERA_CAPTIONS = ("OLYMPUS DIGITAL CAMERA", "SONY DSC", "DIGITAL CAMERA", "MINOLTA DIGITAL CAMERA", "default")


class Thumbnail(NamedTuple):
    jpeg: bytes
    turned: int


def read_image(stream: IO[bytes], name: str) -> Photo:
    """Reads only the header. Raises BadRecord."""
    with _opened(stream) as image:
        exif = image.getexif()
        # Editors keep XMP up to date and leave the older blocks as they were, but the camera's time is in EXIF.
        shot, *written = (_sound(read, image) for read in (_from_exif, _from_xmp, _from_iptc))
        written = [_without_our_position(each, exif) for each in written]
    timed = next((each for each in (shot, *written) if each.taken), shot)
    located = next((each for each in (shot, *written) if each.lat is not None), shot)
    return Photo(
        name,
        taken=timed.taken,
        utc_offset=timed.utc_offset,
        date_precision=precision_of(timed.taken),
        lat=located.lat,
        lon=located.lon,
        title=next((each.title for each in (*written, shot) if each.title), ""),
        description=next((each.description for each in (*written, shot) if each.description), ""),
        tags=words(tag for each in (*written, shot) for tag in each.tags),
        camera=shot.camera or written[0].camera,
        file_name=name,
    )


def make_thumbnail(stream: IO[bytes]) -> Thumbnail:
    """An upright JPEG without metadata. Raises BadRecord."""
    with _opened(stream) as image:
        flip, turned = _UPRIGHT.get(image.getexif().get(_Tag.Orientation, 1), (None, 0))
        scale = min(1, THUMBNAIL_PIXELS / max(image.size))
        # Decoding at an eighth of the size is the whole saving, so take it even if that falls a little short.
        image.draft("RGB", (max(1, int(image.width * scale * 0.75)), max(1, int(image.height * scale * 0.75))))
        image.load()
        small: Image.Image = image.point(lambda value: value / 256) if image.mode.startswith("I;16") else image
        if small.has_transparency_data:
            small = Image.alpha_composite(Image.new("RGBA", small.size, "white"), small.convert("RGBA"))
        small = small.convert("RGB")
        small.thumbnail((THUMBNAIL_PIXELS, THUMBNAIL_PIXELS), Image.Resampling.HAMMING)
        # Pillow's TIFF reader has already turned the pixels.
        return Thumbnail(_jpeg(small if flip is None or image.format == "TIFF" else small.transpose(flip)), turned)


def turn(jpeg: bytes, degrees: int) -> bytes:
    with Image.open(io.BytesIO(jpeg)) as image:
        return _jpeg(image.rotate(-degrees, expand=True))


def _jpeg(image: Image.Image) -> bytes:
    out = io.BytesIO()
    image.info.clear()
    image.save(out, "JPEG", quality=78)
    return out.getvalue()


@contextlib.contextmanager
def _opened(stream: IO[bytes]) -> Iterator[Image.Image]:
    start = stream.read(12)
    stream.seek(0)
    if start[4:8] == b"ftyp" and "HEIF" not in _FORMATS:
        raise BadRecord("HEIC images need the optional extra: pip install 'geoplace[heic]'")
    try:
        with Image.open(stream, formats=_FORMATS) as image:
            if image.width * image.height > limits.IMAGE_PIXELS:
                raise BadRecord(f"it has more than the limit of {limits.IMAGE_PIXELS // 10**6} million pixels")
            yield image
    except BadRecord:
        raise
    except Exception:  # Pillow's decoders raise errors of many kinds
        raise BadRecord("it is a damaged image, or of a kind that cannot be read") from None


def _sound(read: Any, image: Image.Image) -> Photo:
    """One damaged block of metadata does not cost the photo or its other blocks."""
    try:
        return read(image)
    except (*MALFORMED, SyntaxError, OSError):
        return Photo("")


def _without_our_position(written: Photo, exif: Image.Exif) -> Photo:
    """Programs copy a position from EXIF to XMP and leave its mark behind."""
    if written.lat is None or written.lon is None:
        return written
    method = exif.get_ifd(ExifTags.IFD.GPSInfo).get(_Gps.GPSProcessingMethod)
    return written._replace(lat=None, lon=None) if is_marked(method, written.lat, written.lon) else written


def _from_exif(image: Image.Image) -> Photo:
    exif = image.getexif()
    details = exif.get_ifd(ExifTags.IFD.Exif)
    clock = _words(details.get(_Tag.DateTimeOriginal) or details.get(_Tag.DateTimeDigitized))
    taken, offset = wall_clock(clock + _words(details.get(_Tag.OffsetTimeOriginal)))
    if taken is None:
        taken, offset = wall_clock(clock)
    lat, lon = _gps(exif.get_ifd(ExifTags.IFD.GPSInfo))
    caption = _words(exif.get(_Tag.ImageDescription))
    title, keywords = (
        bytes(exif.get(tag, b"")).decode("utf-16-le", "ignore") for tag in (_Tag.XPTitle, _Tag.XPKeywords)
    )
    return Photo(
        "",
        taken=taken,
        utc_offset=offset,
        lat=lat,
        lon=lon,
        title=text(title),
        description="" if caption in _CAMERA_CAPTIONS else caption,
        tags=words(keywords.split(";")),
        camera=camera_name(_words(exif.get(_Tag.Make)), _words(exif.get(_Tag.Model))),
    )


def _gps(gps: dict[int, Any]) -> Position:
    try:
        pair = []
        for tag, side in ((_Gps.GPSLatitude, _Gps.GPSLatitudeRef), (_Gps.GPSLongitude, _Gps.GPSLongitudeRef)):
            size = round(sum(float(part) / 60**place for place, part in enumerate(gps[tag])), 7)
            pair.append(-abs(size) if _words(gps.get(side))[:1].upper() in ("S", "W") else size)
        void = _words(gps.get(_Gps.GPSStatus)) == "V"
        return NOWHERE if void or is_marked(gps.get(_Gps.GPSProcessingMethod), *pair) else position(*pair)
    except (*MALFORMED, ZeroDivisionError):  # cameras without a fix leave these fields empty or at 0/0
        return NOWHERE


def _from_xmp(image: Image.Image) -> Photo:
    packet = image.info.get("xmp") or b""
    return read_xmp((packet.encode() if isinstance(packet, str) else packet).rstrip(b"\0")) if packet else Photo("")


def _from_iptc(image: Any) -> Photo:
    fields: Any = IptcImagePlugin.getiptcinfo(image) or {}

    def values(*numbers: int) -> list[str]:
        found = (fields.get((2, number), []) for number in numbers)
        return [_words(value) for each in found for value in (each if isinstance(each, list) else [each])]

    taken, offset = wall_clock("T".join(values(55, 60)))
    ours = any(OUR_NAMES.search(str(image.info.get(block))) for block in ("xmp", "exif"))
    return Photo(
        "",
        taken=taken,
        utc_offset=offset,
        title=" ".join(values(5) or values(105)),
        description=" ".join(values(120)),
        tags=words(values(25) if ours else values(25, 92, 90, 95, 101)),
    )


def _words(value: Any) -> str:
    """EXIF and IPTC text is UTF-8 or Latin-1, and rarely says which. Pillow hands EXIF over as Latin-1."""
    from ftfy import fix_encoding

    spelled = value.decode("latin-1") if isinstance(value, bytes) else str(value or "")
    return text(spelled if spelled.isascii() else fix_encoding(spelled))
