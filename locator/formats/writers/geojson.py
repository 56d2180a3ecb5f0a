"""GeoJSON (RFC 7946). A vague place is a feature with a name and no geometry."""

from typing import IO

import polars as pl

from locator.formats.writers.places import when
from locator.formats.writers.tables import rounded


def write_geojson(places: pl.DataFrame, out: IO[bytes]) -> None:
    point = pl.struct(type=pl.lit("Point"), coordinates=pl.concat_list("lon", "lat"))
    details = ("place", "source", "radius_km", "tags", "albums", "camera", "file_name")
    features = rounded(places).select(
        type=pl.lit("Feature"),
        geometry=pl.when(~pl.col("vague")).then(point),
        properties=pl.struct("id", "title", when().alias("taken"), *details),
    )
    out.write(b'{"type":"FeatureCollection","features":')
    out.write(features.write_json().encode() if places.height else b"[]")
    out.write(b"}\n")
