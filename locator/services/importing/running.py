"""The import job."""

import tempfile
from collections.abc import Callable
from pathlib import Path

from locator.errors import InputError
from locator.formats.members import count_parts
from locator.models.library import Upload, UploadPart
from locator.services import estimating, jobs, storage
from locator.services.importing import folders, removing, rows

SERVICES = {"flickr": "Flickr", "twitter": "Twitter", "mastodon": "Mastodon", "bluesky": "Bluesky"}
READING_SHARE = 0.6  # of the progress bar


def run_import(context: jobs.Context) -> jobs.Split | None:
    upload = _upload(context)
    if upload and upload.state == Upload.State.WAITING and not folders.is_read(upload):
        count = 1 if upload.is_sample else count_parts(folders.incoming(upload) / "file")
        if count > 1:
            parts = [context.params | {"part": part} for part in range(count)]
            return jobs.Split(_read_part, parts, _complete, "Reading…", READING_SHARE)
        _read(upload, lambda fraction: context.progress(READING_SHARE * fraction, "Reading…"))
    _complete(context)
    return None


def _upload(context: jobs.Context) -> Upload | None:
    return Upload.objects.filter(owner=context.owner, pk=context.params["upload"]).first()


def _read_part(context: jobs.Context) -> None:
    if (upload := _upload(context)) and not folders.is_read(upload, context.params["part"]):
        _read(upload, context.progress, context.params["part"])


def _read(upload: Upload, progress: Callable[[float], None], part: int | None = None) -> None:
    files = [(folders.incoming(upload) / "file", upload.name)]
    if upload.is_sample:
        from locator.services.sample import write_sample

        files = [(path, path.name) for path in write_sample(Path(tempfile.mkdtemp(dir=folders.incoming(upload))))]
    folders.read_files(upload, files, progress, part)


def _complete(context: jobs.Context) -> None:
    upload = _upload(context)
    if upload and upload.state == Upload.State.WAITING:
        _apply(context, upload, folders.found_in(upload))
    if upload and upload.state == Upload.State.DONE:
        folders.discard_incoming(upload)
        rows.purge_hidden(context)
        folders.discard_abandoned(upload.owner_id)


def _apply(context: jobs.Context, upload: Upload, found: folders.Found) -> None:
    user = context.owner
    earlier = list(Upload.objects.filter(owner=user, state=Upload.State.DONE, is_sample=False))
    if upload.is_sample and earlier:
        raise InputError("The sample is for an empty library, so that invented photos never mix with yours.")
    if not upload.confirmed and (question := _question(found.accounts, earlier)):
        with context.writing():
            Upload.objects.filter(pk=upload.pk).update(state=Upload.State.UNCONFIRMED, question=question)
        return

    context.progress(READING_SHARE, "Comparing with your library…")
    # The sample makes way for the first real upload.
    sample = Upload.objects.filter(owner=user, state=Upload.State.DONE, is_sample=True).first()
    held = {kind for kind, _ in found.parts}
    kinds = rows.KINDS if sample or "notes" in held else list(held)
    changes = rows.plan(context, earlier, found.parts, kinds)
    new_photos, new_posts = (sum(each.new.height for each in changes if each.kind == kind) for kind in rows.KINDS)
    size = new_photos * storage.BYTES_PER_PHOTO + new_posts * storage.BYTES_PER_POST
    storage.require_room(user, size)
    rows.stage(context, changes, 0.7)

    upload.state, upload.accounts, upload.people = Upload.State.DONE, found.accounts, found.people
    updated = sum(each.changed.height for each in changes if each.kind == "photos")
    upload.summary = found.summary | {"new_photos": new_photos, "new_posts": new_posts, "updated_photos": updated}
    with context.writing():
        touched = rows.reveal(user, changes)
        upload.save(update_fields=["state", "accounts", "people", "summary"])
        for kind, data in found.parts:
            UploadPart.objects.create(upload=upload, kind=kind, data=data)
        if sample:
            removing.remove_upload(sample)
        if sample or any(each.gone for each in changes):
            removing.forget_derived(user)
            estimating.request_estimates(user)
        elif _splits_into_people(found.people, earlier):
            estimating.request_estimates(user)
        elif any(touched.values()):
            estimating.request_estimates(user, touched.get("photos", []), touched.get("posts", []))


def _splits_into_people(people: list[str], earlier: list[Upload]) -> bool:
    """With a second named owner, the first one's photos lose the evidence that was not named as theirs."""
    known = {name for upload in earlier for name in upload.people}
    return len(known) == 1 and not known.issuperset(people)


def _question(accounts: dict[str, list[str]], earlier: list[Upload]) -> str:
    for service, names in accounts.items():
        known = {name for upload in earlier for name in upload.accounts.get(service, ())}
        if known and known.isdisjoint(names):
            return (
                f"This is from the {SERVICES[service]} account “{_handle(names)}”, "
                f"and your earlier uploads are from “{_handle(sorted(known))}”. Is it yours too?"
            )
    return ""


def _handle(names: list[str]) -> str:
    """The name that a person would recognise, rather than the number."""
    return min(names, key=lambda name: name[0].isdigit())[:100]
