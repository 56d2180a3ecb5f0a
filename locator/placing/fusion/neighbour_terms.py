"""Where a trained model puts the terms of the photos just before and after a photo."""

import numpy as np
import polars as pl

from locator.placing.arrays import covered
from locator.placing.fusion.corpus import CorpusTerms
from locator.placing.fusion.documents import Documents
from locator.placing.fusion.neighbours import Link, Neighbours, Photos, Track
from locator.placing.fusion.networks import Networks
from locator.placing.fusion.sites import Anchors, Group, Proposal, gather

_EACH_SIDE = 4  # photos
_TELLING = 0.3


def beside(rows: np.ndarray, photo_count: int) -> np.ndarray:
    """Whether each photo is one of `rows`, or near enough to speak for one."""
    return covered((rows - _EACH_SIDE).clip(0), (rows + _EACH_SIDE + 1).clip(0, photo_count), photo_count)


class NeighbourTerms:
    """A neighbour's best site counts as a place that it names."""

    group, most = Group.PHOTO_WORDS, 4
    network: str | None = "link"

    def __init__(self, terms: CorpusTerms, documents: Documents, photos: Photos, networks: Networks) -> None:
        self._terms, self._documents, self._photos, self._networks = terms, documents, photos, networks
        self._has_company = (np.bincount(photos.person) > 1)[photos.person]

    def propose(self, rows: np.ndarray) -> Proposal:
        documents, photos = self._documents, self._photos
        near = np.flatnonzero(beside(rows, documents.photo_count) & self._has_company)
        sites = gather(self._terms, near, self._networks) if len(near) else None
        if sites is None or not (telling := sites.within[:, 0, 2:4].mean(axis=1) > _TELLING).any():
            return Proposal(Anchors(pl.DataFrame(), documents.gazetteer), rows[:0], rows[:0], np.zeros((0, 0)))
        table = sites.anchors.table[sites.row[telling, 0]].with_columns(
            doc=near[telling],
            group=photos.person[near[telling]],
            within=pl.Series(sites.within[telling, 0]),
            direction=0.0,
            kind=pl.lit("photo"),
        )
        track = Track(table, documents, photos, from_posts=False, hides_day=False)
        # The nearest anchors on the later side begin with the photo's own.
        source = Neighbours(track, photos.person, Link.PHOTO_WORDS, self.group, _EACH_SIDE + 1, self.most)
        return source.propose(rows, furthest=_EACH_SIDE)
