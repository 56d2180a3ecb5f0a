import shlex
from urllib.parse import urlencode

from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from locator.formats.writers import exiftool
from locator.models.estimates import Status
from locator.services import catalog
from locator.services.exporting.downloads import photos_in
from locator.services.exporting.formats import FORMATS
from locator.services.exporting.selection import FILTER_KEYS, Selection, parse_limit
from locator.services.filters import Filter
from locator.templatetags.ui import distance
from locator.views.review.answers import SignedIn, explains_errors

LIMITS_KM = (1.0, 10.0, 25.0, 100.0, 1000.0)
_TABLES_AND_MAPS = {
    "csv": ("Spreadsheet", "Titles, dates, tags and places, for Excel, Numbers or LibreOffice."),
    "html": ("Map", "One file that opens in any browser, without a connection."),
    "kml": ("KML", "For Google Earth and Google My Maps."),
    "geojson": ("GeoJSON", "For QGIS, uMap and your own scripts."),
    "gpx": ("GPX", "Waypoints for GPS devices and hiking apps. Leaves out vague places."),
    "estimates": ("Estimate table", "A row for every photo, with its best guess however vague."),
}


@require_safe
@explains_errors
def overview(request: SignedIn) -> HttpResponse:
    query = {key: request.GET[key] for key in FILTER_KEYS if request.GET.get(key)}
    limit_km = parse_limit(request.GET.get("limit"))
    selection, unlimited = Selection(request.user, query, limit_km), Selection(request.user, query)
    positions, names = selection.count_for_photos()
    limits = [
        {
            "label": "None" if km is None else f"Within {distance(km)}",
            "query": _with_limit(query, km),
            "current": km == limit_km,
        }
        for km in (None, *sorted({*LIMITS_KM, *filter(None, [limit_km])}))
    ]
    tables_and_maps = [
        {"title": title, "about": about, "file_name": FORMATS[key].file_name, "count": photos_in(unlimited, key)}
        for key, (title, about) in _TABLES_AND_MAPS.items()
    ]
    context = {
        "library_size": catalog.catalog(request.user).height,
        "count": selection.rows.height,
        "filters": _in_words(selection.filter),
        "query": urlencode(query),
        "limited_query": _with_limit(query, limit_km),
        "limits": limits,
        "positions": positions,
        "names": names,
        "left_out": selection.left_out_of_photos().items(),
        "tables_and_maps": tables_and_maps,
        "exiftool_command": exiftool.command(FORMATS["exiftool"].file_name),
        "export_command": _export_command(request.user.get_username(), query, limit_km),
    }
    return render(request, "exports/overview.html", context)


def _with_limit(query: dict[str, str], km: float | None) -> str:
    return urlencode(query if km is None else query | {"limit": f"{km:g}"})


def _export_command(username: str, query: dict[str, str], limit_km: float | None) -> str:
    words = ["geoplace", "export", f"--user={username}", "--format=xmp"]
    words += [f"--filter={urlencode(query)}"] if query else []
    words += [] if limit_km is None else [f"--within={limit_km:g}"]
    return f"{shlex.join(words)} --originals ~/Pictures --out ~/Pictures --dry-run"


def _in_words(chosen: Filter) -> list[str]:
    phrases = [
        chosen.q and f"“{chosen.q}”",
        chosen.album and f"Album: {chosen.album}",
        chosen.camera and f"Camera: {chosen.camera}",
        " or ".join(Status(status).label for status in chosen.status),
        chosen.within is not None and f"Within {distance(chosen.within)}",
        chosen.start and f"From {chosen.start.day} {chosen.start:%b %Y}",
        chosen.end and f"Until {chosen.end.day} {chosen.end:%b %Y}",
        chosen.area and "In the chosen map area",
        {"mine": "Taken by you", "others": "Someone else's"}.get(chosen.whose),
    ]
    return [phrase for phrase in phrases if phrase and isinstance(phrase, str)]
