"""Whole columns of text as numbers, positions, times and lists.

The frames here have a `line` and a `fault` column: the first reason, if any, why a row cannot be used.
"""

import re
from datetime import datetime, timedelta
from typing import Any

import polars as pl
import polars.selectors as cs

from locator.formats import limits
from locator.formats.batch import Batch
from locator.formats.members import BadFile
from locator.formats.values import YEARS, plausible

# Only these are ever shown as previews, so a table cannot make a page call any other address.
FLICKR_IMAGE = r"^https://[\w.]+\.staticflickr\.com/[\w/.-]+$"
_BLANK = r"(?i)^(?:-+|\?|n/?a|#n/a|nan|nat|null|none|nil|unknown|\\N|0000[-:/].*)$"
_DEGREES = (
    r"(?i)^([NSEW])?\s*([-+])?(\d+(?:\.\d+)?)\s*(?:°|º|deg)?\s*"
    r"(?:(\d+(?:\.\d+)?)\s*['′’]\s*)?(?:(\d+(?:\.\d+)?)\s*(?:\"|″|”|'')\s*)?([NSEW])?$"
)
_DAY_AND_MONTH = r"^(?:[A-Za-z]+,? )?(\d{1,2})\s?([-/.])\s?(\d{1,2})\s?[-/.]\s?\d{2,4}\b"
_LISTED_FAULTS = 1000


def with_fault(rows: pl.DataFrame, where: pl.Expr, reason: str) -> pl.DataFrame:
    return rows.with_columns(pl.col("fault").fill_null(pl.when(where).then(pl.lit(reason))))


def with_length_fault(rows: pl.DataFrame) -> pl.DataFrame:
    longest = pl.max_horizontal(cs.string().str.len_bytes())
    if (rows.select(longest.max()).item() or 0) <= limits.TEXT_LENGTH:
        return rows
    too_long = pl.max_horizontal(cs.string().str.len_chars()) > limits.TEXT_LENGTH
    return with_fault(rows, too_long, f"a text is longer than the limit of {limits.TEXT_LENGTH:,} characters")


def sound_rows(rows: pl.DataFrame, file: str, batch: Batch) -> pl.DataFrame:
    """Lists the rows that have a fault or repeat an id, and returns the others."""
    identity = [name for name in ("id", "owner") if name in rows.columns]
    if rows["id"].n_unique() < rows.height:
        repeated = ~pl.struct(*identity, "fault").is_first_distinct()
        rows = with_fault(rows, repeated, "an earlier row has the same id")
    faults = rows.select("line", "fault").drop_nulls()
    if faults.is_empty():
        return rows
    if faults.height == rows.height:
        raise BadFile("none of its rows can be read. Line {}: {}".format(*faults.row(0)))
    for line, fault in faults.head(_LISTED_FAULTS).iter_rows():
        batch.skip(file, f"line {line}", fault)
    for fault, count in faults.slice(_LISTED_FAULTS).group_by("fault", maintain_order=True).len().iter_rows():
        batch.skip(file, f"{count:,} more lines", fault, count)
    return rows.filter(pl.col("fault").is_null())


def number(column: pl.Expr) -> pl.Expr:
    value = column.str.replace(",", ".", literal=True).cast(pl.Float64, strict=False)
    return pl.when(value.is_finite()).then(value)


def split(rows: pl.DataFrame, name: str, separator: str) -> pl.Expr:
    column = pl.col(name)
    mark = re.escape(separator).replace("\\ ", " ")
    if not rows.select(column.str.contains(rf"\s{mark}|{mark}\s|{mark}{mark}|^{mark}|{mark}$|[\r\n]").any()).item():
        return column.str.split(separator)
    parts = column.str.replace_all(r"[\r\n]+", separator).str.split(separator)
    return parts.list.eval(pl.element().str.strip_chars().replace("", None).drop_nulls())


