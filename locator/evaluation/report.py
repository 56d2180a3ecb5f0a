"""The report of an evaluation, as plain data that can be saved as JSON."""

import os
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import polars as pl

from locator.errors import InputError
from locator.evaluation import metrics
from locator.evaluation.metrics import Bootstrap, Errors
from locator.evaluation.outcomes import Summary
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


def build(truth: pl.DataFrame, runs: Sequence[Run], outcomes: Mapping[str, Summary], view: View) -> Figures:
    """`outcomes`: a summary in the order of `truth` for each run that was available."""
    view = view.among([run.name for run in runs if run.name in outcomes])
    unit, clusters = _clusters(truth)
    bootstrap = Bootstrap(clusters)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        columns = (outcome.photos["error_km"].to_numpy() for outcome in outcomes.values())
        errors = dict(zip(outcomes, pool.map(lambda km: Errors(km, bootstrap, view.thresholds), columns), strict=True))
    home_km = truth["home_km"].to_numpy()
    away = np.flatnonzero(home_km > AWAY_KM)
    before, after = errors[view.reference], errors[view.compared]

    rows = []
    for run in runs:
        row = run.to_json() | {"description": describe(run.settings) if run.settings else "another system"}
        row["available"] = run.name in outcomes
        if row["available"]:
            photos, terms = outcomes[run.name]
            row |= _accuracy(errors[run.name], view.thresholds, bootstrap)
            row["away_km"] = metrics.typical(errors[run.name].km[away]) if len(away) else None
            row |= {"unplaced": photos["lat"].null_count(), "terms": terms, "calibration": _calibration(photos)}
            if run.name != view.reference:
                row["difference"] = _difference(before, errors[run.name], view.thresholds, bootstrap)
        rows.append(row)

    filtered_by, terms_left = _terms_left(outcomes, view.reference)
    home_group = _group(home_km, HOME_EDGES_KM)
    return {
        "photos": len(truth),
        "owners": truth["owner"].n_unique(),
        "thresholds_km": list(view.thresholds),
        "reference": view.reference,
        "compared": view.compared,
        "resampling": {"unit": unit, "clusters": bootstrap.clusters, "resamples": metrics.RESAMPLES},
        "curve_km": CURVE_KM.tolist(),
        "runs": rows,
        "filtered_by": filtered_by,
        "by_terms": _breakdown(TERM_GROUPS, terms_left, errors, view, bootstrap),
        "by_home": _breakdown(HOME_GROUPS, home_group, errors, view, bootstrap),
        "changes": {"better": int((after.km < before.km / 2).sum()), "worse": int((after.km > before.km * 2).sum())},
        "sample": _sample(truth, home_group, outcomes[view.reference].photos, outcomes[view.compared].photos),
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
    if len(owners := truth["owner"].unique().sort()) >= MIN_OWNERS:
        return "owners", truth["owner"].cast(pl.Enum(owners)).to_physical().to_numpy()
    day = pl.concat_str("owner", pl.coalesce(pl.col("day").cast(pl.String), "id"), separator="\0")
    return "days", truth.select(day.rank("dense") - 1).to_series().to_numpy()


def _accuracy(errors: Errors, thresholds: Sequence[float], bootstrap: Bootstrap) -> Figures:
    shares = zip(thresholds, errors.percent_within(thresholds), errors.resampled_percent, strict=True)
    return {
        "typical_km": errors.typical,
        "typical_km_interval": bootstrap.interval(np.exp(errors.resampled_log)),
        "median_km": errors.median,
        "median_km_interval": bootstrap.interval(errors.resampled_median),
        "within": [
            {"km": km, "percent": percent, "interval": bootstrap.interval(each)} for km, percent, each in shares
        ],
        "curve": [round(percent, 2) for percent in errors.percent_within(CURVE_KM)],
    }


def _difference(before: Errors, after: Errors, thresholds: Sequence[float], bootstrap: Bootstrap) -> Figures:
    gains = np.subtract(after.percent_within(thresholds), before.percent_within(thresholds)).tolist()
    resampled = np.subtract(after.resampled_percent, before.resampled_percent)
    within = []
    for km, points, interval in zip(thresholds, gains, map(bootstrap.interval, resampled), strict=True):
        verdict = _verdict(interval and [-interval[1], -interval[0]], 0)
        within.append({"km": km, "points": points, "interval": interval, "verdict": verdict})
    median_interval = bootstrap.interval(after.resampled_median - before.resampled_median)
    return _ratio(after.typical / before.typical, bootstrap.interval(after.resampled_log - before.resampled_log)) | {
        "median_km": after.median - before.median,
        "median_km_interval": median_interval,
        "median_verdict": _verdict(median_interval, 0),
        "within": within,
    }


def _ratio(ratio: float, log_interval: list[float] | None) -> Figures:
    interval = log_interval and np.exp(log_interval).tolist()
    return {"typical_ratio": ratio, "typical_ratio_interval": interval, "verdict": _verdict(interval, 1)}


def _verdict(interval: list[float] | None, no_change: float) -> str:
    """Lower is better."""
    if interval and interval[1] < no_change:
        return "better"
    return "worse" if interval and interval[0] > no_change else "unclear"


def _calibration(photos: pl.DataFrame) -> Figures | None:
    stated = photos.select("error_km", "radius_km").drop_nulls("radius_km")
    if stated.is_empty():
        return None
    errors, radii = stated["error_km"].to_numpy(), stated["radius_km"].to_numpy()
    covered, sure, group = errors <= radii, radii <= SURE_KM, _group(radii, RADIUS_EDGES_KM)
    members = [group == index for index in range(len(RADIUS_GROUPS))]
    return {
        "covered": _percent(covered),
        "sure": _percent(sure),
        "sure_ok": _percent(errors <= SURE_KM, sure),
        "groups": [
            {"label": label, "photos": int(np.count_nonzero(among)), "covered": _percent(covered, among)}
            for label, among in zip(RADIUS_GROUPS, members, strict=True)
        ],
    }


def _percent(hits: np.ndarray, among: np.ndarray | None = None) -> float | None:
    among = np.ones_like(hits) if among is None else among
    return float(100 * np.count_nonzero(hits & among) / np.count_nonzero(among)) if among.any() else None


def _group(values: np.ndarray, edges: Sequence[float]) -> np.ndarray:
    """The index of each value's group; -1 where it is not known."""
    return np.less.outer(edges, values).sum(axis=0, dtype=np.int8) - np.isnan(values)


def _terms_left(outcomes: Mapping[str, Summary], reference: str) -> tuple[str, np.ndarray]:
    """Every run is split by the same filter: the reference's, or the first run's if that is another system."""
    with_terms = [name for name in (reference, *outcomes) if outcomes[name].terms]
    if not with_terms:
        return "", np.full(len(outcomes[reference].photos), -1)
    return with_terms[0], _group(outcomes[with_terms[0]].photos["terms_left"].to_numpy(), range(len(TERM_GROUPS) - 1))


def _breakdown(
    labels: Sequence[str], group: np.ndarray, errors: Mapping[str, Errors], view: View, bootstrap: Bootstrap
) -> list[Figures]:
    group = group % (len(labels) + 1)  # the unknown go last, without a label
    figures = {name: each.by_group(group) for name, each in errors.items()}
    before, after, sizes = figures[view.reference], figures[view.compared], np.bincount(group).tolist()
    change = errors[view.compared].logs - errors[view.reference].logs
    intervals = bootstrap.group_intervals(change, group, len(sizes))
    return [
        {
            "label": label,
            "photos": sizes[index],
            "median_km": {name: each[index][0] for name, each in figures.items()},
            "typical_km": {name: each[index][1] for name, each in figures.items()},
            **_ratio(after[index][1] / before[index][1], intervals[index]),
        }
        for index, label in enumerate(labels)
        if index in before
    ]


def _sample(truth: pl.DataFrame, home_group: np.ndarray, before: pl.DataFrame, after: pl.DataFrame) -> list[Figures]:
    """The photos drawn on the scatter plot and the map: few enough to keep a page light."""
    chosen = np.sort(np.random.default_rng(0).permutation(len(truth))[:SAMPLE_SIZE])
    estimate = pl.struct(pl.col("lat", "lon").round(4), pl.col("radius_km", "error_km").round(2))
    points = (
        truth[chosen]
        .select("number", "id", pl.col("lat", "lon").round(4))
        .with_columns(
            home_group=home_group[chosen],
            reference=before[chosen].select(estimate).to_series(),
            compared=after[chosen].select(estimate).to_series(),
        )
    )
    return points.to_dicts()
