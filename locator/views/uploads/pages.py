from typing import Any

from django.contrib import messages
from django.http import HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from locator.errors import InputError
from locator.formats import limits, mastodon, wanted
from locator.formats.images import THUMBNAIL_PIXELS
from locator.models.jobs import ACTIVE, STOPPED, Job
from locator.models.library import Upload
from locator.services import estimating, importing
from locator.services.importing import summaries
from locator.views.review.answers import SignedIn

RULES = {
    "patterns": wanted.PATTERNS,
    "fieldsKept": wanted.FIELDS_KEPT,
    "everyone": mastodon.EVERYONE,
    "thumbnailPixels": THUMBNAIL_PIXELS,
    "limits": {
        "uploadBytes": limits.UPLOAD_BYTES,
        "fileBytes": limits.FILE_BYTES,
        "members": limits.MEMBERS,
        "nesting": limits.NESTING,
    },
}


@require_http_methods(["GET", "HEAD", "POST"])
def upload(request: SignedIn) -> HttpResponse:
    if request.method != "POST":
        return render(request, "uploads/page.html", _library(request) | {"rules": RULES})
    errors, known = [], []
    files = [file for _, each in request.FILES.lists() for file in each]
    for file in files:
        try:
            saved, new = importing.receive(request.user, file)
            if not new and saved.state == Upload.State.DONE:
                known.append(f"{file.name}: you have uploaded this before, so nothing changes.")
        except InputError as error:
            errors.append(str(error))
    if not files:
        errors.append("Choose a file first.")
    if request.headers.get("Accept") == "application/json":
        return JsonResponse({"error": " ".join(errors), "known": bool(known)})
    for level, lines in ((messages.ERROR, errors), (messages.INFO, known)):
        for line in lines:
            messages.add_message(request, level, line)
    return redirect("upload")


@require_safe
def status(request: SignedIn) -> HttpResponse:
    return render(request, "uploads/library.html", _library(request))


@require_POST
def sample(request: SignedIn) -> HttpResponse:
    try:
        importing.load_sample(request.user)
    except InputError as error:
        messages.error(request, str(error))
    return redirect("upload")


@require_POST
def confirm(request: SignedIn, pk: int) -> HttpResponse:
    importing.confirm(get_object_or_404(Upload, owner=request.user, pk=pk))
    return redirect("upload")


@require_http_methods(["GET", "HEAD", "POST"])
def delete(request: SignedIn, pk: int) -> HttpResponse:
    chosen = get_object_or_404(Upload, owner=request.user, pk=pk)
    if request.method != "POST":
        return render(request, "uploads/delete.html", {"upload": chosen})
    importing.remove_upload(chosen)
    return redirect("upload")


@require_http_methods(["GET", "HEAD", "POST"])
def delete_posts(request: SignedIn) -> HttpResponse:
    if request.method != "POST":
        return render(request, "uploads/delete.html")
    importing.remove_posts(request.user)
    return redirect("upload")


def _library(request: SignedIn) -> dict[str, Any]:
    user = request.user
    # In the order in which the work moves on, so that a job that ends meanwhile is never missed.
    uploads = list(Upload.objects.filter(owner=user).select_related("job"))
    removals = Job.objects.filter(owner=user, kind="remove", dismissed=False, state__in=ACTIVE + STOPPED)
    removal = removals.order_by("pk").first()
    placing = estimating.current_job(user)
    # Imports take turns, so only the first needs a live bar.
    first = next(
        (each for each in uploads if each.state == Upload.State.WAITING and each.job and each.job.active), None
    )
    return {
        "removal": removal,
        "placing": placing,
        "totals": summaries.totals(user),
        "importing": first is not None,
        "shows_sample": any(each.is_sample for each in uploads),
        "uploads": [_row(each, each is first) for each in reversed(uploads)],
    }


def _row(upload: Upload, is_first: bool) -> dict[str, Any]:
    if upload.state != Upload.State.DONE:
        return {"upload": upload, "job": upload.job if is_first or (upload.job and upload.job.stopped) else None}
    return {
        "upload": upload,
        "sources": summaries.sources(upload),
        "sentence": summaries.sentence(upload),
        "reasons": summaries.reasons(upload),
    }