def with_position(rows: pl.DataFrame) -> pl.DataFrame:
    """Turns `lat` and `lon` from text into degrees."""
    for name, axis in (("lat", "latitude"), ("lon", "longitude")):
        degrees = rows[name].cast(pl.Float64, strict=False).fill_nan(None)
        if degrees.null_count() > rows[name].null_count():
            degrees = degrees.fill_null(rows.select(_degrees(pl.col(name), name)).to_series())
            unread = pl.lit(degrees).is_null() & ~pl.col(name).str.contains(_BLANK)
            rows = with_fault(rows, unread, f"its {axis} is not a number")
        rows = rows.with_columns(degrees)
    lat, lon = pl.col("lat"), pl.col("lon")
    rows = with_fault(rows, lat.is_null() != lon.is_null(), "it has only half a position")
    rows = with_fault(rows, lat.abs() > 90, "its latitude is beyond 90°")
    rows = with_fault(rows, lon.abs() > 180, "its longitude is beyond 180°")
    return rows.with_columns(pl.when((lat != 0) | (lon != 0)).then(pl.col("lat", "lon")))


def _degrees(column: pl.Expr, name: str) -> pl.Expr:
    spelled = column.str.strip_chars().str.strip_chars_start("'").str.replace_many(["−", "–", ","], ["-", "-", "."])
    # Full-width digits, and an accountant's (1.5) or 1.5-.
    spelled = spelled.str.replace_many(list("０１２３４５６７８９．－"), list("0123456789.-"))
    spelled = spelled.str.replace(r"^\(([\d.]+)\)$|^([\d.]+)-$", "-${1}${2}")
    parts = spelled.str.extract_groups(_DEGREES).struct
    size = parts[2].cast(pl.Float64, strict=False)
    for index, per_degree in ((3, 60), (4, 3600)):
        size += parts[index].cast(pl.Float64, strict=False).fill_null(0) / per_degree
    side = pl.coalesce(parts[0], parts[5], pl.lit("")).str.to_uppercase()
    signed = pl.when(side.is_in(["S", "W"]) | parts[1].eq_missing("-")).then(-size).otherwise(size)
    on_this_axis = side.is_in(["", "N", "S"] if name == "lat" else ["", "E", "W"])
    return pl.coalesce(number(spelled), pl.when(on_this_axis).then(signed))


def with_moment(rows: pl.DataFrame) -> pl.DataFrame:
    """Adds `moment` (the wall clock), `utc_offset` and `precision` from the text in `spelled`."""
    spelled = pl.col("spelled")
    standard = spelled.str.strip_suffix("Z").str.to_datetime("%Y-%m-%dT%H:%M:%S", time_unit="us", strict=False)
    rows = rows.with_columns(moment=standard).with_columns(
        pl.when(pl.col("moment").dt.year().is_between(YEARS[0], YEARS[-1])).then("moment"),
        utc_offset=pl.when(spelled.str.ends_with("Z")).then(pl.lit(0, pl.Int16)),
        precision=pl.lit("second"),
    )
    others = rows.select("spelled", "line", "moment").filter(pl.col("moment").is_null() & ~spelled.str.contains(_BLANK))
    if others.is_empty():
        return rows
    others = others.unique("spelled", keep="first", maintain_order=True)
    day_first = _day_comes_first(others)
    parsed = pl.DataFrame(
        [(value, *_moment(value, day_first)) for value in others["spelled"]],
        {"spelled": pl.String, "moment": pl.Datetime("us"), "utc_offset": pl.Int16, "precision": pl.String},
        orient="row",
    )
    rows = rows.update(parsed, on="spelled")
    return with_fault(rows, pl.col("precision") == "", "its date is not one that can be read; write it as 2012-06-18")


