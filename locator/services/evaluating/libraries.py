"""Accounts' libraries as test data."""

import polars as pl
from django.contrib.auth.models import User
from django.db.models import Exists, OuterRef, QuerySet

from locator.errors import InputError
from locator.models.library import Photo, Upload
from locator.placing.model import Model
from locator.services import evidence, library
from locator.services.evaluating.datasets import Material


def opted_in() -> QuerySet[User]:
    return User.objects.filter(Exists(Photo.objects.of(OuterRef("pk"))), account__research_opt_in=True)


def read(accounts: QuerySet[User], model: Model) -> Material:
    """Geotags and confirmed places are the truth."""
    photos, posts, invented, disowned, trained_on = [], [], 0, 0, 0
    for account in accounts.order_by("pk"):
        theirs = evidence.photo_evidence(account)
        if library.holds_sample(account):
            invented += len(theirs)
        elif model.owners.is_in(_names_elsewhere(account)).any():
            trained_on += len(theirs)
        else:
            owner = pl.col("owner")
            own = theirs.filter(~owner.str.starts_with(evidence.SOMEONE_ELSE) & (owner != evidence.NOWHERE))
            disowned += len(theirs) - len(own)
            # The owner is blank, unless the account's tables name several people.
            name = pl.concat_str(pl.lit(f"account {account.username}"), owner, separator=" ").str.strip_chars()
            photos.append(own.with_columns(owner=name))
            posts.append(library.post_frame(account).with_columns(owner=name))
    excluded = (
        (invented, "not scored: the library holds the invented sample, which must not back an accuracy figure"),
        (trained_on, "not scored: the model was trained on public photos of the same person"),
        (disowned, "not scored: marked as someone else's, or as having no place"),
    )
    if not photos:
        reasons = "; ".join(f"{count:,} {reason}" for count, reason in excluded if count)
        raise InputError(f"no photo can be scored ({reasons or 'there are none'})")
    return Material(pl.concat(photos), pl.concat(posts), None, excluded)


def _names_elsewhere(account: User) -> list[str]:
    """The ids under which a public corpus may hold this person's photos."""
    names = set(Photo.objects.of(account).values_list("source_owner", flat=True).distinct())
    for services in Upload.objects.filter(owner=account).values_list("accounts", flat=True):
        names.update(name for known in services.values() for name in known)
    return sorted(names - {""})
