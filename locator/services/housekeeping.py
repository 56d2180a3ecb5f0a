"""Removes what has expired, and what a killed process left behind. The workers run it now and then."""

import logging
import shutil
import time
from contextlib import suppress
from datetime import timedelta

from django.contrib.auth.models import User
from django.contrib.sessions.models import Session
from django.db import connection
from django.utils import timezone

from locator.models.accounts import SecretLink
from locator.models.jobs import Worker
from locator.services import accounts, storage

ABANDONED_AFTER = timedelta(days=1)

logger = logging.getLogger(__name__)


def tidy() -> None:
    try:
        for user in User.objects.filter(account__deleting=True):
            accounts.delete_account(user)
        now = timezone.now()
        Session.objects.filter(expire_date__lt=now).delete()
        SecretLink.objects.filter(expires__lt=now).delete()
        Worker.objects.filter(seen__lt=now - ABANDONED_AFTER).delete()
        _remove_abandoned_files()
    except Exception:
        logger.exception("Housekeeping failed, and will be tried again.")
    finally:
        connection.close()


def _remove_abandoned_files() -> None:
    for path in storage.temporary_folder().glob("*"):
        with suppress(FileNotFoundError):
            if time.time() - path.stat().st_mtime < ABANDONED_AFTER.total_seconds():
                continue
            if path.is_dir():
                shutil.rmtree(path)
            else:
                path.unlink()
