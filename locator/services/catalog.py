"""Every photo of an account with its present place, as one frame that each process keeps in memory.

Filtering, counting and clustering 50,000 rows takes Polars a few milliseconds and a database a tenth of a second.
A request pays one query to see whether its copy is current, and a correction reloads only the rows that it changed.
Whoever writes photos, estimates or decisions therefore calls `photos_changed` or `places_changed`.
"""

import math
import threading
import uuid
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, TypeVar

import polars as pl
from django.contrib.auth.models import User
from django.db import transaction

from locator.models.estimates import Change, Estimate, Status, Workspace
from locator.placing.gazetteer import builtin_gazetteer
from locator.placing.results import CLUELESS_RADIUS_KM
from locator.records import has_exact_geotag
from locator.services import evidence, library

T = TypeVar("T")

ACCOUNTS_KEPT = 32
CHANGES_KEPT = 200
RESULTS_KEPT = 32
# Beyond this many changed photos it is quicker to reload all places.
MOST_CHANGED_PHOTOS = 5000
MERCATOR_LIMIT = 85.05


@dataclass(frozen=True)
class Snapshot:
    generation: uuid.UUID
    revision: int
    photos: pl.DataFrame  # what only an import or a camera rule changes
    frame: pl.DataFrame  # the same rows, newest first, with their places
    lasting: dict[Hashable, Any] = field(default_factory=dict)  # handed on for as long as the generation lasts
    _results: dict[Hashable, Any] = field(default_factory=dict)

    def remembered(self, key: Hashable, compute: Callable[[], T]) -> T:
        """What `compute` gives, worked out once for this state of the library."""
        result = self._results.get(key)
        if result is None:
            if len(self._results) >= RESULTS_KEPT:
                self._results.clear()
            result = self._results[key] = compute()
        return result

    def while_unchanged(self, key: Hashable, compute: Callable[[], T]) -> T:
        """The same for what depends on the photos and posts alone, and so outlasts changes to places."""
        if key not in self.lasting:
            self.lasting[key] = compute()
        return self.lasting[key]


@dataclass
class _Slot:
    snapshot: Snapshot | None = None
    lock: threading.Lock = field(default_factory=threading.Lock)


def catalog(user: User) -> pl.DataFrame:
    """A row per photo: pk, taken, camera, albums, status, lat, lon, radius_km and place, among others."""
    return snapshot(user).frame


def snapshot(user: User) -> Snapshot:
    state = workspace(user)
    slot = _slot(user.pk)
    with slot.lock:
        known = slot.snapshot
        if known is None or known.generation != state.generation:
            photos = _photos(user)
            known = Snapshot(state.generation, state.revision, photos, _with_places(user, photos))
        elif known.revision < state.revision:
            frame = _caught_up(user, known, state.revision)
            known = Snapshot(state.generation, state.revision, known.photos, frame, known.lasting)
        slot.snapshot = known
    return known


def workspace(user: User) -> Workspace:
    """Reading never writes: an account that has had no photos yet gets an unsaved one."""
    return Workspace.objects.filter(owner=user).first() or Workspace(owner=user)


def lock(user: User) -> Workspace:
    """Keeps other writers to this account's places out until the transaction ends."""
    return Workspace.objects.select_for_update().get_or_create(owner=user)[0]


@transaction.atomic
def photos_changed(user: User, *, only_rules: bool = False) -> int:
    """Record that photos, posts or camera rules changed, and return the new revision."""
    state = lock(user)
    state.generation = uuid.uuid4()
    if not only_rules:
        state.imported = state.generation
    state.revision += 1
    state.save()
    return state.revision


def places_changed(state: Workspace, photo_ids: Sequence[int]) -> int:
    """Record, on a locked workspace, that these photos' estimates or decisions changed. Returns the new revision."""
    state.revision += 1
    state.save()
    if len(photo_ids) <= MOST_CHANGED_PHOTOS:
        Change.objects.create(owner_id=state.pk, revision=state.revision, photo_ids=list(photo_ids))
    Change.objects.filter(owner_id=state.pk, revision__lte=state.revision - CHANGES_KEPT).delete()
    return state.revision


