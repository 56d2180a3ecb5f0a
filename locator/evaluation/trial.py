"""Test data made fit for scoring: which photos count, where they really are, and what was kept out."""

import json
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Self

import numpy as np
import polars as pl

from locator.errors import InputError
from locator.placing.geo import distance_km
from locator.placing.homes import homes
from locator.placing.model import Model
from locator.records import has_exact_geotag

# "geo:lat=52.4", the same as Flickr squashes it ("geolat524"), and a bare pair of decimal degrees.
_COORDINATE = (
    r"(?i)\bgeo:?(?:lat|latitude|lon|long|lng|longitude)\s*[=:]?\s*[-+]?\d[\d.]*"
    r"|[-+]?\b\d{1,2}\.\d{4,}\s*[,; ]\s*[-+]?\d{1,3}\.\d{4,}\b"
)
# Small enough that a page about one photo reads next to nothing else.
ROW_GROUP = 1000
# Every part prepares its owners' evidence anew, so parts are large.
PHOTOS_PER_PART = 5000
_FRAMES = ("photos", "posts", "truth")


@dataclass(frozen=True)
class Trial:
    photos: pl.DataFrame  # everything that the estimator may see, scored or not
    posts: pl.DataFrame
    truth: pl.DataFrame  # a row per scored photo: number, row (of `photos`), owner, id, title, day, lat, lon, home_km
    blind: bool  # the truth is the photos' own geotags
    excluded: list[tuple[int, str]]  # how many photos, and what happened to them

    def parts(self) -> list[tuple[int, int]]:
        """The truth cut into ranges of rows that can be placed independently."""
        return list(pairwise([*range(0, len(self.truth), PHOTOS_PER_PART), len(self.truth)]))

    def evidence(self, start: int, stop: int) -> tuple[pl.DataFrame, pl.DataFrame, pl.Series]:
        """The photos and posts of the owners in a range of the truth, and which of those photos are in the range."""
        wanted = self.truth[start:stop]
        theirs = pl.col("owner").is_in(wanted["owner"].unique().implode())
        photos = self.photos.with_row_index("row").filter(theirs)
        return photos.drop("row"), self.posts.filter(theirs), photos["row"].is_in(wanted["row"].implode())

    def save(self, folder: Path) -> None:
        for name in _FRAMES:
            getattr(self, name).write_parquet(folder / f"{name}.parquet", row_group_size=ROW_GROUP)
        (folder / "trial.json").write_text(json.dumps({"blind": self.blind, "excluded": self.excluded}))

    @classmethod
    def load(cls, folder: Path) -> Self:
        photos, posts, truth = (pl.read_parquet(folder / f"{name}.parquet", glob=False) for name in _FRAMES)
        return cls(photos, posts, truth, **json.loads((folder / "trial.json").read_text()))


def prepare(photos: pl.DataFrame, posts: pl.DataFrame, model: Model, truth: pl.DataFrame | None = None) -> Trial:
    """Without a `truth` table, the photos' exact geotags are the truth, and the estimator places them blind."""
    photos, posts = photos.sort("owner", "id"), posts.sort("owner", "posted", "id")
    known, excluded = known_places(photos, truth)
    strangers = known.filter(~pl.col("owner").is_in(model.owners.implode()))
    scored = strangers.filter(~model.has_photos(strangers))
    excluded += [
        (len(known) - len(strangers), "not scored: the model was trained on photos of the same owner"),
        (
            len(strangers) - len(scored),
            "not scored: the model was trained on these very photos",
        ),
    ]
    if scored.is_empty():
        raise InputError("no photo can be scored: the model was trained on these photos, or on others of their owners")
    clean, stripped = strip_coordinates(photos)
    excluded.append((stripped, "had coordinates among their words, which were removed"))
    scored = scored.with_columns(home_km=_home_distances(photos, posts, scored)).with_row_index("number")
    return Trial(clean, posts, scored, truth is None, [item for item in excluded if item[0]])


