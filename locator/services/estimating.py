"""The background job that places an account's photos.

Each estimate records its basis: the workspace's revision when the evidence was read. A job skips photos whose basis is
as new as its request, so a killed job resumes where it was, and never replaces an estimate of a newer basis, so a long
run cannot undo what a correction set off meanwhile.
"""

import math
import zlib
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
import polars as pl
from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet

from locator import records
from locator.models.estimates import Action, Digest, Estimate
from locator.models.jobs import ACTIVE, STOPPED, Job
from locator.models.library import Photo
from locator.placing import estimator
from locator.placing.settings import Settings
from locator.services import bulk, catalog, digests, evidence, jobs, model_store

KIND = "estimate"
# A change to more photos or posts than this is not quick, and reaches most of a library anyway.
SMALL_CHANGE = 2000
# Every part has the whole library as evidence, so parts are large and few.
PHOTOS_PER_PART = 20_000
MOST_PARTS = 4
ROWS_PER_WRITE = 1000
REASONS = ("regions", "evidence", "terms", "ignored")


@transaction.atomic
def request_estimates(user: User, photo_ids: Sequence[int] | None = None, post_ids: Sequence[int] | None = None) -> Job:
    """Place again what these new or changed photos and posts can affect; given neither, the whole library."""
    revision = catalog.photos_changed(user)
    if photo_ids is None and post_ids is None:
        return _request_all(user, revision)
    return request_neighbours(user, revision, photo_ids or (), post_ids or ())


def request_neighbours(user: User, revision: int, photo_ids: Sequence[int], post_ids: Sequence[int] = ()) -> Job:
    """Call it in the transaction that made `revision`."""
    if len(photo_ids) + len(post_ids) > SMALL_CHANGE:
        return _request_all(user, revision)
    # Corrections can come faster than they are worked off, so they join a job that has not started.
    job = _waiting(user).filter(quick=True).first()
    scope = {"photo_ids": list(photo_ids), "post_ids": list(post_ids)}
    if job is None or len(job.params["photo_ids"]) + len(job.params["post_ids"]) > SMALL_CHANGE:
        return jobs.enqueue(KIND, user, _params(revision) | scope, quick=True)
    job.params = _params(revision) | {name: job.params[name] + ids for name, ids in scope.items()}
    job.save(update_fields=["params"])
    return job


def _request_all(user: User, revision: int) -> Job:
    """Uploads mostly come several at a time, and share one run."""
    if not (job := _waiting(user).filter(quick=False, parent=None, started=None).first()):
        return jobs.enqueue(KIND, user, _params(revision))
    job.params = _params(revision)
    job.save(update_fields=["params"])
    return job


def _waiting(user: User) -> QuerySet[Job]:
    return Job.objects.filter(owner=user, kind=KIND, state=Job.State.QUEUED).select_for_update(skip_locked=True)


@transaction.atomic
def forget_estimates(user: User) -> None:
    """After a deletion: any estimate may rest on what was deleted, and its reasons may quote it."""
    catalog.photos_changed(user)
    state = catalog.lock(user)
    state.forgotten = state.revision
    state.save()
    Estimate.objects.filter(owner=user).delete()
    Digest.objects.filter(owner=user).delete()
    Action.objects.filter(owner=user, decision=None, rules_added=None, rules_removed=None).delete()


def current_job(user: User, kinds: Sequence[str] = (KIND,)) -> Job | None:
    """The job to show: the oldest that is under way, else one that stopped and awaits its owner."""
    shown = Job.objects.filter(owner=user, kind__in=kinds, parent=None, dismissed=False, state__in=ACTIVE + STOPPED)
    return min(shown.order_by("pk").defer("params")[:20], key=lambda job: not job.active, default=None)


def run(context: jobs.Context) -> dict[str, Any] | jobs.Split:
    if "photo_ids" in context.params:
        return _place(context)
    newest_first = list(Photo.objects.of(context.owner).order_by("-taken").values_list("pk", flat=True))
    if len(newest_first) <= PHOTOS_PER_PART:
        return _place(context)
    context.progress(0.02, "Reading your photos and posts…")
    basis, _, photos, posts = _library(context.owner)
    model = model_store.open_model(context.params["model"])
    digests.keep(context, model, basis, estimator.digest_of(photos, posts, model))
    count = min(MOST_PARTS, math.ceil(len(newest_first) / PHOTOS_PER_PART))
    parts = [context.params | {"part": part.tolist()} for part in np.array_split(newest_first, count)]
    return jobs.Split(_place, parts, _total, f"Placing {len(newest_first):,} photos…")


