from collections.abc import Iterator
from datetime import timedelta
from typing import Any

from django import forms
from django.contrib.auth.forms import PasswordResetForm, UserCreationForm
from django.contrib.auth.models import User
from django.db.models import Q
from django.utils import timezone

from locator.models.accounts import Account

TIME_BETWEEN_RESET_MAILS = timedelta(minutes=10)


class JoinForm(UserCreationForm):
    class Meta:
        model = User
        fields = ["username", "email"]
        help_texts = {
            "username": "Letters, digits and @ . + - _",
            "email": "Optional. Only for resetting your password.",
        }


class ResetForm(PasswordResetForm):
    """Anyone can ask, so an account gets one mail at a time. The answer is the same either way."""

    def get_users(self, email: str) -> Iterator[Any]:
        now = timezone.now()
        for user in super().get_users(email):
            recent = Q(reset_mailed__gt=now - TIME_BETWEEN_RESET_MAILS)
            if Account.objects.filter(~recent, pk=user.pk).update(reset_mailed=now):
                yield user


class PrivacyForm(forms.ModelForm):
    class Meta:
        model = Account
        fields = ["street_tiles", "research_opt_in"]
        widgets = {name: forms.CheckboxInput({"role": "switch"}) for name in fields}


class ConfirmedForm(forms.Form):
    """Asks for the account's password, if it has one, so that a borrowed session is not enough."""

    password = forms.CharField(
        label="Your password", strip=False, widget=forms.PasswordInput({"autocomplete": "current-password"})
    )

    def __init__(self, user: User, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.user = user
        if not user.has_usable_password():
            del self.fields["password"]

    def clean_password(self) -> None:
        if not self.user.check_password(self.cleaned_data["password"]):
            raise forms.ValidationError("That is not your password.")


class EmailForm(ConfirmedForm):
    email = forms.EmailField(label="Email address", max_length=254, required=False, help_text="Leave empty for none.")
    field_order = ["email"]


class DeleteAccountForm(ConfirmedForm):
    name = forms.CharField()
    field_order = ["name"]

    def __init__(self, user: User, *args: Any, **kwargs: Any) -> None:
        super().__init__(user, *args, **kwargs)
        self.fields["name"].label = f"Type “{user.username}” to confirm"

    def clean_name(self) -> None:
        if self.cleaned_data["name"] != self.user.username:
            raise forms.ValidationError("That is not your account's name.")
