"""Photos grouped into stays (days in a row around one place) and trips (stays in a row away from home)."""

import math
from collections import defaultdict
from dataclasses import dataclass
from datetime import date

import numpy as np
import polars as pl

from locator.models.estimates import Status
from locator.placing.gazetteer import builtin_gazetteer
from locator.placing.geo import EARTH_RADIUS_KM, distance_km, unit_vectors
from locator.services.catalog import Snapshot

STAY_KM = 40.0
HOME_KM = 60.0
# A stay is named as a place of this size would be: after the town, not the hotel.
TOWN_KM = 12.0
# A vaguer estimate says too little about where a day was spent.
VAGUEST_KM = 1000.0
LONGEST_PAUSE_DAYS = 4
LONGEST_PAUSE_AT_HOME_DAYS = 45
FEWEST_MONTHS_AT_HOME = 3


@dataclass
class Stay:
    first: date
    last: date
    lat: float
    lon: float
    radius_km: float
    at_home: bool
    place: str = ""
    photos: int = 0
    to_review: int = 0  # estimates that agree with the stay
    strays: int = 0  # photos of these days that lie elsewhere, or nowhere yet

    @property
    def town_km(self) -> float:
        return max(TOWN_KM, self.radius_km)

    @property
    def reach_km(self) -> float:
        return max(STAY_KM, self.radius_km)

    @property
    def days(self) -> int:
        return (self.last - self.first).days + 1


@dataclass
class Trip:
    """A time at home is a trip of one stay that is `at_home`."""

    stays: list[Stay]

    @property
    def first(self) -> date:
        return self.stays[0].first

    @property
    def last(self) -> date:
        return self.stays[-1].last

    @property
    def at_home(self) -> bool:
        return self.stays[0].at_home

    @property
    def photos(self) -> int:
        return sum(stay.photos for stay in self.stays)

    @property
    def to_review(self) -> int:
        return sum(stay.to_review for stay in self.stays)

    @property
    def strays(self) -> int:
        return sum(stay.strays for stay in self.stays)

    @property
    def main_stay(self) -> Stay:
        return max(self.stays, key=lambda stay: stay.photos)

    @property
    def title(self) -> str:
        """The one place, or the largest few in the order they were reached."""
        sizes: dict[str, int] = defaultdict(int)
        for stay in self.stays:
            sizes[stay.place] += stay.photos
        if len(sizes) == 1:
            return self.stays[0].place
        largest = sorted(sizes, key=sizes.__getitem__, reverse=True)[: 4 if len(sizes) == 4 else 3]
        names = [place.split(",")[0] for place in sizes if place in largest]
        if len(sizes) > len(names):
            names.append(f"{len(sizes) - len(names)} more")
        return f"{', '.join(names[:-1])} and {names[-1]}"


def trips(snapshot: Snapshot) -> list[Trip]:
    """Newest first."""
    return snapshot.remembered("trips", lambda: _trips(snapshot.frame))


def agreeing_estimates(snapshot: Snapshot, first: date, last: date) -> pl.DataFrame:
    """The catalog's rows that accepting the stays of these days takes: those that lie where their stay does."""
    stays = [stay for trip in trips(snapshot) for stay in trip.stays if first <= stay.first and stay.last <= last]
    return _members(snapshot.frame, stays).filter("agrees")


def _trips(photos: pl.DataFrame) -> list[Trip]:
    stays = _stays(photos)
    estimate, unplaced = (pl.col("status") == status.value for status in (Status.ESTIMATE, Status.UNSURE))
    counts = (
        _members(photos, stays)
        .group_by("stay")
        .agg(
            pl.len(),
            to_review=(estimate & pl.col("agrees")).sum(),
            strays=(estimate & ~pl.col("agrees") | unplaced).sum(),
        )
    )
    for index, total, to_review, strays in counts.iter_rows():
        stays[index].photos, stays[index].to_review, stays[index].strays = total, to_review, strays

    found: list[Trip] = []
    for stay in stays:
        under_way = found and not found[-1].at_home and (stay.first - found[-1].last).days <= LONGEST_PAUSE_DAYS
        if under_way and not stay.at_home:
            found[-1].stays.append(stay)
        else:
            found.append(Trip([stay]))
    return found[::-1]


