"""Place photos with either method.

All photos and posts are evidence for their own owner. A photo with an exact geotag is always placed blind.
Pass confirmed places as `lat` and `lon`; never pass estimates.
"""

import os
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Protocol, TypedDict, Unpack

import numpy as np
import polars as pl
from numpy.typing import ArrayLike

from locator.errors import InputError
from locator.placing.fusion.digest import Digest, read
from locator.placing.fusion.documents import Documents
from locator.placing.fusion.estimator import FusionEstimator
from locator.placing.fusion.networks import shipped_networks
from locator.placing.fusion.periods import Periods
from locator.placing.model import Model
from locator.placing.paper import PaperEstimator
from locator.placing.reach import reach
from locator.placing.results import ESTIMATE_SCHEMA, rounded
from locator.placing.settings import Settings
from locator.placing.timeline import Timeline
from locator.records import has_exact_geotag

__all__ = ["digest_of", "estimate", "estimate_in_batches", "locate", "reach"]

_THREADS = min(os.cpu_count() or 1, 4)


class Estimator(Protocol):
    batch_size: int

    def place(self, rows: np.ndarray, explain: bool) -> pl.DataFrame: ...


class Options(TypedDict, total=False):
    prior: np.ndarray | None  # a weight for each of the model's cells, for the paper's method
    explain: bool  # False leaves the lists of regions, evidence and terms empty, which is faster
    digest: Digest | None  # an earlier one of the same edition: fusion then reads only the words that have changed
    keep_digest: Callable[[Digest], None]  # is given the new one, if it differs


def locate(photos: pl.DataFrame, posts: pl.DataFrame, model: Model, settings: Settings) -> pl.DataFrame:
    """id, owner, lat, lon, radius_km, source and place for every photo: its exact geotag, or else an estimate."""
    columns = ["index", "id", "owner", "lat", "lon", "radius_km", "place"]
    marked = photos.with_row_index().with_columns(
        exact=has_exact_geotag(), radius_km=pl.col("accuracy_km").fill_null(0)
    )
    known = marked.filter("exact")
    names = model.gazetteer.describe(known["lat"], known["lon"], known["radius_km"]) if len(known) else []
    parts = [known.with_columns(place=pl.Series(names, dtype=pl.String)).select(*columns, source=pl.lit("geotag"))]
    batches = _batches(photos, posts, model, settings, ~marked["exact"], {"explain": False})
    parts += [batch.select(*columns, source=pl.lit("estimate")) for batch in batches]
    return pl.concat(parts).sort("index").drop("index")


def estimate(
    photos: pl.DataFrame,
    posts: pl.DataFrame,
    model: Model,
    settings: Settings,
    only: ArrayLike | None = None,
    **options: Unpack[Options],
) -> pl.DataFrame:
    """A frame of ESTIMATE_SCHEMA in the photos' order, for the rows where `only` is true."""
    batches = list(_batches(photos, posts, model, settings, only, options))
    return pl.concat(batches).sort("index").drop("index") if batches else pl.DataFrame(schema=ESTIMATE_SCHEMA)


def estimate_in_batches(
    photos: pl.DataFrame,
    posts: pl.DataFrame,
    model: Model,
    settings: Settings,
    only: ArrayLike | None = None,
    **options: Unpack[Options],
) -> Iterator[pl.DataFrame]:
    """As `estimate`, by owner and time."""
    return (batch.drop("index") for batch in _batches(photos, posts, model, settings, only, options))


def digest_of(photos: pl.DataFrame, posts: pl.DataFrame, model: Model) -> Digest:
    """What fusion makes of all the words."""
    timeline = Timeline(photos, posts)
    return read(Documents(timeline, model.gazetteer), Periods(timeline), shipped_networks())


def _batches(
    photos: pl.DataFrame,
    posts: pl.DataFrame,
    model: Model,
    settings: Settings,
    only: ArrayLike | None,
    options: Options,
) -> Iterator[pl.DataFrame]:
    wanted = np.ones(len(photos), bool) if only is None else np.asarray(only, bool)
    if not wanted.any():
        return
    timeline = Timeline(photos, posts if settings.posts else posts.clear())
    rows = np.flatnonzero(wanted[timeline.photo("index")])
    estimator = _estimator(timeline, rows, model, settings, options)

    def place(start: int) -> pl.DataFrame:
        batch = rows[start : start + estimator.batch_size]
        found = rounded(estimator.place(batch, options.get("explain", True)))
        placed = timeline.photos.select("index", "id", "owner")[batch].hstack(found)
        lists = (name if name in placed else pl.lit([], kind).alias(name) for name, kind in ESTIMATE_SCHEMA.items())
        return placed.select("index", *lists)

    # Only a few batches run ahead of the caller, so memory stays bounded and a cancelled job stops soon.
    with ThreadPoolExecutor(_THREADS) as pool:
        running = []
        for start in range(0, len(rows), estimator.batch_size):
            running.append(pool.submit(place, start))
            if len(running) > _THREADS:
                yield running.pop(0).result()
        yield from (future.result() for future in running)


def _estimator(timeline: Timeline, rows: np.ndarray, model: Model, settings: Settings, options: Options) -> Estimator:
    if settings.method == "paper":
        return PaperEstimator(timeline, rows, model, settings, options.get("prior"))
    if options.get("prior") is not None:
        raise InputError("a prior of one's own applies to the paper's method only")
    return FusionEstimator.prepare(timeline, rows, model, settings, options.get("digest"), options.get("keep_digest"))
