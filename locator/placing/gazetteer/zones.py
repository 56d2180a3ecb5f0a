"""Each time zone's offset from UTC on each day, as a table."""

from datetime import UTC, datetime

import numpy as np
import polars as pl

FIRST_DAY = datetime(1995, 1, 1, 12, tzinfo=UTC)
_LAST_DAY = datetime(2045, 1, 1, 12, tzinfo=UTC)
STEP_SECONDS = 900


def offset_table(zones: pl.Series, lon: np.ndarray) -> np.ndarray:
    """Shape (zones, days), in steps. `lon` is that of a town in each zone."""
    utc = pl.datetime_range(FIRST_DAY, _LAST_DAY, "1d", eager=True)
    table = np.empty((len(zones), len(utc)), np.int8)
    for row, zone in enumerate(zones):
        try:
            local = utc.dt.convert_time_zone(zone).dt.replace_time_zone(None)
            table[row] = (local.dt.epoch("s") - utc.dt.epoch("s")) // STEP_SECONDS
        except pl.exceptions.ComputeError:  # a zone newer than Polars' tables; the sun is near enough
            table[row] = lon[row] * 240 / STEP_SECONDS
    return table
