"""Keeps the digest of each account's words in the database, where any worker finds it and a deletion reaches it."""

import polars as pl

from locator.models import estimates
from locator.placing import estimator
from locator.placing.fusion.digest import Digest, edition
from locator.placing.model import Model
from locator.services import catalog, jobs


def current(
    context: jobs.Context, photos: pl.DataFrame, posts: pl.DataFrame, model: Model, basis: int, *, afresh: bool
) -> Digest:
    """`basis` is the workspace's revision when the photos and posts were read."""
    user, needed = context.owner, edition(model.gazetteer)
    row = None if afresh else estimates.Digest.objects.filter(owner=user, edition=needed).first()
    earlier = Digest(*(pl.read_ipc(bytes(getattr(row, name))) for name in Digest._fields)) if row else None
    digest = estimator.digest_of(photos, posts, model, earlier)
    if digest is not earlier:
        packed = {name: frame.write_ipc(None, compression="lz4").getvalue() for name, frame in digest._asdict().items()}
        with context.writing():
            if basis >= catalog.lock(user).forgotten:
                estimates.Digest(owner=user, edition=needed, **packed).save()
    return digest
