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
from locator.placing.reach import reach
from locator.placing.results import ESTIMATE_SCHEMA, rounded
from locator.placing.settings import Settings
from locator.placing.timeline import Timeline
from locator.records import has_exact_geotag


__all__ = ["estimate", "estimate_in_batches", "locate", "reach"]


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
