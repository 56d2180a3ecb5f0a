"""What the map asks for as it moves."""

from django.http import HttpResponse, JsonResponse
from django.views.decorators.http import require_POST, require_safe

from locator.models.accounts import Account
from locator.placing.gazetteer import builtin_gazetteer
from locator.services import catalog, model_store, overview
from locator.services import places as place_search
from locator.services.filters import Area, Filter
from locator.services.towns import town_labels
from locator.views.review.answers import SignedIn, explains_errors, valid
from locator.views.review.forms import ViewportForm

MOST_CELLS = 1500
MOST_TOWNS = 120


@require_safe
@explains_errors
def clusters(request: SignedIn) -> HttpResponse:
    viewport = valid(ViewportForm(request.GET)).cleaned_data
    found = overview.clusters(catalog.snapshot(request.user), Filter.parse(request.GET), **viewport)
    return JsonResponse({"clusters": found})


@require_safe
@explains_errors
def cells(request: SignedIn) -> HttpResponse:
    view: Area = valid(ViewportForm(request.GET)).cleaned_data["view"]
    bounds, counts, ids = model_store.open_model(model_store.default_model_name()).grid.in_view(*view, MOST_CELLS)
    rows = zip(bounds.astype(float).round(5).tolist(), counts.tolist(), ids.tolist(), strict=True)
    return JsonResponse({"cells": [[*edges, count, cell] for edges, count, cell in rows]})


@require_safe
@explains_errors
def towns(request: SignedIn) -> HttpResponse:
    view: Area = valid(ViewportForm(request.GET)).cleaned_data["view"]
    return JsonResponse({"towns": town_labels(builtin_gazetteer().towns_in_view(*view, MOST_TOWNS))})


@require_safe
@explains_errors
def places(request: SignedIn) -> HttpResponse:
    last = next((spot._asdict() for spot in place_search.recent(request.user)), None)
    return JsonResponse(
        {"places": place_search.suggestions(request.user, request.GET.get("q", "")[:200]), "last": last}
    )


@require_POST
def streets(request: SignedIn) -> HttpResponse:
    on = request.POST.get("on") == "true"
    Account.objects.filter(user=request.user).update(street_tiles=on)
    return JsonResponse({"on": on})
