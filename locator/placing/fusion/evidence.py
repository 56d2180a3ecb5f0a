"""Prepare every source of evidence for a timeline, once."""

from collections.abc import Collection
from functools import cache

import numpy as np
import polars as pl

from locator.placing.fusion.clocks import Rhythm
from locator.placing.fusion.corpus import CorpusTerms, Regions
from locator.placing.fusion.digest import Digest
from locator.placing.fusion.documents import Documents
from locator.placing.fusion.geotags import geotag_sources, geotag_table
from locator.placing.fusion.neighbour_terms import NeighbourTerms, beside
from locator.placing.fusion.neighbours import Photos
from locator.placing.fusion.networks import Networks
from locator.placing.fusion.periods import Periods
from locator.placing.fusion.places_named import OwnPlaces, mention_table, other_documents
from locator.placing.fusion.prior import LanguageHubs, Languages
from locator.placing.fusion.sites import Source
from locator.placing.fusion.vocabulary import Vocabulary, Words
from locator.placing.model import Model
from locator.placing.timeline import Timeline


class Evidence:
    """The sources can be asked about the photos `rows`. The documents that `worded` names must have their words."""

    def __init__(
        self,
        documents: Documents,
        periods: Periods,
        digest: Digest,
        model: Model,
        rows: np.ndarray,
        without: Collection[str] = (),
    ) -> None:
        timeline, gazetteer = documents.timeline, documents.gazetteer
        self.documents, self.rhythm = documents, Rhythm(timeline)
        self.languages = Languages(documents, periods, digest)
        self._photos = photos = Photos(timeline)
        named = mention_table(digest, periods, documents)
        silenced = [kind for kind in ("post", "photo") if f"{kind}_words" in without]
        self.sources: list[Source] = [
            OwnPlaces(named.clear() if "gazetteer" in without else named, timeline, gazetteer),
            *other_documents(named.filter(~pl.col("kind").is_in(silenced)), documents, photos, rows),
            LanguageHubs(self.languages, gazetteer),
        ]
        self.regions = self._terms = None
        if not model.info["builtin"] and "corpus" not in without:
            terms = CorpusTerms(documents, model)
            self.regions = Regions(terms)
            self.sources += [terms, self.regions]
            self._terms = None if "photo_words" in without else terms
        words = cache(lambda: Words.of(documents, np.flatnonzero(worded(timeline, rows))))
        for from_posts, name in ((False, "photo_geotags"), (True, "post_geotags")):
            if name not in without and len(table := geotag_table(timeline, from_posts=from_posts)):
                self.sources += geotag_sources(table, documents, photos, from_posts=from_posts)
                if "vocabulary" not in without:
                    self.sources.append(Vocabulary(table, words(), documents, photos, rows, from_posts=from_posts))

    def with_derived(self, networks: Networks) -> list[Source]:
        """The sources, and any that builds on what a network makes of them."""
        derived = [NeighbourTerms(self._terms, self.documents, self._photos, networks)] if self._terms else []
        return [*self.sources, *derived]


def worded(timeline: Timeline, rows: np.ndarray) -> np.ndarray:
    """Whether each document's own words are needed, beside the digest, to place the photos `rows`."""
    needed = np.zeros(len(timeline.documents), bool)
    needed[np.flatnonzero(pl.concat([timeline.photos["lat"], timeline.posts["lat"]]).is_not_null())] = True
    needed[: len(timeline.photos)] |= beside(rows, len(timeline.photos))
    return needed
