"""Keeps the digest of each account's words in the database, where any worker finds it and a deletion reaches it."""

from functools import lru_cache
from uuid import UUID

import polars as pl
from django.contrib.auth.models import User

from locator.models import estimates
from locator.placing import estimator
from locator.placing.fusion.digest import Digest, edition
from locator.placing.model import Model
from locator.services import catalog, evidence, jobs, model_store


def stored(user: User, model: Model) -> Digest | None:
    row = estimates.Digest.objects.filter(owner=user, edition=edition(model.gazetteer)).first()
    return Digest(*(pl.read_ipc(bytes(getattr(row, name))) for name in Digest._fields)) if row else None


@lru_cache(evidence.LIBRARIES_KEPT)
def without_posts(user: User, imported: UUID, model_name: str) -> Digest:
    """For trying other settings. The stored one will not do, as posts are context for the names in photos."""
    photos, posts = evidence.as_imported(user, imported)
    return estimator.digest_of(evidence.corrected(user, photos), posts.clear(), model_store.open_model(model_name))


def keep(context: jobs.Context, model: Model, basis: int, digest: Digest) -> None:
    """`basis` is the workspace's revision when the words were read."""
    packed = {name: frame.write_ipc(None, compression="lz4").getvalue() for name, frame in digest._asdict().items()}
    with context.writing():
        if basis >= catalog.lock(context.owner).forgotten:
            estimates.Digest(owner=context.owner, edition=edition(model.gazetteer), **packed).save()
