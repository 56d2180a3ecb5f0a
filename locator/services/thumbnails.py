"""Thumbnails on disk: a folder for each upload, and files named by their content."""

import hashlib
import uuid
from collections.abc import Callable
from pathlib import Path

from locator.models.accounts import account_folder
from locator.models.library import Photo


def thumbnail_folder(user_id: int) -> Path:
    return account_folder(user_id) / "thumbnails"


def keeper(user_id: int, token: str) -> Callable[[bytes], str]:
    """Stores a JPEG for the upload with this token, and returns the value for `Photo.thumbnail`."""
    folder = thumbnail_folder(user_id) / token
    folder.mkdir(parents=True, exist_ok=True)

    def keep(jpeg: bytes) -> str:
        name = f"{hashlib.sha256(jpeg).hexdigest()[:24]}.jpg"
        scratch = folder / uuid.uuid4().hex
        scratch.write_bytes(jpeg)
        scratch.replace(folder / name)
        return f"{token}/{name}"

    return keep


def upright_jpeg(photo: Photo) -> bytes:
    jpeg = (thumbnail_folder(photo.owner_id) / photo.thumbnail).read_bytes()
    if not photo.thumbnail_turn:
        return jpeg
    from locator.formats.images import turn

    return turn(jpeg, photo.thumbnail_turn)
