"""One photo: where it is, why, and where else it might be."""

from typing import Any
from urllib.parse import urlencode

import polars as pl
from django.http import Http404, HttpResponse, JsonResponse, QueryDict
from django.shortcuts import get_object_or_404
from django.template.loader import render_to_string
from django.views.decorators.http import require_safe

from locator.models.estimates import Status
from locator.models.library import Photo
from locator.placing.geo import distance_km
from locator.placing.settings import PRIORS, Settings
from locator.services import catalog, explaining
from locator.services.filters import COLUMNS, NO_CAMERA, Area, Filter
from locator.services.review import DECIDED
from locator.templatetags.ui import distance
from locator.views.review.answers import SignedIn, explains_errors
from locator.views.review.cards import date_label, picture_url
from locator.views.review.workspace import respond

ADJUSTABLE = ("method", "days", "mix", "prior", "posts")
ALIKE_KM = 5.0


@require_safe
@explains_errors
def detail(request: SignedIn, pk: int) -> HttpResponse:
    user = request.user
    photo = get_object_or_404(Photo.objects.of(user), pk=pk)
    snapshot, chosen = catalog.snapshot(user), Filter.parse(request.GET)
    row = explaining.present_place(user, photo)
    if row is None:
        raise Http404
    view = explaining.photo_view(user, photo)
    neighbours = _neighbours(snapshot, chosen, pk)
    context = {
        **view,
        **neighbours,
        "photo": photo,
        "row": row,
        "status": Status(row["status"]),
        "decided": row["status"] in DECIDED,
        "date": date_label(row["taken"], row["date_precision"], with_time=True),
        "camera": photo.camera or NO_CAMERA,
        "picture": picture_url(user, photo),
        "words": explaining.own_words(photo, view),
        "reasons": explaining.reasons(user, view),
        "outdated": row["status"] == Status.ACCEPTED and _km_apart(row, view["estimate"] or row) > row["radius_km"],
        "alike": _alike(snapshot, row),
        "defaults": Settings(),
        "priors": PRIORS,
    }
    fragments = {"detail": render_to_string("review/photo.html", context)}
    shown = {"id": pk, "day": row["day"], **neighbours, **_for_map(view)}
    return respond(request, snapshot, chosen, "photo", fragments, title=explaining.headline(photo)[:80], photo=shown)


@require_safe
@explains_errors
def alternative(request: SignedIn, pk: int) -> HttpResponse:
    photo = get_object_or_404(Photo.objects.of(request.user), pk=pk)
    settings = Settings().changed({name: request.GET[name] for name in ADJUSTABLE if request.GET.get(name)})
    default, other = (
        explaining.photo_view(request.user, photo),
        explaining.alternative_view(request.user, photo, settings),
    )
    context: dict[str, Any] = {"views": [("Default", default), ("These settings", other)], "other": other}
    if default["estimate"] and other["estimate"]:
        context["apart_km"] = _km_apart(default["estimate"], other["estimate"])
    return JsonResponse({"html": render_to_string("review/alternative.html", context), **_for_map(other)})


def _alike(snapshot: catalog.Snapshot, row: dict[str, Any]) -> dict[str, Any] | None:
    """The count and the filter of the day's estimates that say the same as this one, if there are several."""
    if row["status"] != Status.ESTIMATE or not row["day"] or row["someone_elses"]:
        return None
    within = 2 * max(row["radius_km"], ALIKE_KM)
    area = Area.around(row["lat"], row["lon"], ALIKE_KM)
    query = {"from": row["day"], "to": row["day"], "status": row["status"], "whose": "mine", "within": within}
    search = urlencode(query | {"area": ",".join(map(str, area))})
    count = Filter.parse(QueryDict(search)).narrowed(snapshot.frame).height
    return {"count": count, "search": search} if count > 1 else None


def _km_apart(one: dict[str, Any], other: dict[str, Any]) -> float:
    return float(distance_km(one["lat"], one["lon"], other["lat"], other["lon"]))


def _for_map(view: dict[str, Any]) -> dict[str, Any]:
    truth = view["truth"] and view["truth"] | {"error_label": distance(view["truth"]["error_km"])}
    return {"place": view["place"], "estimate": view["estimate"], "regions": view["regions"], "truth": truth}


def _neighbours(snapshot: catalog.Snapshot, chosen: Filter, pk: int) -> dict[str, int | None]:
    """The photo's place in the filtered grid. One that a decision has taken out of the filter keeps its neighbours."""
    photos = chosen.apply(snapshot)
    listed = photos["pk"].index_of(pk) is not None
    if not listed:
        with_it = pl.col("pk").is_in(photos["pk"].implode()) | (pl.col("pk") == pk)
        photos = chosen.ordered(snapshot.frame[COLUMNS].filter(with_it))
    pks = photos["pk"]
    index = pks.index_of(pk) or 0
    return {
        "index": index,
        "number": index + 1 if listed else None,
        "total": len(pks) - (not listed),
        "previous": pks[index - 1] if index else None,
        "next": pks[index + 1] if index + 1 < len(pks) else None,
    }
