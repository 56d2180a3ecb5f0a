"""What the workspace's views share."""

from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar

from django import forms
from django.contrib import messages
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect
from django.views.decorators.cache import never_cache

from locator.errors import InputError

F = TypeVar("F", bound=forms.BaseForm)


class SignedIn(HttpRequest):
    user: User


def wants_page(request: HttpRequest) -> bool:
    return request.get_preferred_type(["text/html", "application/json"]) == "text/html"


def explains_errors(view: Callable[..., HttpResponse]) -> Callable[..., HttpResponse]:
    """An `InputError` becomes a message: on the same page without its filters, or as JSON for the page's script."""

    @wraps(view)
    @never_cache
    def answer(request: HttpRequest, **arguments: Any) -> HttpResponse:
        try:
            return view(request, **arguments)
        except InputError as error:
            if request.method == "GET" and request.GET and "text/html" in request.headers.get("Accept", ""):
                messages.error(request, str(error))
                return redirect(request.path)
            return JsonResponse({"error": str(error)}, status=400)

    return answer


def valid(form: F) -> F:
    if not form.is_valid():
        name, problems = next(iter(form.errors.items()))
        raise InputError(f"{form[name].label}: {problems[0]}" if name in form.fields else str(problems[0]))
    return form
