"""The import job."""

import tempfile
from pathlib import Path

from locator.errors import InputError
from locator.models.library import Upload, UploadPart
from locator.services import estimating, jobs, storage
from locator.services.importing import folders, removing, rows

SERVICES = {"flickr": "Flickr", "twitter": "Twitter", "mastodon": "Mastodon", "bluesky": "Bluesky"}
READING_SHARE = 0.6  # of the progress bar


def run_import(context: jobs.Context) -> None:
    upload = Upload.objects.filter(owner=context.owner, pk=context.params["upload"]).first()
    if upload is None:
        return
    if upload.state == Upload.State.WAITING:
        if not folders.is_read(upload):
            _read(context, upload)
        _apply(context, upload, folders.found_in(upload))
    if upload.state == Upload.State.DONE:
        folders.discard_incoming(upload)
        rows.purge_hidden(context)
        folders.discard_abandoned(upload.owner_id)


def _read(context: jobs.Context, upload: Upload) -> None:
    def progress(fraction: float) -> None:
        context.progress(READING_SHARE * fraction, "Reading…")

    if upload.is_sample:
        from locator.services.sample import write_sample

        context.progress(0, "Inventing a traveller…")
        files = write_sample(Path(tempfile.mkdtemp(dir=folders.incoming(upload))))
        folders.read_files(upload, [(path, path.name) for path in files], progress)
    else:
        folders.read_files(upload, [(folders.incoming(upload) / "file", upload.name)], progress)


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
    kinds = rows.KINDS if sample or "notes" in found.parts else list(found.parts)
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
        for kind, data in found.parts.items():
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
