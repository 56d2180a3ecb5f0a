"""Takes files in, from the browser or from local paths, and queues their import."""

import hashlib
import os
import uuid
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

from django.contrib.auth.models import User
from django.core.files.uploadedfile import UploadedFile
from django.db import transaction

from locator.errors import InputError
from locator.formats import limits
from locator.formats.members import folder_files, naming
from locator.formats.values import text
from locator.formats.wanted import is_bundled
from locator.models.jobs import Job
from locator.models.library import Upload
from locator.services import catalog, jobs, storage
from locator.services.importing import folders

SAMPLE_NAME = "Sample: an invented traveller"
# An upload up to this size is read in seconds, so it need not wait behind long jobs.
QUICK_BYTES = 2 * 2**20


def receive(user: User, file: UploadedFile) -> tuple[Upload, bool]:
    """Returns the upload, and whether it is new: the same file again changes nothing."""
    name, size = text(file.name), file.size or 0
    if size > limits.UPLOAD_BYTES:
        raise InputError(f"{name}: it is larger than the limit of {limits.UPLOAD_BYTES // 10**9} GB for one upload")
    digest = hashlib.sha256()
    for chunk in file.chunks():
        digest.update(chunk)
    if known := _known(user, digest.hexdigest()):
        return known, False
    with _prepared(user, name, digest.hexdigest()) as upload:
        storage.require_room(user, size)
        with (folders.incoming(upload) / "file").open("wb") as kept:
            kept.writelines(file.chunks())
            kept.flush()
            os.fsync(kept.fileno())
        saved = _queue(upload, quick=size <= QUICK_BYTES)
    return saved, saved is upload


def load_sample(user: User) -> Upload:
    if Upload.objects.filter(owner=user, is_sample=False, state=Upload.State.DONE).exists():
        raise InputError("The sample is for an empty library, so that invented photos never mix with yours.")
    with _prepared(user, SAMPLE_NAME, "sample") as upload:
        upload.is_sample = True
        return _queue(upload, quick=True)


def confirm(upload: Upload) -> None:
    with transaction.atomic():
        asking = Upload.objects.filter(pk=upload.pk, state=Upload.State.UNCONFIRMED)
        if asking.update(state=Upload.State.WAITING, confirmed=True, question=""):
            Upload.objects.filter(pk=upload.pk).update(job=_enqueue(upload, quick=False))


def import_paths(
    user: User, paths: Iterable[Path | str], *, mine: bool = False, note: Callable[[str], None] = lambda message: None
) -> list[tuple[Upload, bool]]:
    """Imports and places in this process, and returns what `receive` does. One bad file, and none is imported.

    The files are read here and not by the job, because a worker on another host could not see them.
    """
    with ExitStack() as stack:
        prepared = {}
        for group in _groups([Path(path) for path in paths]):
            digest = _digest(group)
            name = text(group[0].resolve().name) + (f" and {len(group) - 1:,} more" if group[1:] else "")
            if digest in prepared:
                continue
            upload = prepared[digest] = stack.enter_context(_prepared(user, name, digest))
            upload.confirmed = mine
            if not Upload.objects.filter(owner=user, digest=digest, state=Upload.State.DONE).exists():
                note(f"Reading {name}")
                folders.read_files(upload, [(path, None) for path in group], lambda fraction: None)
        queued = [(saved := _queue(upload, quick=False), saved is upload) for upload in prepared.values()]
    for upload, _ in queued:
        if mine:
            confirm(upload)
    note("Saving and placing")
    jobs.run_pending(user)
    return [(_completed(upload), new) for upload, new in queued]


def _completed(upload: Upload) -> Upload:
    if not (now := Upload.objects.filter(pk=upload.pk).first()):
        raise InputError(f"{upload.name}: it was deleted while it was being imported")
    if now.state == Upload.State.UNCONFIRMED:
        raise InputError(f"{now.name}: {now.question} If it is, import it again with --mine.")
    if now.state != Upload.State.DONE:
        raise InputError((now.job and now.job.error) or f"{now.name}: its import was cancelled")
    return now


def _groups(paths: Sequence[Path]) -> list[list[Path]]:
    loose = [path for path in paths if is_bundled(path.name) and not path.is_dir()]
    bundled = set(loose)
    return [[path] for path in paths if path not in bundled] + ([loose] if loose else [])


def _digest(paths: Sequence[Path]) -> str:
    """Of the content of one file. Many files are known by their names, sizes and times, to spare reading them twice."""
    with naming(text(str(paths[0]))):
        if len(paths) == 1 and not paths[0].is_dir():
            with paths[0].open("rb") as file:
                return hashlib.file_digest(file, "sha256").hexdigest()
    files = [file for path in paths for file in (folder_files(path) if path.is_dir() else [(path, path.name)])]
    listing = []
    for path, name in files:
        with naming(text(str(path))):
            listing.append((name, path.stat().st_size, path.stat().st_mtime_ns))
    return hashlib.sha256(ascii(sorted(listing)).encode()).hexdigest()


@contextmanager
def _prepared(user: User, name: str, digest: str) -> Iterator[Upload]:
    """An upload with a folder of its own, which goes again unless the upload gets saved."""
    upload = Upload(owner=user, name=name[:255], digest=digest, token=uuid.uuid4().hex)
    folders.incoming(upload).mkdir(parents=True)
    try:
        yield upload
    finally:
        if upload.pk is None:
            folders.discard(user.pk, upload.token)


def _known(user: User, digest: str) -> Upload | None:
    known = Upload.objects.filter(owner=user, digest=digest).first()
    if known and known.state == Upload.State.WAITING and known.job:
        jobs.retry(known.job)
    return known


@transaction.atomic
def _queue(upload: Upload, *, quick: bool) -> Upload:
    catalog.lock(upload.owner)  # the same file may be arriving twice at once
    if known := _known(upload.owner, upload.digest):
        return known
    upload.save()
    upload.job = _enqueue(upload, quick=quick)
    upload.save(update_fields=["job"])
    return upload


def _enqueue(upload: Upload, *, quick: bool) -> Job:
    return jobs.enqueue("import", upload.owner, {"upload": upload.pk}, quick=quick)
