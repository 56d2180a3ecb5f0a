"""The report of an evaluation, as plain data that can be saved as JSON."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import polars as pl

from locator.errors import InputError
from locator.evaluation import metrics
from locator.evaluation.metrics import Bootstrap
from locator.evaluation.runs import Run, describe
from locator.evaluation.trial import Trial
from locator.placing.fusion.ranker import fitted_on
from locator.placing.geo import FARTHEST_KM
from locator.placing.model import Model
from locator.placing.settings import Settings

Figures = dict[str, Any]

CURVE_KM = np.geomspace(0.1, FARTHEST_KM, 54)
AWAY_KM = 100
SURE_KM = 25
# With fewer owners than this, resampling them says next to nothing.
MIN_OWNERS = 5
SAMPLE_SIZE = 1000
TERM_GROUPS = ("0", "1", "2", "3 or more")
HOME_EDGES_KM = (1, 10, 100, 1000)
HOME_GROUPS = ("up to 1 km", "1–10 km", "10–100 km", "100–1,000 km", "over 1,000 km")
RADIUS_EDGES_KM = (5, 25, 100, 500, 2500)
RADIUS_GROUPS = ("up to 5 km", "5–25 km", "25–100 km", "100–500 km", "500–2,500 km", "over 2,500 km")


@dataclass(frozen=True)
class View:
    """What the reader chooses: the thresholds, and the two runs that are compared photo by photo."""

    thresholds: tuple[float, ...] = metrics.THRESHOLDS_KM
    reference: str = ""
    compared: str = ""

    def among(self, names: Sequence[str]) -> Self:
        """With both runs chosen from `names`: by default the pair of slides 18 to 21, else the first and the last."""
        for name in (self.reference, self.compared):
            if name and name not in names:
                raise InputError(f"no run named {name!r} has results; there are {', '.join(names)}")
        reference = self.reference or ("spread-filter" if "spread-filter" in names else names[0])
        others = [name for name in names if name != reference] or [reference]
        default = next((name for name in ("2-days", "fusion") if name in others), others[-1])
        return replace(self, reference=reference, compared=self.compared or default)


def about(trial: Trial, model: Model) -> Figures:
    """What was scored, with what. A report is this together with what `build` gives."""
    return {
        "blind": trial.blind,
        "posts": len(trial.posts),
        "excluded": [{"count": count, "reason": reason} for count, reason in trial.excluded if count],
        "model": model.info | {"constants": model.constants(Settings(method="paper"))._asdict()},
        "ranker": fitted_on(),
    }


def build(truth: pl.DataFrame, runs: Sequence[Run], outcomes: Mapping[str, pl.DataFrame], view: View) -> Figures:
    """`outcomes`: a frame in the order of `truth` for each run that was available."""
    view = view.among([run.name for run in runs if run.name in outcomes])
    unit, clusters = _clusters(truth)
    bootstrap = Bootstrap(clusters)
    errors = {name: outcome["error_km"].to_numpy() for name, outcome in outcomes.items()}
    home_km = truth["home_km"].to_numpy()
    medians = {name: bootstrap.median(values) for name, values in errors.items()}
    before, after = errors[view.reference], errors[view.compared]

    rows = []
    for run in runs:
        row = run.to_json() | {"description": describe(run.settings) if run.settings else "another system"}
        row["available"] = run.name in outcomes
        if row["available"]:
            row |= _accuracy(errors[run.name], medians[run.name], view.thresholds, bootstrap)
            away = errors[run.name][home_km > AWAY_KM]
            row["away_km"] = metrics.typical(away) if len(away) else None
            row["unplaced"] = outcomes[run.name]["lat"].null_count()
            row["terms"] = _unique_terms(outcomes[run.name])
            row["calibration"] = _calibration(outcomes[run.name])
            if run.name != view.reference:
                shifts = medians[run.name] - medians[view.reference]
                row["difference"] = _difference(before, errors[run.name], shifts, view.thresholds, bootstrap)
        rows.append(row)

    filtered_by, terms_left = _terms_left(outcomes, view.reference)
    home_group = _group(home_km, HOME_EDGES_KM)
    return {
        "photos": len(truth),
        "owners": truth["owner"].n_unique(),
        "thresholds_km": list(view.thresholds),
        "reference": view.reference,
        "compared": view.compared,
        "resampling": {"unit": unit, "clusters": len(np.unique(clusters)), "resamples": metrics.RESAMPLES},
        "curve_km": CURVE_KM.tolist(),
        "runs": rows,
        "filtered_by": filtered_by,
        "by_terms": _breakdown(TERM_GROUPS, terms_left, errors, view, bootstrap),
        "by_home": _breakdown(HOME_GROUPS, home_group, errors, view, bootstrap),
        "changes": {"better": int((after < before / 2).sum()), "worse": int((after > before * 2).sum())},
        "sample": _sample(truth, home_group, outcomes[view.reference], outcomes[view.compared]),
    }


def best_run(report: Figures) -> Figures:
    return min((run for run in report["runs"] if run["available"]), key=lambda run: run["typical_km"])


def table(report: Figures) -> pl.DataFrame:
    """The main figures, a row per run."""
    rows = []
    for run in report["runs"]:
        row = {"run": run["name"], "photos": report["photos"] if run["available"] else 0}
        difference = run.get("difference", {})
        for name, figures in (("typical_km", run), ("median_km", run), ("typical_ratio", difference)):
            low, high = figures.get(f"{name}_interval") or (None, None)
            row |= {name: figures.get(name), f"{name}_low": low, f"{name}_high": high}
        percents = [share["percent"] for share in run.get("within", [])] or [None] * len(report["thresholds_km"])
        row |= {f"within_{km:g}km": percent for km, percent in zip(report["thresholds_km"], percents, strict=True)}
        row["away_km"] = run.get("away_km")
        row["covered"] = (run.get("calibration") or {}).get("covered")
        row |= {f"terms_{when}": (run.get("terms") or {}).get(when) for when in ("before", "after")}
        row |= {"settings": run["description"], "note": "" if run["available"] else "unavailable: needs posts"}
        rows.append(row)
    return pl.DataFrame(rows, infer_schema_length=None)


def _clusters(truth: pl.DataFrame) -> tuple[str, np.ndarray]:
    if truth["owner"].n_unique() >= MIN_OWNERS:
        return "owners", truth["owner"].rank("dense").to_numpy()
    day = pl.concat_str("owner", pl.coalesce(pl.col("day").cast(pl.String), "id"), separator="\0")
    return "days", truth.select(day.rank("dense")).to_series().to_numpy()


def _accuracy(errors: np.ndarray, medians: np.ndarray, thresholds: Sequence[float], bootstrap: Bootstrap) -> Figures:
    return {
        "typical_km": metrics.typical(errors),
        "typical_km_interval": bootstrap.interval(np.exp(bootstrap.mean(metrics.log_errors(errors)))),
        "median_km": float(np.median(errors)),
        "median_km_interval": bootstrap.interval(medians),
        "within": [
            {"km": km, "percent": percent, "interval": bootstrap.interval(100 * bootstrap.mean(errors <= km))}
            for km, percent in zip(thresholds, metrics.percent_within(errors, thresholds), strict=True)
        ],
        "curve": [round(percent, 2) for percent in metrics.percent_within(errors, CURVE_KM)],
    }


def _difference(
    before: np.ndarray, after: np.ndarray, median_shifts: np.ndarray, thresholds: Sequence[float], bootstrap: Bootstrap
) -> Figures:
    within = []
    for km in thresholds:
        gains = 100.0 * (after <= km) - 100.0 * (before <= km)
        interval = bootstrap.interval(bootstrap.mean(gains))
        verdict = _verdict(interval and [-interval[1], -interval[0]], 0)
        within.append({"km": km, "points": float(gains.mean()), "interval": interval, "verdict": verdict})
    median_interval = bootstrap.interval(median_shifts)
    return _ratio(before, after, bootstrap) | {
        "median_km": float(np.median(after) - np.median(before)),
        "median_km_interval": median_interval,
        "median_verdict": _verdict(median_interval, 0),
        "within": within,
    }


def _ratio(before: np.ndarray, after: np.ndarray, bootstrap: Bootstrap, among: np.ndarray | None = None) -> Figures:
    change = metrics.log_errors(after) - metrics.log_errors(before)
    interval = bootstrap.interval(np.exp(bootstrap.mean(change, among)), among)
    return {
        "typical_ratio": float(np.exp((change if among is None else change[among]).mean())),
        "typical_ratio_interval": interval,
        "verdict": _verdict(interval, 1),
    }


def _verdict(interval: list[float] | None, no_change: float) -> str:
    """Lower is better."""
    if interval and interval[1] < no_change:
        return "better"
    return "worse" if interval and interval[0] > no_change else "unclear"


def _unique_terms(outcome: pl.DataFrame) -> Figures | None:
    if "term_keys" not in outcome.columns:
        return None
    terms = outcome.select(before="term_keys", after="kept_keys")
    return {column.name: column.explode().drop_nulls().n_unique() for column in terms}


def _calibration(outcome: pl.DataFrame) -> Figures | None:
    stated = outcome.drop_nulls("radius_km")
    if stated.is_empty():
        return None
    errors, radii = stated["error_km"].to_numpy(), stated["radius_km"].to_numpy()
    covered, sure, group = errors <= radii, radii <= SURE_KM, _group(radii, RADIUS_EDGES_KM)
    return {
        "covered": _percent(covered),
        "sure": _percent(sure),
        "sure_ok": _percent(errors[sure] <= SURE_KM),
        "groups": [
            {"label": label, "photos": int((group == index).sum()), "covered": _percent(covered[group == index])}
            for index, label in enumerate(RADIUS_GROUPS)
        ],
    }


def _percent(hits: np.ndarray) -> float | None:
    return float(100 * hits.mean()) if len(hits) else None


def _group(values: np.ndarray, edges: Sequence[float]) -> np.ndarray:
    """The index of each value's group; -1 where it is not known."""
    return np.where(np.isnan(values), -1, np.searchsorted(edges, values))


