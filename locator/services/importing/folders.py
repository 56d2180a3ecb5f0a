"""An upload's files. `file` is what was sent, and `read` what it held; both go when the import completes."""

import io
import json
import shutil
import tempfile
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl

from locator.errors import InputError
from locator.formats.batch import Batch, Records
from locator.formats.merging import merge_photos, merge_posts, named_owners
from locator.formats.reading import read_into
from locator.models.accounts import account_folder
from locator.models.library import Upload
from locator.records import has_exact_geotag
from locator.services import thumbnails

SKIPPED_LISTED = 200
# A folder without an upload is still being filled, or was left by a process that died.
ABANDONED_AFTER_SECONDS = 24 * 3600


class Found(NamedTuple):
    parts: dict[str, bytes]  # the non-empty frames of `Records`, as Parquet
    accounts: dict[str, list[str]]
    people: list[str]
    summary: dict[str, Any]


def incoming(upload: Upload) -> Path:
    return _incoming_folder(upload.owner_id) / upload.token


def is_read(upload: Upload) -> bool:
    return (incoming(upload) / "read").is_dir()


def read_files(upload: Upload, files: Sequence[tuple[Path, str | None]], progress: Callable[[float], None]) -> None:
    """Reads `files`, each with the name to call it by, and leaves their records and thumbnails on disk."""
    batch, keep = Batch(), thumbnails.keeper(upload.owner_id, upload.token)
    read_into(batch, files, progress, keep)
    found = batch.finish()
    if batch.landmarks and found.photos.is_empty() and found.posts.is_empty():
        raise InputError(f"{upload.name}: a GeoNames dump is used in training a model, and is no part of a library")
    photos, posts = merge_photos(found.photos, found.notes, keys=True), merge_posts(found.posts, found.notes)
    summary = {
        "photos": photos.height,
        "geotagged": photos.select(has_exact_geotag().sum()).item(),
        "pictures": (photos["thumbnail"] != "").sum(),
        "posts": (posts["source"] != "gpx").sum(),
        "points": (posts["source"] == "gpx").sum(),
        "albums": found.notes.filter(kind="album")["value"].n_unique(),
        "sources": sorted({*found.photos["source"].unique(), *found.posts["source"].unique()}),
        "skipped": sum(each.count for each in batch.skipped),
        "reasons": [str(each) for each in batch.skipped[:SKIPPED_LISTED]],
        "unlisted": sum(each.count for each in batch.skipped[SKIPPED_LISTED:]),
    }
    accounts = {service: sorted(names) for service, names in batch.accounts.items()}
    scratch = Path(tempfile.mkdtemp(dir=incoming(upload)))
    for kind, frame in found._asdict().items():
        if frame.height:
            frame.write_parquet(scratch / f"{kind}.parquet")
    (scratch / "found.json").write_text(json.dumps([accounts, named_owners(photos, posts), summary]))
    try:
        scratch.rename(incoming(upload) / "read")
    except OSError:
        if not is_read(upload):  # else another attempt was first
            raise


def found_in(upload: Upload) -> Found:
    folder = incoming(upload) / "read"
    parts = {path.stem: path.read_bytes() for path in folder.glob("*.parquet")}
    return Found(parts, *json.loads((folder / "found.json").read_text()))


def records_of(parts: Sequence[tuple[str, bytes | memoryview]]) -> Records:
    empty = Batch().finish()._asdict()
    frames = {kind: [pl.read_parquet(bytes(data)) for name, data in parts if name == kind] for kind in empty}
    return Records(*(pl.concat([empty[kind], *frames[kind]]) for kind in empty))


def notes_on_photos(data: bytes | memoryview) -> bytes:
    kept = io.BytesIO()
    pl.read_parquet(bytes(data)).filter((pl.col("kind") == "album") | (pl.col("subject") == "flickr")).write_parquet(
        kept
    )
    return kept.getvalue()


def discard_incoming(upload: Upload) -> None:
    shutil.rmtree(incoming(upload), ignore_errors=True)


def discard(user_id: int, token: str) -> None:
    for parent in (_incoming_folder(user_id), thumbnails.thumbnail_folder(user_id)):
        if token:
            shutil.rmtree(parent / token, ignore_errors=True)


def discard_abandoned(user_id: int) -> None:
    in_use = set(Upload.objects.filter(owner=user_id).values_list("token", flat=True))
    for parent in (_incoming_folder(user_id), thumbnails.thumbnail_folder(user_id)):
        for folder in parent.glob("*"):
            with suppress(FileNotFoundError):
                if folder.name not in in_use and folder.stat().st_mtime < time.time() - ABANDONED_AFTER_SECONDS:
                    shutil.rmtree(folder, ignore_errors=True)


def _incoming_folder(user_id: int) -> Path:
    return account_folder(user_id) / "uploads"
