from bisect import bisect_left, bisect_right
from datetime import date

from django.core.paginator import Paginator
from django.http import HttpResponse
from django.template.loader import render_to_string
from django.views.decorators.http import require_safe

from locator.services import catalog, trips
from locator.services.filters import Filter
from locator.views.review.answers import SignedIn, explains_errors
from locator.views.review.workspace import respond

TRIPS_PER_PAGE = 12


@require_safe
@explains_errors
def travel_timeline(request: SignedIn) -> HttpResponse:
    snapshot, chosen = catalog.snapshot(request.user), Filter.parse(request.GET)
    shown = snapshot.remembered(("trips", chosen), lambda: _with_matching_photos(snapshot, chosen))
    page = Paginator(shown, TRIPS_PER_PAGE).get_page(request.GET.get("page"))
    context = {"page": page, "library_size": snapshot.frame.height, "away": sum(not trip.at_home for trip in shown)}
    routes = [
        {"home": trip.at_home, "stays": [[stay.lat, stay.lon, stay.place] for stay in trip.stays]} for trip in page
    ]
    fragments = {"detail": render_to_string("review/trips.html", context, request)}
    return respond(request, snapshot, chosen, "trips", fragments, title="Trips", routes=routes)


def _with_matching_photos(snapshot: catalog.Snapshot, chosen: Filter) -> list[trips.Trip]:
    days: list[date] = chosen.apply(snapshot)["day"].drop_nulls().unique().sort().to_list()
    return [trip for trip in trips.trips(snapshot) if bisect_left(days, trip.first) < bisect_right(days, trip.last)]
