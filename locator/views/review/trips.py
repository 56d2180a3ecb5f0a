from bisect import bisect_left, bisect_right
from datetime import date
from typing import Any

import polars as pl
from django.contrib.auth.models import User
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.template.loader import render_to_string
from django.views.decorators.http import require_safe

from locator.models.library import Photo
from locator.services import catalog, trips
from locator.services.explaining import headline
from locator.services.filters import Filter
from locator.views.review.answers import SignedIn, explains_errors
from locator.views.review.cards import picture_url
from locator.views.review.workspace import respond

TRIPS_PER_PAGE = 15
PREVIEWS = 5


@require_safe
@explains_errors
def travel_timeline(request: SignedIn) -> HttpResponse:
    snapshot, chosen = catalog.snapshot(request.user), Filter.parse(request.GET)
    shown = snapshot.remembered(("trips", chosen), lambda: _with_matching_photos(snapshot, chosen))
    page = Paginator(shown, TRIPS_PER_PAGE).get_page(request.GET.get("page"))
    context = {
        "page": page,
        "trips": _with_previews(request.user, snapshot, list(page)),
        "library_size": snapshot.frame.height,
        "away": sum(not trip.at_home for trip in shown),
    }
    routes = [
        {"home": trip.at_home, "stays": [[stay.lat, stay.lon, stay.place] for stay in trip.stays]} for trip in page
    ]
    fragments = {"detail": render_to_string("review/trips.html", context, request)}
    return respond(request, snapshot, chosen, "trips", fragments, title="Trips", routes=routes)


def _with_matching_photos(snapshot: catalog.Snapshot, chosen: Filter) -> list[trips.Trip]:
    days: list[date] = chosen.apply(snapshot)["day"].drop_nulls().unique().sort().to_list()
    return [trip for trip in trips.trips(snapshot) if bisect_left(days, trip.first) < bisect_right(days, trip.last)]


def _with_previews(user: User, snapshot: catalog.Snapshot, shown: list[trips.Trip]) -> list[dict[str, Any]]:
    """A few pictures and words from across each trip, to recognise it by."""
    own = snapshot.photos.select("pk", "day", "someone_elses").filter(
        ~pl.col("someone_elses"), pl.col("day").is_not_null()
    )
    days, pks = own["day"].reverse(), own["pk"].to_numpy()[::-1]
    starts = days.search_sorted(pl.Series([trip.first for trip in shown], dtype=pl.Date))
    picks = [
        pks[start : start + trip.photos][:: max(1, trip.photos // PREVIEWS)][:PREVIEWS].tolist()
        for start, trip in zip(starts, shown, strict=True)
    ]
    photos = Photo.objects.in_bulk([pk for pick in picks for pk in pick])
    previews = []
    for trip, pick in zip(shown, picks, strict=True):
        found = [photos[pk] for pk in pick if pk in photos]
        words = [album for photo in found for album in photo.album_list] or [headline(photo) for photo in found]
        pictures = [url for photo in found if (url := picture_url(user, photo))]
        previews.append({"trip": trip, "pictures": pictures, "words": " · ".join(dict.fromkeys(words))[:200]})
    return previews
