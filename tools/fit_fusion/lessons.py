"""Situations to learn from, made of the benchmark's corpora, libraries and Twitter archives."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import time
from functools import cached_property
from pathlib import Path

import numpy as np
import polars as pl

from locator.formats.batch import completed
from locator.formats.reading import read
from locator.placing import geo, grid
from locator.placing.fusion.clocks import zone_offsets
from locator.placing.fusion.documents import Documents
from locator.placing.fusion.periods import Periods
from locator.placing.model import Model, builtin_model
from locator.placing.text import keys_of
from locator.placing.timeline import EPOCH, Timeline
from locator.placing.training import train
from locator.records import PHOTO_SCHEMA, POST_SCHEMA, Photo, Post, post_frame

CORPUS_FOLDS = 4
_POST_LABEL_HOURS = 4
NO_POSITION = {"lat": pl.lit(None, pl.Float64), "lon": pl.lit(None, pl.Float64)}
NO_WORDS = {name: pl.lit("") for name in ("title", "description")} | {
    name: pl.lit([], pl.List(pl.String)) for name in ("tags", "albums")
}


@dataclass
class Lesson:
    """`photos` has the extra columns true_lat, true_lon and weight, which is 0 for those not to learn from."""

    name: str
    share: float  # of all the weight
    photos: pl.DataFrame
    posts: pl.DataFrame = field(default_factory=post_frame)
    model: Model = field(default_factory=builtin_model)
    # Each variant leaves out some sources, and is shown a random part of the photos.
    variants: dict[tuple[str, ...], float] = field(default_factory=lambda: {(): 1.0})
    teaches_names: bool = False

    @cached_property
    def documents(self) -> Documents:
        return Documents(Timeline(self.photos, self.posts), self.model.gazetteer)

    @cached_property
    def periods(self) -> Periods:
        return Periods(self.documents.timeline)

    @cached_property
    def truth(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """For each document: where its owner was, its weight, and the owner that it was taken from."""
        timeline = self.documents.timeline
        photos = timeline.photos.select("owner", "weight", lat="true_lat", lon="true_lon")
        photos = photos.with_columns(pl.col("weight") / pl.col("weight").sum() * self.share)
        known = timeline.posts.filter(pl.col("lat").is_not_null()).select(
            "person", "seconds", there="lat", there_lon="lon"
        )
        posts = timeline.posts.join_asof(
            known,
            on="seconds",
            by="person",
            strategy="nearest",
            tolerance=_POST_LABEL_HOURS * 3600,
            check_sortedness=False,
        )
        # Geotagged posts are about their place more often than the rest, so they must not dominate.
        weight = pl.col("there").is_not_null() * pl.when(pl.col("lat").is_null()).then(1.0).otherwise(0.3)
        posts = posts.select("owner", weight=weight, lat="there", lon="there_lon")
        posts = posts.with_columns(pl.col("weight") / (pl.col("weight").sum().over("owner") + 50) ** 0.6)
        posts = posts.with_columns(pl.col("weight") / pl.col("weight").sum() * 3 * self.share)
        labels = pl.concat([photos, posts]).with_columns(pl.col("weight", "lat", "lon").fill_nan(0).fill_null(0))
        return (
            geo.unit_vectors(labels["lat"], labels["lon"]),
            labels["weight"].to_numpy(),
            labels["owner"].str.extract(r"^(\S*)"),
        )


def chance(frame: pl.DataFrame, *columns: str | pl.Expr, seed: int) -> pl.Series:
    """A repeatable number from 0 to 1 for each distinct value."""
    keys = keys_of(frame.select(pl.concat_str(pl.lit(f"{seed} "), *columns, ignore_nulls=True)).to_series())
    mixed = (keys ^ keys >> np.uint64(29)) * np.uint64(0xBF58476D1CE4E5B9)
    return pl.Series((mixed >> np.uint64(11)) / 2.0**53)


def _some_of_each_owner(photos: pl.DataFrame, most: int, seed: int) -> pl.DataFrame:
    return photos.sort(chance(photos, "id", seed=seed)).filter(pl.int_range(pl.len()).over("owner") < most)


def _geotags_kept(photos: pl.DataFrame, kept: pl.Series) -> pl.DataFrame:
    """The others become the photos to place."""
    kept = kept & photos["true_lat"].is_not_null()
    return photos.with_columns(
        lat=pl.when(kept).then("true_lat"), lon=pl.when(kept).then("true_lon"), weight=pl.col("weight") * ~kept
    )


def _in_pieces(frame: pl.DataFrame, column: str, days: int) -> pl.DataFrame:
    """Each stretch of days as an owner of its own: new users start with one trip, or a handful of photos."""
    return frame.with_columns(owner=pl.format("{} {}", "owner", pl.col(column).dt.epoch("d").fill_null(0) // days))


def _some_wordless(photos: pl.DataFrame, share: float, seed: int) -> pl.DataFrame:
    """Straight from the camera, for that share of the owners."""
    bare = chance(photos, "owner", seed=seed) < share
    return photos.with_columns(**{name: pl.when(bare).then(empty).otherwise(name) for name, empty in NO_WORDS.items()})


def _with_private_tags(photos: pl.DataFrame, seed: int) -> pl.DataFrame:
    """Few of these owners tag, so tags are invented: some for a spot, some for a month, some for anything."""
    spot = pl.Series(grid.first_code(grid.z_codes(photos["true_lat"], photos["true_lon"]), 11))
    subjects = [
        (pl.lit(spot), 0.5, 0.7),
        (pl.col("taken").dt.truncate("1mo"), 0.3, 0.4),
        (pl.lit((chance(photos, "id", seed=seed) * 12).floor()), 0.6, 1.0),
    ]
    for number, (subject, tagged_subjects, tagged_photos) in enumerate(subjects, seed + 1):
        luck = chance(photos, "owner", subject, seed=number)
        letters = (luck * 1e9).cast(pl.Int64).cast(pl.String).str.replace_many(list("0123456789"), list("qzxjkvwfgb"))
        tagged = (luck < tagged_subjects) & (chance(photos, "id", seed=number) < tagged_photos)
        photos = photos.with_columns(tags=pl.when(tagged).then(pl.concat_list("tags", letters)).otherwise("tags"))
    return photos


def _zone_offsets(frame: pl.DataFrame, column: str) -> pl.Expr:
    gazetteer = builtin_model().gazetteer
    seconds = frame[column].dt.epoch("s").to_numpy() + EPOCH
    offsets = zone_offsets(gazetteer, gazetteer.town_near(frame["lat"], frame["lon"]), seconds)
    return pl.duration(seconds=pl.Series(offsets))


def _labelled(photos: pl.DataFrame) -> pl.DataFrame:
    return photos.with_columns(true_lat="lat", true_lon="lon", weight=1.0, **NO_POSITION)


def _evenly_over_the_world(photos: pl.DataFrame) -> pl.DataFrame:
    """Much of the world corpus is regional crawls. No area may weigh far more than its wealth suggests."""
    gazetteer = builtin_model().gazetteer
    lat, lon, population = gazetteer.inhabitants()
    means = population * gazetteer.countries["gdp_per_head"].to_numpy()[gazetteer["country"][: len(lat)]]

    def square(lat: np.ndarray, lon: np.ndarray) -> np.ndarray:
        row, column = geo.raster_index(lat, lon, 90)
        return row * 180 + column

    expected = np.bincount(square(lat, lon), means, 90 * 180) / means.sum()
    weight = 1 / photos.select(pl.len().over("owner")).to_series().to_numpy() ** 0.8
    at = square(photos["true_lat"].to_numpy(), photos["true_lon"].to_numpy())
    observed = np.bincount(at, weight)[at] / weight.sum()
    return photos.with_columns(weight=weight * np.minimum(1, (1.2 * expected[at] + 0.0012) / observed))


def corpora(bench: Path) -> list[pl.DataFrame]:
    return [read([bench / "corpus" / f"{name}.csv.gz"]).photos.drop_nulls("lat") for name in ("world", "parks")]


def corpus_lessons(bench: Path, scratch: Path) -> Iterator[Lesson]:
    world, parks = corpora(bench)
    singles = _evenly_over_the_world(_labelled(_some_of_each_owner(world, 4, seed=1)))
    singles = singles.filter(chance(singles, "id", seed=2) < singles["weight"] * 8)
    singles = singles.with_columns(
        pl.col("weight").clip(1 / 8), fold=chance(singles, "owner", seed=0) * CORPUS_FOLDS // 1, owner="id"
    )
    visits = _labelled(_some_of_each_owner(parks, 3, seed=3))
    visits = visits.with_columns(fold=chance(visits, "owner", seed=0) * CORPUS_FOLDS // 1)
    yield Lesson("world, built-in", 0.16, singles, teaches_names=True)
    terse = singles.filter(pl.col("tags").list.len() > 0).explode("tags")
    terse = terse.with_columns(
        owner=pl.format("{} {}", "id", pl.int_range(pl.len()) // 3 * 2 + (pl.int_range(pl.len()) % 3 > 0))
    )
    terse = terse.group_by("owner", maintain_order=True).agg("tags", pl.exclude("tags").first())
    terse = _some_of_each_owner(terse.with_columns(id="owner", owner="id"), 3, seed=8)
    terse = terse.with_columns(owner="id", title=pl.lit(""), description=pl.lit(""))
    yield Lesson("world, a tag or two", 0.07, terse, variants={(): 0.6}, teaches_names=True)
    yield Lesson("parks, built-in", 0.02, visits.filter(chance(visits, "owner", seed=4) < 0.15), teaches_names=True)

    for fold in range(CORPUS_FOLDS):
        # A model never holds the owners whom it is shown, or the networks would learn to trust their own answers.
        others = [frame.filter(chance(frame, "owner", seed=0) * CORPUS_FOLDS // 1 != fold) for frame in (world, parks)]
        small, large = train(others[0], scratch / f"small{fold}"), train(pl.concat(others), scratch / f"large{fold}")
        own = singles.filter(fold=fold)
        yield Lesson("world, trained", 0.14 / CORPUS_FOLDS, own, model=small)
        yield Lesson("parks, trained", 0.27 / CORPUS_FOLDS, visits.filter(fold=fold), model=large, variants={(): 1.0})

    streams = _labelled(_some_of_each_owner(world.filter(pl.len().over("owner") >= 3), 40, seed=5))
    streams = _evenly_over_the_world(streams).with_columns(pl.col("weight") ** 0.5)
    by_day = chance(streams, "owner", pl.col("taken").dt.date(), seed=6) < 0.3
    variants = {(): 0.5, ("photo_geotags",): 0.2}
    yield Lesson("streams, days", 0.04, _geotags_kept(streams, by_day), variants=variants)
    streams = _some_wordless(streams, 0.5, seed=9)
    yield Lesson(
        "streams, photos", 0.02, _geotags_kept(streams, chance(streams, "id", seed=7) < 0.3), variants={(): 0.3}
    )


def dev_set(bench: Path, name: str) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Photos with true_lat, true_lon and away, and posts."""
    folder = bench / "dev" / name
    photos, posts, *_ = read(sorted(folder.glob("*.csv.gz")))
    truth = pl.read_csv(folder / "truth.csv").drop("owner").rename({"lat": "true_lat", "lon": "true_lon"})
    return photos.join(truth, on="id", how="left", maintain_order="left"), posts


