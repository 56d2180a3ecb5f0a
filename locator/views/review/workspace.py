"""The workspace: filters, a panel, the map and the timeline.

Each address answers with the whole page or, to the page's script, with the same fragments and state as JSON.
"""

from collections.abc import Mapping
from typing import Any

import polars as pl
from django.http import HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.template.loader import render_to_string
from django.views.decorators.http import require_safe

from locator.models.estimates import Status
from locator.models.library import Photo
from locator.services import catalog, estimating, library, overview, review
from locator.services.filters import NO_CAMERA, SORTS, Filter
from locator.views.review.answers import SignedIn, explains_errors, valid, wants_page
from locator.views.review.cards import CARDS_PER_PAGE, render_cards
from locator.views.review.forms import RangeForm

SHOWN_JOBS = (estimating.KIND, "import", "remove")
CONFIDENCE_KM = (1, 10, 25, 100, 1000)


@require_safe
def home(request: SignedIn) -> HttpResponse:
    return redirect("map" if Photo.objects.of(request.user).exists() else "/upload/")


@require_safe
@explains_errors
def gallery(request: SignedIn, layout: str) -> HttpResponse:
    snapshot, chosen = catalog.snapshot(request.user), Filter.parse(request.GET)
    photos = chosen.apply(snapshot)
    context = {
        "total": photos.height,
        "library_size": snapshot.frame.height,
        "import_job": snapshot.frame.is_empty() and estimating.current_job(request.user, ["import"]),
        "sorts": SORTS,
        "chosen": chosen,
        **snapshot.remembered(("progress", chosen), lambda: _progress(photos)),
    }
    fragments = {
        "toolbar": render_to_string("review/toolbar.html", context),
        "empty": "" if photos.height else render_to_string("review/empty.html", context, request),
        "cards": render_cards(request.user, photos),
    }
    return respond(request, snapshot, chosen, layout, fragments, title=layout.title())


@require_safe
@explains_errors
def more_cards(request: SignedIn) -> HttpResponse:
    offset = valid(RangeForm(request.GET)).cleaned_data["offset"]
    photos = Filter.parse(request.GET).apply(catalog.snapshot(request.user))
    return JsonResponse({"cards": render_cards(request.user, photos, offset)})


@require_safe
@explains_errors
def photo_range(request: SignedIn) -> HttpResponse:
    """A stretch of the grid, for selecting across cards that were never loaded."""
    stretch = valid(RangeForm(request.GET)).cleaned_data
    photos = Filter.parse(request.GET).apply(catalog.snapshot(request.user))
    pin = pl.when(pl.col("x").is_not_null()).then(pl.col("lat", "lon").round(5))
    rows = photos.slice(stretch["offset"], stretch["limit"] or CARDS_PER_PAGE).select("pk", "day", pin).rows()
    return JsonResponse({"photos": rows})


def respond(
    request: SignedIn, snapshot: catalog.Snapshot, chosen: Filter, layout: str, fragments: Mapping[str, str], **own: Any
) -> HttpResponse:
    user, photos = request.user, chosen.apply(snapshot)
    job, action = estimating.current_job(user, SHOWN_JOBS), review.last_action(user)
    counts = snapshot.remembered(
        ("counts", chosen), lambda: overview.status_counts(chosen.without("status", "sort").apply(snapshot))
    )
    stalled = counts[Status.WAITING] if job is None else 0
    fragments = {**fragments, "job": render_to_string("review/job.html", {"job": job, "stalled": stalled}, request)}
    state = {
        "layout": layout,
        "revision": snapshot.revision,
        "total": photos.height,
        "empty": snapshot.frame.is_empty(),
        "counts": counts,
        "bounds": snapshot.remembered(("bounds", chosen), lambda: overview.bounds(photos)),
        "timeline": snapshot.remembered(("timeline", chosen), lambda: overview.timeline(snapshot, chosen)),
        "job": job and job.pk,
        "undo": action and {"id": action.pk, "label": action.label},
        **own,
    }
    if not wants_page(request):
        return JsonResponse({"state": state, "fragments": fragments})
    context = {
        "state": state,
        "fragments": fragments,
        "statuses": Status.choices,
        "confidence": CONFIDENCE_KM,
        "albums": overview.choices(snapshot, "albums"),
        "cameras": overview.choices(snapshot, "camera"),
        "no_camera": NO_CAMERA,
        "page_size": CARDS_PER_PAGE,
        "is_sample": snapshot.while_unchanged("sample", lambda: library.holds_sample(user)),
    }
    return render(request, "review/workspace.html", context)


def _progress(photos: pl.DataFrame) -> dict[str, Any]:
    counts = overview.status_counts(photos)
    radii = photos["radius_km"].to_numpy()[(photos["status"] == Status.ESTIMATE.value).to_numpy()]
    return {
        "to_review": counts[Status.ESTIMATE],
        "unsure": counts[Status.UNSURE],
        "settled": photos.height - counts[Status.ESTIMATE] - counts[Status.UNSURE] - counts[Status.WAITING],
        "limits": [(km, int((radii <= km).sum())) for km in CONFIDENCE_KM[:-1]],
    }
