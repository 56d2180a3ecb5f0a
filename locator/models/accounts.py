from pathlib import Path
from typing import Any

from django.conf import settings
from django.contrib.auth.models import User
from django.db import models
from django.db.models.signals import post_save
from django.dispatch import receiver


class Account(models.Model):
    """A user's preferences and allowance. Every user has one, as `user.account`."""

    user = models.OneToOneField(User, models.CASCADE, primary_key=True, related_name="account")
    research_opt_in = models.BooleanField(default=False, help_text="Staff may see and evaluate this library.")
    street_tiles = models.BooleanField(default=False, help_text="Pages may load street maps and Flickr previews.")
    quota_mb = models.PositiveIntegerField(
        "storage quota (MB)", null=True, blank=True, help_text="Leave empty for this site's default."
    )
    is_local = models.BooleanField(default=False, editable=False)  # the account that `start` signs in
    deleting = models.BooleanField(default=False, editable=False)
    reset_mailed = models.DateTimeField(null=True, editable=False)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["is_local"], condition=models.Q(is_local=True), name="one_local_account")
        ]

    def __str__(self) -> str:
        return self.user.username


def account_folder(user_id: int) -> Path:
    """Where all of an account's files go: what is here counts towards its quota and is deleted with it."""
    return settings.DATA_DIR / "accounts" / str(user_id)


@receiver(post_save, sender=User)
def _create_account(instance: User, created: bool, raw: bool, **_: Any) -> None:
    if created and not raw:
        Account.objects.create(user=instance)


class SecretLink(models.Model):
    """A link that works once. Only a digest of its secret is stored."""

    class Purpose(models.TextChoices):
        SIGN_IN = "sign-in"
        INVITATION = "invitation"

    purpose = models.CharField(max_length=12, choices=Purpose, editable=False)
    digest = models.CharField(max_length=64, unique=True, editable=False)
    note = models.CharField("for whom", max_length=200, blank=True, help_text="A reminder, seen only by admins.")
    expires = models.DateTimeField(editable=False)

    class Meta:
        verbose_name = "invitation"

    def __str__(self) -> str:
        return self.note or self.get_purpose_display()
