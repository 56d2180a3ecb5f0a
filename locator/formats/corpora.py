"""Research corpora: YFCC100M, MediaEval Placing, and GeoNames dumps. All are read a batch of lines at a time."""

import csv
import re
from collections.abc import Callable, Iterator
from itertools import islice
from urllib.parse import unquote

import polars as pl

from locator.formats import cells
from locator.formats.batch import Batch
from locator.formats.flickr import ACCURACY_KM
from locator.formats.members import Member
from locator.formats.values import YEARS, from_html, text
from locator.records import LANDMARK_SCHEMA

_LINES_PER_BATCH = 100_000
_YFCC = {"id": 0, "owner": 1, "taken": 3, "camera": 5, "title": 6, "description": 7, "tags": 8}
_YFCC |= {"lon": 10, "lat": 11, "accuracy": 12}
_MEDIAEVAL = {"id": 0, "accuracy": 1, "owner": 2, "tags": 4, "taken": 5}
_GEONAMES = {"id": 0, "name": 1, "other_names": 3, "lat": 4, "lon": 5, "feature_class": 6, "feature_code": 7}
_GEONAMES |= {"country": 8, "population": 14}


def reader_for(start: str) -> Callable[[Member, Batch], None] | None:
    """These formats have no header to go by, so they are known by the shape of their first lines."""
    for line in start.splitlines()[:3]:
        if line.count("\t") in (22, 24) and re.match(r"(\d+\t\d+\t\w*\t|\d+\t)\d+@N\d+\t", line):
            return _read_yfcc
        if line.count("\t") == 18 and re.match(r"\d+\t([^\t]*\t){3}-?[\d.]+\t-?[\d.]+\t[A-Z]?\t", line):
            return _read_geonames
        if re.match(r"photoID,accuracy,userID,photoLink,|\d+,\d+,\d+@N\d+,http", line):
            return _read_mediaeval
        if re.fullmatch(r"photoID latitude longitude|\d+ -?[\d.]+(E-\d+)? -?[\d.]+(E-\d+)?", line.strip()):
            return _read_mediaeval_positions
    return None


def _rows(
    member: Member, columns: dict[str, int], widths: tuple[int, ...], split: Callable[[pl.Series], pl.Series]
) -> Iterator[pl.DataFrame]:
    lines, first = member.lines(), 1
    while block := list(islice(lines, _LINES_PER_BATCH)):
        rows = pl.DataFrame({"whole": block}).with_row_index("line", first)
        first += len(block)
        whole = pl.col("whole").str.replace_all("\0", "").str.strip_suffix("\n")
        rows = rows.with_columns(whole).filter(whole.str.contains(r"\S") & ~whole.str.starts_with("photoID"))
        if rows.is_empty():
            continue
        parts = pl.col("parts")
        rows = rows.select("line", parts=split(rows["whole"]), fault=pl.lit(None, pl.String))
        rows = cells.with_fault(rows, ~parts.list.len().is_in(widths), "it has the wrong number of columns")
        chosen = {name: parts.list.get(index, null_on_oob=True).replace("", None) for name, index in columns.items()}
        rows = cells.with_length_fault(rows.select("line", "fault", **chosen))
        rows = cells.with_fault(rows, pl.col("id").is_null(), "it has no id")
        yield cells.with_position(rows) if "lat" in columns else rows


def _read_yfcc(member: Member, batch: Batch) -> None:
    def split(lines: pl.Series) -> pl.Series:
        # The 25-column layout adds a line number and a hash around the id.
        long = lines.str.count_matches("\t") == 24
        return lines.str.replace(r"^[^\t]*\t([^\t]*)\t[^\t]*", "$1").zip_with(long, lines).str.split("\t")

    for rows in _rows(member, _YFCC, (23,), split):
        rows = cells.sound_rows(rows, member.label, batch)
        # Tags are split at their commas before decoding, since an encoded comma is part of a tag.
        tags = rows["tags"].str.replace_all("(?i)%0[ad]", "+").str.replace_all(",", "\n")
        rows = rows.with_columns(
            _decoded(rows["camera"], text),
            _decoded(rows["title"], text),
            _decoded(rows["description"], from_html),
            _decoded(tags, text).str.split("\n"),
            pl.col("taken").str.head(19).str.to_datetime("%Y-%m-%d %H:%M:%S", time_unit="us", strict=False),
        )
        batch.add_photo_frame(_weighed(rows), "corpus", "corpus")


def _decoded(column: pl.Series, tidy: Callable[[str], str]) -> pl.Series:
    column = column.str.replace_all("+", " ", literal=True).str.strip_chars()
    encoded = column.filter(column.str.contains("%", literal=True)).unique()
    return column.replace(encoded, [tidy(unquote(value)) for value in encoded]) if len(encoded) else column


def _read_mediaeval(member: Member, batch: Batch) -> None:
    def split(lines: pl.Series) -> pl.Series:
        joined = ["\0".join(next(csv.reader([line[:100_000]]))) for line in lines]
        return pl.Series(joined, dtype=pl.String).str.split("\0")

    for rows in _rows(member, _MEDIAEVAL, (9,), split):
        seconds = pl.col("taken").cast(pl.Int64, strict=False)
        rows = cells.sound_rows(rows, member.label, batch).with_columns(
            pl.col("tags").str.extract_all(r"\S+"),
            taken=pl.from_epoch(pl.when(seconds.abs().is_between(1, 10**10)).then(seconds)).dt.cast_time_unit("us"),
        )
        batch.add_photo_frame(_weighed(rows), "corpus", "corpus")


def _read_mediaeval_positions(member: Member, batch: Batch) -> None:
    for rows in _rows(member, {"id": 0, "lat": 1, "lon": 2}, (3,), lambda lines: lines.str.extract_all(r"\S+")):
        batch.add_photo_frame(cells.sound_rows(rows, member.label, batch), "position", "position")


def _weighed(rows: pl.DataFrame) -> pl.DataFrame:
    level = pl.col("accuracy").cast(pl.Int64, strict=False)
    return rows.with_columns(
        pl.when(pl.col("taken").dt.year().is_between(YEARS[0], YEARS[-1])).then("taken"),
        *(pl.when(level.ne_missing(0)).then(axis) for axis in ("lat", "lon") if axis in rows.columns),
        accuracy_km=level.replace_strict(ACCURACY_KM, default=None, return_dtype=pl.Float64),
    )


def _read_geonames(member: Member, batch: Batch) -> None:
    for rows in _rows(member, _GEONAMES, (19,), lambda lines: lines.str.split("\t")):
        rows = cells.sound_rows(rows, member.label, batch).drop_nulls(["name", "lat"])
        rows = rows.with_columns(
            pl.col("other_names").str.split(",").fill_null([]),
            pl.col("feature_class", "feature_code", "country").fill_null(""),
            pl.col("population").cast(pl.Int64, strict=False).fill_null(0),
        )
        batch.landmarks.append(rows.select(LANDMARK_SCHEMA.names()))
