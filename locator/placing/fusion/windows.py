"""The places that an owner names most over days, weeks and years: a trip, or home."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from locator.placing.arrays import expand
from locator.placing.fusion.documents import Documents
from locator.placing.fusion.mentions import LOCAL_RADIUS_KM
from locator.placing.fusion.networks import feature_matrix, log_odds, one_hot
from locator.placing.fusion.sites import Anchors, Group, Proposal, Source
from locator.placing.timeline import DAY, moments

WINDOW_DAYS = (1.5, 10, 150, 1e6)
_WINDOW_WEIGHTS = {-2: 0.15, -1: 0.6, 0: 1.0, 1: 0.6, 2: 0.15}
_PLACES_PER_WINDOW = 6
_HOME_TOWN_DAYS = 12  # the profile counts as if its town had been named on this many days


class Windows:
    """The places named most in the stretch of time around a photo. The longest stretches find home."""

    most = _PLACES_PER_WINDOW
    network: str | None = "window"

    def __init__(
        self, daily: pl.DataFrame, anchors: Anchors, length: int, documents: Documents, rows: np.ndarray
    ) -> None:
        self._anchors, self._documents = anchors, documents
        self._days = WINDOW_DAYS[length]
        self.group = Group.TRIP if self._days < 30 else Group.HOME
        table = self._leaders(daily, np.unique(self._windows(rows)))
        self._keys = table["window"].to_numpy()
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
                np.log(documents.gazetteer["radius_km"][place]),
                documents.gazetteer["fame"][place],
            )
        )

    def _leaders(self, daily: pl.DataFrame, wanted: np.ndarray) -> pl.DataFrame:
        """The best places of each wanted window. A city's further places yield to other cities."""
        weight, days = pl.col("weight"), self._days
        shifts = _WINDOW_WEIGHTS if days != WINDOW_DAYS[-1] else {0: 1.0}
        own = moments(daily["group"].to_numpy(), ((daily["day"].to_numpy() + 0.5) / days).astype(np.int64) + 2)
        heard = pl.Series(np.add.outer(wanted, list(shifts)).ravel())
        bins = (
            daily.with_columns(window=own)
            .filter(pl.col("window").is_in(heard.implode()), pl.col("doubt") <= 24 * days)
            .group_by("window", "place", maintain_order=True)
            .agg(weight.sum(), pl.col("days").sum(), pl.col("row").get(weight.arg_max()), pl.col("metro").first())
        )
        spread = pl.concat(
            bins.with_columns(pl.col("window") + shift, pl.col("weight", "days") * share)
            for shift, share in shifts.items()
        )
        return (
            spread.filter(pl.col("window").is_in(pl.Series(wanted).implode()))
            .group_by("window", "place", maintain_order=True)
            .agg(weight.sum(), pl.col("days").sum(), pl.col("row").get(weight.arg_max()), pl.col("metro").first())
            .with_columns(around=weight.sum().over("window", "metro"), total=weight.sum().over("window"))
            .with_columns(places=pl.len().over("window", "metro"), promise=(weight * pl.col("around")).round(6))
            .sort("window", "promise", "place", descending=[False, True, False])
            .with_columns(promise=pl.col("promise") / 4 ** pl.int_range(pl.len()).over("window", "metro").clip(0, 10))
            .sort("window", "promise", "place", descending=[False, True, False])
            .filter(pl.int_range(pl.len()).over("window") < _PLACES_PER_WINDOW)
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


def windows(named: pl.DataFrame, documents: Documents, rows: np.ndarray) -> Iterator[Source]:
    """A source for each length of window. A place counts once a day, however often it is named."""
    gazetteer, place = documents.gazetteer, named["place"].to_numpy()
    metro = np.where(gazetteer["radius_km"][place] <= LOCAL_RADIUS_KM, gazetteer["metro"][place], place)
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
        yield Windows(daily, anchors, length, documents, rows)
