from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.views.decorators.cache import cache_control
from django.views.decorators.http import require_safe

from locator.models.library import Photo
from locator.services.thumbnails import upright_jpeg


@require_safe
@cache_control(private=True, max_age=7 * 24 * 3600)
def thumbnail(request: HttpRequest, pk: int) -> HttpResponse:
    with_picture = Photo.objects.of(request.user).exclude(thumbnail="").only("owner", "thumbnail", "thumbnail_turn")
    try:
        return HttpResponse(upright_jpeg(get_object_or_404(with_picture, pk=pk)), content_type="image/jpeg")
    except FileNotFoundError:
        raise Http404 from None
