"""What the owner can decide about their photos. Each call is one action, which `undo` takes back."""

from datetime import datetime, timedelta
from typing import NamedTuple

import polars as pl
from django.contrib.auth.models import User
from django.db import transaction
from django.template.defaultfilters import pluralize

from locator.errors import InputError
from locator.models.estimates import Action, CameraRule, Decision, Status
from locator.models.library import Photo
from locator.placing.gazetteer import builtin_gazetteer
from locator.services import bulk, catalog, estimating, evidence

DECIDED = (Status.ACCEPTED.value, Status.CONFIRMED.value, Status.NO_PLACE.value)
# The decisions that the estimator sees. Making or replacing one re-places the neighbours.
EVIDENCE = (Status.CONFIRMED.value, Status.NO_PLACE.value)
EARLIEST_PHOTO = datetime(1826, 1, 1)
MINUTE = timedelta(minutes=1)


class Spot(NamedTuple):
    lat: float
    lon: float
    radius_km: float
    place: str = ""

    def named(self) -> "Spot":
        if self.place:
            return self
        return self._replace(place=builtin_gazetteer().describe([self.lat], [self.lon], [self.radius_km])[0])


def accept(user: User, photos: pl.DataFrame) -> Action:
    """Take the estimates of these catalog rows as they stand. They never become evidence."""
    estimates = photos.filter(pl.col("status") == Status.ESTIMATE.value)
    if estimates.is_empty():
        raise InputError("None of these photos has an estimate waiting to be accepted.")
    return _decide(user, estimates, Status.ACCEPTED, f"Accepted {_count(estimates.height)}")


def confirm(user: User, photos: pl.DataFrame, spot: Spot) -> Action:
    """Put photos where the owner says they were taken."""
    photos, note = _sparing_geotags(photos)
    spot = spot.named()
    moved = photos.with_columns(pl.lit(value).alias(name) for name, value in spot._asdict().items())
    label = f"Placed {_count(photos.height)} in {spot.place or 'the chosen spot'}{note}"
    return _decide(user, moved, Status.CONFIRMED, label)


def mark_placeless(user: User, photos: pl.DataFrame) -> Action:
    photos, note = _sparing_geotags(photos)
    label = f"Marked {_count(photos.height)} as having no place{note}"
    return _decide(user, _nowhere(photos), Status.NO_PLACE, label)


def reopen(user: User, photos: pl.DataFrame) -> Action:
    """Hand photos back to their geotags or estimates."""
    decided = photos.filter(pl.col("status").is_in(DECIDED))
    if decided.is_empty():
        raise InputError("You have not decided anything about these photos yet.")
    return _decide(user, _nowhere(decided), "", f"Reopened {_count(decided.height)}")


@transaction.atomic
def add_rule(user: User, rule: CameraRule, true_start: datetime | None = None) -> Action:
    """A shift can be given as `true_start`: when the earliest of the rule's photos was really taken."""
    catalog.lock(user)
    photos = covered_photos(user, [rule])
    if photos.is_empty():
        raise InputError("This camera took no photos on those days, by its own clock.")
    if rule.kind == CameraRule.Kind.SHIFT:
        rule.shift_minutes = _checked_shift(photos, rule.shift_minutes, true_start)
    rule.owner = user
    rule.action = Action.objects.create(owner=user, label=f"Added a camera rule for {_count(photos.height)}")
    rule.save()
    _rules_changed(user, [rule])
    return rule.action


@transaction.atomic
def remove_rule(user: User, rule: CameraRule) -> Action:
    catalog.lock(user)
    action = rule.removed_by = Action.objects.create(owner=user, label="Removed a camera rule")
    rule.save(update_fields=["removed_by"])
    _rules_changed(user, [rule])
    return action


def covered_photos(user: User, rules: list[CameraRule]) -> pl.DataFrame:
    photos = catalog.snapshot(user).photos.select("pk", "camera", "camera_clock", "taken")
    return photos.filter(pl.any_horizontal(evidence.covered_by(rule, "camera_clock") for rule in rules))


def last_action(user: User) -> Action | None:
    return Action.objects.filter(owner=user).order_by("-pk").first()


@transaction.atomic
def undo(user: User, action: Action) -> None:
    state = catalog.lock(user)
    rules = [*action.rules_added.all(), *action.rules_removed.all()]
    decided = action.decision_set.values_list("photo", flat=True)
    photo_ids = list(decided)
    # Whether this action made evidence or covered some, taking it back changes what the neighbours rest on.
    ever_evidence = Decision.objects.filter(photo__in=decided, status__in=EVIDENCE).values_list("photo", flat=True)
    changed_evidence = list(set(ever_evidence))
    action.delete()
    if rules:
        _rules_changed(user, rules)
        return
    revision = catalog.places_changed(state, photo_ids)
    if changed_evidence:
        estimating.request_neighbours(user, revision, changed_evidence)


@transaction.atomic
def _decide(user: User, photos: pl.DataFrame, status: str, label: str) -> Action:
    state = catalog.lock(user)
    if photos.height > catalog.MOST_CHANGED_PHOTOS:
        present = Photo.objects.of(user)
    else:
        present = Photo.objects.filter(pk__in=photos["pk"].to_list())
    if not photos["pk"].is_in(list(present.values_list("pk", flat=True))).all():
        raise InputError("Some of these photos have just been deleted. Reload the page and try again.")
    action = Action.objects.create(owner=user, label=label)
    rows = photos.select(
        *evidence.SPOT, photo_id="pk", owner_id=user.pk, action_id=action.pk, status=pl.lit(str(status))
    )
    bulk.insert(Decision, rows)
    revision = catalog.places_changed(state, photos["pk"].to_list())
    changed_evidence = photos if status in EVIDENCE else photos.filter(pl.col("status").is_in(EVIDENCE))
    if changed_evidence.height:
        estimating.request_neighbours(user, revision, changed_evidence["pk"].to_list())
    return action


def _rules_changed(user: User, rules: list[CameraRule]) -> None:
    photo_ids = covered_photos(user, rules)["pk"].to_list()
    estimating.request_neighbours(user, catalog.photos_changed(user, only_rules=True), photo_ids)


def _checked_shift(photos: pl.DataFrame, minutes: float, true_start: datetime | None) -> int:
    first, last = photos.select(first=pl.min("taken"), last=pl.max("taken")).row(0)
    if first is None:
        raise InputError("These photos have no dates to shift.")
    if true_start:
        minutes = (true_start.replace(tzinfo=None) - first) / MINUTE
    if not (EARLIEST_PHOTO - first) / MINUTE <= minutes <= (datetime.now() + timedelta(days=366) - last) / MINUTE:
        raise InputError("That would move photos into the future, or to before there was photography.")
    return round(minutes)


def _sparing_geotags(photos: pl.DataFrame) -> tuple[pl.DataFrame, str]:
    """A wrong geotag can be corrected on its own, but is never swept along with a group."""
    if photos.is_empty():
        raise InputError("No photos are selected.")
    if photos.height == 1:
        return photos, ""
    others = photos.filter(pl.col("status") != Status.GEOTAG.value)
    if others.is_empty():
        raise InputError("These photos all have geotags. To correct a wrong one, open that photo.")
    spared = photos.height - others.height
    return others, f"; {spared:,} with a geotag stayed" if spared else ""


def _nowhere(photos: pl.DataFrame) -> pl.DataFrame:
    return photos.with_columns(lat=None, lon=None, radius_km=None, place=pl.lit(""))


def _count(photos: int) -> str:
    return f"{photos:,} photo{pluralize(photos)}"