def _stays(photos: pl.DataFrame) -> list[Stay]:
    days = _days(photos)
    # Straight lines through the globe are as good as arcs at these distances, and far cheaper one at a time.
    points = (EARTH_RADIUS_KM * unit_vectors(days["lat"], days["lon"])).tolist()
    stays: list[Stay] = []
    anchor: list[float] = []
    for row, point, at_home in zip(days.iter_rows(), points, _at_home(days).tolist(), strict=True):
        day, lat, lon, radius_km = row
        stay = stays[-1] if stays else None
        longest_pause = LONGEST_PAUSE_AT_HOME_DAYS if at_home else LONGEST_PAUSE_DAYS
        if (
            stay is None
            or (day - stay.last).days > longest_pause
            or math.dist(point, anchor) > max(stay.reach_km, radius_km)
        ):
            stays.append(stay := Stay(day, day, lat, lon, radius_km, at_home))
            anchor = point
        elif radius_km < stay.radius_km > STAY_KM:
            # "Japan" on one day and Kyoto on the next is one stay in Kyoto.
            stay.lat, stay.lon, stay.radius_km, stay.at_home, anchor = lat, lon, radius_km, at_home, point
        stay.last = day
    spots = np.array([(stay.lat, stay.lon, stay.town_km) for stay in stays])
    for stay, name in zip(stays, builtin_gazetteer().describe(*spots.T) if stays else [], strict=True):
        stay.place = name or "Somewhere remote"
    return stays


def _own_dated(photos: pl.DataFrame) -> pl.LazyFrame:
    return photos.lazy().filter(pl.col("day").is_not_null(), ~pl.col("someone_elses"))


def _days(photos: pl.DataFrame) -> pl.DataFrame:
    """Where each day was spent: at the surest photo of the half-degree square with the most support."""
    trust = pl.when(pl.col("status").is_in([Status.GEOTAG.value, Status.CONFIRMED.value])).then(3).otherwise(1)
    return (
        _own_dated(photos)
        .filter(pl.col("x").is_not_null(), pl.col("radius_km") <= VAGUEST_KM)
        .filter(pl.col("date_precision").is_in(["second", "day"]))
        .with_columns(weight=trust / (pl.col("radius_km") + 10))
        .group_by("day", _square())
        .agg(pl.col("lat", "lon", "radius_km").get(pl.col("weight").arg_max()), pl.col("weight").sum())
        .sort("day", "weight", "square")
        .unique("day", keep="last", maintain_order=True)
        .drop("square", "weight")
        .collect()
    )


def _at_home(days: pl.DataFrame) -> np.ndarray:
    """Home moves over the years: each year's is where photos were taken in the most months of it and around it."""
    days = days.with_columns(year=pl.col("day").dt.year())
    month = pl.col("day").dt.truncate("1mo")
    homes = (
        pl.concat(days.with_columns(pl.col("year") + step, own=step == 0) for step in (-1, 0, 1))
        .group_by("year", _square())
        .agg(pl.median("lat", "lon"), months=month.n_unique(), own=month.filter("own").n_unique(), days=pl.len())
        .filter(pl.col("months") >= FEWEST_MONTHS_AT_HOME)
        .sort("year", pl.col("months") + 2 * pl.col("own"), "days", "square")
        .unique("year", keep="last", maintain_order=True)
    )
    both = days.join_asof(homes, on="year", strategy="nearest", suffix="_home")
    return distance_km(*(both[name].to_numpy() for name in ("lat", "lon", "lat_home", "lon_home"))) <= HOME_KM


def _square() -> pl.Expr:
    return ((pl.col("lat") * 2).floor() * 1000 + (pl.col("lon") * 2).floor()).alias("square")


def _members(photos: pl.DataFrame, stays: list[Stay]) -> pl.DataFrame:
    """The photos of the stays' days, each with the index of its `stay` and whether it `agrees` with it."""
    spans = pl.DataFrame(
        [(index, stay.first, stay.last, stay.lat, stay.lon, stay.reach_km) for index, stay in enumerate(stays)],
        {"stay": pl.Int64, "first": pl.Date, "last": pl.Date}
        | dict.fromkeys(("at_lat", "at_lon", "reach"), pl.Float64),
        orient="row",
    )
    members = (
        _own_dated(photos)
        .select("pk", "day", "status", "lat", "lon", "radius_km", "place")
        .reverse()
        .join_asof(spans.lazy().sort("first"), left_on="day", right_on="first")
        .filter(pl.col("day") <= pl.col("last"))
        .collect()
    )
    away = distance_km(*(members[name].to_numpy() for name in ("lat", "lon", "at_lat", "at_lon")))
    return members.with_columns(agrees=pl.Series(away <= members["reach"].to_numpy()))
