"""Fit the networks in the order in which they feed each other."""

import sys
import time
from collections import defaultdict
from collections.abc import Collection, Iterator

import numpy as np

from locator.placing import geo
from locator.placing.arrays import group_starts
from locator.placing.fusion.digest import read
from locator.placing.fusion.estimator import FusionEstimator
from locator.placing.fusion.evidence import Evidence
from locator.placing.fusion.mentions import Mentions
from locator.placing.fusion.names import Names
from locator.placing.fusion.networks import Networks
from tools.fit_fusion.learning import fit_ranker, fit_sites
from tools.fit_fusion.lessons import Lesson

_WIDTHS = {"name": 48, "context": 64, "link": 32, "window": 24, "vocabulary": 32, "corpus": 48, "region": 16}
_BATCH = 1000


class Fitting:
    """`held_out` are owners of the development sets whose labels stay unseen."""

    def __init__(self, lessons: list[Lesson], held_out: Collection[str] = ()) -> None:
        self.lessons, self.held_out = lessons, list(held_out)
        self.arrays: dict[str, np.ndarray] = {}
        self._examples: dict[str, list[tuple[np.ndarray, ...]]] = defaultdict(list)
        self._random, self._started = np.random.default_rng(0), time.monotonic()

    def run(self) -> dict[str, np.ndarray]:
        self.fit_mentions()
        situations = list(self.situations())
        self.fit_sources(situations)
        self._keep("ranker", fit_ranker(*self.ranker_examples(situations)))
        return self.arrays

    def _weights(self, lesson: Lesson) -> np.ndarray:
        _, weight, owners = lesson.truth
        return weight * ~owners.is_in(self.held_out).to_numpy()

    def _keep(self, network: str, arrays: dict[str, np.ndarray]) -> None:
        self.arrays |= {f"{network}.{name}": array for name, array in arrays.items()}
        print(f"{time.monotonic() - self._started:4.0f} s: fitted {network}", file=sys.stderr)

    def _add(
        self, network: str, features: np.ndarray, sites: np.ndarray, truth: np.ndarray, weight: np.ndarray
    ) -> None:
        self._examples[network].append((features.astype(np.float16, order="C"), geo.chord_km(sites, truth), weight))

    def _fit_added(self) -> None:
        for network, parts in self._examples.items():
            self._keep(network, fit_sites(*map(np.concatenate, zip(*parts, strict=True)), _WIDTHS[network]))
        self._examples.clear()

    def fit_mentions(self) -> None:
        lessons = [lesson for lesson in self.lessons if lesson.teaches_names]
        for lesson in lessons:
            documents, weight = lesson.documents, self._weights(lesson)
            names, docs = Names(documents), np.flatnonzero(weight)
            for readings in names.readings():
                doc, row = documents.items_of(docs, group_starts(names.text[readings.phrase], len(documents.field)))
                sites = documents.gazetteer.vectors(readings.place[row])
                self._add("name", readings.features[row], sites, lesson.truth[0][docs[doc]], weight[docs[doc]])
        self._fit_added()
        for lesson in lessons:
            mentions, weight = Mentions(lesson.documents, lesson.periods, Networks(self.arrays)), self._weights(lesson)
            rows = np.flatnonzero(weight[mentions.doc])
            doc, sites = mentions.doc[rows], lesson.model.gazetteer.vectors(mentions.place[rows])
            self._add("context", mentions.features(rows), sites, lesson.truth[0][doc], weight[doc])
        self._fit_added()

    def situations(self) -> Iterator[tuple[Lesson, Evidence, np.ndarray, np.ndarray]]:
        """Each variant of each lesson, with its photos and their weights."""
        for lesson in self.lessons:
            documents = lesson.documents
            digest = read(documents, lesson.periods, Networks(self.arrays))
            weight = self._weights(lesson)[: documents.photo_count]
            for without, part in lesson.variants.items():
                rows = np.flatnonzero(weight * (self._random.random(len(weight)) < part))
                yield (
                    lesson,
                    Evidence(documents, lesson.periods, digest, lesson.model, rows, without),
                    rows,
                    weight / sum(lesson.variants.values()),
                )

    def fit_sources(self, situations: list) -> None:
        for lesson, evidence, rows, weight in situations:
            rows = rows[self._random.random(len(rows)) < 0.6]
            for source in (source for source in evidence.sources if source.network):
                found = source.propose(rows)
                if len(found.row):
                    photo = rows[found.photo]
                    self._add(
                        source.network,
                        found.values,
                        found.anchors.vectors[found.row],
                        lesson.truth[0][photo],
                        weight[photo],
                    )
        self._fit_added()

    def ranker_examples(self, situations: list) -> list[np.ndarray]:
        parts = []
        for lesson, evidence, rows, weight in situations:
            estimator = FusionEstimator(evidence, Networks(self.arrays))
            for batch in np.array_split(rows, 1 + len(rows) // _BATCH):
                _, candidates, features = estimator.survey(batch)
                km = geo.chord_km(geo.unit_vectors(candidates.lat, candidates.lon), lesson.truth[0][batch, None])
                parts.append(
                    (features.astype(np.float16, order="C"), km.astype(np.float32), candidates.present, weight[batch])
                )
        return [np.concatenate(part) for part in zip(*parts, strict=True)]