def _by_owner(photos: pl.DataFrame) -> pl.DataFrame:
    """Owners with many photos count for more, but not in proportion."""
    weight = pl.col("weight") * pl.col("true_lat").is_not_null()
    return photos.with_columns(weight=weight / (weight.sum().over("owner") + 1) ** 0.6)


def library_lessons(bench: Path) -> Iterator[Lesson]:
    photos, _ = dev_set(bench, "library")
    # The scored photos are spread over more days than the geotagged ones, and so teach more.
    photos = photos.with_columns(weight=pl.when(pl.col("lat").is_null()).then(1.0).otherwise(0.3))
    photos = _by_owner(
        photos.with_columns(true_lat=pl.coalesce("true_lat", "lat"), true_lon=pl.coalesce("true_lon", "lon"))
    )
    variants = {(): 1.0, ("photo_geotags",): 0.4}
    yield Lesson("libraries", 0.07, photos, variants=variants, teaches_names=True)
    for seed in (1, 2):
        by_day = chance(photos, "owner", pl.col("taken").dt.date(), seed=seed) < 0.3
        yield Lesson("libraries, other days", 0.015, _geotags_kept(photos, by_day), variants={(): 0.6})
    mixed = _geotags_kept(photos, chance(photos, "id", seed=3) < 0.15)
    dated = photos.filter(pl.col("true_lat").is_not_null(), pl.col("taken").dt.time() != time(0))
    for seed, part, days in ((4, 0.15, 3), (5, 0.6, 60)):
        pieces = _some_wordless(
            _in_pieces(dated.filter(chance(dated, "id", seed=seed) < part), "taken", days), 0.7, seed
        )
        pieces = _geotags_kept(pieces, chance(pieces, "id", seed=seed + 10) < 0.35)
        yield Lesson("small libraries", 0.02, pieces)
    logged = pieces.filter(pl.col("lat").is_not_null())
    track = logged.select("id", "owner", "lat", "lon", posted=pl.col("taken") - _zone_offsets(logged, "taken"))
    track = completed(track, Post(""), POST_SCHEMA)
    yield Lesson("libraries with a track", 0.015, pieces.filter(pl.col("lat").is_null()), track)
    yield Lesson("libraries, mixed days", 0.02, mixed, variants={(): 0.6})