def _terms_left(outcomes: Mapping[str, pl.DataFrame], reference: str) -> tuple[str, np.ndarray]:
    """Every run is split by the same filter: the reference's, or the first run's if that is another system."""
    with_terms = [name for name in (reference, *outcomes) if "term_keys" in outcomes[name].columns]
    if not with_terms:
        return "", np.full(len(outcomes[reference]), -1)
    left = outcomes[with_terms[0]]["kept_keys"].list.len().to_numpy()
    return with_terms[0], np.minimum(left, len(TERM_GROUPS) - 1)


def _breakdown(
    labels: Sequence[str], group: np.ndarray, errors: Mapping[str, np.ndarray], view: View, bootstrap: Bootstrap
) -> list[Figures]:
    return [
        {
            "label": label,
            "photos": int(among.sum()),
            "median_km": {name: float(np.median(values[among])) for name, values in errors.items()},
            "typical_km": {name: metrics.typical(values[among]) for name, values in errors.items()},
            **_ratio(errors[view.reference], errors[view.compared], bootstrap, among),
        }
        for index, label in enumerate(labels)
        if (among := group == index).any()
    ]


def _sample(truth: pl.DataFrame, home_group: np.ndarray, before: pl.DataFrame, after: pl.DataFrame) -> list[Figures]:
    """The photos drawn on the scatter plot and the map: few enough to keep a page light."""
    chosen = np.sort(np.random.default_rng(0).permutation(len(truth))[:SAMPLE_SIZE])
    estimate = pl.struct(pl.col("lat", "lon").round(4), pl.col("radius_km", "error_km").round(2))
    points = truth.select("number", "id", pl.col("lat", "lon").round(4), home_group=home_group).with_columns(
        reference=before.select(estimate).to_series(), compared=after.select(estimate).to_series()
    )
    return points[chosen].to_dicts()
