"""Summaries of catalog rows whose size does not grow with the library: clusters, timeline and filter choices."""

from typing import Any

import numpy as np
import polars as pl

from locator.models.estimates import Status
from locator.services.catalog import Snapshot
from locator.services.filters import Area, Filter

CLUSTER_PIXELS = 56
MOST_CLUSTERS = 1200
MOST_CHOICES = 300
MOST_BARS = 130
BAR_WIDTHS = {"1d": 1, "1w": 7, "1mo": 30, "3mo": 91, "1y": 365, "10y": 3652, "100y": 36524}
# The three kinds of mark on the map and the timeline.
MARKS = {
    "geotag": [Status.GEOTAG.value],
    "decided": [Status.ACCEPTED.value, Status.CONFIRMED.value],
    "estimate": [Status.ESTIMATE.value],
}


def clusters(snapshot: Snapshot, chosen: Filter, view: Area, zoom: int) -> list[tuple]:
    """Rows of lat, lon, a count for each of `MARKS`, south, west, north, east, and one photo's pk."""
    # Photos outside the chosen area stay on the map, so that another area can be chosen.
    chosen = chosen.without("area", "sort")
    whole_world = snapshot.remembered(("clusters", chosen, zoom), lambda: _cluster(chosen.apply(snapshot), zoom))
    return whole_world.filter(view.holds_pin()).drop("x").head(MOST_CLUSTERS).rows()


def bounds(photos: pl.DataFrame) -> list[float] | None:
    """South, west, north and east around the pins; east passes 180 if that is the shorter way round."""
    lat, lon = (pl.col(axis).filter(pl.col("x").is_not_null()) for axis in ("lat", "lon"))
    south, north, west, east, far_west, far_east = photos.select(
        south=lat.min(), north=lat.max(), west=lon.min(), east=lon.max(), a=(lon % 360).min(), b=(lon % 360).max()
    ).row(0)
    if south is None:
        return None
    if east - west > 180 > far_east - far_west:
        west, east = far_west, far_east
    return [south, west, north, east]


def status_counts(photos: pl.DataFrame) -> dict[str, int]:
    counts = np.bincount(photos["status"].to_physical().to_numpy(), minlength=len(Status))
    return dict(zip(Status.values, counts.tolist(), strict=True))


def choices(snapshot: Snapshot, column: str) -> list[tuple[str, int]]:
    """The largest albums or cameras with their counts, by name."""

    def count() -> list[tuple[str, int]]:
        values = snapshot.photos[column]
        counts = (values.explode().drop_nulls() if values.dtype == pl.List else values).value_counts()
        largest = counts.sort("count", column, descending=[True, False]).head(MOST_CHOICES)
        return sorted(largest.rows(), key=lambda choice: choice[0].casefold())

    return snapshot.while_unchanged(("choices", column), count)


def timeline(snapshot: Snapshot, chosen: Filter) -> list[dict[str, Any]]:
    """Bars with a first and last day and a count for each of `MARKS` and the rest. They close in on chosen dates."""
    photos = chosen.without("start", "end", "sort").apply(snapshot)
    dated = photos.head(photos["day"].count())
    if dated.is_empty():
        return []
    days = dated["day"].to_physical().to_numpy()[::-1]
    first, last = _core(days)
    start, end = (pl.Series([day], dtype=pl.Date).to_physical().item() for day in (chosen.start, chosen.end))
    zoomed = start is not None and end is not None and 0 <= 6 * (end - start) < last - first
    if zoomed:
        margin = max(end - start + 1, 7)
        first, last = max(start - margin, min(start, days[0])), min(end + margin, max(end, days[-1]))

    width = next(name for name, length in BAR_WIDTHS.items() if (last - first) / length <= MOST_BARS)
    span = pl.Series([first, last], dtype=pl.Int32).cast(pl.Date).dt.truncate(width)
    starts = pl.date_range(pl.lit(span).first(), pl.lit(span).last(), width, eager=True)
    edges = starts.append(starts.tail(1).dt.offset_by(width)).to_physical().to_numpy().copy()
    if not zoomed:
        edges[0], edges[-1] = days[0], days[-1] + 1
    cuts = np.searchsorted(days, edges)

    statuses = dated["status"].to_physical().to_numpy()[::-1]
    bars = pl.DataFrame({"first": edges[:-1], "last": edges[1:] - 1}).cast(pl.Date).cast(pl.String)
    counts = np.array([np.bincount(part, minlength=len(Status)) for part in np.split(statuses, cuts)[1:-1]])
    marks = {mark: counts[:, [Status.values.index(name) for name in names]].sum(1) for mark, names in MARKS.items()}
    return bars.with_columns(**marks, other=counts.sum(1) - sum(marks.values())).to_dicts()


def _core(days: np.ndarray) -> tuple[int, int]:
    """The span of sorted days, without a few that lie far out, as a reset camera clock's do."""
    tail = len(days) // 50
    low, high = int(days[tail]), int(days[-1 - tail])
    slack = max((high - low) // 2, 30)
    kept = days[np.searchsorted(days, low - slack) : np.searchsorted(days, high + slack, "right")]
    return int(kept[0]), int(kept[-1])


def _cluster(photos: pl.DataFrame, zoom: int) -> pl.DataFrame:
    across = 256 * 2**zoom // CLUSTER_PIXELS + 1
    column, row = ((pl.col(axis) * across).cast(pl.Int64) for axis in "xy")
    lat, lon = pl.col("lat"), pl.col("lon")
    return (
        photos.lazy()
        .filter(pl.col("x").is_not_null())
        .with_columns(pl.col("status").is_in(statuses).alias(mark) for mark, statuses in MARKS.items())
        .group_by(cell=row * (across + 1) + column)
        .agg(
            lat.mean().round(5),
            lon.mean().round(5),
            pl.col(*MARKS).sum(),
            south=lat.min(),
            west=lon.min(),
            north=lat.max(),
            east=lon.max(),
            pk=pl.col("pk").first(),
            x=pl.col("x").first(),
        )
        .sort(pl.sum_horizontal(*MARKS), "cell", descending=True)
        .drop("cell")
        .collect()
    )
