"""Disk space: each account's quota, and the server's own."""

import errno
import os
import tempfile
from contextlib import suppress
from pathlib import Path

from django.conf import settings
from django.contrib.auth.models import User
from django.db.models import Sum
from django.db.models.functions import Length

from locator.errors import InputError
from locator.models.accounts import account_folder
from locator.models.library import Photo, Post, UploadPart

MB = 2**20
# About what a row takes in the database, with its indexes and, for a photo, its estimate.
BYTES_PER_PHOTO = 2000
BYTES_PER_POST = 400
DISK_FULL = "The server's disk is full. Try again when there is room."


def quota_bytes(user: User) -> int:
    own_quota = user.account.quota_mb
    return (settings.STORAGE_QUOTA_MB if own_quota is None else own_quota) * MB


def used_bytes(user: User) -> int:
    records = UploadPart.objects.filter(upload__owner=user).aggregate(size=Sum(Length("data")))["size"] or 0
    photos, posts = Photo.objects.filter(owner=user).count(), Post.objects.filter(owner=user).count()
    return _folder_size(account_folder(user.pk)) + records + photos * BYTES_PER_PHOTO + posts * BYTES_PER_POST


def has_quota(user: User) -> bool:
    """On their own computer, a person is limited by their disk alone."""
    return not user.account.is_local or user.account.quota_mb is not None


def require_room(user: User, size: int) -> None:
    if has_quota(user) and size > (free := max(quota_bytes(user) - used_bytes(user), 0)):
        raise InputError(
            f"This needs {size / MB:,.1f} MB, and {free / MB:,.1f} MB of your {quota_bytes(user) // MB:,} MB are free. "
            "Delete an upload, or ask this site's admin for more room."
        )


def _folder_size(folder: str | Path) -> int:
    size = 0
    with suppress(FileNotFoundError), os.scandir(folder) as entries:
        for entry in entries:
            with suppress(FileNotFoundError):  # a running job may have just removed it
                size += _folder_size(entry.path) if entry.is_dir() else entry.stat().st_size
    return size


def is_disk_full(error: BaseException) -> bool:
    # SQLite, PostgreSQL and Polars report it in words only.
    phrases = ("disk is full", os.strerror(errno.ENOSPC), os.strerror(errno.EDQUOT))
    return any(phrase in str(error) for phrase in phrases)


def temporary_folder() -> Path:
    return settings.DATA_DIR / "tmp"


def keep_temporary_files_private() -> None:
    """Uploads pass through temporary files, which a killed process would leave in a shared folder."""
    temporary_folder().mkdir(exist_ok=True)
    tempfile.tempdir = str(temporary_folder())
