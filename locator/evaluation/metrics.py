"""Figures that summarise errors in km, and their uncertainty."""

import math
from collections.abc import Sequence

import numpy as np

from locator.errors import InputError

THRESHOLDS_KM = (1.0, 10.0, 50.0, 1000.0)
MAX_THRESHOLDS = 8
RESAMPLES = 1000
# Resampling costs resamples × clusters. Clusters dealt at random into this many blocks are as independent as before.
MAX_CLUSTERS = 1000
MEDIAN_STEPS = 500


def parse_thresholds(text: str) -> tuple[float, ...]:
    try:
        thresholds = sorted({float(value) for value in text.replace(",", " ").split()})
    except ValueError:
        thresholds = []
    if not 1 <= len(thresholds) <= MAX_THRESHOLDS or not all(0 < km < math.inf for km in thresholds):
        raise InputError(f"thresholds are up to {MAX_THRESHOLDS} distances in km, like 1,10,50,1000; not {text!r}")
    return tuple(thresholds)


def log_errors(errors: np.ndarray) -> np.ndarray:
    """Errors under 1 km count as 1 km, or a few lucky hits would rule the mean."""
    return np.log(np.maximum(errors, 1))


def typical(errors: np.ndarray) -> float:
    """The geometric mean of the errors, each counted as at least 1 km."""
    return float(np.exp(log_errors(errors).mean()))


def percent_within(errors: np.ndarray, thresholds: Sequence[float] | np.ndarray) -> list[float]:
    return _percent_within(np.sort(errors), thresholds)


class Bootstrap:
    """Resamples whole clusters of photos, since one owner's errors are far from independent.

    Every method gives a figure for each resample, shape (RESAMPLES,). All calls see the same resamples, so the
    difference between two runs' figures is paired.
    """

    def __init__(self, clusters: np.ndarray) -> None:
        """`clusters`: the number of each photo's cluster, from 0 up without gaps."""
        random = np.random.default_rng(0)
        self.clusters = int(clusters.max()) + 1
        self._count = min(self.clusters, MAX_CLUSTERS)
        self._members = (random.permutation(self.clusters) % self._count)[clusters]
        self._draws = random.multinomial(self._count, np.full(self._count, 1 / self._count), RESAMPLES).astype(float)
        self._sizes = self._draws @ np.bincount(self._members)

    def mean(self, values: np.ndarray) -> np.ndarray:
        return self._draws @ np.bincount(self._members, values) / self._sizes

    def group_intervals(self, values: np.ndarray, group: np.ndarray, count: int) -> list[list[float] | None]:
        """For each of `count` groups of photos, the interval of their mean, from the resamples that hold any."""
        cells = group.astype(np.int64) * self._count + self._members
        sums, sizes = (np.bincount(cells, each, count * self._count).reshape(count, -1) for each in (values, None))
        with np.errstate(invalid="ignore"):
            means = (sums @ self._draws.T) / (sizes @ self._draws.T)
        varied = np.count_nonzero(sizes, axis=1) > 1
        return [self.interval(each[~np.isnan(each)]) if ok else None for each, ok in zip(means, varied, strict=True)]

    def median(self, values: np.ndarray, order: np.ndarray) -> np.ndarray:
        """The lower median, rounded up to one of MEDIAN_STEPS evenly spaced ranks. `order` sorts `values`."""
        ranks = np.linspace(0, len(values) - 1, min(len(values), MEDIAN_STEPS)).round().astype(int)
        step = np.repeat(np.arange(len(ranks)), np.diff(ranks, prepend=-1))
        counts = np.bincount(step * self._count + self._members[order], minlength=len(ranks) * self._count)
        below = counts.reshape(len(ranks), -1).cumsum(axis=0).astype(float)
        reached = np.zeros(RESAMPLES, np.int64)
        for bit in reversed(range(len(ranks).bit_length())):  # a bisection for all resamples at once
            tried = np.minimum(reached + (1 << bit), len(ranks))
            too_few = np.einsum("ij,ij->i", self._draws, below[tried - 1]) < self._sizes / 2
            reached[too_few] = tried[too_few]
        return values[order[ranks[reached]]]

    def interval(self, figures: np.ndarray) -> list[float] | None:
        """The central 95% of the resamples; None if the photos come from one cluster, which shows no variation."""
        return np.percentile(figures, [2.5, 97.5]).tolist() if self._count > 1 else None


class Errors:
    """One run's errors, sorted and resampled once for all the figures that a report takes from them."""

    def __init__(self, km: np.ndarray, bootstrap: Bootstrap, thresholds: Sequence[float]) -> None:
        self.km, self.logs, self._order = km, log_errors(km), np.argsort(km)
        self._ordered = km[self._order]
        self.typical, self.median = float(np.exp(self.logs.mean())), _middle(self._ordered)
        self.resampled_log, self.resampled_median = bootstrap.mean(self.logs), bootstrap.median(km, self._order)
        self.resampled_percent = [100 * bootstrap.mean(km <= limit) for limit in thresholds]

    def percent_within(self, thresholds: Sequence[float] | np.ndarray) -> list[float]:
        return _percent_within(self._ordered, thresholds)

    def by_group(self, group: np.ndarray) -> dict[int, tuple[float, float]]:
        """The median and the typical error of each group that has photos."""
        in_order, sums = group[self._order], np.bincount(group, self.logs)
        parts = {index: np.compress(in_order == index, self._ordered) for index in range(len(sums))}
        return {index: (_middle(part), math.exp(sums[index] / len(part))) for index, part in parts.items() if len(part)}


def _middle(ordered: np.ndarray) -> float:
    return float(ordered[(len(ordered) - 1) // 2] + ordered[len(ordered) // 2]) / 2


def _percent_within(ordered: np.ndarray, thresholds: Sequence[float] | np.ndarray) -> list[float]:
    return (100 * np.searchsorted(ordered, thresholds, side="right") / len(ordered)).tolist()
