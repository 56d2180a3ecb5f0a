from typing import Any

from django import forms

from locator.models.estimates import CameraRule
from locator.placing.geo import FARTHEST_KM
from locator.services.filters import NO_CAMERA, Area


class IdsField(forms.RegexField):
    def __init__(self) -> None:
        super().__init__(r"^[0-9]{1,18}(,[0-9]{1,18})*$", required=False)

    def clean(self, value: Any) -> list[int]:
        return [int(pk) for pk in super().clean(value).split(",") if pk]


class ViewportForm(forms.Form):
    view = forms.CharField()
    zoom = forms.IntegerField(min_value=0, max_value=20)

    def clean_view(self) -> Area:
        try:
            return Area.parse(self.cleaned_data["view"])
        except (ValueError, TypeError):
            raise forms.ValidationError("Give south, west, north and east in degrees.") from None


class RangeForm(forms.Form):
    offset = forms.IntegerField(min_value=0, max_value=2**31)
    limit = forms.IntegerField(min_value=1, max_value=10_000, required=False)


class SelectionForm(forms.Form):
    """Photos by `ids`, or all that match the address's filter but for those `left_out`, or the stays of its dates."""

    action = forms.ChoiceField(choices=[(name, name) for name in ("accept", "confirm", "no_place", "reopen")])
    scope = forms.ChoiceField(choices=[(name, name) for name in ("ids", "matching", "stays")])
    ids = IdsField()
    left_out = IdsField()


class SpotForm(forms.Form):
    lat = forms.FloatField(label="Latitude", min_value=-90, max_value=90)
    lon = forms.FloatField(label="Longitude", min_value=-180, max_value=180)
    radius_km = forms.FloatField(label="Radius", min_value=0, max_value=FARTHEST_KM + 1)
    place = forms.CharField(max_length=300, required=False)
    save_as = forms.CharField(label="Name", max_length=60, required=False)


class CameraRuleForm(forms.Form):
    camera = forms.CharField(strip=False)
    first_day = forms.DateField(required=False)
    last_day = forms.DateField(required=False)
    kind = forms.ChoiceField(choices=CameraRule.Kind.choices)
    amount = forms.FloatField(required=False, min_value=-1e9, max_value=1e9)
    unit = forms.TypedChoiceField(choices=[(1, "minutes"), (60, "hours"), (1440, "days")], coerce=int, required=False)
    true_start = forms.DateTimeField(label="Real time of the first photo", required=False)

    def clean(self) -> None:
        values = self.cleaned_data
        if values.get("first_day") and values.get("last_day") and values["first_day"] > values["last_day"]:
            raise forms.ValidationError("The first day comes after the last.")
        if values.get("kind") == CameraRule.Kind.SHIFT and bool(self._minutes()) == bool(values.get("true_start")):
            raise forms.ValidationError("Give either the amount to shift by or the real time of the first photo.")

    def rule(self) -> CameraRule:
        values = self.cleaned_data
        return CameraRule(
            camera="" if values["camera"] == NO_CAMERA else values["camera"],
            first_day=values["first_day"],
            last_day=values["last_day"],
            kind=values["kind"],
            shift_minutes=round(self._minutes()) if values["kind"] == CameraRule.Kind.SHIFT else 0,
        )

    def _minutes(self) -> float:
        return (self.cleaned_data.get("amount") or 0) * (self.cleaned_data.get("unit") or 60)
