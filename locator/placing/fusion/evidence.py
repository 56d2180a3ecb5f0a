"""Prepare every source of evidence for a timeline, once."""

from collections.abc import Collection
from functools import cached_property

import numpy as np
import polars as pl

from locator.placing.fusion.clocks import Rhythm
from locator.placing.fusion.corpus import CorpusTerms, Regions
from locator.placing.fusion.documents import Documents
from locator.placing.fusion.geotags import geotag_sources, geotag_table
from locator.placing.fusion.neighbours import Photos
from locator.placing.fusion.places_named import OwnPlaces, other_documents
from locator.placing.fusion.prior import LanguageHubs
from locator.placing.fusion.sites import Source
from locator.placing.fusion.vocabulary import Vocabulary, Words
from locator.placing.model import Model
from locator.placing.timeline import Timeline


class Wording:
    """The evidence that does not depend on the photos' positions. It is most of the work, and outlasts a correction."""

    def __init__(self, documents: Documents, named: pl.DataFrame, model: Model, without: Collection[str] = ()) -> None:
        """`named` is the documents' table of mentions."""
        self.documents, self.model, self.without = documents, model, without
        self.named = named.clear() if "gazetteer" in without else named
        self.rhythm = Rhythm(documents.timeline)
        silenced = [kind for kind in ("post", "photo") if f"{kind}_words" in without]
        self.sources: list[Source] = [
            *other_documents(named.filter(~pl.col("kind").is_in(silenced)), documents, Photos(documents.timeline)),
            LanguageHubs(documents),
        ]
        self.regions = None
        if not model.info["builtin"] and "corpus" not in without:
            terms = CorpusTerms(documents, model)
            self.regions = Regions(terms)
            self.sources += [terms, self.regions]

    @cached_property
    def words(self) -> Words:
        documents = self.documents
        geotagged_posts = documents.photo_count + np.flatnonzero(documents.timeline.posts["lat"].is_not_null())
        return Words.of(documents, np.concatenate([np.arange(documents.photo_count), geotagged_posts]))

    def holds_for(self, timeline: Timeline, model: Model, without: Collection[str]) -> bool:
        mine, positions = self.documents.timeline, ["lat", "lon", "accuracy_km", "exact", "index"]
        return (
            (model.info["id"], set(without)) == (self.model.info["id"], set(self.without))
            and timeline.photos.drop(positions).equals(mine.photos.drop(positions))
            and timeline.posts.equals(mine.posts)
        )


def all_sources(wording: Wording, timeline: Timeline) -> list[Source]:
    """`timeline` is that of the wording, but for the photos' positions."""
    documents, photos = wording.documents, Photos(timeline)
    sources = [OwnPlaces(wording.named, timeline, documents.gazetteer), *wording.sources]
    for from_posts, name in ((False, "photo_geotags"), (True, "post_geotags")):
        if name not in wording.without and len(table := geotag_table(timeline, from_posts=from_posts)):
            sources += geotag_sources(table, documents, photos, from_posts=from_posts)
            if "vocabulary" not in wording.without:
                sources.append(Vocabulary(table, wording.words, documents, photos, from_posts=from_posts))
    return sources
