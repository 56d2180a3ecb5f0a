"""Training the models that all accounts share. Their photos come from a corpus, never from an account's library."""

import os
import uuid
from collections.abc import Iterable
from pathlib import Path

import polars as pl
from django.conf import settings
from django.contrib.auth.models import User
from django.core.files import File
from django.db import transaction

from locator.errors import InputError
from locator.evaluation.trial import kept_apart, split_by_owner
from locator.formats import reading
from locator.models.evaluations import Dataset, TrainedModel, remove_folder
from locator.placing.training import train
from locator.records import has_exact_geotag
from locator.services import jobs, model_store, shared_models
from locator.services.evaluating import datasets
from locator.services.kept_files import keep, put_in_place, scratch_in


@transaction.atomic
def start(model: TrainedModel, user: User, files: Iterable[File] = ()) -> None:
    keep(files, model.folder / "uploads")
    model.job = jobs.enqueue("train", user)
    model.save()


def corpus_on_server(text: str) -> Path:
    """The data folder holds people's uploads and thumbnails, so nothing in it may be read as a corpus."""
    path = Path(text)
    if not (path.is_absolute() and os.access(path, os.R_OK) and (path.is_file() or path.is_dir())):
        raise InputError(f"{text}: the server has no readable file or folder with this absolute path")
    private = settings.DATA_DIR.resolve()
    for member in _with_contents(path):
        if (real := member.resolve()).is_relative_to(private) or private.is_relative_to(real):
            raise InputError(f"{member}: GeoPlace's data folder holds people's own files, and is never trained on")
    return path


def _with_contents(path: Path) -> Iterable[Path]:
    yield path
    yield from path.rglob("*")


def run(context: jobs.Context) -> None:
    model = TrainedModel.objects.get(job=context.job)
    if not model.ready:
        with scratch_in(model.folder) as scratch:
            _train(context, model, scratch)
    remove_folder(model.folder)


def _train(context: jobs.Context, model: TrainedModel, scratch: Path) -> None:
    context.progress(0.02, "Reading the corpus…")
    files = sorted(model.folder.glob("uploads/*"))
    corpus = reading.read(
        [*files, corpus_on_server(model.server_path)] if model.server_path else files,
        progress=lambda fraction: context.progress(0.02 + 0.28 * fraction),
    )
    geotagged = photos = corpus.photos.filter(has_exact_geotag())
    for dataset in model.kept_apart.all():
        photos = kept_apart(photos, datasets.people(dataset))
    if photos.is_empty() and not geotagged.is_empty():
        raise InputError("Every photo of the corpus is by an owner of a test set that is to be kept apart.")

    test_set = None
    if model.test_percent:
        photos, test_photos = split_by_owner(photos, model.test_percent / 100)
        posts = corpus.posts.filter(pl.col("owner").is_in(test_photos["owner"].implode()))
        # The key is the same in every attempt, so one that died leaves no second folder.
        test_set = Dataset(name=f"{model.name[:100]}: held-out owners", key=uuid.uuid5(model.key, "held out"))
        test_set.summary = datasets.write(datasets.Material(test_photos, posts), scratch / "frames")

    trained = train(
        photos,
        scratch / "model",
        landmarks=corpus.landmarks,
        cell_size=model.cell_size,
        progress=lambda fraction: context.progress(0.3 + 0.65 * fraction, f"Training on {len(photos):,} photos…"),
    )
    summary = shared_models.summarise(trained) | {
        "unreadable": len(corpus.skipped),
        "without_geotag": len(corpus.photos) - len(geotagged),
        "kept_apart": len(geotagged) - len(photos),
    }
    with context.writing():
        put_in_place(scratch / "model", model_store.model_folder(model.store_name))
        TrainedModel.objects.filter(pk=model.pk).update(summary=summary)
        if test_set:
            put_in_place(scratch / "frames", test_set.folder / "frames")
            test_set.save()
