"""Keeps the digest of each account's words in the database, where any worker finds it and a deletion reaches it."""

import polars as pl
from django.contrib.auth.models import User

from locator.models import estimates
from locator.placing.fusion.digest import Digest, edition
from locator.placing.model import Model
from locator.services import catalog, jobs


def stored(user: User, model: Model) -> Digest | None:
    row = estimates.Digest.objects.filter(owner=user, edition=edition(model.gazetteer)).first()
    return Digest(*(pl.read_ipc(bytes(getattr(row, name))) for name in Digest._fields)) if row else None


def keep(context: jobs.Context, model: Model, basis: int, digest: Digest) -> None:
    """`basis` is the workspace's revision when the words were read."""
    packed = {name: frame.write_ipc(None, compression="lz4").getvalue() for name, frame in digest._asdict().items()}
    with context.writing():
        if basis >= catalog.lock(context.owner).forgotten:
            estimates.Digest(owner=context.owner, edition=edition(model.gazetteer), **packed).save()
