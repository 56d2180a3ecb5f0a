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
    return (100 * np.searchsorted(np.sort(errors), thresholds, side="right") / len(errors)).tolist()


class Bootstrap:
    """Resamples whole clusters of photos, since one owner's errors are far from independent.

    Every method gives a figure for each resample, shape (RESAMPLES,). All calls see the same resamples, so the
    difference between two runs' figures is paired.
    """

    def __init__(self, clusters: np.ndarray) -> None:
        """`clusters`: a label for each photo, shape (photos,)."""
        random = np.random.default_rng(0)
        labels, members = np.unique(clusters, return_inverse=True)
        self._count = min(len(labels), MAX_CLUSTERS)
        self._members = random.permutation(len(labels))[members] % self._count
        self._draws = random.multinomial(self._count, np.full(self._count, 1 / self._count), RESAMPLES).astype(float)

    def mean(self, values: np.ndarray, among: np.ndarray | None = None) -> np.ndarray:
        """NaN for a resample that holds none of the photos `among`."""
        counted = np.ones(len(values)) if among is None else among.astype(float)
        sums, sizes = (np.bincount(self._members, weights, self._count) for weights in (values * counted, counted))
        with np.errstate(invalid="ignore"):
            return (self._draws @ sums) / (self._draws @ sizes)

    def median(self, values: np.ndarray) -> np.ndarray:
        """The lower median, rounded up to one of MEDIAN_STEPS evenly spaced ranks of `values`."""
        ranks = np.linspace(0, len(values) - 1, min(len(values), MEDIAN_STEPS)).round().astype(int)
        steps = np.unique(np.sort(values)[ranks])
        cells = self._members * len(steps) + np.searchsorted(steps, values)
        histograms = np.bincount(cells, minlength=self._count * len(steps)).reshape(self._count, -1)
        below = self._draws @ histograms.cumsum(axis=1)
        return steps[(below >= below[:, -1:] / 2).argmax(axis=1)]

    def interval(self, figures: np.ndarray, among: np.ndarray | None = None) -> list[float] | None:
        """The central 95% of the resamples; None if the photos come from one cluster, which shows no variation."""
        members = self._members if among is None else self._members[among]
        if members.min() == members.max():
            return None
        return np.nanpercentile(figures, [2.5, 97.5]).tolist()
