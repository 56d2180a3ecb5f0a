"""One run's estimates for the scored photos, in the order of the truth, each with its `error_km`."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import polars as pl
import polars.selectors as cs

from locator.errors import InputError
from locator.evaluation.runs import Run
from locator.evaluation.trial import Trial, match
from locator.placing.estimator import estimate
from locator.placing.geo import FARTHEST_KM, distance_km
from locator.placing.model import Model
from locator.placing.settings import Settings

# What a summary needs of an outcome; regions and evidence are for looking at one photo.
REPORTED = ["lat", "lon", "radius_km", "error_km", "term_keys", "kept_keys"]


class Summary(NamedTuple):
    photos: pl.DataFrame  # lat, lon, radius_km, error_km, and for a run of ours the count of terms_left
    terms: dict[str, int] | None  # how many distinct ones there are before and after filtering


def summary(outcome: pl.DataFrame) -> Summary:
    photos = outcome.select("lat", "lon", "radius_km", "error_km")
    if "term_keys" not in outcome.columns:
        return Summary(photos, None)
    keys = outcome.select(before="term_keys", after="kept_keys")
    terms = {column.name: column.explode().drop_nulls().n_unique() for column in keys}
    return Summary(photos.with_columns(terms_left=outcome["kept_keys"].list.len()), terms)


def available(runs: Sequence[Run], trial: Trial) -> list[Run]:
    theirs = trial.posts.filter(pl.col("owner").is_in(trial.truth["owner"].implode()))
    has_posts = (theirs["text"] != "").any()
    if not (possible := [run for run in runs if has_posts or not run.needs_posts]):
        raise InputError("every run needs posts, and the test data has none")
    return possible


def place(trial: Trial, model: Model, settings: Settings, start: int, stop: int) -> pl.DataFrame:
    photos, posts, only = trial.evidence(start, stop)
    return with_term_keys(with_errors(estimate(photos, posts, model, settings, only=only), trial.truth[start:stop]))


def with_term_keys(estimates: pl.DataFrame) -> pl.DataFrame:
    """A report only counts terms, and counts numbers ten times as fast as words."""
    keys, ignored = (pl.col(name).list.eval(pl.element().hash()) for name in ("terms", "ignored"))
    return estimates.with_columns(term_keys=keys, kept_keys=keys.list.set_difference(ignored))


def adopt(predictions: pl.DataFrame, truth: pl.DataFrame) -> pl.DataFrame:
    """The outcome of another system's table: `id`, `lat`, `lon` and perhaps `owner` and `radius_km`."""
    if "radius_km" not in predictions.columns:
        predictions = predictions.with_columns(radius_km=pl.lit(None, pl.Float64))
    found = match(
        truth.select(cs.by_name("owner", "id", require_all=False)),
        predictions,
        ["lat", "lon", "radius_km"],
        "table of predictions",
    )
    if not found["lat"].count():
        raise InputError("no prediction has a position and the id of a scored photo")
    return with_errors(found, truth)


def with_errors(estimates: pl.DataFrame, truth: pl.DataFrame) -> pl.DataFrame:
    """A photo left unplaced counts as far off as can be, so that skipping the hard ones gains nothing."""
    errors = distance_km(*(frame[axis].to_numpy() for frame in (estimates, truth) for axis in ("lat", "lon")))
    return estimates.with_columns(error_km=np.nan_to_num(errors, nan=FARTHEST_KM))
