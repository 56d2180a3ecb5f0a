"""An account's uploads, and the photos and posts that they add up to."""

from pathlib import Path
from typing import Any, Self

from django.conf import settings
from django.db import models
from django.urls import reverse

from locator.models.jobs import Job


class Upload(models.Model):
    """One file or folder that the owner gave. The file goes once it is imported; its records stay as parts."""

    class State(models.TextChoices):
        WAITING = "waiting"  # its job tells whether it is queued, running or failed
        UNCONFIRMED = "unconfirmed"  # from another account than earlier uploads
        DONE = "done"

    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="uploads")
    name = models.CharField(max_length=255)
    digest = models.CharField(max_length=64, help_text="Recognises the same file when it is given again.")
    created = models.DateTimeField(auto_now_add=True)
    state = models.CharField(max_length=12, choices=State, default=State.WAITING)
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")
    token = models.CharField(max_length=32, help_text="Names its folders.")
    question = models.TextField(blank=True, help_text="What the owner has to confirm.")
    confirmed = models.BooleanField(default=False, help_text="The owner said that the account in it is theirs.")
    is_sample = models.BooleanField(default=False)
    accounts = models.JSONField(default=dict, help_text="For each service, the names and ids of the account.")
    people = models.JSONField(default=list, help_text="Up to two of the owners that its tables name.")
    summary = models.JSONField(default=dict)

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["owner", "digest"], name="one_upload_per_file")]

    def __str__(self) -> str:
        return self.name


class UploadPart(models.Model):
    """The photo or post records of one upload, as Parquet. The library is merged anew from these when they change."""

    upload = models.ForeignKey(Upload, models.CASCADE, related_name="parts")
    kind = models.CharField(max_length=12)
    data = models.BinaryField()

    def __str__(self) -> str:
        return f"{self.kind} of upload {self.upload_id}"


class LibraryQuerySet(models.QuerySet):
    def of(self, user: Any) -> Self:
        """The rows that `user` may see: their own, of completed imports."""
        return self.filter(owner=user, staged=False)


class LibraryRow(models.Model):
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, db_index=False)
    staged = models.BooleanField(default=False, help_text="Hidden while a job is adding or deleting it.")
    key = models.TextField(default="", help_text="Ties the row to its records in the uploads.")
    fingerprint = models.BigIntegerField(default=0, help_text="Of the merged record, to find what an import changes.")
    source = models.CharField(max_length=12, default="", help_text="flickr, twitter, file, table and so on.")
    source_id = models.TextField(default="", help_text="The id in the file that it came from.")
    source_owner = models.TextField(default="", blank=True, help_text="A table's owner column.")
    lat = models.FloatField(null=True, blank=True)
    lon = models.FloatField(null=True, blank=True)
    accuracy_km = models.FloatField(null=True, blank=True)
    home_town = models.TextField(default="", blank=True)

    class Meta:
        abstract = True


class Photo(LibraryRow):
    """`lat` and `lon` are the geotag that the photo came with, never an estimate."""

    taken = models.DateTimeField(null=True, blank=True, help_text="The camera's wall clock, stored as if it were UTC.")
    utc_offset = models.SmallIntegerField(null=True, blank=True)
    date_precision = models.CharField(max_length=6, default="second")
    title = models.TextField(default="", blank=True)
    description = models.TextField(default="", blank=True)
    tags = models.TextField(default="", blank=True, help_text="One a line.")
    albums = models.TextField(default="", blank=True, help_text="One a line.")
    camera = models.TextField(default="", blank=True)
    file_name = models.TextField(default="", blank=True)
    preview_url = models.TextField(default="", blank=True)
    thumbnail = models.CharField(max_length=80, default="", blank=True, help_text="Empty when there is no image.")
    thumbnail_turn = models.SmallIntegerField(default=0, help_text="Degrees clockwise that the file still needs.")

    objects = LibraryQuerySet.as_manager()

    class Meta:
        indexes = [models.Index(fields=["owner", "staged", "taken"])]

    def __str__(self) -> str:
        return self.title or self.file_name or f"Photo {self.source_id}"

    @property
    def tag_list(self) -> list[str]:
        return self.tags.split("\n") if self.tags else []

    @property
    def album_list(self) -> list[str]:
        return self.albums.split("\n") if self.albums else []

    @property
    def thumbnail_url(self) -> str:
        """Empty when there is no image. The address changes with the picture, so browsers may keep it."""
        if not self.thumbnail:
            return ""
        return f"{reverse('thumbnail', args=[self.pk])}?v={Path(self.thumbnail).stem[:8]}{self.thumbnail_turn}"


class Post(LibraryRow):
    posted = models.DateTimeField(null=True, blank=True)
    day_only = models.BooleanField(default=False)
    text = models.TextField(default="", blank=True)
    repost = models.BooleanField(default=False)

    objects = LibraryQuerySet.as_manager()

    class Meta:
        indexes = [models.Index(fields=["owner", "staged", "posted"])]

    def __str__(self) -> str:
        return f"Post {self.source_id}"
