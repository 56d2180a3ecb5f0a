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
from locator.formats.batch import Batch, Records, Skipped
from locator.formats.merging import merge_photos, merge_posts, named_owners
from locator.formats.reading import NOTHING_KNOWN, read_into
from locator.models.accounts import account_folder
from locator.models.library import Upload
from locator.records import has_exact_geotag
from locator.services import thumbnails

SKIPPED_LISTED = 200
# A folder without an upload is still being filled, or was left by a process that died.
ABANDONED_AFTER_SECONDS = 24 * 3600


class Found(NamedTuple):
    parts: list[tuple[str, bytes]]  # the non-empty frames of `Records` by name, as Parquet
    accounts: dict[str, list[str]]
    people: list[str]
    summary: dict[str, Any]


def incoming(upload: Upload) -> Path:
    return _incoming_folder(upload.owner_id) / upload.token


def is_read(upload: Upload, part: int | None = None) -> bool:
    return _read_folder(upload, part).is_dir()


def read_files(
    upload: Upload, files: Sequence[tuple[Path, str | None]], progress: Callable[[float], None], part: int | None = None
) -> None:
    """Reads `files`, each with the name to call it by, and leaves their records and thumbnails on disk."""
    batch = Batch()
    read_into(batch, files, progress, thumbnails.keeper(upload.owner_id, upload.token), part)
    found = batch.finish()
    if batch.landmarks and part is None and found.photos.is_empty() and found.posts.is_empty():
        raise InputError(f"{upload.name}: a GeoNames dump is used in training a model, and is no part of a library")
    scratch = Path(tempfile.mkdtemp(dir=incoming(upload)))
    for kind, frame in found._asdict().items():
        if frame.height:
            frame.write_parquet(scratch / f"{kind}.parquet")
    accounts = [(service, name) for service, names in batch.accounts.items() for name in names]
    (scratch / "found.json").write_text(json.dumps({"accounts": accounts, "skipped": batch.skipped}))
    try:
        scratch.rename(_read_folder(upload, part))
    except OSError:
        if not is_read(upload, part):  # else another attempt was first
            raise


def found_in(upload: Upload) -> Found:
    parts: list[tuple[str, bytes]] = []
    accounts: dict[str, list[str]] = {}
    skipped: list[Skipped] = []
    for folder in sorted(incoming(upload).glob("read*")):
        parts += [(path.stem, path.read_bytes()) for path in folder.glob("*.parquet")]
        listed = json.loads((folder / "found.json").read_text())
        skipped += map(Skipped._make, listed["skipped"])
        for service, name in listed["accounts"]:
            accounts[service] = sorted({name, *accounts.get(service, ())})
    if not parts and not is_read(upload):
        raise InputError(str(skipped[0]) if skipped else f"{upload.name}: it holds no {NOTHING_KNOWN}")
    found = records_of(parts)
    photos, posts = merge_photos(found.photos, found.notes, keys=True), merge_posts(found.posts, found.notes)
    summary = {
        "photos": photos.height,
        "geotagged": photos.select(has_exact_geotag().sum()).item(),
        "pictures": (photos["thumbnail"] != "").sum(),
        "posts": (posts["source"] != "gpx").sum(),
        "points": (posts["source"] == "gpx").sum(),
        "albums": found.notes.filter(kind="album")["value"].n_unique(),
        "sources": sorted({*found.photos["source"].unique(), *found.posts["source"].unique()}),
        "skipped": sum(each.records for each in skipped),
        "reasons": [str(each) for each in skipped[:SKIPPED_LISTED]],
        "unlisted": sum(each.records for each in skipped[SKIPPED_LISTED:]),
    }
    return Found(parts, accounts, named_owners(photos, posts), summary)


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


def _read_folder(upload: Upload, part: int | None) -> Path:
    return incoming(upload) / ("read" if part is None else f"read-{part:03}")
