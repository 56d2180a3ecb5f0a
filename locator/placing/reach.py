"""Which estimates a correction can move, so that only those are made again."""

import numpy as np
import polars as pl
from numpy.typing import ArrayLike

from locator.placing.arrays import covered, flatten
from locator.placing.terms import tag_terms
from locator.placing.timeline import DAY, Timeline, moments
from locator.records import post_frame

_DAYS = 3
_RARE_TAG = 200  # photos; a commoner tag says little about one spot


def reach(photos: pl.DataFrame, changed: ArrayLike) -> np.ndarray:
    """The photos whose estimates can move noticeably when the `changed` ones gain, lose or change a position.

    These are the photos within a few days or up to the next geotag, and those that share an album or a rare tag.
    """
    timeline = Timeline(photos, post_frame())
    index, person, seconds = (timeline.photo(name) for name in ("index", "person", "seconds"))
    moved = np.asarray(changed, bool)[index]
    times = moments(person, seconds)
    first = np.searchsorted(times, moments(person, seconds - _DAYS * DAY)[moved])
    end = np.searchsorted(times, moments(person, seconds + _DAYS * DAY)[moved], side="right")
    near = covered(first, end, len(times))

    fence = timeline.photo("exact") & ~moved
    between, tags = np.flatnonzero(~fence), tag_terms(timeline.photos["tags"])
    for rows, keys, most in (
        (between, np.cumsum(fence)[between], len(near)),
        (*flatten(timeline.photos["albums"]), len(near)),
        (tags.row, tags.key, _RARE_TAG),
    ):
        shared = pl.DataFrame({"row": rows, "person": person[rows], "key": keys, "moved": moved[rows]})
        shared = shared.filter((pl.col("moved").any() & (pl.len() <= most)).over("person", "key"))
        near[shared["row"].to_numpy()] = True
    return near[np.argsort(index)]