def _params(revision: int) -> dict[str, Any]:
    return {"revision": revision, "model": model_store.default_model_name()}


def _total(context: jobs.Context) -> dict[str, Any]:
    return {"placed": sum(result["placed"] for result in context.part_results())}


def _library(user: User) -> tuple[int, pl.DataFrame, pl.DataFrame, pl.DataFrame]:
    """The basis, the photos as they were imported and as they are corrected, and the posts."""
    state = catalog.workspace(user)
    as_imported, posts = evidence.as_imported(user, state.imported)
    return state.revision, as_imported, evidence.corrected(user, as_imported), posts


def _place(context: jobs.Context) -> dict[str, Any]:
    user, params = context.owner, context.params
    context.progress(0.02, "Reading your photos and posts…")
    basis, as_imported, photos, posts = _library(user)
    pks = photos["id"].cast(pl.Int64)
    done = Estimate.objects.filter(owner=user, model=params["model"], basis__gte=params["revision"])
    due = ~pks.is_in(list(done.values_list("pk", flat=True))).to_numpy()
    if "part" in params:
        due &= pks.is_in(params["part"]).to_numpy()
    elif "photo_ids" in params:
        due &= _affected(as_imported, photos, posts, params)
    placed, total = 0, int(due.sum())
    if not total:
        return {"placed": 0}

    context.progress(0.08, f"Weighing the evidence for {total:,} photos…")
    model = model_store.open_model(params["model"])
    whole = "part" not in params and "photo_ids" not in params
    digest, keep = None if whole else digests.stored(user, model), partial(digests.keep, context, model, basis)
    for batch in estimator.estimate_in_batches(photos, posts, model, Settings(), due, digest=digest, keep_digest=keep):
        for estimates in batch.iter_slices(ROWS_PER_WRITE):
            if not _save(context, estimates, basis):
                return {"placed": placed}
            placed += estimates.height
            context.progress(0.15 + 0.85 * placed / total, f"Placed {placed:,} of {total:,} photos…")
    return {"placed": placed}


def _affected(as_imported: pl.DataFrame, photos: pl.DataFrame, posts: pl.DataFrame, params: dict) -> np.ndarray:
    changed = photos["id"].cast(pl.Int64).is_in(params["photo_ids"])
    # A new post reaches as far as a photo taken at that moment would.
    new_posts = posts.filter(pl.col("id").cast(pl.Int64).is_in(params["post_ids"]))
    moments = records.photo_frame(
        records.Photo("", owner, posted) for owner, posted in new_posts.select("owner", "posted").iter_rows()
    )
    marks = np.concatenate([changed.to_numpy(), np.ones(moments.height, dtype=bool)])
    affected = estimator.reach(pl.concat([photos, moments], how="diagonal"), marks)[: photos.height]
    # A correction that takes photos out of their place in the owner's story also affects the neighbours they had.
    if not photos.select("owner", "taken").filter(changed).equals(as_imported.select("owner", "taken").filter(changed)):
        affected = affected | estimator.reach(as_imported, changed.to_numpy())
    return affected | changed.to_numpy()


def _save(context: jobs.Context, estimates: pl.DataFrame, basis: int) -> bool:
    """False when the evidence has since been deleted: the job that the deletion queued takes over."""
    user = context.owner
    reasons = estimates.select(pl.struct(REASONS).struct.json_encode()).to_series()
    rows = estimates.select(
        *evidence.SPOT,
        photo_id=pl.col("id").cast(pl.Int64),
        owner_id=user.pk,
        model=pl.lit(context.params["model"]),
        basis=basis,
        packed_reasons=pl.Series([zlib.compress(text.encode(), 1) for text in reasons], dtype=pl.Binary),
    )
    with context.writing():
        state = catalog.lock(user)
        if basis < state.forgotten:
            return False
        present = Photo.objects.filter(pk__in=rows["photo_id"].to_list()).values_list("pk", "estimate__basis")
        writable = [pk for pk, stored_basis in present if (stored_basis or 0) <= basis]
        bulk.insert(Estimate, rows.filter(pl.col("photo_id").is_in(writable)), replacing=True)
        catalog.places_changed(state, writable)
    return True
