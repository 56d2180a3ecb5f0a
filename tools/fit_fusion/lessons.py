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
from locator.placing.fusion.documents import Documents
from locator.placing.fusion.periods import Periods
from locator.placing.model import Model, builtin_model
from locator.placing.timeline import Timeline
from locator.placing.training import train
from locator.records import PHOTO_SCHEMA, POST_SCHEMA, Photo, Post, post_frame
from tools.fit_fusion.reshaping import (
    NO_WORDS,
    chance,
    evenly_over_the_world,
    geotags_as_truth,
    geotags_kept,
    in_pieces,
    invented_posts,
    labelled,
    some_of_each_owner,
    some_wordless,
    town_and_country,
    utc_offset,
    with_private_tags,
)

CORPUS_FOLDS = 4
_POST_LABEL_HOURS = 4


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


def corpora(bench: Path) -> list[pl.DataFrame]:
    return [read([bench / "corpus" / f"{name}.csv.gz"]).photos.drop_nulls("lat") for name in ("world", "parks")]


def _undated_lessons(bench: Path, strangers: pl.DataFrame) -> Iterator[Lesson]:
    """Scans and the like, among dated photos. Most are the owner's own; some are from where nothing else was taken."""
    places = town_and_country(strangers, 1).list.eval(pl.element().str.to_lowercase().str.replace_all(" ", ""))
    words = pl.concat_list("tags", pl.col("title").str.split(" ")).list.eval(pl.element().str.to_lowercase())
    # Without a name, nothing tells a stray from the rest.
    strangers = strangers.filter(words.list.set_intersection(pl.lit(places)).list.len() > 0).drop("fold")
    strangers = strangers.sort(chance(strangers, "id", seed=11))
    for name in ("library", "tweets"):
        photos, posts = dev_set(bench, name)
        photos = geotags_as_truth(photos)
        pieces = in_pieces(photos, "taken", 20), in_pieces(posts, "posted", 20)
        for dated, posted in ((photos, posts), pieces):
            lost = chance(dated, "id", seed=12) < 0.2
            own = _by_owner(dated.with_columns(weight=lost.cast(pl.Float64)))
            own = own.with_columns(pl.when(~lost).then(pl.col("taken", "lat", "lon")).name.keep())
            hosts = some_of_each_owner(dated.filter(chance(dated, "id", seed=13) < 0.2), 40, seed=13)["owner"]
            strays = strangers.head(len(hosts)).with_columns(owner=hosts, taken=pl.lit(None, own["taken"].dtype))
            strangers = strangers.slice(len(hosts))
            parts = [(own, 0.85), (strays, 0.15)]
            parts = [part.with_columns(pl.col("weight") / pl.col("weight").sum() * share) for part, share in parts]
            variants = {(): 1.0, ("photo_geotags", "post_geotags"): 0.5}
            yield Lesson(
                f"{name}, undated",
                0.012,
                pl.concat(parts, how="diagonal"),
                posted,
                variants=variants,
                teaches_names=True,
            )


