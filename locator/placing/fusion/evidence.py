"""Prepare every source of evidence for a timeline, once."""

from collections.abc import Collection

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


class Evidence:
    def __init__(self, documents: Documents, named: pl.DataFrame, model: Model, without: Collection[str] = ()) -> None:
        """`named` is the documents' table of mentions."""
        self.documents, self.rhythm = documents, Rhythm(documents.timeline)
        photos = Photos(documents)
        silenced = [kind for kind in ("post", "photo") if f"{kind}_words" in without]
        self.sources: list[Source] = [
            OwnPlaces(named.clear() if "gazetteer" in without else named, documents),
            *other_documents(named.filter(~pl.col("kind").is_in(silenced)), documents, photos),
            LanguageHubs(documents),
        ]
        self.regions = None
        if not model.info["builtin"] and "corpus" not in without:
            terms = CorpusTerms(documents, model)
            self.regions = Regions(terms)
            self.sources += [terms, self.regions]

        geotags = {
            from_posts: table
            for from_posts, source in ((False, "photo_geotags"), (True, "post_geotags"))
            if source not in without and len(table := geotag_table(documents, from_posts=from_posts))
        }
        for from_posts, table in geotags.items():
            self.sources += geotag_sources(table, documents, photos, from_posts=from_posts)
        if geotags and "vocabulary" not in without:
            docs = np.concatenate([np.arange(documents.photo_count), *(table["doc"] for table in geotags.values())])
            words = Words.of(documents, docs)
            for from_posts, table in geotags.items():
                self.sources.append(Vocabulary(table, words, documents, photos, from_posts=from_posts))
