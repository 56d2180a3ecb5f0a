"""Ways to turn the benchmark's photos into other situations."""

import numpy as np
import polars as pl

from locator.formats.batch import completed
from locator.placing import geo, grid
from locator.placing.fusion.clocks import zone_offsets
from locator.placing.model import builtin_model
from locator.placing.text import keys_of
from locator.placing.timeline import EPOCH
from locator.records import POST_SCHEMA, Post

NO_POSITION = {"lat": pl.lit(None, pl.Float64), "lon": pl.lit(None, pl.Float64)}
NO_WORDS = {name: pl.lit("") for name in ("title", "description")} | {
    name: pl.lit([], pl.List(pl.String)) for name in ("tags", "albums")
}
_PRESENT = (
    "Just arrived in {}",
    "We have landed in {}!",
    "Finally here in {}.",
    "Lovely morning in {}",
    "Walking around {} now",
    "Enjoying dinner in {} tonight",
    "Hello {}! Just checked in at our hotel",
    "Gerade in {} angekommen",
)
_ABSENT = (
    "Tickets booked for {} next month",
    "I miss {}",
    "Breaking news from {}: police close the roads",
    "Has anyone been to {}?",
    "Two years ago we were in {}",
    "{} wins the match",
    "Hope you are having fun in {}",
    "Bald geht es nach {}",
)


def chance(frame: pl.DataFrame, *columns: str | pl.Expr, seed: int) -> pl.Series:
    """A repeatable number from 0 to 1 for each distinct value."""
    keys = keys_of(frame.select(pl.concat_str(pl.lit(f"{seed} "), *columns, ignore_nulls=True)).to_series())
    mixed = (keys ^ keys >> np.uint64(29)) * np.uint64(0xBF58476D1CE4E5B9)
    return pl.Series((mixed >> np.uint64(11)) / 2.0**53)


def some_of_each_owner(photos: pl.DataFrame, most: int, seed: int) -> pl.DataFrame:
    return photos.sort(chance(photos, "id", seed=seed)).filter(pl.int_range(pl.len()).over("owner") < most)


def geotags_as_truth(photos: pl.DataFrame) -> pl.DataFrame:
    return photos.with_columns(true_lat=pl.coalesce("true_lat", "lat"), true_lon=pl.coalesce("true_lon", "lon"))


def geotags_kept(photos: pl.DataFrame, kept: pl.Series) -> pl.DataFrame:
    """The others become the photos to place."""
    kept = kept & photos["true_lat"].is_not_null()
    return photos.with_columns(
        lat=pl.when(kept).then("true_lat"), lon=pl.when(kept).then("true_lon"), weight=pl.col("weight") * ~kept
    )


def in_pieces(frame: pl.DataFrame, column: str, days: int) -> pl.DataFrame:
    """Each stretch of days as an owner of its own: new users start with one trip, or a handful of photos."""
    return frame.with_columns(owner=pl.format("{} {}", "owner", pl.col(column).dt.epoch("d").fill_null(0) // days))


def some_wordless(photos: pl.DataFrame, share: float, seed: int) -> pl.DataFrame:
    """Straight from the camera, for that share of the owners."""
    bare = chance(photos, "owner", seed=seed) < share
    return photos.with_columns(**{name: pl.when(bare).then(empty).otherwise(name) for name, empty in NO_WORDS.items()})


def with_private_tags(photos: pl.DataFrame, seed: int) -> pl.DataFrame:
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


def utc_offset(frame: pl.DataFrame, column: str) -> pl.Expr:
    gazetteer = builtin_model().gazetteer
    seconds = frame[column].dt.epoch("s").to_numpy() + EPOCH
    offsets = zone_offsets(gazetteer, gazetteer.town_near(frame["lat"], frame["lon"]), seconds)
    return pl.duration(seconds=pl.Series(offsets))


def labelled(photos: pl.DataFrame) -> pl.DataFrame:
    return photos.with_columns(true_lat="lat", true_lon="lon", weight=1.0, **NO_POSITION)


def evenly_over_the_world(photos: pl.DataFrame) -> pl.DataFrame:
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


def town_and_country(photos: pl.DataFrame, radius_km: float) -> pl.Series:
    """Lists of names, smallest first, for where each photo was taken."""
    radius = np.full(len(photos), radius_km)
    return pl.Series(builtin_model().gazetteer.describe(photos["true_lat"], photos["true_lon"], radius)).str.split(", ")


def invented_posts(photos: pl.DataFrame) -> pl.DataFrame:
    """For each photo, a post that names a town. It is likelier the photo's if it is recent and says "I am here"."""

    def luck(seed: int) -> pl.Series:
        return chance(photos, "id", seed=20 + seed)

    hours = np.exp(np.log(0.3) + luck(1) ** 1.3 * np.log(100_000))  # from 20 minutes to 3 years
    stayed = luck(2) < 0.15 + 0.85 * np.exp(-hours / 100)
    spot = pl.col("true_lat", "true_lon")
    posts = photos.select("id", "owner", "taken", pl.when(stayed).then(spot).otherwise(spot.shuffle(seed=1)))
    names = town_and_country(posts, 12)
    place = names.list.first().zip_with(luck(3) < 0.6, names.list.first() + ", " + names.list.last())
    present, pick = luck(4) < 0.6, (luck(5) * len(_PRESENT)).cast(int)
    place = place.zip_with(luck(6) < present * 0.85 + 0.1, place.shuffle(seed=2))
    wording = pl.Series(_PRESENT).gather(pick).zip_with(present, pl.Series(_ABSENT).gather(pick))
    earlier = pl.duration(minutes=(hours * 60 * np.where(luck(7) < 0.7, 1, -1)).cast(int))
    posts = posts.rename({"true_lat": "lat", "true_lon": "lon"})
    posts = posts.with_columns(
        text=pl.Series([words.format(name) for words, name in zip(wording, place, strict=True)]),
        posted=pl.col("taken") - utc_offset(posts, "taken") - earlier,
    )
    return completed(posts.drop("taken"), Post(""), POST_SCHEMA)
