"""Links that work once: the local sign-in, and invitations."""

import hashlib
import secrets
from datetime import timedelta

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from locator.models.accounts import SecretLink

Purpose = SecretLink.Purpose
LIFETIME = {Purpose.SIGN_IN: timedelta(days=1), Purpose.INVITATION: timedelta(days=14)}
# Spelled out, since reversing a URL would make `start` import every view before it can print its link.
SIGN_IN_PREFIX = "sign-in/local/"


def issue(link: SecretLink, purpose: Purpose) -> str:
    """Save the link and return its secret, which cannot be looked up later."""
    secret = secrets.token_urlsafe(24)
    link.purpose, link.digest, link.expires = purpose, _digest(secret), timezone.now() + LIFETIME[purpose]
    link.save()
    return secret


@transaction.atomic
def new_sign_in_path() -> str:
    SecretLink.objects.filter(purpose=Purpose.SIGN_IN).delete()
    return f"/{SIGN_IN_PREFIX}{issue(SecretLink(), Purpose.SIGN_IN)}/"


def is_valid(secret: str, purpose: Purpose) -> bool:
    return _matching(secret, purpose).exists()


def use_up(secret: str, purpose: Purpose) -> bool:
    """True for only one of any number of simultaneous callers."""
    deleted, _ = _matching(secret, purpose).delete()
    return deleted > 0


def _matching(secret: str, purpose: Purpose) -> QuerySet[SecretLink]:
    return SecretLink.objects.filter(digest=_digest(secret), purpose=purpose, expires__gt=timezone.now())


def _digest(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()
