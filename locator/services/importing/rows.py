"""Brings an account's Photo and Post rows into line with the merge of its uploads' records.

New rows are written hidden, in short transactions. One last transaction shows them and applies the other changes.
Rows are deleted the other way round. So a job that dies at any point leaves the library as it was, or as it should be.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import polars as pl
import polars.selectors as cs
from django.contrib.auth.models import User
from django.db import connection

from locator.formats.merging import merge_photos, merge_posts
from locator.formats.writers.marker import SAME_SPOT_DEGREES
from locator.models.estimates import Decision
from locator.models.library import Photo, Post, Upload, UploadPart
from locator.services import bulk, catalog, jobs, library
from locator.services.importing import folders

MODELS: dict[str, Any] = {"photos": Photo, "posts": Post}
KINDS = list(MODELS)
ROWS_PER_WRITE = 5000


class Changes(NamedTuple):
    kind: str
    new: pl.DataFrame  # columns of the model
    changed: pl.DataFrame  # the same, and `pk`
    gone: list[int]


def plan(
    context: jobs.Context, uploads: Sequence[Upload], more: Sequence[tuple[str, bytes]], kinds: Sequence[str]
) -> list[Changes]:
    """What has to change for the library to be the merge of `uploads` and, newest of all, the parts in `more`."""
    purge_hidden(context)
    stored = UploadPart.objects.filter(upload__in=uploads, kind__in=[*kinds, "notes"]).order_by("upload", "pk")
    records = folders.records_of([*stored.values_list("kind", "data"), *more])
    changes = []
    if "photos" in kinds:
        changes.append(_compare(context.owner, "photos", merge_photos(records.photos, records.notes, keys=True)))
    if "posts" in kinds:
        key = pl.concat_str(pl.col("source").str.strip_suffix("_csv"), "owner", "id", separator=":")
        # Two tables may use one id for different posts.
        key = pl.when(key.is_first_distinct()).then(key).otherwise(pl.format("{}:{}", key, pl.int_range(pl.len())))
        posts = merge_posts(records.posts, records.notes).with_columns(keys=pl.concat_list(key))
        changes.append(_compare(context.owner, "posts", posts))
    return changes


def stage(context: jobs.Context, changes: Sequence[Changes], progress_from: float) -> None:
    total, done = sum(each.new.height for each in changes), 0
    for each in changes:
        new = each.new.with_columns(owner_id=context.owner.pk, staged=True)
        for block in new.iter_slices(ROWS_PER_WRITE):
            with context.writing():
                bulk.insert(MODELS[each.kind], block)
            done += block.height
            context.progress(progress_from + (0.97 - progress_from) * done / total, f"Saving {each.kind}…")


def reveal(user: User, changes: Sequence[Changes]) -> dict[str, list[int]]:
    """Call it inside the job's last transaction. Returns the rows of each kind that are new or changed."""
    catalog.photos_changed(user)
    touched = {}
    for each in changes:
        rows = MODELS[each.kind].objects.filter(owner=user)
        touched[each.kind] = [*rows.filter(staged=True).values_list("pk", flat=True), *each.changed["pk"]]
        rows.filter(staged=True).update(staged=False)
        columns = [name for name in each.changed.columns if name != "pk"]
        assignments = ", ".join(f"{connection.ops.quote_name(name)} = %s" for name in columns)
        with connection.cursor() as cursor:
            sql = f"UPDATE {rows.model._meta.db_table} SET {assignments} WHERE id = %s"
            cursor.executemany(sql, each.changed.select(*columns, "pk").rows())
        for start in range(0, len(each.gone), ROWS_PER_WRITE):
            rows.model.objects.filter(pk__in=each.gone[start : start + ROWS_PER_WRITE]).update(staged=True)
    return touched


def purge_hidden(context: jobs.Context) -> None:
    """Deletes what is on its way out, and what an attempt that did not finish has left."""
    for model in MODELS.values():
        while block := list(
            model.objects.filter(owner=context.owner, staged=True).values_list("pk", flat=True)[:ROWS_PER_WRITE]
        ):
            with context.writing():
                catalog.lock(context.owner)
                model.objects.filter(pk__in=block).only("pk").delete()


def _compare(user: User, kind: str, merged: pl.DataFrame) -> Changes:
    wanted = merged.rename({"id": "source_id", "owner": "source_owner"}).with_columns(
        cs.datetime().dt.strftime("%Y-%m-%d %H:%M:%S"), cs.by_name("tags", "albums", require_all=False).list.join("\n")
    )
    wanted = wanted.with_columns(key=pl.col("keys").list.first())
    wanted = wanted.with_columns(fingerprint=wanted.drop("keys").hash_rows().reinterpret(signed=True)).with_row_index()
    stored = library.fetch(MODELS[kind].objects.of(user), {"pk": pl.Int64, "key": pl.String, "fingerprint": pl.Int64})
    pairs = wanted.select("index", key="keys").explode("key").join(stored.rename({"fingerprint": "stored"}), on="key")
    if kind == "photos" and pairs["index"].is_duplicated().any():
        # Two photos have turned out to be one. The one that its owner decided on last stays.
        decided = library.fetch(Decision.objects.filter(owner=user), {"photo": pl.Int64, "pk": pl.Int64})
        latest = decided.group_by(pk="photo").agg(decision=pl.max("pk"))
        pairs = pairs.join(latest, on="pk", how="left").sort(-pl.col("decision").fill_null(0), "pk")
    pairs = pairs.unique("index", keep="first", maintain_order=True).select("index", "pk", "stored")
    rows = wanted.join(pairs, on="index", how="left", maintain_order="left").drop("index", "keys")
    changed = rows.filter(pl.col("fingerprint") != pl.col("stored")).drop("stored")
    return Changes(
        kind,
        new=rows.filter(pl.col("pk").is_null()).drop("pk", "stored"),
        changed=_without_our_positions(user, changed) if kind == "photos" and changed.height else changed,
        gone=stored.join(pairs, on="pk", how="anti")["pk"].to_list(),
    )


def _without_our_positions(user: User, photos: pl.DataFrame) -> pl.DataFrame:
    """A service that was given an exported place hands it back without its mark, but it is still not a geotag."""
    decisions = Decision.objects.filter(owner=user, lat__isnull=False, photo__lat=None)
    exported = library.fetch(decisions, {"photo": pl.Int64, "lat": pl.Float64, "lon": pl.Float64})
    same = [(pl.col(axis) - pl.col(f"{axis}_right")).abs() <= SAME_SPOT_DEGREES for axis in ("lat", "lon")]
    ours = photos.select("pk", "lat", "lon").join(exported, left_on="pk", right_on="photo").filter(same)["pk"]
    return photos.with_columns(pl.when(~pl.col("pk").is_in(ours.implode())).then(pl.col("lat", "lon", "accuracy_km")))
