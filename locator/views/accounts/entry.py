"""The ways in: a password, the local link, or an invitation. There is no open sign-up."""

from typing import Any

from django.conf import settings
from django.contrib.auth import login
from django.contrib.auth import views as auth_views
from django.contrib.auth.decorators import login_not_required
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_GET

from locator.services import accounts, links
from locator.views.accounts.forms import JoinForm, ResetForm

BACKEND = "django.contrib.auth.backends.ModelBackend"


class SignInView(auth_views.LoginView):
    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        return super().get_context_data(local_server=settings.LOCAL_SERVER, **kwargs)


@login_not_required
def reset_password(request: HttpRequest) -> Any:
    if not settings.SENDS_EMAIL:
        return render(request, "accounts/reset_without_email.html", {"local_server": settings.LOCAL_SERVER})
    return auth_views.PasswordResetView.as_view(template_name="accounts/reset.html", form_class=ResetForm)(request)


@login_not_required
@never_cache
@require_GET
def local_sign_in(request: HttpRequest, secret: str) -> HttpResponse:
    if settings.LOCAL_SERVER and links.use_up(secret, links.Purpose.SIGN_IN):
        login(request, accounts.local_user(), BACKEND)
    elif not request.user.is_authenticated:
        return render(request, "accounts/link_used.html", {"local_server": settings.LOCAL_SERVER}, status=403)
    return redirect(settings.LOGIN_REDIRECT_URL)


@login_not_required
@never_cache
@sensitive_post_parameters()
def join(request: HttpRequest, secret: str) -> HttpResponse:
    if not links.is_valid(secret, links.Purpose.INVITATION):
        return render(request, "accounts/link_used.html", status=404)
    form = JoinForm(request.POST if request.method == "POST" else None)
    if not form.is_valid():
        return render(request, "accounts/join.html", {"form": form})
    with transaction.atomic():
        if not links.use_up(secret, links.Purpose.INVITATION):
            return render(request, "accounts/link_used.html", status=404)
        login(request, form.save(), BACKEND)
    return redirect(settings.LOGIN_REDIRECT_URL)
