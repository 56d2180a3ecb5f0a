"""Place photos with either method.

All photos and posts are evidence for their own owner. A photo with an exact geotag is always placed blind.
Pass confirmed places as `lat` and `lon`; never pass estimates.
"""

from collections.abc import Iterator
from typing import Protocol

import numpy as np
import polars as pl
from numpy.typing import ArrayLike

from locator.errors import InputError
from locator.placing.fusion.estimator import FusionEstimator
from locator.placing.model import Model
from locator.placing.paper import PaperEstimator
from locator.placing.results import ESTIMATE_SCHEMA, rounded
from locator.placing.settings import Settings
from locator.placing.timeline import DAY, Timeline, moments
from locator.records import has_exact_geotag, post_frame

_REACH_DAYS = 3


class Estimator(Protocol):
    batch_size: int

    def place(self, rows: np.ndarray, explain: bool) -> pl.DataFrame: ...


def locate(photos: pl.DataFrame, posts: pl.DataFrame, model: Model, settings: Settings) -> pl.DataFrame:
    """id, owner, lat, lon, radius_km, source and place for every photo: its exact geotag, or else an estimate."""
    columns = ["index", "id", "owner", "lat", "lon", "radius_km", "place"]
    marked = photos.with_row_index().with_columns(
        exact=has_exact_geotag(), radius_km=pl.col("accuracy_km").fill_null(0)
    )
    known = marked.filter("exact")
    names = model.gazetteer.describe(known["lat"], known["lon"], known["radius_km"]) if len(known) else []
    parts = [known.with_columns(place=pl.Series(names, dtype=pl.String)).select(*columns, source=pl.lit("geotag"))]
    batches = _batches(photos, posts, model, settings, ~marked["exact"], prior=None, explain=False)
    parts += [batch.select(*columns, source=pl.lit("estimate")) for batch in batches]
    return pl.concat(parts).sort("index").drop("index")


def estimate(
    photos: pl.DataFrame,
    posts: pl.DataFrame,
    model: Model,
    settings: Settings,
    only: ArrayLike | None = None,
    *,
    prior: np.ndarray | None = None,
    explain: bool = True,
) -> pl.DataFrame:
    """A frame of ESTIMATE_SCHEMA in the photos' order, for the rows where `only` is true.

    `prior` has a weight for each of the model's cells, for the paper's method. Without `explain` the lists are empty.
    """
    batches = list(_batches(photos, posts, model, settings, only, prior, explain))
    return pl.concat(batches).sort("index").drop("index") if batches else pl.DataFrame(schema=ESTIMATE_SCHEMA)


def estimate_in_batches(
    photos: pl.DataFrame,
    posts: pl.DataFrame,
    model: Model,
    settings: Settings,
    only: ArrayLike | None = None,
    *,
    prior: np.ndarray | None = None,
    explain: bool = True,
) -> Iterator[pl.DataFrame]:
    """As `estimate`, by owner and time."""
    return (batch.drop("index") for batch in _batches(photos, posts, model, settings, only, prior, explain))


def _batches(
    photos: pl.DataFrame,
    posts: pl.DataFrame,
    model: Model,
    settings: Settings,
    only: ArrayLike | None,
    prior: np.ndarray | None,
    explain: bool,
) -> Iterator[pl.DataFrame]:
    wanted = np.ones(len(photos), bool) if only is None else np.asarray(only, bool)
    if not wanted.any():
        return
    timeline = Timeline(photos, posts if settings.posts else posts.clear())
    estimator = _estimator(timeline, model, settings, prior)
    rows = np.flatnonzero(wanted[timeline.photo("index")])
    for start in range(0, len(rows), estimator.batch_size):
        batch = rows[start : start + estimator.batch_size]
        placed = timeline.photos.select("index", "id", "owner")[batch].hstack(rounded(estimator.place(batch, explain)))
        yield placed.select(
            "index",
            *(name if name in placed else pl.lit([], kind).alias(name) for name, kind in ESTIMATE_SCHEMA.items()),
        )


def _estimator(timeline: Timeline, model: Model, settings: Settings, prior: np.ndarray | None) -> Estimator:
    if settings.method == "paper":
        return PaperEstimator(timeline, model, settings, prior)
    if prior is not None:
        raise InputError("a prior of one's own applies to the paper's method only")
    return FusionEstimator.prepare(timeline, model, settings)


def reach(photos: pl.DataFrame, changed: ArrayLike) -> np.ndarray:
    """The photos whose estimates can move noticeably when the `changed` ones gain, lose or change a position.

    These are their album mates, the photos within a few days, and those up to the next geotag on either side.
    """
    timeline = Timeline(photos, post_frame())
    index, person, seconds = (timeline.photo(name) for name in ("index", "person", "seconds"))
    moved = np.asarray(changed, bool)[index]
    times = moments(person, seconds)
    edges = np.zeros(len(times) + 1, np.int64)
    np.add.at(edges, np.searchsorted(times, moments(person, seconds - _REACH_DAYS * DAY)[moved]), 1)
    np.add.at(edges, np.searchsorted(times, moments(person, seconds + _REACH_DAYS * DAY)[moved], side="right"), -1)
    marked = timeline.photos.select(
        "person", "albums", moved=moved, stretch=np.cumsum(timeline.photo("exact") & ~moved)
    )
    albums = (
        marked.with_row_index()
        .explode("albums", empty_as_null=False)
        .filter(pl.col("moved").any().over("person", "albums"))
    )
    near = (edges.cumsum()[:-1] > 0) | marked.select(
        pl.col("moved").any().over("person", "stretch")
    ).to_series().to_numpy()
    near[albums["index"].to_numpy()] = True
    return near[np.argsort(index)]
