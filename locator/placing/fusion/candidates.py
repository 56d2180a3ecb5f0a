"""The few spots that the ranker chooses between: the best sites of every source, without repeats."""

from dataclasses import dataclass

import numpy as np

from locator.placing.arrays import first_of_run
from locator.placing.fusion.sites import Group, Sites, worth

CANDIDATES = 20
_SAME_SPOT_DEGREES = 0.008
_SAME_AREA_DEGREES = 0.5
_WELL_FOUNDED = 0.8


@dataclass(frozen=True)
class Candidates:
    """Arrays of shape (photos, CANDIDATES, ...)."""

    present: np.ndarray
    lat: np.ndarray
    lon: np.ndarray
    place: np.ndarray  # in the gazetteer, or -1
    located_in: np.ndarray
    within: np.ndarray  # of the site that it came from
    group: np.ndarray


def _earlier_in_cell(lat: np.ndarray, lon: np.ndarray, degrees: float) -> np.ndarray:
    """For each entry, how many before it in its row share its cell."""
    cell = ((lat + 90) / degrees).astype(np.int64) << 20 | ((lon + 180) / degrees).astype(np.int64)
    columns = np.arange(cell.shape[1])
    ordered = np.sort(cell << 10 | columns, axis=1)
    first = first_of_run((ordered >> 10).ravel()).reshape(cell.shape)
    counts = np.empty_like(cell)
    np.put_along_axis(counts, ordered & 1023, columns - np.maximum.accumulate(first * columns, axis=1), axis=1)
    return counts


def choose(all_sites: list[Sites]) -> Candidates:
    def joined(values: list[np.ndarray]) -> np.ndarray:
        return np.concatenate(values, axis=1)

    lat, lon, place = (
        joined([sites.anchors[name][sites.row] for sites in all_sites]) for name in ("lat", "lon", "place")
    )
    within = joined([sites.within for sites in all_sites])
    # A source's later sites yield to the first of another, as its own ranking may be the thing that is wrong.
    promise = worth(within) / np.concatenate([np.sqrt(1 + np.arange(sites.row.shape[1])) for sites in all_sites])
    group = np.concatenate([np.full(sites.row.shape[1], sites.group) for sites in all_sites])
    # Where people in general live is no rival to good evidence about this person.
    well_founded = (within[..., 3] * (group != Group.PRIOR)).max(axis=1, keepdims=True) > _WELL_FOUNDED
    promise *= ~(well_founded & (group == Group.PRIOR))
    order = np.argsort(-promise, axis=1, kind="stable")
    rows = np.arange(len(order))[:, None]
    ranked = lat[rows, order], lon[rows, order]
    promise = promise[rows, order] * (_earlier_in_cell(*ranked, _SAME_SPOT_DEGREES) == 0)
    crowd = _earlier_in_cell(np.where(promise > 0, ranked[0], 91), ranked[1], _SAME_AREA_DEGREES)
    promise /= 1 + crowd**2 / 4
    best = np.argsort(-promise, axis=1, kind="stable")[:, :CANDIDATES]
    present = promise[rows, best] > 0
    padding = ((0, 0), (0, CANDIDATES - best.shape[1]))
    at = rows, np.pad(order[rows, best], padding)
    return Candidates(
        present=np.pad(present, padding),
        lat=lat[at],
        lon=lon[at],
        place=place[at],
        located_in=joined([sites.anchors.located_in[sites.row] for sites in all_sites])[at],
        within=within[at],
        group=group[at[1]],
    )
