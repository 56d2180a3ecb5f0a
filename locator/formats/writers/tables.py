"""The photo, post and estimate tables: UTF-8 CSV that GeoPlace and other programs read back value for value."""

from typing import IO

import polars as pl
import polars.selectors as cs

ESTIMATE_COLUMNS = ("id", "owner", "lat", "lon", "radius_km", "source", "place")
_SECONDS = "%Y-%m-%dT%H:%M:%S"


def write_photos(photos: pl.DataFrame, out: IO[bytes]) -> None:
    """`photos` has `records.PHOTO_SCHEMA`."""
    table = photos.select(
        "id",
        "owner",
        taken_text(),
        "lat",
        "lon",
        "title",
        "description",
        pl.col("tags").list.join(","),
        pl.col("albums").list.join("; ").alias("album"),
        "camera",
        "file_name",
        "accuracy_km",
        "date_precision",
        "home_town",
        "preview_url",
    )
    write_table(table, out)


def write_posts(posts: pl.DataFrame, out: IO[bytes]) -> None:
    """`posts` has `records.POST_SCHEMA`."""
    table = posts.select(
        "id",
        "owner",
        pl.col("posted").dt.strftime(_SECONDS + "Z"),
        "lat",
        "lon",
        "text",
        "accuracy_km",
        "day_only",
        "repost",
        "home_town",
    )
    write_table(table, out)


def write_estimates(estimates: pl.DataFrame, out: IO[bytes]) -> None:
    """`estimates` has ESTIMATE_COLUMNS; without a `source` column, every row is an estimate."""
    if "source" not in estimates.columns:
        estimates = estimates.with_columns(source=pl.lit("estimate"))
    write_table(rounded(estimates.select(ESTIMATE_COLUMNS)), out)


def write_table(table: pl.DataFrame, out: IO[bytes], *, bom: bool = False) -> None:
    # Polars would write empty text as "" and small numbers as 1e-5.
    table.with_columns(cs.string().replace("", None)).write_csv(out, include_bom=bom, float_scientific=False)


def rounded(places: pl.DataFrame) -> pl.DataFrame:
    """Positions to a decimetre and radii to a metre."""
    return places.with_columns(pl.col("lat", "lon").round(6), pl.col("radius_km").round(3))


def taken_text() -> pl.Expr:
    """The camera's wall clock in ISO 8601, with an offset only when there is one."""
    minutes = pl.col("utc_offset")
    offset = pl.format(
        "{}{}:{}",
        pl.when(minutes < 0).then(pl.lit("-")).otherwise(pl.lit("+")),
        (minutes.abs() // 60).cast(pl.String).str.zfill(2),
        (minutes.abs() % 60).cast(pl.String).str.zfill(2),
    )
    return pl.col("taken").dt.strftime(_SECONDS) + offset.fill_null("")