def corpus_lessons(bench: Path, scratch: Path) -> Iterator[Lesson]:
    world, parks = corpora(bench)
    singles = evenly_over_the_world(labelled(some_of_each_owner(world, 4, seed=1)))
    singles = singles.filter(chance(singles, "id", seed=2) < singles["weight"] * 8)
    singles = singles.with_columns(
        pl.col("weight").clip(1 / 8), fold=chance(singles, "owner", seed=0) * CORPUS_FOLDS // 1, owner="id"
    )
    visits = labelled(some_of_each_owner(parks, 3, seed=3))
    visits = visits.with_columns(fold=chance(visits, "owner", seed=0) * CORPUS_FOLDS // 1)
    yield Lesson("world, built-in", 0.16, singles, teaches_names=True)
    terse = singles.filter(pl.col("tags").list.len() > 0).explode("tags")
    terse = terse.with_columns(
        owner=pl.format("{} {}", "id", pl.int_range(pl.len()) // 3 * 2 + (pl.int_range(pl.len()) % 3 > 0))
    )
    terse = terse.group_by("owner", maintain_order=True).agg("tags", pl.exclude("tags").first())
    terse = some_of_each_owner(terse.with_columns(id="owner", owner="id"), 3, seed=8)
    terse = terse.with_columns(owner="id", title=pl.lit(""), description=pl.lit(""))
    yield Lesson("world, a tag or two", 0.07, terse, variants={(): 0.6}, teaches_names=True)
    yield from _undated_lessons(bench, pl.concat([singles, terse.select(singles.columns)]))
    # The archives' owners live in a few countries, and seldom say plainly where they are.
    timed = singles.filter(pl.col("taken").dt.time() != time(0)).with_columns(**NO_WORDS)
    posts, text_only = invented_posts(timed), {("post_geotags",): 0.6}
    yield Lesson("world, one post", 0.015, timed, posts, variants=text_only, teaches_names=True)
    yield Lesson("parks, built-in", 0.02, visits.filter(chance(visits, "owner", seed=4) < 0.15), teaches_names=True)

    for fold in range(CORPUS_FOLDS):
        # A model never holds the owners whom it is shown, or the networks would learn to trust their own answers.
        others = [frame.filter(chance(frame, "owner", seed=0) * CORPUS_FOLDS // 1 != fold) for frame in (world, parks)]
        small, large = train(others[0], scratch / f"small{fold}"), train(pl.concat(others), scratch / f"large{fold}")
        own = singles.filter(fold=fold)
        yield Lesson("world, trained", 0.14 / CORPUS_FOLDS, own, model=small)
        yield Lesson("parks, trained", 0.27 / CORPUS_FOLDS, visits.filter(fold=fold), model=large, variants={(): 1.0})

    # Without these, the ranker would take a trained model as a sign that photos come one at a time.
    libraries = _by_owner(dev_set(bench, "library")[0].with_columns(weight=1.0))
    pictures, posts = dev_set(bench, "tweets")
    pictures = _by_owner(pictures.with_columns(weight=1.0))
    for model in (small, large):
        yield Lesson("libraries, trained", 0.02, libraries, model=model, variants={(): 1.0, ("photo_geotags",): 0.5})
        variants = {(): 0.5, ("post_geotags",): 1.0, ("post_geotags", "post_words"): 1.0}
        yield Lesson("tweets, trained", 0.02, pictures, posts, model, variants)

    streams = labelled(some_of_each_owner(world.filter(pl.len().over("owner") >= 3), 40, seed=5))
    streams = evenly_over_the_world(streams).with_columns(pl.col("weight") ** 0.5)
    by_day = chance(streams, "owner", pl.col("taken").dt.date(), seed=6) < 0.3
    variants = {(): 0.5, ("photo_geotags",): 0.2}
    yield Lesson("streams, days", 0.04, geotags_kept(streams, by_day), variants=variants)
    streams = some_wordless(streams, 0.5, seed=9)
    yield Lesson(
        "streams, photos", 0.02, geotags_kept(streams, chance(streams, "id", seed=7) < 0.3), variants={(): 0.3}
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
    photos = _by_owner(geotags_as_truth(photos))
    variants = {(): 1.0, ("photo_geotags",): 0.4}
    yield Lesson("libraries", 0.07, photos, variants=variants, teaches_names=True)
    for seed in (1, 2):
        by_day = chance(photos, "owner", pl.col("taken").dt.date(), seed=seed) < 0.3
        yield Lesson("libraries, other days", 0.015, geotags_kept(photos, by_day), variants={(): 0.6})
    mixed = geotags_kept(photos, chance(photos, "id", seed=3) < 0.15)
    dated = photos.filter(pl.col("true_lat").is_not_null(), pl.col("taken").dt.time() != time(0))
    for seed, part, days in ((4, 0.15, 3), (5, 0.6, 60)):
        pieces = some_wordless(in_pieces(dated.filter(chance(dated, "id", seed=seed) < part), "taken", days), 0.7, seed)
        pieces = geotags_kept(pieces, chance(pieces, "id", seed=seed + 10) < 0.35)
        yield Lesson("small libraries", 0.02, pieces)
    logged = pieces.filter(pl.col("lat").is_not_null())
    track = logged.select("id", "owner", "lat", "lon", posted=pl.col("taken") - utc_offset(logged, "taken"))
    track = completed(track, Post(""), POST_SCHEMA)
    yield Lesson("libraries with a track", 0.015, pieces.filter(pl.col("lat").is_null()), track)
    yield Lesson("libraries, mixed days", 0.02, mixed, variants={(): 0.6})


def _posts_as_photos(posts: pl.DataFrame, most: int, seed: int) -> pl.DataFrame:
    posts = some_of_each_owner(posts.filter(pl.col("lat").is_not_null()), most, seed)
    given = posts.select(
        "id",
        "owner",
        "lat",
        "lon",
        "posted",
        taken=pl.col("posted") + utc_offset(posts, "posted"),
        title="text",
        tags=pl.col("text").str.extract_all(r"#\w+").list.eval(pl.element().str.strip_prefix("#")),
    )
    return labelled(completed(given, Photo(""), PHOTO_SCHEMA).with_columns(given["posted"]))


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
    pieces = some_wordless(in_pieces(photos, "taken", 6), 0.7, seed=6)
    rest = in_pieces(rest.filter(chance(rest, "id", seed=7) < 0.4), "posted", 6)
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
    photos = geotags_kept(photos, chance(photos, "owner", pl.col("taken").dt.date(), seed=4) < 0.25)
    yield Lesson("tweets, some geotags", 0.05, photos, rest, variants={(): 0.5, text_only: 0.5})
    photos = some_wordless(sample(600, 4, minutes=1)[0], 0.3, seed=8)
    photos = geotags_kept(photos, chance(photos, "owner", pl.col("taken").dt.date(), seed=5) < 0.2)
    yield Lesson("tweets as a library", 0.03, photos, variants={(): 0.6})
    photos = with_private_tags(some_wordless(photos, 0.7, seed=9), seed=10)
    # Away from the usual spots is where a tag has something to add.
    square = pl.Series(grid.first_code(grid.z_codes(photos["true_lat"], photos["true_lon"]), 9))
    usual = pl.len().over("owner", square) / pl.len().over("owner")
    photos = photos.with_columns(pl.col("weight") / (usual + 0.1))
    yield Lesson("a library with private tags", 0.05, photos, variants={(): 0.8})