def searchable(text: pl.Expr) -> pl.Expr:
    return text.str.normalize("NFKD").str.replace_all(r"[\u0300-\u036f]", "").str.to_lowercase()


@lru_cache(ACCOUNTS_KEPT)
def _slot(user_id: int) -> _Slot:
    return _Slot()


def _photos(user: User) -> pl.DataFrame:
    lists = [pl.col(name).list.join(" ") for name in ("tags", "albums")]
    photos = evidence.with_camera_rules(user, library.photo_frame(user).with_columns(camera_clock="taken")).select(
        "taken",
        "camera_clock",
        "date_precision",
        "camera",
        "albums",
        pk=pl.col("id").cast(pl.Int64),
        day=pl.col("taken").dt.date(),
        someone_elses=pl.col("owner").str.starts_with(evidence.SOMEONE_ELSE),
        words=searchable(pl.concat_str("title", "description", "file_name", *lists, separator="\n")),
        geotag_lat=pl.when(has_exact_geotag()).then("lat"),
        geotag_lon=pl.when(has_exact_geotag()).then("lon"),
        geotag_radius_km=pl.col("accuracy_km").fill_null(0),
    )
    spots = photos.select("geotag_lat", "geotag_lon", "geotag_radius_km").drop_nulls().unique()
    names = builtin_gazetteer().describe(*(column.to_numpy() for column in spots)) if spots.height else []
    named = spots.with_columns(geotag_place=pl.Series(names, dtype=pl.String))
    return photos.join(named, on=spots.columns, how="left").sort("taken", "pk", descending=True, nulls_last=True)


def _caught_up(user: User, known: Snapshot, revision: int) -> pl.DataFrame:
    changes = Change.objects.filter(owner=user, revision__gt=known.revision, revision__lte=revision)
    lists = list(changes.values_list("photo_ids", flat=True))
    changed = list({pk for photo_ids in lists for pk in photo_ids})
    if len(lists) < revision - known.revision or len(changed) > MOST_CHANGED_PHOTOS:
        return _with_places(user, known.photos)
    fresh = _with_places(user, known.photos.filter(pl.col("pk").is_in(changed)), changed)
    places = fresh.select("pk", *(name for name in fresh.columns if name not in known.photos.columns))
    return known.frame.update(places, on="pk", include_nulls=True).rechunk()


def _with_places(user: User, photos: pl.DataFrame, only: list[int] | None = None) -> pl.DataFrame:
    """A decision comes before a geotag, and a geotag before an estimate."""
    estimates = Estimate.objects.filter(owner=user) if only is None else Estimate.objects.filter(photo__in=only)
    status = (
        pl.when(pl.col("status").is_not_null())
        .then("status")
        .when(pl.col("geotag_lat").is_not_null())
        .then(pl.lit(Status.GEOTAG.value))
        .when(pl.col("radius_km_estimate") > CLUELESS_RADIUS_KM)
        .then(pl.lit(Status.UNSURE.value))
        .when(pl.col("lat_estimate").is_not_null())
        .then(pl.lit(Status.ESTIMATE.value))
        .otherwise(pl.lit(Status.WAITING.value))
    )
    spot = [
        pl.when(pl.col("status").is_not_null())
        .then(name)
        .when(pl.col("geotag_lat").is_not_null())
        .then(f"geotag_{name}")
        .otherwise(f"{name}_estimate")
        .alias(name)
        for name in evidence.SPOT
    ]
    pinned = pl.col("status") != Status.UNSURE.value
    latitude = pl.col("lat").clip(-MERCATOR_LIMIT, MERCATOR_LIMIT).radians()
    return (
        photos.join(evidence.decisions(user, only), on="pk", how="left", maintain_order="left")
        .join(evidence.spot_frame(estimates), on="pk", how="left", suffix="_estimate", maintain_order="left")
        .select(*photos.columns, status.cast(pl.Enum(Status.values)).alias("status"), *spot)
        .with_columns(
            place_words=pl.when(pinned).then(searchable(pl.col("place"))).fill_null(""),
            # Web Mercator from 0 to 1, for the photos that have a pin.
            x=pl.when(pinned).then(pl.col("lon") / 360 + 0.5),
            y=pl.when(pinned).then(0.5 - latitude.sin().arctanh() / math.tau),
        )
        .rechunk()
    )
