"""Photos and posts in one fixed order, by owner and time, with how far each date can be trusted."""

from functools import cached_property

import numpy as np
import polars as pl

from locator.placing.arrays import first_of_run
from locator.records import has_exact_geotag

HOUR, DAY = 3600, 86400
# Seconds count from 1800, so they are positive and fit beside an owner's number in one integer.
EPOCH = 170 * 365 * DAY + 41 * DAY
TIME_BITS = 34
UNDATED_HOURS = 50_000.0
_DOUBT_HOURS = {"second": 0.0, "day": 8.0, "upload": 300.0, "month": 400.0, "year": 4000.0}
_NEW_YEAR_HOURS = 72.0
_BURST_LIMIT = 30  # no camera takes more frames in one second
_RESET_YEARS = [1970, 1980, 2000]


def _seconds(column: str) -> pl.Expr:
    """0 for a missing or absurd date."""
    seconds = pl.col(column).dt.epoch("s") + EPOCH
    return pl.when(seconds.is_between(40 * 365 * DAY, 400 * 365 * DAY)).then(seconds).otherwise(0)


def _doubt_hours() -> pl.Expr:
    """How far the time of capture may lie from `taken`: what the source says, or worse if the date looks made up."""
    taken = pl.col("taken")
    midnight, first_day = pl.col("seconds") % DAY == 0, taken.dt.day() == 1
    january = taken.dt.month() == 1
    suspected = (
        pl.when((pl.col("seconds") == 0) | (january & taken.dt.year().is_in(_RESET_YEARS)))
        .then(UNDATED_HOURS)
        .when(midnight & first_day & january)
        .then(_DOUBT_HOURS["year"])
        .when(midnight & first_day)
        .then(_DOUBT_HOURS["month"])
        # A camera that lost its battery starts again on 1 January of its model year.
        .when(first_day & january)
        .then(_NEW_YEAR_HOURS)
        .when(midnight | (pl.len().over("owner", "seconds") > _BURST_LIMIT))
        .then(_DOUBT_HOURS["day"])
        .otherwise(0.0)
    )
    return pl.max_horizontal(suspected, pl.col("date_precision").replace_strict(_DOUBT_HOURS, default=0.0))


class Timeline:
    """Adds the columns `person` (the owner's number), `seconds`, `doubt` (hours); for photos, `index` and `exact`."""

    def __init__(self, photos: pl.DataFrame, posts: pl.DataFrame) -> None:
        self.owners = photos["owner"].unique().sort()
        person = pl.col("owner").cast(pl.Enum(self.owners), strict=False).to_physical().cast(pl.Int64)
        self.photos = (
            photos.with_row_index()
            .with_columns(person=person, seconds=_seconds("taken"), exact=has_exact_geotag())
            .with_columns(doubt=_doubt_hours(), album=pl.col("albums").list.join("\n"))
            .sort("person", "seconds", "album", "file_name", "title", "id")
        )
        self.posts = (
            posts.with_columns(person=person, seconds=_seconds("posted"))
            .filter(pl.col("person").is_not_null())
            .with_columns(
                seconds=pl.when("day_only", pl.col("seconds") > 0)
                .then(pl.col("seconds") // DAY * DAY + DAY // 2)
                .otherwise("seconds"),
                doubt=pl.when(pl.col("seconds") == 0)
                .then(UNDATED_HOURS)
                .otherwise(pl.col("day_only") * _DOUBT_HOURS["day"]),
            )
            .sort("person", "seconds", "id", "text")
        )

    def photo(self, column: str) -> np.ndarray:
        return self.photos[column].to_numpy()

    def post(self, column: str) -> np.ndarray:
        return self.posts[column].to_numpy()

    @cached_property
    def home_towns(self) -> pl.DataFrame:
        """Columns person and home_town."""
        parts = [frame.select("person", "home_town") for frame in (self.photos, self.posts)]
        return pl.concat(parts).filter(pl.col("home_town") != "").unique().sort("person", "home_town")

    @cached_property
    def documents(self) -> pl.DataFrame:
        """The person, seconds, doubt and id of the photos, then of the posts, then of the home towns."""
        towns = self.home_towns.with_columns(seconds=0, doubt=UNDATED_HOURS, id=pl.lit(""))
        parts = [frame.select("person", "seconds", "doubt", "id") for frame in (self.photos, self.posts, towns)]
        return pl.concat(parts, how="vertical_relaxed", rechunk=True)

    @cached_property
    def day_rows(self) -> tuple[np.ndarray, np.ndarray]:
        """For each photo, the first row of its owner's day and the row after the last. Undated photos form one day."""
        first = first_of_run(moments(self.photo("person"), self.photo("seconds") // DAY))
        starts = np.append(np.flatnonzero(first), len(first))
        day = np.cumsum(first) - 1
        return starts[day], starts[day + 1]


def moments(group: np.ndarray, time: np.ndarray) -> np.ndarray:
    """One integer that sorts by group and then by time."""
    return group.astype(np.int64) << TIME_BITS | np.clip(time, 0, (1 << TIME_BITS) - 1).astype(np.int64)
