"""Writing many rows at once, several times faster than through model instances, so that locks are held briefly."""

import polars as pl
from django.db import connection
from django.db.models import Model


def insert(model: type[Model], rows: pl.DataFrame, *, replacing: bool = False) -> None:
    """`rows` has a column for each of the table's. With `replacing`, a row replaces one with its primary key."""
    quote = connection.ops.quote_name
    columns = [quote(name) for name in rows.columns]
    sql = f"INSERT INTO {quote(model._meta.db_table)} ({', '.join(columns)}) VALUES ({', '.join(['%s'] * rows.width)})"
    if replacing:
        assignments = ", ".join(f"{name} = excluded.{name}" for name in columns)
        sql += f" ON CONFLICT ({quote(str(model._meta.pk.column))}) DO UPDATE SET {assignments}"
    with connection.cursor() as cursor:
        cursor.executemany(sql, rows.rows())
