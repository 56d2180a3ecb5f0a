"""What every source of evidence gives: sites, each with the probability that the photo was taken near it."""

from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from typing import Protocol

import numpy as np
import polars as pl

from locator.placing import geo
from locator.placing.arrays import best_of_groups
from locator.placing.fusion.networks import SCALES_KM, Networks
from locator.placing.gazetteer import Gazetteer

_DEFAULTS = {"place": pl.lit(-1), "doc": pl.lit(-1), "kind": pl.lit(""), "text": pl.lit("")}


class Group(IntEnum):
    """The ranker sees the sites of one group added up."""

    NAMES = 0
    CORPUS = 1
    REGIONS = 2
    NEAR_GEOTAGS = 3
    FAR_GEOTAGS = 4
    VOCABULARY = 5
    POST_WORDS = 6
    PHOTO_WORDS = 7
    TRIP = 8
    HOME = 9
    PRIOR = 10


class Anchors:
    """A table of spots. Besides lat and lon it may have a gazetteer `place`, a `doc`, a `kind` and a `text`."""

    def __init__(self, table: pl.DataFrame, gazetteer: Gazetteer) -> None:
        self.table = table.with_columns(**{name: value for name, value in _DEFAULTS.items() if name not in table})
        self._gazetteer, self._columns = gazetteer, dict[str, np.ndarray]()

    def __len__(self) -> int:
        return len(self.table)

    def __getitem__(self, name: str) -> np.ndarray:
        if name not in self._columns:
            self._columns[name] = self.table[name].to_numpy()
        return self._columns[name]

    @cached_property
    def vectors(self) -> np.ndarray:
        return geo.unit_vectors(self["lat"], self["lon"])

    @cached_property
    def located_in(self) -> np.ndarray:
        """The place itself, or else the nearest town: it tells the country, the state and the time zone."""
        return np.where(self["place"] >= 0, self["place"], self._gazetteer.town_near(self["lat"], self["lon"]))


@dataclass(frozen=True)
class Proposal:
    """Anchors that bear on some photos, with either their `within` or the `features` from which a network tells it."""

    anchors: Anchors
    photo: np.ndarray  # the position in the batch
    row: np.ndarray
    values: np.ndarray
    earlier: np.ndarray | None = None  # whether the anchor comes before the photo


class Source(Protocol):
    group: Group
    network: str | None
    most: int  # sites for each photo

    def propose(self, rows: np.ndarray) -> Proposal: ...


@dataclass(frozen=True)
class Sites:
    """Arrays of shape (photos, sites, ...), best first, and padded with sites of no probability."""

    group: Group
    anchors: Anchors
    row: np.ndarray
    within: np.ndarray
    earlier: np.ndarray


def sharpness(accuracy_km: np.ndarray) -> np.ndarray:
    """The probability that a position of that accuracy is right to within each scale."""
    return (1 / (1 + (accuracy_km[:, None] / SCALES_KM / 2) ** 2)).astype(np.float32)


def worth(within: np.ndarray) -> np.ndarray:
    return within @ np.array([1, 1, 1, 0.6, 0.3], np.float32)


def gather(source: Source, rows: np.ndarray, networks: Networks) -> Sites | None:
    proposal = source.propose(rows)
    if not len(proposal.row):
        return None
    within = networks.within(source.network, proposal.values) if source.network else proposal.values
    if source.network and "accuracy_km" in proposal.anchors.table:
        within *= sharpness(proposal.anchors["accuracy_km"][proposal.row])
    best, rank = best_of_groups(proposal.photo, worth(within), source.most)
    shape, at = (len(rows), int(rank.max()) + 1), (proposal.photo[best], rank)
    padded = np.zeros((*shape, len(SCALES_KM)), np.float32)
    sites = Sites(source.group, proposal.anchors, np.zeros(shape, np.int64), padded, np.zeros(shape, bool))
    sites.row[at], sites.within[at] = proposal.row[best], within[best]
    if proposal.earlier is not None:
        sites.earlier[at] = proposal.earlier[best]
    return sites
