"""The plain records that readers produce and estimators consume: one at a time as tuples, in bulk as frames."""

from collections.abc import Iterable
from datetime import datetime
from typing import Literal, NamedTuple

import polars as pl

# How much of `taken` is real. "upload" means that it is the time of upload and not of capture.
DatePrecision = Literal["second", "day", "month", "year", "upload"]

# A geotag vaguer than this (a region, a country) is weak evidence and never ground truth.
EXACT_GEOTAG_KM = 25.0


class Photo(NamedTuple):
    id: str
    owner: str = ""
    taken: datetime | None = None  # the camera's wall clock, without a zone
    utc_offset: int | None = None  # minutes, only when the source has one
    date_precision: DatePrecision = "second"
    lat: float | None = None
    lon: float | None = None
    accuracy_km: float | None = None  # None: as exact as a GPS fix
    title: str = ""
    description: str = ""
    tags: tuple[str, ...] = ()
    albums: tuple[str, ...] = ()
    camera: str = ""
    file_name: str = ""
    home_town: str = ""
    preview_url: str = ""


class Post(NamedTuple):
    """Something the owner wrote, or, with a position and no text, a point of their GPS track."""

    id: str
    owner: str = ""
    posted: datetime | None = None  # UTC, without a zone
    day_only: bool = False  # the time of day is not known
    lat: float | None = None
    lon: float | None = None
    accuracy_km: float | None = None
    text: str = ""
    repost: bool = False
    home_town: str = ""


class Landmark(NamedTuple):
    """A named feature from a GeoNames dump."""

    name: str
    lat: float
    lon: float
    other_names: tuple[str, ...] = ()
    feature_class: str = ""
    feature_code: str = ""
    country: str = ""  # ISO 3166 alpha-2
    population: int = 0


PHOTO_SCHEMA = pl.Schema(
    {
        "id": pl.String(),
        "owner": pl.String(),
        "taken": pl.Datetime("us"),
        "utc_offset": pl.Int16(),
        "date_precision": pl.String(),
        "lat": pl.Float64(),
        "lon": pl.Float64(),
        "accuracy_km": pl.Float64(),
        "title": pl.String(),
        "description": pl.String(),
        "tags": pl.List(pl.String),
        "albums": pl.List(pl.String),
        "camera": pl.String(),
        "file_name": pl.String(),
        "home_town": pl.String(),
        "preview_url": pl.String(),
    }
)
POST_SCHEMA = pl.Schema(
    {
        "id": pl.String(),
        "owner": pl.String(),
        "posted": pl.Datetime("us"),
        "day_only": pl.Boolean(),
        "lat": pl.Float64(),
        "lon": pl.Float64(),
        "accuracy_km": pl.Float64(),
        "text": pl.String(),
        "repost": pl.Boolean(),
        "home_town": pl.String(),
    }
)
LANDMARK_SCHEMA = pl.Schema(
    {
        "name": pl.String(),
        "lat": pl.Float64(),
        "lon": pl.Float64(),
        "other_names": pl.List(pl.String),
        "feature_class": pl.String(),
        "feature_code": pl.String(),
        "country": pl.String(),
        "population": pl.Int64(),
    }
)


def has_exact_geotag() -> pl.Expr:
    return pl.col("lat").is_not_null() & (pl.col("accuracy_km").fill_null(0) <= EXACT_GEOTAG_KM)


def photo_frame(photos: Iterable[Photo] = ()) -> pl.DataFrame:
    return _frame(photos, PHOTO_SCHEMA)


def post_frame(posts: Iterable[Post] = ()) -> pl.DataFrame:
    return _frame(posts, POST_SCHEMA)


def landmark_frame(landmarks: Iterable[Landmark] = ()) -> pl.DataFrame:
    return _frame(landmarks, LANDMARK_SCHEMA)


def _frame(records: Iterable[tuple], schema: pl.Schema) -> pl.DataFrame:
    columns = list(zip(*records, strict=True)) or [()] * len(schema)
    return pl.DataFrame(
        [_column(name, values, kind) for (name, kind), values in zip(schema.items(), columns, strict=True)]
    )


def _column(name: str, values: tuple, kind: pl.DataType) -> pl.Series:
    if not isinstance(kind, pl.List):
        return pl.Series(name, values, kind)
    # Polars builds a list column many times faster by splitting text than from Python sequences.
    joined = pl.Series(name, ["\0".join(value) or None for value in values], pl.String)
    return joined.str.split("\0").fill_null([])
