"""Deleting an upload or all posts. Their records go at once, and a job then removes all that derives from them."""

import uuid

from django.contrib.auth.models import User
from django.db import transaction

from locator.models.evaluations import forget_library
from locator.models.jobs import Job
from locator.models.library import Upload, UploadPart
from locator.services import estimating, jobs
from locator.services.importing import folders, rows


@transaction.atomic
def remove_upload(upload: Upload) -> None:
    if upload.job:
        jobs.cancel(upload.job)
        Job.objects.filter(pk=upload.job.pk).delete()  # its error may quote the file
    # Read again: its import may have completed just before it was cancelled.
    if not (current := Upload.objects.select_for_update().filter(pk=upload.pk).first()):
        return
    current.delete()
    transaction.on_commit(lambda: folders.discard_incoming(upload))
    _enqueue(upload.owner, [upload.token], in_library=current.state == Upload.State.DONE)


@transaction.atomic
def remove_posts(user: User) -> None:
    """Tracks count as posts. An upload that held nothing else goes with them."""
    tokens = []
    for upload in Upload.objects.select_for_update().filter(owner=user, state=Upload.State.DONE):
        if not (upload.parts.filter(kind="posts").delete()[0] or upload.accounts.keys() - {"flickr"}):
            continue
        if upload.parts.filter(kind="photos").exists():
            _keep_only_photos(upload)
        else:
            tokens.append(upload.token)
            upload.delete()
    _enqueue(user, tokens, in_library=True)


def _keep_only_photos(upload: Upload) -> None:
    for part in UploadPart.objects.filter(upload=upload, kind="notes"):
        part.data = folders.notes_on_photos(part.data)
        part.save()
    upload.summary |= {"posts": 0, "points": 0, "new_posts": 0}
    upload.accounts = {service: names for service, names in upload.accounts.items() if service == "flickr"}
    if not upload.is_sample:
        upload.digest = uuid.uuid4().hex  # the same file now has something to add again
    upload.save()


def forget_derived(user: User) -> None:
    estimating.forget_estimates(user)
    forget_library(user)


def run_removal(context: jobs.Context) -> None:
    user = context.owner
    if context.params["in_library"]:
        context.progress(0.1, "Finding what goes…")
        changes = rows.plan(context, list(Upload.objects.filter(owner=user, state=Upload.State.DONE)), [], rows.KINDS)
        rows.stage(context, changes, 0.3)
        with context.writing():
            rows.reveal(user, changes)
            forget_derived(user)
    context.progress(0.5, "Deleting…")
    rows.purge_hidden(context)
    for token in context.params["tokens"]:
        folders.discard(user.pk, token)
    if context.params["in_library"]:
        with context.writing():
            estimating.forget_estimates(user)  # again, for the undo steps whose photos have now gone
            estimating.request_estimates(user)


def give_up_import(job: Job) -> None:
    for upload in Upload.objects.filter(job=job).exclude(state=Upload.State.DONE):
        upload.job = None  # the job is still being answered about
        remove_upload(upload)
    for upload in Upload.objects.filter(job=job):
        folders.discard_incoming(upload)


def insist_on_removal(job: Job) -> None:
    """The records are gone already, so a deletion cannot be given up half way."""
    _enqueue(job.owner, **job.params)


def _enqueue(user: User, tokens: list[str], in_library: bool) -> None:
    jobs.enqueue("remove", user, {"tokens": tokens, "in_library": in_library}, quick=True)
