from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.template.loader import render_to_string
from django.utils.cache import patch_cache_control
from django.utils.deprecation import MiddlewareMixin

from locator.services.storage import DISK_FULL, is_disk_full


class PrivateResponseMiddleware(MiddlewareMixin):
    """Keeps a shared cache in front of the site from storing anything but static files."""

    def process_response(self, request: HttpRequest, response: HttpResponseBase) -> HttpResponseBase:
        patch_cache_control(response, private=True)
        return response


class DiskFullMiddleware(MiddlewareMixin):
    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if not is_disk_full(error):
            return None
        return HttpResponse(render_to_string("500.html", {"reason": DISK_FULL}), status=507)
