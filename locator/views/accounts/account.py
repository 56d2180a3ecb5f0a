"""The account page, and the pages that change or delete the account."""

from typing import cast

from django.conf import settings
from django.contrib import messages
from django.contrib.auth import logout, update_session_auth_hash
from django.contrib.auth.forms import PasswordChangeForm, SetPasswordForm
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.views.decorators.debug import sensitive_post_parameters

from locator.models.library import Photo, Post
from locator.services import accounts, storage
from locator.views.accounts.forms import DeleteAccountForm, EmailForm, PrivacyForm


def _submitted(request: HttpRequest) -> QueryDict | None:
    return request.POST if request.method == "POST" else None


def overview(request: HttpRequest) -> HttpResponse:
    user = cast(User, request.user)
    form = PrivacyForm(_submitted(request), instance=user.account)
    if form.is_valid():
        form.save(commit=False).save(update_fields=list(form.fields))
        messages.success(request, "Your choices are saved.")
        return redirect("account")
    context = {
        "form": form,
        "photos": Photo.objects.of(user).count(),
        "posts": Post.objects.of(user).count(),
        "used": storage.used_bytes(user),
        "quota": storage.quota_bytes(user) if storage.has_quota(user) else None,
        "sends_email": settings.SENDS_EMAIL,
    }
    return render(request, "accounts/overview.html", context)


@sensitive_post_parameters()
def change_password(request: HttpRequest) -> HttpResponse:
    user = cast(User, request.user)
    form = (PasswordChangeForm if user.has_usable_password() else SetPasswordForm)(user, _submitted(request))
    if form.is_valid():
        update_session_auth_hash(request, form.save())
        messages.success(request, "Your password is saved. Your other devices were signed out.")
        return redirect("account")
    return render(request, "accounts/change.html", {"form": form, "title": "Choose a password"})


@sensitive_post_parameters()
def change_email(request: HttpRequest) -> HttpResponse:
    user = cast(User, request.user)
    form = EmailForm(user, _submitted(request), initial={"email": user.email})
    if form.is_valid():
        user.email = form.cleaned_data["email"]
        user.save(update_fields=["email"])
        messages.success(request, "Your email address is saved.")
        return redirect("account")
    return render(request, "accounts/change.html", {"form": form, "title": "Your email address"})


@sensitive_post_parameters()
def delete(request: HttpRequest) -> HttpResponse:
    user = cast(User, request.user)
    form = DeleteAccountForm(user, _submitted(request))
    if form.is_valid():
        accounts.delete_account(user)
        logout(request)
        messages.success(request, "Your account and everything in it were deleted.")
        return redirect("login")
    return render(request, "accounts/delete.html", {"form": form})
