"""Corrections, and taking them back."""

from datetime import date
from typing import Any

import polars as pl
from django.db import transaction
from django.http import Http404, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404
from django.views.decorators.http import require_POST

from locator.models.estimates import Action, SavedPlace
from locator.services import catalog, estimating, places, review, trips
from locator.services.filters import Filter
from locator.views.review.answers import SignedIn, explains_errors, valid
from locator.views.review.forms import SelectionForm, SpotForm

WITHOUT_A_SPOT = {"accept": review.accept, "no_place": review.mark_placeless, "reopen": review.reopen}


@require_POST
@explains_errors
def decide(request: SignedIn) -> HttpResponse:
    selection = valid(SelectionForm(request.POST)).cleaned_data
    photos = _selected(request, selection)
    if selection["action"] in WITHOUT_A_SPOT:
        action = WITHOUT_A_SPOT[selection["action"]](request.user, photos)
    else:
        values = valid(SpotForm(request.POST)).cleaned_data
        name = values.pop("save_as")
        spot = review.Spot(**values).named()
        with transaction.atomic():
            action = review.confirm(request.user, photos, spot)
            if name:
                places.save(request.user, name, spot)
    return JsonResponse({"id": action.pk, "label": action.label})


@require_POST
def undo(request: SignedIn, pk: int) -> HttpResponse:
    action = get_object_or_404(Action, owner=request.user, pk=pk)
    review.undo(request.user, action)
    return JsonResponse({"label": action.label})


@require_POST
def estimate_again(request: SignedIn) -> HttpResponse:
    return JsonResponse({"job": estimating.request_estimates(request.user).pk})


@require_POST
def forget_place(request: SignedIn, pk: int) -> HttpResponse:
    get_object_or_404(SavedPlace, owner=request.user, pk=pk).delete()
    return JsonResponse({})


def _selected(request: SignedIn, selection: dict[str, Any]) -> pl.DataFrame:
    snapshot, chosen = catalog.snapshot(request.user), Filter.parse(request.GET)
    if selection["scope"] == "stays":
        return trips.agreeing_estimates(snapshot, chosen.start or date.min, chosen.end or date.max)
    if selection["scope"] == "matching":
        return chosen.apply(snapshot).filter(~pl.col("pk").is_in(selection["left_out"]))
    photos = snapshot.frame.filter(pl.col("pk").is_in(selection["ids"]))
    if photos.height < len(set(selection["ids"])):
        raise Http404
    return photos
