"""What a library's words say. Reading them is most of the preparation, so only periods that changed are read again."""

import hashlib
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl

from locator.placing.fusion.documents import Documents
from locator.placing.fusion.mentions import Mentions
from locator.placing.fusion.networks import SCALES_KM, WEIGHTS, Networks
from locator.placing.fusion.periods import Periods
from locator.placing.gazetteer import Gazetteer
from locator.placing.timeline import Timeline

# Every name is faint context for all its owner's others, so a period is read again when this share of them changed.
_MOST_DRIFT = 0.02
_QUICK_TO_READ = 5000  # documents; in so few, one more name can also tip the meaning of another


class Digest(NamedTuple):
    """Mentions and tallies point to a row of `periods`."""

    periods: pl.DataFrame  # key, owner, languages, and drift: how far the owner's tallies have moved since the reading
    mentions: pl.DataFrame  # the weighed ones, each document's best first
    tallies: pl.DataFrame


def edition(gazetteer: Gazetteer) -> str:
    """A digest holds only for the gazetteer, the weights and the code that made it."""
    return f"{gazetteer.id} {_source_hash()}"


@cache
def _source_hash() -> str:
    files = [WEIGHTS, *sorted(Path(__file__).parent.parent.rglob("*.py"))]
    return hashlib.sha256(b"".join([pl.__version__.encode(), *map(Path.read_bytes, files)])).hexdigest()[:16]


def read(
    documents: Documents, periods: Periods, networks: Networks, other_tallies: pl.DataFrame | None = None
) -> Digest:
    """The digest of the documents that have their words. `other_tallies` are those of the remaining periods."""
    mentions = Mentions(documents, periods, networks, other_tallies)
    rows, within = mentions.weighed()
    doc, phrase, names = mentions.doc[rows], mentions.phrase[rows], mentions.names
    weighed = {
        "period": periods.of[doc].astype(np.int32),
        "rank": periods.rank[doc].astype(np.int32),
        "place": mentions.place[rows],
        "within": pl.Series(within, dtype=pl.Array(pl.Float32, len(SCALES_KM))),
        "text": names.words(phrase),
        "field": documents.field[names.text[phrase]],
        "direction": names.direction(phrase).astype(np.float32),
    }
    languages = documents.language_sums(periods.of, len(periods))
    table = pl.DataFrame({"key": periods.keys, "owner": periods.owner_keys, "languages": languages, "drift": 0.0})
    return Digest(table, pl.DataFrame(weighed), mentions.tallies)


def updated(earlier: Digest, timeline: Timeline, periods: Periods, gazetteer: Gazetteer, networks: Networks) -> Digest:
    """`earlier` itself, if nothing has changed. It must be of the same edition."""
    if np.array_equal(earlier.periods["key"], periods.keys):
        return earlier
    known = earlier.periods.with_row_index("was")
    table = pl.DataFrame({"key": periods.keys}).join(known, on="key", how="left", maintain_order="left")

    def reading(unread: np.ndarray) -> Digest:
        renumbered = np.full(len(known), -1, np.int32)
        renumbered[table["was"].filter(~unread)] = np.flatnonzero(~unread)
        mentions, tallies = (
            frame.with_columns(period=renumbered[frame["period"]]).filter(pl.col("period") >= 0)
            for frame in (earlier.mentions, earlier.tallies)
        )
        fresh = read(Documents(timeline, gazetteer, unread[periods.of]), periods, networks, tallies)
        languages = fresh.periods["languages"].zip_with(pl.Series(unread), table["languages"])
        return Digest(
            fresh.periods.with_columns(languages=languages),
            pl.concat([mentions, fresh.mentions]),
            pl.concat([tallies, fresh.tallies]),
        )

    new = table["was"].is_null().to_numpy()
    unchanged = np.count_nonzero(~new[periods.of])
    new = new | (unchanged < max(_QUICK_TO_READ, len(periods.of) / 2))
    digest = reading(new)
    drift = (table["drift"].fill_null(0).to_numpy() + _drift(earlier, digest)) * ~new
    if (stale := drift > _MOST_DRIFT).any():
        digest = reading(new | stale)
    return digest._replace(periods=digest.periods.with_columns(drift=drift * ~stale))


def _drift(before: Digest, after: Digest) -> np.ndarray:
    """For each period of `after`: the weight of the names that its owner gained or lost, as a share of all theirs."""

    def weights(digest: Digest, other: Digest) -> pl.DataFrame:
        changed = ~digest.periods["key"].is_in(other.periods["key"].implode())
        of_period = digest.periods.select("owner", changed=changed)[digest.tallies["period"]]
        return of_period.hstack(digest.tallies.select("name", "place", weight=pl.col("country").cast(pl.Float64)))

    weight, now = pl.col("weight"), weights(after, before)
    changes = pl.concat([now, weights(before, after).with_columns(-weight)]).filter("changed")
    moved = changes.group_by("owner", "name", "place").agg(weight.sum().abs()).group_by("owner").agg(moved=weight.sum())
    shares = moved.join(now.group_by("owner").agg(weight.sum()), on="owner")
    shares = shares.select("owner", share=pl.col("moved") / (weight + 1e-9))
    return after.periods.join(shares, on="owner", how="left", maintain_order="left")["share"].fill_null(0).to_numpy()