def known_places(photos: pl.DataFrame, truth: pl.DataFrame | None) -> tuple[pl.DataFrame, list[tuple[int, str]]]:
    """The photos whose true place is known, and how many of the others there are of each kind."""
    rows = photos.with_row_index("row").select("row", "owner", "id", "title", day=pl.col("taken").dt.date())
    if truth is None:
        known = rows.hstack(photos.select("lat", "lon")).filter(photos.select(has_exact_geotag()).to_series())
        vague = photos["lat"].count() - len(known)
        excluded = [(vague, "not scored: geotag too vague to be the truth")]
        excluded.append((photos["lat"].null_count(), "not scored: no geotag"))
    else:
        known = match(rows, truth.drop_nulls(["lat", "lon"]), ["lat", "lon"], "truth table").drop_nulls("lat")
        excluded = [(len(photos) - len(known), "not scored: no position in the truth table")]
        excluded.append((truth["lat"].count() - len(known), "in the truth table, but not among the photos"))
    if known.is_empty():
        lack = (
            "none has an exact geotag, and there is no truth table" if truth is None else "none is in the truth table"
        )
        raise InputError(f"no photo can be scored: {lack}")
    return known, excluded


def match(rows: pl.DataFrame, table: pl.DataFrame, columns: list[str], name: str) -> pl.DataFrame:
    """`rows` with the `columns` of the table's row for the same photo. Owners are compared only where ids repeat."""
    repeats = rows["id"].is_duplicated().any() or table["id"].is_duplicated().any()
    if repeats and not ("owner" in table.columns and (table["owner"] != "").any()):
        raise InputError(f"several photos share an id, so the {name} needs an owner column and one row per photo")
    key = ["owner", "id"] if repeats else ["id"]
    if table.select(key).is_duplicated().any():
        raise InputError(f"the {name} has more than one row for a photo")
    return rows.join(table.select(*key, *columns), on=key, how="left", maintain_order="left")


def strip_coordinates(photos: pl.DataFrame) -> tuple[pl.DataFrame, int]:
    """The photos without the words that spell out their position, and how many had any."""
    clean = photos.with_columns(
        pl.col("title", "description").str.replace_all(_COORDINATE, ""),
        pl.col("tags").list.filter(~pl.element().str.contains(_COORDINATE)),
    )
    changed = [clean[column] != photos[column] for column in ("title", "description", "tags")]
    return clean, int((changed[0] | changed[1] | changed[2]).sum())


def split_by_owner(photos: pl.DataFrame, test_share: float, seed: int = 0) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Training and test photos, with every owner wholly on one side. `test_share` is a share of the owners."""
    owners = photos["owner"].unique().sort()
    count = round(len(owners) * test_share)
    if not 0 < count < len(owners):
        raise InputError(f"{test_share:.0%} of {len(owners):,} owners leaves nobody to train on or to test with")
    held_out = pl.col("owner").is_in(
        owners.gather(np.random.default_rng(seed).permutation(len(owners))[:count]).implode()
    )
    return photos.filter(~held_out), photos.filter(held_out)


def kept_apart(corpus: pl.DataFrame, test_photos: pl.DataFrame) -> pl.DataFrame:
    """The corpus without the owners of the test photos. Where a table names no owner, without the photos themselves."""
    owners = test_photos.filter(pl.col("owner") != "")["owner"].unique()
    nameless = test_photos.filter(pl.col("owner") == "")["id"]
    same_photo = pl.col("id").is_in(nameless.implode())
    same_photo |= (pl.col("owner") == "") & pl.col("id").is_in(test_photos["id"].implode())
    return corpus.filter(~pl.col("owner").is_in(owners.implode()) & ~same_photo)


def _home_distances(photos: pl.DataFrame, posts: pl.DataFrame, scored: pl.DataFrame) -> pl.Series:
    positions = scored.select("row", "lat", "lon", accuracy_km=pl.lit(0.0))
    placed = photos.with_row_index("row").update(positions, on="row").drop("row")
    home = scored.select("owner").join(homes(placed, posts), on="owner", how="left", maintain_order="left")
    distances = distance_km(*(frame[axis].to_numpy() for frame in (scored, home) for axis in ("lat", "lon")))
    # One photo says nothing about where its owner lives.
    sightings = pl.concat([frame.drop_nulls("lat")["owner"] for frame in (placed, posts)])
    known = scored["owner"].is_in(sightings.filter(sightings.is_duplicated()).unique().implode())
    return pl.select(pl.when(known).then(pl.Series(distances).fill_nan(None))).to_series()
