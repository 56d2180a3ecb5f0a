"""Single values as the readers meet them: text, markup, positions and times."""

import html
import json
import math
import re
from datetime import UTC, datetime, timedelta
from typing import Any

from locator.formats import limits
from locator.records import DatePrecision

Position = tuple[float, float] | tuple[None, None]
NOWHERE: Position = (None, None)
# What taking apart a record of an unexpected shape raises.
MALFORMED = (ValueError, TypeError, LookupError, AttributeError, OverflowError)
# Photography is no older, and times outside this span do not fit every library that handles them.
YEARS = range(1826, 2200)

_UNSTORABLE = re.compile("[\0\ud800-\udfff]")
_BREAK = re.compile(r"<br\s*/?>|</p>", re.IGNORECASE)
_TAG = re.compile(r"</?[a-z][^<>]*>", re.IGNORECASE)
_KM_PER_DEGREE = 111.2


class BadRecord(ValueError):
    """Why one record cannot be used."""


def text(value: Any) -> str:
    """Text that any database stores: NUL and half emoji are dropped."""
    if not isinstance(value, str):
        if value is None:
            return ""
        if isinstance(value, dict | list):
            raise BadRecord("a field that should be text is not")
        value = str(int(value) if isinstance(value, float) and value.is_integer() else value)
    if len(value) > limits.TEXT_LENGTH:
        raise BadRecord(f"a text is longer than the limit of {limits.TEXT_LENGTH:,} characters")
    if not value.isascii() or "\0" in value:
        value = _UNSTORABLE.sub("", value)
    return value.strip()


def identifier(value: Any) -> str:
    if not (found := text(value)):
        raise BadRecord("it has no id")
    return found


def from_html(value: Any) -> str:
    markup = text(value)
    if "<" in markup:
        markup = _TAG.sub("", _BREAK.sub("\n", markup))
    return text(html.unescape(markup)) if "&" in markup else markup.strip()


def words(values: Any) -> tuple[str, ...]:
    """Tags or album titles, each once and on one line."""
    return tuple(dict.fromkeys(word for value in values if (word := " ".join(text(value).split()))))


def camera_name(make: str, model: str) -> str:
    brand = make.partition(" ")[0]
    return model if model.lower().startswith(brand.lower()) else f"{brand} {model}".strip()


def position(lat: Any, lon: Any) -> Position:
    """0,0 is how many programs write that there is none."""
    if lat in (None, "") and lon in (None, ""):
        return NOWHERE
    try:
        north, east = float(lat), float(lon)
    except MALFORMED:
        raise BadRecord("its position is not a pair of numbers") from None
    if not (abs(north) <= 90 and abs(east) <= 180):
        raise BadRecord("its position is not on Earth")
    return (north, east) if north or east else NOWHERE


def box_centre(west: float, south: float, east: float, north: float) -> tuple[float | None, float | None, float]:
    """The middle of a box, which may cross 180°, and the distance in km from there to a corner."""
    width = (east - west) % 360
    lat, lon = position((south + north) / 2, (west + width / 2 + 180) % 360 - 180)
    return lat, lon, round(_KM_PER_DEGREE * math.hypot(north - south, width * math.cos(math.radians(lat or 0))) / 2, 1)


def plausible(moment: datetime) -> datetime:
    if moment.year not in YEARS:
        raise BadRecord("its date is impossible")
    return moment


def utc(value: Any) -> datetime:
    """An ISO 8601 time, or Unix seconds, as UTC without a zone."""
    try:
        if not isinstance(value, str) or value.strip().isdigit():
            return plausible(datetime(1970, 1, 1) + timedelta(seconds=int(value)))
        moment = datetime.fromisoformat(value.strip())
        return plausible(moment.astimezone(UTC).replace(tzinfo=None) if moment.tzinfo else moment)
    except MALFORMED:
        raise BadRecord("its date is missing or unreadable") from None


def wall_clock(value: str) -> tuple[datetime | None, int | None]:
    """A camera's time and its offset in minutes, from ISO 8601 or EXIF's spelling. Cameras write 0000 for no date."""
    try:
        moment = plausible(datetime.fromisoformat(value[:10].replace(":", "-") + value[10:]))
    except ValueError:
        return None, None
    offset = moment.utcoffset()
    return moment.replace(tzinfo=None, microsecond=0), None if offset is None else int(offset.total_seconds() / 60)


def precision_of(taken: datetime | None) -> DatePrecision:
    """Where a source does not say, a date of which only the day, month or year is known shows as midnight."""
    if taken is None or taken.hour or taken.minute or taken.second:
        return "second"
    return "day" if taken.day > 1 else "month" if taken.month > 1 else "year"


def parse_json(data: str | bytes) -> Any:
    try:
        return json.loads(data)
    except json.JSONDecodeError as error:
        raise BadRecord(f"its JSON is damaged or cut off ({error.msg}, line {error.lineno})") from None
    except RecursionError:
        raise BadRecord("its JSON is nested more deeply than the limit of about 1,000 levels") from None
    except ValueError:
        raise BadRecord("its JSON is damaged, or is not saved as UTF-8") from None
