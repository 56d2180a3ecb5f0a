"""Creating the local account, and deleting any account."""

import shutil
from itertools import count

from axes.models import AccessAttempt
from django.contrib.auth.models import User
from django.db import connection, transaction

from locator.models.accounts import Account, account_folder
from locator.models.jobs import ACTIVE
from locator.services import jobs

LOCAL_NAME = "local"


@transaction.atomic
def local_user() -> User:
    """The admin account of someone who runs GeoPlace for themselves. It has no password until they set one."""
    if user := User.objects.filter(account__is_local=True).first():
        return user
    names = (f"{LOCAL_NAME}{number if number > 1 else ''}" for number in count(1))
    user = User.objects.create_superuser(next(name for name in names if not User.objects.filter(username=name)))
    Account.objects.filter(user=user).update(is_local=True)
    return user


def delete_account(user: User) -> None:
    """Remove the account, its files and all that derives from them. If this is cut short, housekeeping finishes it."""
    with transaction.atomic():
        User.objects.filter(pk=user.pk).update(is_active=False)
        Account.objects.filter(user=user).update(deleting=True, is_local=False, research_opt_in=False)
    for job in user.jobs.filter(parent=None, state__in=ACTIVE):
        jobs.cancel(job)
    shutil.rmtree(account_folder(user.pk), ignore_errors=True)
    with transaction.atomic():
        AccessAttempt.objects.filter(username=user.username).delete()
        User.objects.filter(pk=user.pk).delete()
        transaction.on_commit(_erase_write_ahead_log)


def _erase_write_ahead_log() -> None:
    """SQLite overwrites deleted rows in its main file, but its log keeps their earlier pages."""
    if connection.vendor == "sqlite":
        connection.cursor().execute("PRAGMA wal_checkpoint(TRUNCATE)")
