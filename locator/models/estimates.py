"""What GeoPlace makes of a library, and what its owner decides.

Estimates and decisions are separate tables, so that no estimate can overwrite a decision. Decisions and camera rules
are only ever added, each by an `Action`; deleting the action undoes them.
"""

import json
import uuid
import zlib
from typing import Any

from django.conf import settings
from django.db import models

from locator.models.library import Photo


class Status(models.TextChoices):
    ESTIMATE = "estimate", "To review"
    UNSURE = "unsure", "Not enough to go on"
    ACCEPTED = "accepted", "Accepted"
    CONFIRMED = "confirmed", "Confirmed"
    GEOTAG = "geotag", "Geotagged"
    NO_PLACE = "no_place", "Has no place"
    WAITING = "waiting", "Not placed yet"


class Workspace(models.Model):
    """An account's one row of review state. Every write to its places locks this row, which puts them in order."""

    owner = models.OneToOneField(settings.AUTH_USER_MODEL, models.CASCADE, primary_key=True)
    imported = models.UUIDField(default=uuid.uuid4, help_text="Changes when the photos or posts themselves do.")
    generation = models.UUIDField(default=uuid.uuid4, help_text="Changes with them, and with the camera rules.")
    revision = models.BigIntegerField(default=0, help_text="Counts every change, to places too.")
    forgotten = models.BigIntegerField(default=0, help_text="Evidence read before this revision held deleted data.")

    def __str__(self) -> str:
        return f"Workspace of account {self.owner_id}"


class Change(models.Model):
    """The photos whose place one revision changed, so that a web process can catch up without reading the rest."""

    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, db_index=False)
    revision = models.BigIntegerField()
    photo_ids = models.JSONField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["owner", "revision"], name="one_change_per_revision")]

    def __str__(self) -> str:
        return f"Revision {self.revision}"


class Spot(models.Model):
    lat = models.FloatField()
    lon = models.FloatField()
    radius_km = models.FloatField()
    place = models.TextField(blank=True)

    class Meta:
        abstract = True


class Estimate(Spot):
    """The estimator's answer for a photo. For a geotagged or confirmed photo it is the blind one."""

    photo = models.OneToOneField(Photo, models.CASCADE, primary_key=True)
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE)
    model = models.CharField(max_length=200)
    basis = models.BigIntegerField(help_text="The workspace's revision when the evidence was read.")
    packed_reasons = models.BinaryField(help_text="Compressed JSON: regions, evidence, terms and ignored terms.")

    def __str__(self) -> str:
        return f"Estimate for photo {self.photo_id}"

    @property
    def reasons(self) -> dict[str, Any]:
        return json.loads(zlib.decompress(self.packed_reasons))


class Digest(models.Model):
    """What the estimator made of an account's words, so that a small change need not read them all. Only a cache."""

    owner = models.OneToOneField(settings.AUTH_USER_MODEL, models.CASCADE, primary_key=True)
    edition = models.CharField(max_length=100, help_text="Names the code and the gazetteer that it holds for.")
    periods = models.BinaryField()
    mentions = models.BinaryField()
    tallies = models.BinaryField()

    def __str__(self) -> str:
        return f"Digest of account {self.owner_id}"


class Action(models.Model):
    """One thing that the owner did, to any number of photos."""

    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE)
    label = models.TextField()
    created = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return self.label


class Decision(models.Model):
    """A photo's latest decision holds. One without a status hands the photo back to its geotag or estimate."""

    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE)
    action = models.ForeignKey(Action, models.CASCADE)
    photo = models.ForeignKey(Photo, models.CASCADE)
    status = models.CharField(max_length=10, choices=Status, blank=True)
    lat = models.FloatField(null=True)
    lon = models.FloatField(null=True)
    radius_km = models.FloatField(null=True)
    place = models.TextField(blank=True)

    def __str__(self) -> str:
        return f"Decision on photo {self.photo_id}"


class CameraRule(models.Model):
    """How to read the photos of one camera between two days of its own clock."""

    class Kind(models.TextChoices):
        SHIFT = "shift", "Shift its clock"
        IGNORE_DATES = "ignore_dates", "Ignore its dates"
        SOMEONE_ELSE = "someone_else", "These are someone else's photos"

    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE)
    action = models.ForeignKey(Action, models.CASCADE, related_name="rules_added")
    removed_by = models.ForeignKey(Action, models.SET_NULL, null=True, related_name="rules_removed")
    camera = models.TextField(blank=True, help_text="Empty for photos that name no camera.")
    first_day = models.DateField(null=True, blank=True)
    last_day = models.DateField(null=True, blank=True)
    kind = models.CharField(max_length=12, choices=Kind)
    shift_minutes = models.BigIntegerField(default=0)

    def __str__(self) -> str:
        if self.kind != self.Kind.SHIFT:
            return "Dates are ignored" if self.kind == self.Kind.IGNORE_DATES else "Someone else's photos"
        hours, minutes = divmod(abs(self.shift_minutes), 60)
        amounts = zip((*divmod(hours, 24), minutes), ("day", "hour", "minute"), strict=True)
        length = " ".join(f"{amount:,} {unit}{'s' * (amount != 1)}" for amount, unit in amounts if amount)
        return f"Clock moved {'back' if self.shift_minutes < 0 else 'forward'} by {length or 'nothing'}"


class SavedPlace(Spot):
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, db_index=False)
    name = models.CharField(max_length=60)

    class Meta:
        ordering = ["name"]
        constraints = [models.UniqueConstraint(fields=["owner", "name"], name="one_saved_place_per_name")]

    def __str__(self) -> str:
        return self.name
