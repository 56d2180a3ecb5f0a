import io

from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404
from django.utils.http import content_disposition_header
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from locator.errors import InputError
from locator.models.estimates import Status
from locator.models.library import Photo
from locator.services import explaining
from locator.services.exporting.downloads import write_download
from locator.services.exporting.formats import FORMATS
from locator.services.exporting.selection import Selection, parse_limit
from locator.templatetags.ui import distance, percent
from locator.views.review.answers import SignedIn

_BY_FILE_NAME = {each.file_name: each for each in FORMATS.values()}


@require_safe
@never_cache
def download(request: SignedIn, file_name: str) -> HttpResponse:
    if not (chosen := _BY_FILE_NAME.get(file_name)):
        raise Http404
    try:
        selection = Selection(request.user, request.GET, parse_limit(request.GET.get("limit")))
    except InputError as error:
        # The pages drop a filter that they cannot read. Here that would hand over more than was asked for.
        return HttpResponse(str(error), "text/plain; charset=utf-8", status=400)
    content = io.BytesIO()
    write_download(selection, chosen.key, content)
    return _attachment(content, file_name, chosen.content_type)


@require_safe
@never_cache
def photo_map(request: SignedIn, pk: int) -> HttpResponse:
    # folium takes half a second to import.
    from locator.services.exporting.maps import write_photo_map

    photo = get_object_or_404(Photo.objects.of(request.user), pk=pk)
    view = explaining.photo_view(request.user, photo)
    place, estimate, truth = view["place"], view["estimate"], view["truth"]
    # The evidence stays out: it quotes posts, and the file may be passed on.
    shown = {
        "place": place | {"label": Status(place["status"]).label},
        "estimate": estimate and estimate | {"radius_label": distance(estimate["radius_km"])},
        "regions": [region | {"share": percent(region["probability"])} for region in view["regions"]],
        "truth": truth and truth | {"error_label": distance(truth["error_km"])},
    }
    content = io.BytesIO()
    write_photo_map(str(photo), shown, content)
    return _attachment(content, f"photo-{pk}.html", FORMATS["html"].content_type)


def _attachment(content: io.BytesIO, file_name: str, content_type: str) -> HttpResponse:
    headers = {"Content-Disposition": content_disposition_header(True, file_name)}
    return HttpResponse(content.getvalue(), content_type, headers=headers)
