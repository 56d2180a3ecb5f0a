"""Places named by the photo itself, by posts and photos next to it, and by its owner over days, weeks and years."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from locator.placing.arrays import expand
from locator.placing.fusion.documents import Documents
from locator.placing.fusion.mentions import Mentions
from locator.placing.fusion.neighbours import Link, Neighbours, Photos, Track
from locator.placing.fusion.networks import SCALES_KM, feature_matrix, log_odds, one_hot
from locator.placing.fusion.sites import Anchors, Group, Proposal, Source, sharpness
from locator.placing.gazetteer import Gazetteer
from locator.placing.timeline import DAY, HOUR, Timeline, moments

WINDOW_DAYS = (1.5, 10, 150, 1e6)
_WINDOW_WEIGHTS = {-2: 0.15, -1: 0.6, 0: 1.0, 1: 0.6, 2: 0.15}
_PLACES_PER_WINDOW = 6
_LOCAL_RADIUS_KM = 45
_NEIGHBOUR_FLOOR = 0.08
_HOME_TOWN_DAYS = 12  # the profile counts as if its town had been named on this many days
FIELD_KINDS = ["tag", "title", "description", "album"]


def mention_table(mentions: Mentions) -> pl.DataFrame:
    """The weighed mentions by document, best first."""
    documents, gazetteer = mentions.documents, mentions.documents.gazetteer
    rows, within = mentions.weighed()
    doc, place, phrase = mentions.doc[rows], mentions.place[rows], mentions.phrase[rows]
    return pl.DataFrame(
        {
            "doc": doc,
            "place": place,
            "lat": gazetteer["lat"][place],
            "lon": gazetteer["lon"][place],
            "within": pl.Series(within, dtype=pl.Array(pl.Float32, len(SCALES_KM))),
            "weight": within[:, 2:4].mean(axis=1),
            "text": mentions.names.words(phrase),
            "field": documents.field[mentions.names.text[phrase]],
            "direction": mentions.names.direction(phrase),
            "group": documents.person[doc],
            "seconds": documents.seconds[doc],
            "doubt": documents.doubt[doc],
            "kind": pl.Series(["photo", "post", "home_town"]).gather(
                np.searchsorted([documents.photo_count, documents.first_profile], doc, side="right")
            ),
        }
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


class Windows:
    """The places named most in the stretch of time around a photo. The longest stretches find home."""

    most = _PLACES_PER_WINDOW
    network: str | None = "window"

    def __init__(self, daily: pl.DataFrame, anchors: Anchors, length: int, documents: Documents) -> None:
        self._anchors, self._documents = anchors, documents
        self._days = days = WINDOW_DAYS[length]
        self.group = Group.TRIP if days < 30 else Group.HOME
        weight = pl.col("weight")
        bins = (
            daily.filter(pl.col("doubt") <= 24 * days)
            .group_by("group", "place", bin=((pl.col("day") + 0.5) / days).floor().cast(pl.Int64), maintain_order=True)
            .agg(weight.sum(), pl.col("days").sum(), pl.col("row").get(weight.arg_max()), pl.col("metro").first())
        )
        shifts = _WINDOW_WEIGHTS if days != WINDOW_DAYS[-1] else {0: 1.0}
        spread = pl.concat(
            bins.with_columns(pl.col("bin") + shift, pl.col("weight", "days") * share)
            for shift, share in shifts.items()
        )
        spread = spread.with_columns(window=moments(spread["group"].to_numpy(), spread["bin"].to_numpy() + 2))
        table = (
            spread.filter(pl.col("window").is_in(np.unique(self._windows(np.arange(documents.photo_count)))))
            .group_by("window", "place", maintain_order=True)
            .agg(weight.sum(), pl.col("days").sum(), pl.col("row").get(weight.arg_max()), pl.col("metro").first())
            .with_columns(around=weight.sum().over("window", "metro"), total=weight.sum().over("window"))
            .with_columns(places=pl.len().over("window", "metro"), promise=(weight * pl.col("around")).round(6))
            .sort("window", "promise", "place", descending=[False, True, False])
            .with_columns(promise=pl.col("promise") / 4 ** pl.int_range(pl.len()).over("window", "metro").clip(0, 10))
            .sort("window", "promise", "place", descending=[False, True, False])
            .filter(pl.int_range(pl.len()).over("window") < _PLACES_PER_WINDOW)
        )
        self._keys = table["window"].to_numpy()
        gazetteer = documents.gazetteer
        self._rows = table["row"].to_numpy()
        weight, around, total, days, places = (
            table[name].to_numpy() for name in ("weight", "around", "total", "days", "places")
        )
        place = table["place"].to_numpy()
        self._features = np.ascontiguousarray(
            feature_matrix(
                one_hot(np.full(len(table), length), len(WINDOW_DAYS)),
                np.log([weight, around, total, places]).T,
                weight / days,
                weight / total,
                around / total,
                log_odds(anchors["within"][self._rows]),
                anchors["doc"][self._rows] < documents.photo_count,
                np.log(gazetteer["radius_km"][place]),
                gazetteer["fame"][place],
            )
        )

    def _windows(self, rows: np.ndarray) -> np.ndarray:
        documents = self._documents
        return moments(documents.person[rows], (documents.seconds[rows] / DAY / self._days).astype(np.int64) + 2)

    def propose(self, rows: np.ndarray) -> Proposal:
        windows = self._windows(rows)
        first, end = np.searchsorted(self._keys, windows), np.searchsorted(self._keys, windows, side="right")
        dated_well_enough = self._documents.doubt[rows] <= 24 * self._days
        photo, entry = expand(first, np.where(dated_well_enough, end, first))
        return Proposal(self._anchors, photo, self._rows[entry], self._features[entry])


def other_documents(named: pl.DataFrame, documents: Documents, photos: Photos) -> Iterator[Source]:
    """Sources for what the owner's other photos and posts name."""
    has_company = np.bincount(documents.person) > 1
    named = named.filter(has_company[named["group"]] & (named["weight"] > _NEIGHBOUR_FLOOR).to_numpy())
    named = named.filter(pl.int_range(pl.len()).over("doc") < 4)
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

    gazetteer, place = documents.gazetteer, named["place"].to_numpy()
    metro = np.where(gazetteer["radius_km"][place] <= _LOCAL_RADIUS_KM, gazetteer["metro"][place], place)
    counted = pl.when(kind="home_town").then(_HOME_TOWN_DAYS).otherwise(1.0)
    daily = (
        named.select(
            "group",
            "place",
            "doubt",
            "kind",
            "weight",
            row=pl.int_range(pl.len()),
            metro=metro,
            day=pl.col("seconds") // DAY,
        )
        .with_columns(weight=pl.col("weight").cast(pl.Float64) * counted, days=counted)
        .sort("weight", descending=True, maintain_order=True)
        .unique(["group", "day", "place"], keep="first", maintain_order=True)
    )
    anchors = Anchors(named, gazetteer)
    for length in range(len(WINDOW_DAYS)):
        yield Windows(daily, anchors, length, documents)
