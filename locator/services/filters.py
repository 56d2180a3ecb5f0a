"""From the query string of the workspace, or of a download, to the owner's photos that it names."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from datetime import date
from typing import Any, NamedTuple, Self

import polars as pl
from django.contrib.auth.models import User

from locator.errors import InputError
from locator.models.estimates import Status
from locator.placing.geo import KM_PER_DEGREE
from locator.services import catalog

NO_CAMERA = "(none)"
SORTS = {"newest": "Newest first", "oldest": "Oldest first", "surest": "Surest first", "vaguest": "Vaguest first"}
LONGEST_SEARCH_WORDS = 12
COLUMNS = ["pk", "taken", "day", "date_precision", "status", "lat", "lon", "radius_km", "place", "x", "y"]


class Area(NamedTuple):
    """Across 180°, `west` is greater than `east`."""

    south: float
    west: float
    north: float
    east: float

    @classmethod
    def parse(cls, text: str) -> Self:
        area = cls(*map(_number, text.split(",")))
        if not (-90 <= area.south <= area.north <= 90 and max(abs(area.west), abs(area.east)) <= 180):
            raise ValueError(text)
        return area

    @classmethod
    def around(cls, lat: float, lon: float, km: float) -> Self:
        up = km / KM_PER_DEGREE
        across = min(up / max(math.cos(math.radians(lat)), 1e-9), 179)
        west, east = ((edge + 180) % 360 - 180 for edge in (lon - across, lon + across))
        return cls(max(lat - up, -90), west, min(lat + up, 90), east)

    def holds_pin(self) -> pl.Expr:
        east_of, west_of = pl.col("lon") >= self.west, pl.col("lon") <= self.east
        between = east_of & west_of if self.west <= self.east else east_of | west_of
        return pl.col("x").is_not_null() & pl.col("lat").is_between(self.south, self.north) & between


@dataclass(frozen=True)
class Filter:
    q: str = ""
    album: str = ""
    camera: str = ""
    status: tuple[str, ...] = ()
    within: float | None = None  # the largest radius, in km
    start: date | None = None
    end: date | None = None
    area: Area | None = None
    whose: str = ""
    sort: str = "newest"

    @classmethod
    def parse(cls, query: Mapping[str, Any]) -> Self:
        values = {}
        for name in (field.name for field in fields(cls)):
            key = _KEYS.get(name, name)
            if text := query.get(key):
                try:
                    values[name] = _PARSERS.get(name, str)(text)
                except (ValueError, TypeError):
                    raise InputError(f"The address has a value for “{key}” that GeoPlace cannot read.") from None
        return cls(**values)

    def without(self, *names: str) -> Self:
        return replace(self, **{name: getattr(Filter(), name) for name in names})

    def apply(self, snapshot: catalog.Snapshot) -> pl.DataFrame:
        """The matching rows of the catalog, with its `COLUMNS`, in this filter's order."""
        return snapshot.remembered(self, lambda: self.ordered(self.narrowed(snapshot.frame)))

    def ordered(self, photos: pl.DataFrame) -> pl.DataFrame:
        """Sorts rows that are in the catalog's order."""
        if self.sort == "oldest":
            dated = photos["taken"].count()
            return pl.concat([photos.head(dated).reverse(), photos.slice(dated).reverse()])
        if self.sort == "newest":
            return photos
        return photos.sort("radius_km", descending=self.sort == "vaguest", nulls_last=True, maintain_order=True)

    def narrowed(self, photos: pl.DataFrame) -> pl.DataFrame:
        conditions = self._conditions()
        return photos.lazy().filter(*conditions).select(COLUMNS).collect() if conditions else photos[COLUMNS]

    def _conditions(self) -> list[pl.Expr]:
        words = pl.select(catalog.searchable(pl.lit(self.q))).item().split() if self.q else []
        conditions = [
            pl.col("words").str.contains(word, literal=True) | pl.col("place_words").str.contains(word, literal=True)
            for word in words[:LONGEST_SEARCH_WORDS]
        ]
        if self.album:
            conditions.append(pl.col("albums").list.contains(pl.lit(self.album)))
        if self.camera:
            conditions.append(pl.col("camera") == ("" if self.camera == NO_CAMERA else self.camera))
        if self.status:
            conditions.append(pl.col("status").is_in(self.status))
        if self.within is not None:
            conditions.append(pl.col("radius_km") <= self.within)
        if self.start:
            conditions.append(pl.col("day") >= self.start)
        if self.end:
            conditions.append(pl.col("day") <= self.end)
        if self.area:
            conditions.append(self.area.holds_pin())
        if self.whose:
            conditions.append(pl.col("someone_elses") == (self.whose == "others"))
        return conditions


def matching(user: User, query: Mapping[str, Any]) -> pl.DataFrame:
    return Filter.parse(query).apply(catalog.snapshot(user))


def _number(text: str) -> float:
    number = float(text)
    if not math.isfinite(number):
        raise ValueError(text)
    return number


def _one_of(*choices: str) -> Any:
    return lambda text: choices[choices.index(text)]


_KEYS = {"start": "from", "end": "to"}
_PARSERS: dict[str, Any] = {
    "status": lambda text: tuple(Status(status).value for status in text.split(",")),
    "within": _number,
    "start": date.fromisoformat,
    "end": date.fromisoformat,
    "area": Area.parse,
    "whose": _one_of("mine", "others"),
    "sort": _one_of(*SORTS),
}
