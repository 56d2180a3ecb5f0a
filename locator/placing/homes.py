"""Each owner's usual spot."""

import polars as pl

from locator.placing import grid
from locator.records import has_exact_geotag

_HOME_DEPTH = 9  # cells about 40 km high


def homes(photos: pl.DataFrame, posts: pl.DataFrame) -> pl.DataFrame:
    """Columns owner, lat and lon: the middle of the cell with geotags on the most days, not the most geotags."""
    spots = pl.concat(
        frame.filter(has_exact_geotag()).select("owner", "lat", "lon", day=pl.col(time).dt.date())
        for frame, time in ((photos, "taken"), (posts, "posted"))
    )
    return (
        spots.with_columns(cell=grid.first_code(grid.z_codes(spots["lat"], spots["lon"]), _HOME_DEPTH))
        .group_by("owner", "cell")
        .agg(pl.col("lat", "lon").median(), days=pl.col("day").n_unique(), count=pl.len())
        .sort("owner", "days", "count", "cell")
        .unique("owner", keep="last", maintain_order=True)
        .select("owner", "lat", "lon")
    )
