"""CSV for people to open in a spreadsheet, where a cell of text must not run as a formula."""

from typing import IO

import polars as pl
import polars.selectors as cs

from locator.formats.writers.places import when
from locator.formats.writers.tables import rounded, write_estimates, write_table

# A spreadsheet set to semicolons or tabs starts a new cell after each of those, and a new row after a line break.
_FORMULA = r"""(^|[;\t\r\n])([\s"]*[=+\-@＝＋－＠])"""


def write_spreadsheet(places: pl.DataFrame, out: IO[bytes]) -> None:
    table = rounded(places).select(
        when().alias("taken"),
        "title",
        "place",
        "lat",
        "lon",
        "radius_km",
        "source",
        pl.col("albums").list.join("; ").alias("album"),
        pl.col("tags").list.join(","),
        "camera",
        "file_name",
        "id",
        "owner",
    )
    # Without the byte order mark, Excel takes UTF-8 for the local code page.
    write_table(without_formulas(table), out, bom=True)


def write_estimate_download(places: pl.DataFrame, out: IO[bytes]) -> None:
    """The estimate table. A download is opened with a double click, so its text is guarded too."""
    write_estimates(without_formulas(places), out)


def without_formulas(table: pl.DataFrame) -> pl.DataFrame:
    return table.with_columns(cs.string().str.replace_all(_FORMULA, "${1}'${2}"))
