"""Weigh each mention of a place: first by its own text, then by the other places that its owner names.

"Portland" alone may be either. Beside "Oregon", in a week of posts about Maine, or from someone who
names its streets all year, it is not.
"""

import numpy as np
import polars as pl

from locator.placing.arrays import best_of_groups, group_starts
from locator.placing.fusion.documents import Documents
from locator.placing.fusion.names import Names
from locator.placing.fusion.networks import Networks, feature_matrix, log_odds
from locator.placing.fusion.periods import Periods
from locator.placing.gazetteer.kinds import Kind
from locator.placing.timeline import DAY, moments

_WORTH_A_SECOND_LOOK = 0.012
_LIKELY_A_PLACE = 0.2
_PLACES_PER_DOCUMENT = 16
LOCAL_RADIUS_KM = 45
_ROWS_PER_CHUNK = 50_000
_LEVELS = ("metro", "state", "country")
_WEIGHTS = ("count", *_LEVELS)


class Mentions:
    """The arrays have one entry for each document and place that it may name, by document."""

    def __init__(
        self, documents: Documents, periods: Periods, networks: Networks, other_tallies: pl.DataFrame | None = None
    ) -> None:
        """`other_tallies` stand for the periods whose documents have no words here."""
        self.documents, self.names, self._networks = documents, Names(documents), networks
        kept = []
        for readings in self.names.readings():
            within = networks.within("name", readings.features)
            # Where the phrase is likely a place at all, even its unlikely readings may turn out right.
            is_a_place = np.bincount(readings.phrase, within[:, 3])[readings.phrase] > _LIKELY_A_PLACE
            hopeful = np.flatnonzero(within[:, 3] > _WORTH_A_SECOND_LOOK / np.where(is_a_place, 5, 1))
            features = readings.features[hopeful].astype(np.float16)
            kept.append((readings.phrase[hopeful], readings.place[hopeful], within[hopeful], features))
        phrase, place, self._within, self._features = map(np.concatenate, zip(*kept, strict=True))
        starts = group_starts(self.names.text[phrase], len(documents.field))
        doc, reading = documents.items_of(np.arange(len(documents)), starts)
        pair = doc << 32 | place[reading]
        best, _ = best_of_groups(pair, self._within[reading, 3], 1)
        self.doc, self._reading = doc[best], reading[best]
        self.phrase, self.place = phrase[self._reading], place[self._reading]
        votes = self._votes(periods)
        # An album's title on 200 photos of one day is one mention.
        once = 1 / votes.select(pl.len().over("day", "place")).to_series().to_numpy()
        daily = votes.with_columns(pl.col(_WEIGHTS) * once)
        self.tallies = _totals(daily, "period").cast(dict.fromkeys(_WEIGHTS, pl.Float32))
        tallies = self.tallies if other_tallies is None else pl.concat([self.tallies, other_tallies])
        totals = _totals(tallies.with_columns(person=periods.person[tallies["period"]]), "person")
        total = votes.join(totals.with_row_index(), on=["person", "name", "place"], how="left", maintain_order="left")
        self._context = feature_matrix(
            np.log(np.unique(pair, return_counts=True)[1]),
            -np.log(once),
            self._support(votes, "doc"),
            self._support(daily, "period"),
            self._support(totals, "person")[total["index"]],
        ).astype(np.float16, order="C")

    def features(self, rows: np.ndarray) -> np.ndarray:
        reading = self._reading[rows]
        return np.concatenate([self._features[reading], log_odds(self._within[reading]), self._context[rows]], axis=1)

    def weighed(self) -> tuple[np.ndarray, np.ndarray]:
        """The best rows of each document, and their probabilities for each scale."""
        chunks = np.array_split(np.arange(len(self.doc)), 1 + len(self.doc) // _ROWS_PER_CHUNK)
        within = np.concatenate([self._networks.within("context", self.features(rows)) for rows in chunks])
        hopeful = np.flatnonzero(within[:, 3] > _WORTH_A_SECOND_LOOK)
        rows = hopeful[best_of_groups(self.doc[hopeful], within[hopeful].sum(axis=1), _PLACES_PER_DOCUMENT)[0]]
        return rows, within[rows]

    def _votes(self, periods: Periods) -> pl.DataFrame:
        """How strongly each mention speaks for the metropolis, the state and the country of its place."""
        documents, gazetteer = self.documents, self.documents.gazetteer
        person, within = documents.person[self.doc], self._within[self._reading].astype(float)
        kind, radius = gazetteer["kind"][self.place], gazetteer["radius_km"][self.place]
        return pl.DataFrame(
            {
                "doc": self.doc,
                "period": periods.of[self.doc].astype(np.int32),
                "person": person,
                "day": moments(person, documents.seconds[self.doc] // DAY),
                "name": self.names.phrases.row[self.phrase].astype(np.int32),
                "place": self.place,
                "count": np.ones(len(self.doc)),
                "metro": within[:, 2] * (radius <= LOCAL_RADIUS_KM),
                "state": within[:, 3] * (radius < 600) * (kind != Kind.COUNTRY),
                "country": within[:, 4] * (kind != Kind.CONTINENT),
            }
        )

    def _support(self, votes: pl.DataFrame, scope: str) -> np.ndarray:
        """What the other names of each vote's scope say for the same metropolis, state and country."""
        whole = _Groups(votes[scope].to_numpy())
        by_name = whole.split(votes["name"].to_numpy())
        weight = {name: votes[name].to_numpy() for name in _WEIGHTS}
        others = np.maximum(whole.sums(weight["country"]) - by_name.sums(weight["country"]), 0)
        columns = [np.log1p(others), np.log1p(by_name.sums(weight["count"]))]
        for level in _LEVELS:
            area = self.documents.gazetteer[level][votes["place"]]
            support = whole.split(area).sums(weight[level]) - by_name.split(area).sums(weight[level])
            support = np.log(0.05 + np.maximum(support, 0))
            columns += [support, support - by_name.maxima(support)]
        return feature_matrix(*columns)


def _totals(votes: pl.DataFrame, scope: str) -> pl.DataFrame:
    return votes.group_by(scope, "name", "place", maintain_order=True).agg(pl.col(_WEIGHTS).cast(pl.Float64).sum())


class _Groups:
    def __init__(self, keys: np.ndarray) -> None:
        numbered = pl.DataFrame({"key": keys}).with_row_index()
        self._first = numbered.select(pl.col("index").first().over("key")).to_series().to_numpy().astype(np.int64)

    def split(self, values: np.ndarray) -> "_Groups":
        return _Groups(self._first << 32 | (values.astype(np.int64) + 1))

    def sums(self, values: np.ndarray) -> np.ndarray:
        return np.bincount(self._first, values, len(values))[self._first]

    def maxima(self, values: np.ndarray) -> np.ndarray:
        highest = np.full(len(values), -np.inf)
        np.maximum.at(highest, self._first, values)
        return highest[self._first]
