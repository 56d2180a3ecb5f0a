"""Uploaded test sets: read once, then kept as Parquet for any number of evaluations."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl
from django.contrib.auth.models import User
from django.core.files import File
from django.db import transaction

from locator.errors import InputError
from locator.evaluation.trial import known_places
from locator.formats import reading
from locator.models.evaluations import Dataset, remove_folder
from locator.services import jobs
from locator.services.kept_files import keep, put_in_place, scratch_in


class Material(NamedTuple):
    photos: pl.DataFrame
    posts: pl.DataFrame
    truth: pl.DataFrame | None = None
    excluded: tuple[tuple[int, str], ...] = ()


@transaction.atomic
def start(dataset: Dataset, user: User, files: Iterable[File], truth: File | None) -> None:
    keep(files, dataset.folder / "uploads" / "files")
    if truth:
        keep([truth], dataset.folder / "uploads" / "truth")
    dataset.job = jobs.enqueue("read-test-set", user)
    dataset.save()


def run(context: jobs.Context) -> None:
    dataset = Dataset.objects.get(job=context.job)
    uploads = dataset.folder / "uploads"
    if not dataset.ready:
        context.progress(0.1, "Reading the files…")
        material = read(sorted(uploads.glob("files/*")), next(uploads.glob("truth/*"), None))
        with scratch_in(dataset.folder) as scratch:
            summary = write(material, scratch / "frames")
            with context.writing():
                put_in_place(scratch / "frames", dataset.folder / "frames")
                Dataset.objects.filter(pk=dataset.pk).update(summary=summary)
    remove_folder(uploads)


def read(files: list[Path], truth: Path | None) -> Material:
    found = reading.read(files)
    if found.photos.is_empty():
        raise InputError(f"{', '.join(file.name for file in files[:3])}: no photos found")
    excluded = ((len(found.skipped), "records could not be read"),)
    return Material(found.photos, found.posts, reading.read_positions(truth) if truth else None, excluded)


def write(material: Material, folder: Path) -> dict[str, Any]:
    """Returns the test set's summary."""
    known, _ = known_places(material.photos, material.truth)
    folder.mkdir()
    for name in ("photos", "posts", "truth"):
        if (frame := getattr(material, name)) is not None:
            frame.write_parquet(folder / f"{name}.parquet")
    return {
        "photos": len(material.photos),
        "known": len(known),
        "owners": known["owner"].n_unique(),
        "posts": len(material.posts),
        "truth_table": material.truth is not None,
        "excluded": material.excluded,
    }


def load(dataset: Dataset) -> Material:
    truth = _frame(dataset, "truth") if dataset.summary["truth_table"] else None
    return Material(_frame(dataset, "photos"), _frame(dataset, "posts"), truth, dataset.summary["excluded"])


def people(dataset: Dataset) -> pl.DataFrame:
    return _frame(dataset, "photos", ["owner", "id"])


def _frame(dataset: Dataset, name: str, columns: list[str] | None = None) -> pl.DataFrame:
    return pl.read_parquet(dataset.folder / "frames" / f"{name}.parquet", columns=columns, glob=False)
