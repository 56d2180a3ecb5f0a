"""What the writers of places share: the frame that they take, and how they word it.

A frame of places has `tables.ESTIMATE_COLUMNS`, these columns of `records.PHOTO_SCHEMA`: taken, utc_offset,
date_precision, title, tags, albums, camera and file_name, and `vague`, true where a point would claim too much.
"""

from typing import IO

import polars as pl

from locator.formats.writers.tables import taken_text

SOURCE_LABELS = {
    "geotag": "Geotag",
    "estimate": "Estimate, not reviewed",
    "accepted": "Accepted estimate",
    "confirmed": "Confirmed place",
}
# XML cannot hold these, even escaped.
_NOT_XML = r"[\x00-\x08\x0b\x0c\x0e-\x1f\x{fffe}\x{ffff}]"
_XML_ESCAPES = {"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "\r": "&#13;"}


def name() -> pl.Expr:
    title, file_name = (pl.col(column).str.strip_chars().replace("", None) for column in ("title", "file_name"))
    return pl.coalesce(title, file_name, pl.format("Photo {}", "id"))


def when() -> pl.Expr:
    """ISO 8601, only as far as the date is real; null for the time of an upload."""
    length = pl.col("date_precision").replace_strict({"year": 4, "month": 7, "day": 10}, default=None)
    return pl.when(pl.col("date_precision") != "upload").then(taken_text().str.slice(0, length))


def summary() -> pl.Expr:
    """Such as "Lisbon, Portugal. Accepted estimate, within about 12 km"."""
    radius = pl.col("radius_km").round_sig_figs(2).cast(pl.String).str.strip_suffix(".0")
    within = pl.when(pl.col("radius_km") > 0).then(pl.format(", within about {} km", radius)).fill_null("")
    certainty = pl.col("source").replace(SOURCE_LABELS) + within
    return pl.concat_str(pl.col("place").replace("", None), certainty, separator=". ", ignore_nulls=True)


def decimal(column: str) -> pl.Expr:
    """Six places and never an exponent, which GPX and KML forbid."""
    millionths = (pl.col(column).abs() * 1e6).round().cast(pl.Int64)
    sign = pl.when(pl.col(column) < 0).then(pl.lit("-")).fill_null("")
    return pl.format("{}{}.{}", sign, millionths // 10**6, (millionths % 10**6).cast(pl.String).str.zfill(6))


def xml_text(text: pl.Expr) -> pl.Expr:
    return text.str.replace_all(_NOT_XML, "").str.replace_many(_XML_ESCAPES)


def write_lines(lines: pl.DataFrame, out: IO[bytes]) -> None:
    """Writes a frame's one column of text, a row a line."""
    lines.write_csv(out, include_header=False, quote_style="never")
