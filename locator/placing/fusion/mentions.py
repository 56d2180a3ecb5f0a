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
from locator.placing.gazetteer.kinds import Kind
from locator.placing.timeline import DAY, moments

_WORTH_A_SECOND_LOOK = 0.012
_LIKELY_A_PLACE = 0.2
_PLACES_PER_DOCUMENT = 16
LOCAL_RADIUS_KM = 45
_DAYS_OF_CONTEXT = 4
_ROWS_PER_CHUNK = 50_000


class Mentions:
    """The arrays have one entry for each document and place that it may name, by document."""

    def __init__(self, documents: Documents, networks: Networks) -> None:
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
        self._context = self._context_features(np.unique(pair, return_counts=True)[1])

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

    def _context_features(self, repeats: np.ndarray) -> np.ndarray:
        """What other names say for the same metropolis, state and country: in the document, week and library."""
        documents, gazetteer, place = self.documents, self.documents.gazetteer, self.place
        person, days = documents.person[self.doc], documents.seconds[self.doc] // DAY
        kind, within = gazetteer["kind"][place], self._within[self._reading]
        local = gazetteer["radius_km"][place] <= LOCAL_RADIUS_KM
        frame = pl.DataFrame(
            {
                "doc": self.doc,
                "week": moments(person, days // _DAYS_OF_CONTEXT),
                "person": person,
                "day": moments(person, days),
                "name": self.names.phrases.row[self.phrase],
                "place": place,
                "metro": gazetteer["metro"][place],
                "state": gazetteer["state"][place],
                "country": gazetteer["country"][place],
                "metro_weight": within[:, 2] * local,
                "state_weight": within[:, 3] * (gazetteer["radius_km"][place] < 600) * (kind != Kind.COUNTRY),
                "country_weight": within[:, 4] * (kind != Kind.CONTINENT),
            }
        )
        # An album's title on 200 photos of one day is one mention.
        once = 1 / frame.select(pl.len().over("day", "place")).to_series().to_numpy()
        columns = [np.log(repeats), -np.log(once)]
        for scope in ("doc", "week", "person"):
            share = 1 if scope == "doc" else once
            total = _Groups(frame, scope)
            by_name = _Groups(frame, scope, "name")
            weight = frame["country_weight"].to_numpy() * share
            others = np.maximum(total.sums(weight) - by_name.sums(weight), 0)
            columns += [np.log1p(others), np.log1p(by_name.sums(share * np.ones(len(frame))))]
            for level in ("metro", "state", "country"):
                weight = frame[f"{level}_weight"].to_numpy() * share
                support = _Groups(frame, scope, level).sums(weight) - by_name.split(frame[level]).sums(weight)
                support = np.log(0.05 + np.maximum(support, 0))
                columns += [support, support - by_name.maxima(support)]
        return feature_matrix(*columns).astype(np.float16, order="C")


class _Groups:
    def __init__(self, frame: pl.DataFrame, *keys: str) -> None:
        numbered = frame.select(*keys).with_row_index()
        self._first = numbered.select(pl.col("index").first().over(keys)).to_series().to_numpy().astype(np.int64)

    def split(self, values: pl.Series) -> "_Groups":
        return _Groups(pl.DataFrame({"key": self._first << 32 | (values.to_numpy().astype(np.int64) + 1)}), "key")

    def sums(self, values: np.ndarray) -> np.ndarray:
        return np.bincount(self._first, values, len(values))[self._first]

    def maxima(self, values: np.ndarray) -> np.ndarray:
        highest = np.full(len(values), -np.inf)
        np.maximum.at(highest, self._first, values)
        return highest[self._first]