def _day_comes_first(dates: pl.DataFrame) -> bool:
    parts = pl.col("spelled").str.extract_groups(_DAY_AND_MONTH).struct
    dates = dates.select(
        "line",
        "spelled",
        first=parts[0].cast(int, strict=False),
        mark=parts[1],
        second=parts[2].cast(int, strict=False),
    )
    first, second = pl.col("first"), pl.col("second")
    days = dates.filter(first.is_between(13, 31) & (second <= 12))
    months = dates.filter(second.is_between(13, 31) & (first <= 12))
    # No country writes the month first with dots.
    open_to_both = dates.filter((first != second) & (first <= 12) & (second <= 12) & (pl.col("mark") != "."))
    if days.is_empty() == months.is_empty() and not open_to_both.is_empty():
        line, spelled = open_to_both.row(0)[:2]
        raise BadFile(
            f"line {line}: the date {spelled!r} is ambiguous, as either the day or the month may come first; "
            "save the dates as year-month-day"
        )
    return months.is_empty() or not days.is_empty()


def _moment(spelled: str, day_first: bool) -> tuple[datetime | None, int | None, str]:
    try:
        moment, precision = _parse(spelled.lstrip("'"), day_first)
        offset = moment.utcoffset()
        minutes = None if offset is None else int(offset.total_seconds() / 60)
        return plausible(moment.replace(tzinfo=None, microsecond=0)), minutes, precision
    except (ValueError, ArithmeticError):
        return None, None, ""


def _parse(spelled: str, day_first: bool) -> tuple[datetime, str]:
    from dateutil import parser, tz

    if re.fullmatch(r"\d{9,10}(\.\d+)?|\d{13}", spelled):
        seconds = int(spelled) // 1000 if len(spelled) == 13 and spelled.isdigit() else float(spelled)
        return datetime.fromtimestamp(seconds, tz.UTC), "second"
    if re.fullmatch(r"\d{5}([.,]\d+)?", spelled):  # a spreadsheet's count of days
        seconds = round(float(spelled.replace(",", ".")) * 86400)
        return datetime(1899, 12, 30) + timedelta(seconds=seconds), "day" if spelled.isdigit() else "second"
    if re.match(r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d[-+:.\dZ]*$", spelled):
        return datetime.fromisoformat(spelled), "second"
    for pattern, plain in _RESPELLINGS:
        spelled = pattern.sub(plain, spelled)
    moment = parser.parse(
        spelled,
        default=datetime(1, 1, 1),
        dayfirst=day_first and re.match(_DAY_AND_MONTH, spelled) is not None,
        tzinfos=_zone,
    )
    if moment.year > datetime.now().year + 1 and str(moment.year) not in spelled:
        moment = moment.replace(year=moment.year - 100)
    if re.search(r"(?i)\d:\d|\dT\d|\d{12}|\d ?[ap]\.?m", spelled):
        return moment, "second"
    parts = 3 if re.fullmatch(r"\d{6,8}", spelled) else len(re.findall(r"\d+|[A-Za-z]{3,}", spelled))
    return moment, {1: "year", 2: "month"}.get(parts, "day")


# Spellings that dateutil would misread.
_RESPELLINGS: list[tuple[re.Pattern[str], Any]] = [
    (re.compile(r"^(\d{4})[:年]\s*(\d\d?)[:月]\s*(\d\d?)日?"), r"\1-\2-\3 "),
    (re.compile(r"(?<=\d )(\d\d?)[.h](\d\d)(?:\.(\d\d))?$"), lambda time: f"{time[1]}:{time[2]}:{time[3] or '00'}"),
    (re.compile(r"(?:GMT|UTC)(?=[-+]\d)"), ""),
]
_ZONE_HOURS = {"CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "JST": 9, "EST": -5, "EDT": -4, "CDT": -5, "MST": -7}
_ZONE_HOURS |= {"MDT": -6, "PST": -8, "PDT": -7}


def _zone(name: str | None, seconds: int | None) -> int | None:
    if seconds is None and name:
        if name not in _ZONE_HOURS:
            raise ValueError(f"{name} names more than one time zone, or none")
        return _ZONE_HOURS[name] * 3600
    return seconds
