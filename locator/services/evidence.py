"""A library as the estimator should see it: with the owner's camera rules and confirmed places applied."""

from datetime import timedelta
from functools import lru_cache
from uuid import UUID

import polars as pl
from django.contrib.auth.models import User
from django.db.models import QuerySet

from locator.models.estimates import CameraRule, Decision, Status
from locator.services import library

SPOT = {"lat": pl.Float64, "lon": pl.Float64, "radius_km": pl.Float64, "place": pl.String}
# Evidence never crosses owners, so another name keeps photos out of the owner's story.
SOMEONE_ELSE = "someone else with "
NOWHERE = "nowhere"
LIBRARIES_KEPT = 2


def photo_evidence(user: User) -> pl.DataFrame:
    return corrected(user, library.photo_frame(user))


@lru_cache(LIBRARIES_KEPT)
def as_imported(user: User, imported: UUID) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Photos and posts. Corrections come in runs, and need not each read what was `imported` again."""
    return library.photo_frame(user), library.post_frame(user)


def corrected(user: User, photos: pl.DataFrame) -> pl.DataFrame:
    """Confirmed places become geotags. Accepted ones do not: nobody looked at them one by one."""
    chosen = decisions(user, statuses=(Status.CONFIRMED, Status.NO_PLACE))
    chosen = chosen.select(pl.col("pk").cast(pl.String).alias("id"), "status", "lat", "lon", accuracy_km="radius_km")
    decided = pl.col("status").is_not_null()
    return (
        with_camera_rules(user, photos)
        .join(chosen, on="id", how="left", suffix="_chosen", maintain_order="left")
        .with_columns(
            *(pl.when(decided).then(f"{name}_chosen").otherwise(name).alias(name) for name in chosen.columns[2:]),
            owner=pl.when(pl.col("status") == Status.NO_PLACE.value).then(pl.lit(NOWHERE)).otherwise("owner"),
        )
        .select(photos.columns)
    )


def decisions(user: User, photo_ids: list[int] | None = None, statuses: tuple[Status, ...] = ()) -> pl.DataFrame:
    """The decision that holds for each photo that has one: pk, lat, lon, radius_km, place and status."""
    rows = Decision.objects.filter(owner=user) if photo_ids is None else Decision.objects.filter(photo__in=photo_ids)
    if statuses:
        rows = rows.filter(photo__in=rows.filter(status__in=statuses).values("photo"))
    latest = spot_frame(rows.order_by("pk"), "status").unique("pk", keep="last")
    return latest.filter(pl.col("status").is_in([status.value for status in statuses or Status]))


def spot_frame(rows: QuerySet, *texts: str) -> pl.DataFrame:
    return library.fetch(rows, {"photo": pl.Int64, **SPOT, **dict.fromkeys(texts, pl.String)}).rename({"photo": "pk"})


def camera_rules(user: User) -> QuerySet[CameraRule]:
    return CameraRule.objects.filter(owner=user, removed_by=None).order_by("pk")


def covered_by(rule: CameraRule, clock: str = "taken") -> pl.Expr:
    covered = pl.col("camera") == rule.camera
    if rule.first_day:
        covered &= pl.col(clock).dt.date() >= rule.first_day
    if rule.last_day:
        covered &= pl.col(clock).dt.date() <= rule.last_day
    return covered.fill_null(False)


def with_camera_rules(user: User, photos: pl.DataFrame) -> pl.DataFrame:
    """Every rule's days are those of the camera's own clock, whatever another rule does to it."""
    taken, owner, home_town = pl.col("taken"), pl.col("owner"), pl.col("home_town")
    shift = pl.lit(timedelta())
    for rule in camera_rules(user):
        within = pl.when(covered_by(rule))
        if rule.kind == CameraRule.Kind.SHIFT:
            shift += within.then(timedelta(minutes=rule.shift_minutes)).otherwise(timedelta())
        elif rule.kind == CameraRule.Kind.IGNORE_DATES:
            taken = within.then(None).otherwise(taken)
        else:
            owner = within.then(pl.lit(SOMEONE_ELSE + rule.camera)).otherwise(owner)
            home_town = within.then(pl.lit("")).otherwise(home_town)
    return photos.with_columns(taken=taken + shift, owner=owner, home_town=home_town)