def _posts_as_photos(posts: pl.DataFrame, most: int, seed: int) -> pl.DataFrame:
    posts = _some_of_each_owner(posts.filter(pl.col("lat").is_not_null()), most, seed)
    given = posts.select(
        "id",
        "owner",
        "lat",
        "lon",
        "posted",
        taken=pl.col("posted") + _zone_offsets(posts, "posted"),
        title="text",
        tags=pl.col("text").str.extract_all(r"#\w+").list.eval(pl.element().str.strip_prefix("#")),
    )
    return _labelled(completed(given, Photo(""), PHOTO_SCHEMA).with_columns(given["posted"]))


def tweet_lessons(bench: Path) -> Iterator[Lesson]:
    """Picture tweets stand in for photos, and so do other geotagged tweets once they are taken out of the archive."""
    pictures, posts = dev_set(bench, "tweets")
    pictures = pictures.with_columns(weight=3.0)

    def sample(most: int, seed: int, minutes: int) -> tuple[pl.DataFrame, pl.DataFrame]:
        extra = _posts_as_photos(posts, most, seed)
        near = posts.sort("posted").join_asof(
            extra.select("owner", "posted", close=True).sort("posted"),
            on="posted",
            by="owner",
            strategy="nearest",
            tolerance=f"{minutes}m",
            check_sortedness=False,
        )
        photos = _by_owner(pl.concat([pictures, extra.drop("posted")], how="diagonal"))
        return photos, near.filter(pl.col("close").is_null()).drop("close")

    text_only = ("post_geotags",)
    photos, rest = sample(150, 1, minutes=30)
    yield Lesson("tweets", 0.15, photos, rest, variants={(): 1.0, text_only: 1.0}, teaches_names=True)
    yield Lesson("tweets, no posts", 0.02, photos, variants={(): 0.6})
    pieces = _some_wordless(_in_pieces(photos, "taken", 6), 0.7, seed=6)
    rest = _in_pieces(rest.filter(chance(rest, "id", seed=7) < 0.4), "posted", 6)
    yield Lesson("a few tweets", 0.03, pieces, rest, variants={(): 0.4, text_only: 0.6})
    photos, rest = sample(200, 2, minutes=30)
    yield Lesson(
        "tweets, untagged",
        0.07,
        photos.with_columns(**NO_WORDS),
        rest,
        variants={(): 0.4, text_only: 1.0},
    )
    photos, rest = sample(300, 3, minutes=1)
    photos = _geotags_kept(photos, chance(photos, "owner", pl.col("taken").dt.date(), seed=4) < 0.25)
    yield Lesson("tweets, some geotags", 0.05, photos, rest, variants={(): 0.5, text_only: 0.5})
    photos = _some_wordless(sample(600, 4, minutes=1)[0], 0.3, seed=8)
    photos = _geotags_kept(photos, chance(photos, "owner", pl.col("taken").dt.date(), seed=5) < 0.2)
    yield Lesson("tweets as a library", 0.03, photos, variants={(): 0.6})
    photos = _with_private_tags(_some_wordless(photos, 0.7, seed=9), seed=10)
    # Away from the usual spots is where a tag has something to add.
    square = pl.Series(grid.first_code(grid.z_codes(photos["true_lat"], photos["true_lon"]), 9))
    usual = pl.len().over("owner", square) / pl.len().over("owner")
    photos = photos.with_columns(pl.col("weight") / (usual + 0.1))
    yield Lesson("a library with private tags", 0.05, photos, variants={(): 0.8})
