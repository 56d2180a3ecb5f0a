"""GeoPlace for notebooks and scripts, without Django. See docs/api.md."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

import numpy as np
import polars as pl

from locator import records
from locator.errors import InputError
from locator.evaluation import metrics, outcomes, report
from locator.evaluation.report import table
from locator.evaluation.runs import FUSION, PAPER, SLIDES, Run, parse_run, parse_sweep, plan
from locator.evaluation.trial import prepare, split_by_owner
from locator.formats import reading
from locator.formats.reading import read_positions
from locator.placing import estimator, paper
from locator.placing.model import Model, builtin_model, load_model
from locator.placing.settings import Settings
from locator.placing.training import train

__all__ = [
    "SLIDES",
    "InputError",
    "builtin_model",
    "cell_scores",
    "evaluate",
    "load_model",
    "locate",
    "parse_sweep",
    "read",
    "read_positions",
    "score",
    "split_by_owner",
    "table",
    "train",
]


def read(*paths: Path | str) -> reading.Reading:
    """The `.photos`, `.posts` and `.landmarks` of any files that GeoPlace reads, as Polars frames."""
    return reading.read(paths)


def locate(
    photos: pl.DataFrame,
    posts: pl.DataFrame | None = None,
    model: Model | None = None,
    *,
    prior: str | np.ndarray = "uniform",
    **settings: object,
) -> pl.DataFrame:
    """An estimate for every photo, in their order; a blind one for a photo that has a geotag.

    `settings` are the keys of `locate --set`. `prior` is a name, or a weight for each cell, shape (cells,).
    """
    chosen, weights = _settings(settings, prior)
    if chosen.method != "paper" and (weights is not None or chosen.prior != "uniform"):
        raise InputError('only method="paper" takes a prior')
    return estimator.estimate(photos, _or_empty(posts), model or builtin_model(), chosen, prior=weights)


def cell_scores(
    photos: pl.DataFrame,
    posts: pl.DataFrame | None = None,
    model: Model | None = None,
    *,
    prior: str | np.ndarray = "uniform",
    **settings: object,
) -> np.ndarray:
    """The paper's log score of each photo in each cell of `model.grid`, shape (photos, cells)."""
    chosen, weights = _settings(settings | {"method": "paper"}, prior)
    return paper.cell_scores(photos, _or_empty(posts), model or builtin_model(), chosen, prior=weights)


def score(
    estimates: pl.DataFrame, truth: pl.DataFrame, thresholds: Sequence[float] = metrics.THRESHOLDS_KM
) -> dict[str, float]:
    """The accuracy of any table of `id`, `lat` and `lon` against another, such as the photos with their geotags."""
    known = truth.filter(records.has_exact_geotag()) if "accuracy_km" in truth.columns else truth.drop_nulls("lat")
    errors = outcomes.adopt(estimates, known)["error_km"].to_numpy()
    within = zip(thresholds, metrics.percent_within(errors, thresholds), strict=True)
    figures = {"photos": len(errors), "typical_km": metrics.typical(errors), "median_km": float(np.median(errors))}
    return figures | {f"within_{km:g}km": percent for km, percent in within}


def evaluate(
    photos: pl.DataFrame,
    posts: pl.DataFrame | None = None,
    model: Model | None = None,
    *,
    truth: pl.DataFrame | None = None,
    runs: Sequence[Run | str] = (PAPER, FUSION),
    predictions: Mapping[str, pl.DataFrame] | None = None,
    thresholds: Sequence[float] = metrics.THRESHOLDS_KM,
    compare: tuple[str, str] = ("", ""),
    progress: Callable[[str], None] = lambda message: None,
) -> report.Figures:
    """The report that the `evaluate` command saves as JSON. `predictions` are other systems' tables, by name."""
    model, predictions = model or builtin_model(), predictions or {}
    own = [parse_run(run) if isinstance(run, str) else run for run in runs]
    planned = plan([*own, *(Run(name, name, None) for name in predictions)])
    trial = prepare(photos, _or_empty(posts), model, truth)
    available = outcomes.available(planned, trial)
    view = report.View(tuple(thresholds), *compare).among([run.name for run in available])
    results = {name: outcomes.adopt(predicted, trial.truth) for name, predicted in predictions.items()}
    for run in available:
        if run.settings:
            progress(f"{run.label}: placing {len(trial.truth):,} photos")
            parts = (outcomes.place(trial, model, run.settings, *part) for part in trial.parts())
            results[run.name] = pl.concat(part.select(outcomes.REPORTED) for part in parts)
    summaries = {name: outcomes.summary(outcome) for name, outcome in results.items()}
    return report.about(trial, model) | report.build(trial.truth, planned, summaries, view)


def _settings(settings: Mapping[str, object], prior: str | np.ndarray) -> tuple[Settings, np.ndarray | None]:
    if isinstance(prior, str):
        return Settings(prior=prior).changed(settings), None
    return Settings().changed(settings), np.asarray(prior, float)


def _or_empty(posts: pl.DataFrame | None) -> pl.DataFrame:
    return records.post_frame() if posts is None else posts
