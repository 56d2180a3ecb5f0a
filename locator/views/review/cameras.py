"""Rules for a camera whose clock, or whose owner, is not what its photos say."""

import polars as pl
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_http_methods, require_POST

from locator.errors import InputError
from locator.models.estimates import CameraRule
from locator.services import catalog, evidence, review
from locator.services.filters import NO_CAMERA
from locator.services.overview import MOST_CHOICES
from locator.views.review.answers import SignedIn
from locator.views.review.forms import CameraRuleForm


@require_http_methods(["GET", "HEAD", "POST"])
def cameras(request: SignedIn) -> HttpResponse:
    user = request.user
    form = CameraRuleForm(request.POST or None, initial={"kind": CameraRule.Kind.SHIFT, **request.GET.dict()})
    if form.is_valid():
        try:
            action = review.add_rule(user, form.rule(), form.cleaned_data["true_start"])
        except InputError as error:
            form.add_error(None, str(error))
        else:
            messages.success(request, f"{action.label}. They and their neighbours are being placed again.")
            return redirect("cameras")
    snapshot = catalog.snapshot(user)
    context = {
        "form": form,
        "cameras": snapshot.while_unchanged("cameras", lambda: _summary(snapshot.photos)),
        "rules": [(rule, review.covered_photos(user, [rule]).height) for rule in evidence.camera_rules(user)],
        "no_camera": NO_CAMERA,
    }
    return render(request, "review/cameras.html", context, status=400 if form.errors else 200)


@require_POST
def remove_rule(request: SignedIn, pk: int) -> HttpResponse:
    action = review.remove_rule(request.user, get_object_or_404(evidence.camera_rules(request.user), pk=pk))
    messages.success(request, f"{action.label}. Its photos are being placed again.")
    return redirect("cameras")


def _summary(photos: pl.DataFrame) -> list[dict]:
    day = pl.col("camera_clock").dt.date()
    by_camera = photos.group_by("camera").agg(photos=pl.len(), first=day.min(), last=day.max())
    return by_camera.sort("photos", "camera", descending=[True, False]).head(MOST_CHOICES).to_dicts()
