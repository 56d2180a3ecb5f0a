"""An account's photos and posts as the frames of `locator.records`. A row's `id` is its primary key."""

from typing import Any

import polars as pl
from django.contrib.auth.models import User
from django.db import connection
from django.db.models import QuerySet, TextField
from django.db.models.functions import Cast

from locator.models.library import Photo, Post, Upload
from locator.records import PHOTO_SCHEMA, POST_SCHEMA

ROWS_PER_FETCH = 300  # so few that they never set off the garbage collector


def photo_frame(user: User, photos: QuerySet[Photo] | None = None) -> pl.DataFrame:
    """All of the account's photos, or those among `photos`, in the order in which they were added."""
    return _frame(user, (Photo.objects.all() if photos is None else photos).filter(owner=user), PHOTO_SCHEMA)


def post_frame(user: User) -> pl.DataFrame:
    return _frame(user, Post.objects.filter(owner=user), POST_SCHEMA)


def holds_sample(user: User) -> bool:
    """Whether the library is the invented traveller's, which says nothing about accuracy."""
    return Upload.objects.filter(owner=user, is_sample=True).exists()


def fetch(rows: QuerySet, schema: dict[str, Any]) -> pl.DataFrame:
    """These fields of `rows`, several times faster than through the ORM's own conversion of each value."""
    columns: list[list] = [[] for _ in schema]
    with connection.cursor() as cursor:
        cursor.execute(*rows.values_list(*schema).query.sql_with_params())
        while block := cursor.fetchmany(ROWS_PER_FETCH):
            for column, values in zip(columns, zip(*block, strict=True), strict=True):
                column += values
    return pl.DataFrame(
        [pl.Series(name, values, kind) for (name, kind), values in zip(schema.items(), columns, strict=True)]
    )


def _frame(user: User, rows: QuerySet, schema: pl.Schema) -> pl.DataFrame:
    stored: dict[str, Any] = {"pk": pl.Int64, "source_owner": pl.String}
    columns = [pl.col("pk").cast(pl.String).alias("id"), _owner(user).alias("owner")]
    for name, kind in list(schema.items())[2:]:
        column = pl.col(name)
        if kind == pl.Datetime:
            rows = rows.annotate(moment=Cast(name, TextField()))
            stored["moment"] = pl.String
            column = pl.col("moment").str.head(19).str.to_datetime("%Y-%m-%d %H:%M:%S", time_unit="us").alias(name)
        elif kind == pl.List:
            stored[name] = pl.String
            column = column.replace("", None).str.split("\n").fill_null([])
        else:
            stored[name] = kind
        columns.append(column)
    return fetch(rows.filter(staged=False).order_by(), stored).sort("pk").with_columns(columns).select(schema.names())


def _owner(user: User) -> pl.Expr:
    """An account is one person, unless its tables name several: then each stays evidence only for themselves."""
    named = Upload.objects.filter(owner=user, state=Upload.State.DONE).values_list("people", flat=True)
    return pl.col("source_owner") if len({name for people in named for name in people}) > 1 else pl.lit("")
