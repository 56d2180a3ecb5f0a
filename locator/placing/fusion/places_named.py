"""Places named by the photo itself, and by the posts and photos next to it."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from locator.placing.arrays import expand, rank_in_run
from locator.placing.fusion.digest import Digest
from locator.placing.fusion.documents import Documents
from locator.placing.fusion.neighbours import Link, Neighbours, Photos, Track
from locator.placing.fusion.periods import Periods
from locator.placing.fusion.sites import Anchors, Group, Proposal, Source, sharpness
from locator.placing.fusion.windows import windows
from locator.placing.gazetteer import Gazetteer
from locator.placing.timeline import HOUR, Timeline

_NEIGHBOUR_FLOOR = 0.08
FIELD_KINDS = ["tag", "title", "description", "album"]


def mention_table(digest: Digest, periods: Periods, documents: Documents) -> pl.DataFrame:
    """The weighed mentions by document, best first."""
    mentions, gazetteer = digest.mentions, documents.gazetteer
    doc = periods.doc(mentions["period"].to_numpy(), mentions["rank"].to_numpy())
    order = np.argsort(doc, kind="stable")
    mentions, doc = mentions.drop("period", "rank")[order], doc[order]
    place = mentions["place"].to_numpy()
    return mentions.with_columns(
        doc=doc,
        lat=gazetteer["lat"][place],
        lon=gazetteer["lon"][place],
        weight=mentions["within"].to_numpy()[:, 2:4].mean(axis=1),
        group=documents.person[doc],
        seconds=documents.seconds[doc],
        doubt=documents.doubt[doc],
        kind=pl.Series(["photo", "post", "home_town"]).gather(
            np.searchsorted([documents.photo_count, documents.first_profile], doc, side="right")
        ),
    )


class OwnPlaces:
    """The places that a photo names, and its own geotag if that is too vague to be the answer."""

    group, most = Group.NAMES, 16
    network: str | None = None

    def __init__(self, named: pl.DataFrame, timeline: Timeline, gazetteer: Gazetteer) -> None:
        named = named.filter(kind="photo")
        named = named.with_columns(kind=pl.Series(FIELD_KINDS).gather(named["field"]))
        vague = timeline.photos.with_columns(doc=pl.int_range(pl.len())).filter(
            pl.col("lat").is_not_null(), ~pl.col("exact")
        )
        within = pl.Series(0.95 * sharpness(vague["accuracy_km"].to_numpy()), dtype=named["within"].dtype)
        vague = vague.select("doc", "lat", "lon", place=-1, within=within, kind=pl.lit("geotag"), text=pl.lit(""))
        table = pl.concat([named.select(vague.columns), vague], how="vertical_relaxed").sort("doc", maintain_order=True)
        self._photo, self._anchors = table["doc"].to_numpy(), Anchors(table.drop("doc"), gazetteer)

    def propose(self, rows: np.ndarray) -> Proposal:
        photo, row = expand(np.searchsorted(self._photo, rows), np.searchsorted(self._photo, rows + 1))
        return Proposal(self._anchors, photo, row, self._anchors["within"][row])


def other_documents(named: pl.DataFrame, documents: Documents, photos: Photos, rows: np.ndarray) -> Iterator[Source]:
    """Sources for what the owner's other photos and posts name, to be asked about the photos `rows`."""
    has_company = np.bincount(documents.person) > 1
    heard = np.flatnonzero(has_company[named["group"]] & (named["weight"] > _NEIGHBOUR_FLOOR).to_numpy())
    named = named[heard[rank_in_run(named["doc"].to_numpy()[heard]) < 4]]
    if named.is_empty():
        return
    posts = named.filter(kind="post")
    if len(posts):
        track = Track(posts, documents, photos, from_posts=True, hides_day=False)
        yield Neighbours(track, photos.person, Link.POST_WORDS, Group.POST_WORDS, each_side=8, most=10)
    # Photos of one half hour that name one place say it once, from either end, so that each hears it from another.
    keys = ["group", pl.col("seconds") // (HOUR // 2), "place"]
    doc = pl.col("doc")
    others = (
        named.filter(kind="photo")
        .with_columns(count=pl.len().over(keys))
        .filter((doc == doc.min().over(keys)) | (doc == doc.max().over(keys)))
    )
    if len(others):
        track = Track(others, documents, photos, from_posts=False, hides_day=False)
        yield Neighbours(track, photos.person, Link.PHOTO_WORDS, Group.PHOTO_WORDS, each_side=8, most=10)
    yield from windows(named, documents, rows)
