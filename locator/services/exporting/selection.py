"""Which photos an export holds, and what it says of each."""

import math
from collections.abc import Mapping
from functools import cached_property
from typing import Any

import polars as pl
from django.contrib.auth.models import User

from locator.errors import InputError
from locator.formats.writers.geotag import Geotag
from locator.models.estimates import Status
from locator.models.library import Photo
from locator.placing.gazetteer import builtin_gazetteer
from locator.placing.results import CLUELESS_RADIUS_KM
from locator.records import EXACT_GEOTAG_KM
from locator.services import catalog, filters, library

# Past this radius a place is a name, not a position.
VAGUE_RADIUS_KM = 100.0
FILTER_KEYS = ("q", "album", "camera", "status", "within", "from", "to", "area", "whose", "sort")

_status, _radius = pl.col("status"), pl.col("radius_km")
_UNREVIEWED = _status.is_in([Status.ESTIMATE.value, Status.UNSURE.value])
_DECIDED = _status.is_in([Status.ACCEPTED.value, Status.CONFIRMED.value])
_STATE_AND_COUNTRY = r"(?:^|, )(?:(?<state>\p{L}[\p{L}\p{M} .'’-]*), )?(?<country>[^,]+)$"
# The estimate table has four sources. These rows go under the nearest, the last two without a position.
_SOURCES = {Status.UNSURE.value: "estimate", Status.WAITING.value: "estimate", Status.NO_PLACE.value: "confirmed"}


def parse_limit(text: str | None) -> float | None:
    if not text:
        return None
    try:
        km = float(text)
    except ValueError:
        km = math.nan
    if not km >= 0:
        raise InputError(f"The limit must be a number of kilometres, such as 25, not “{text[:40]}”.")
    return km


class Selection:
    """The photos that the workspace's `query` names. `limit_km` is the largest radius of an unreviewed estimate."""

    def __init__(self, user: User, query: Mapping[str, Any], limit_km: float | None = None) -> None:
        self.user = user
        self.limit_km = limit_km
        self.filter = filters.Filter.parse(query)
        self._snapshot = catalog.snapshot(user)
        self.rows = self.filter.apply(self._snapshot)

    @cached_property
    def library(self) -> pl.DataFrame:
        """All of the account's photos as they were imported, filtered or not."""
        return self._snapshot.while_unchanged("export", lambda: _library(self.user))

    def every_photo(self) -> pl.DataFrame:
        """A frame of places, as the writers take it."""
        return self._described(self.rows)

    def to_look_at(self) -> pl.DataFrame:
        """The same for the photos that have a place. With no limit, that includes every estimate."""
        return self._described(self.rows_to_look_at())

    def rows_to_look_at(self) -> pl.DataFrame:
        limit = math.inf if self.limit_km is None else self.limit_km
        return self.rows.filter(pl.col("lat").is_not_null() & (~_UNREVIEWED | (_radius <= limit)))

    def rows_for_photos(self) -> pl.DataFrame:
        """With no limit, only what the owner accepted or confirmed. No limit admits a guess without evidence."""
        limit = -1 if self.limit_km is None else min(self.limit_km, CLUELESS_RADIUS_KM)
        return self.rows.filter(_DECIDED | (_UNREVIEWED & (_radius <= limit)))

    def left_out_of_photos(self) -> dict[str, int]:
        """How many photos get no geotag, by reason."""
        counts = dict(self.rows["status"].value_counts().iter_rows())
        chosen = self.rows_for_photos()
        unreviewed = self.rows.filter(_UNREVIEWED).height - chosen.filter(_UNREVIEWED).height
        reasons = {
            "not reviewed" if self.limit_km is None else "not reviewed and beyond the limit": unreviewed,
            "geotagged already": counts.get(Status.GEOTAG.value, 0),
            "marked as having no place": counts.get(Status.NO_PLACE.value, 0),
            "not placed yet": counts.get(Status.WAITING.value, 0),
            "too vague even for a country": chosen.height - self._addressed.height,
        }
        return {reason: count for reason, count in reasons.items() if count}

    def geotags(self) -> dict[int, Geotag]:
        """What to write into each photo, by its primary key."""
        return {pk: Geotag(*values) for pk, *values in self._addressed.iter_rows()}

    def count_for_photos(self) -> tuple[int, int]:
        """How many photos get a position, and how many only names."""
        positions = self._addressed["lat"].count()
        return positions, self._addressed.height - positions

    @cached_property
    def _addressed(self) -> pl.DataFrame:
        """The fields of a Geotag. Names are those that the owner saw: the middle of Vietnam lies in Laos."""
        codes = dict(builtin_gazetteer().countries.select("name", "code").iter_rows())
        vague, names = pl.col("vague"), pl.col("place").str.extract_groups(_STATE_AND_COUNTRY).struct
        rows = self.rows_for_photos().with_columns(vague=is_vague())
        code = names["country"].replace_strict(codes, default=None, return_dtype=pl.String)
        return rows.filter(~vague | code.is_not_null()).select(
            "pk",
            _source(),
            "radius_km",
            pl.when(~vague).then(pl.col("lat", "lon")),
            *(
                pl.when(vague).then(name).fill_null("")
                for name in (names["state"], names["country"], code.alias("code"))
            ),
        )

    def _described(self, rows: pl.DataFrame) -> pl.DataFrame:
        # The catalog's dates are those that the owner's camera rules corrected.
        places = rows.select(
            "pk",
            "taken",
            "date_precision",
            "lat",
            "lon",
            "radius_km",
            _source(),
            pl.col("place").fill_null(""),
            vague=is_vague().fill_null(True),
        )
        return places.join(self.library.drop("taken", "date_precision"), on="pk", maintain_order="left")


def is_vague() -> pl.Expr:
    """A small country is met sooner: "Belgium" is no position, though its radius is under the general limit."""
    gazetteer = builtin_gazetteer()
    limits = (gazetteer["country_radius_km"].astype(float) / 2).clip(EXACT_GEOTAG_KM, VAGUE_RADIUS_KM)
    by_country = dict(zip(gazetteer.countries["name"], limits.tolist(), strict=True))
    return _radius > pl.col("place").replace_strict(by_country, default=VAGUE_RADIUS_KM)


def is_pinned() -> pl.Expr:
    return _radius <= CLUELESS_RADIUS_KM


def _source() -> pl.Expr:
    return _status.cast(pl.String).replace(_SOURCES).alias("source")


def _library(user: User) -> pl.DataFrame:
    stored = {"pk": pl.Int64, "source_id": pl.String, "source_owner": pl.String, "source": pl.String}
    origins = library.fetch(Photo.objects.of(user), stored).rename(
        {"source_id": "id", "source_owner": "owner", "source": "service"}
    )
    photos = library.photo_frame(user).select(
        pl.col("id").cast(pl.Int64).alias("pk"),
        *("taken", "utc_offset", "date_precision", "title", "tags", "albums", "camera", "file_name", "preview_url"),
    )
    return photos.join(origins, on="pk").with_columns(pl.col("owner").replace("", user.get_username()))
