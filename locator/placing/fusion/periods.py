"""Each owner's documents in periods of a few days. A name's close context lies within its period."""

from functools import cached_property

import numpy as np
import polars as pl

from locator.placing.arrays import group_starts
from locator.placing.timeline import DAY, Timeline, moments

_DAYS = 4


class Periods:
    """`of` gives each document's period, and `person` each period's owner."""

    def __init__(self, timeline: Timeline) -> None:
        self._timeline = timeline
        person, seconds = (timeline.documents[name].to_numpy() for name in ("person", "seconds"))
        _, first, self.of = np.unique(moments(person, seconds // (_DAYS * DAY)), return_index=True, return_inverse=True)
        self.person = person[first]
        self._docs = np.argsort(self.of, kind="stable")
        self._starts = group_starts(self.of[self._docs], len(first))

    def __len__(self) -> int:
        return len(self.person)

    @cached_property
    def rank(self) -> np.ndarray:
        """Each document's place in its period, which changes to other periods leave alone."""
        rank = np.empty_like(self._docs)
        rank[self._docs] = np.arange(len(rank)) - self._starts[self.of[self._docs]]
        return rank

    def doc(self, period: np.ndarray, rank: np.ndarray) -> np.ndarray:
        return self._docs[self._starts[period] + rank]

    @cached_property
    def owner_keys(self) -> pl.Series:
        """Unlike `person`, these stay the same when other owners come or go."""
        return self._timeline.owners.hash().gather(self.person)

    @cached_property
    def keys(self) -> np.ndarray:
        """Periods with equal keys have the same owner, words and times."""
        timeline = self._timeline
        parts = [
            timeline.photos.select("title", "description", pl.col("tags", "albums").list.join("\0")),
            timeline.posts.select("text", "repost"),
            timeline.home_towns.select("home_town"),
        ]
        words = pl.concat(part.hash_rows().rename("words") for part in parts)
        owner = self.owner_keys.gather(self.of)
        hashes = timeline.documents.select("seconds", words, owner=owner, rank=self.rank).hash_rows().to_numpy()
        return np.add.reduceat(hashes[self._docs], self._starts[:-1])
