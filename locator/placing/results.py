"""The shape of what every estimator returns."""

import numpy as np
import polars as pl

# The true spot lies within `radius_km` this often.
RADIUS_COVERAGE = 0.8
# Past this radius an estimate is "not enough to go on", not a pin.
CLUELESS_RADIUS_KM = 2500.0
MOST_EVIDENCE = 8
SMALLEST_SHARE = 0.01

REGION = pl.Struct(
    {
        "name": pl.String,
        "probability": pl.Float64,
        "lat": pl.Float64,  # the likeliest point of the cell
        "lon": pl.Float64,
        "radius_km": pl.Float64,  # how vague that point is, if this region is the right one
        "south": pl.Float64,
        "west": pl.Float64,
        "north": pl.Float64,
        "east": pl.Float64,
    }
)
EVIDENCE = pl.Struct(
    {
        # tag, title, album, description: the photo's own words. post, photo: the words of the post or photo `ref`.
        # post_geotag, photo_geotag: its position. vocabulary: a word tied to a spot by the owner's geotags.
        # home_town: the profile. geotag: the photo's own vague geotag.
        "kind": pl.String,
        "text": pl.String,  # the words that counted, in the form that `text.fold` gives; empty for a position
        "ref": pl.String,  # the id of the post or other photo, else empty
        "weight": pl.Float64,  # share of the support for the chosen point, 0 to 1
    }
)
ESTIMATE_SCHEMA = pl.Schema(
    {
        "id": pl.String(),
        "owner": pl.String(),
        "lat": pl.Float64(),
        "lon": pl.Float64(),
        "radius_km": pl.Float64(),
        "place": pl.String(),  # as precise as the radius allows: "Lisbon, Portugal", "Japan", or empty
        "regions": pl.List(REGION),  # likeliest first
        "evidence": pl.List(EVIDENCE),  # strongest first
        "terms": pl.List(pl.String),  # the photo's own terms
        "ignored": pl.List(pl.String),  # those of them that are not geographic
    }
)


def nested(name: str, rows: np.ndarray, items: pl.DataFrame | pl.Series, count: int) -> pl.Series:
    """A list column of ESTIMATE_SCHEMA with `count` rows, from its items and the row of each."""
    values = items if isinstance(items, pl.Series) else items.to_struct()
    lists = pl.DataFrame({"row": rows.astype(np.int64), name: values}).group_by("row").agg(name)
    whole = pl.DataFrame({"row": np.arange(count)}).join(lists, on="row", how="left", maintain_order="left")
    return whole[name].cast(ESTIMATE_SCHEMA[name]).fill_null([])


def term_lists(terms: pl.DataFrame, count: int) -> list[pl.Series]:
    """The terms and ignored columns, from a frame of row, term and kept."""
    parts = {"terms": terms, "ignored": terms.filter(~pl.col("kept"))}
    return [nested(name, part["row"].to_numpy(), part["term"], count) for name, part in parts.items()]


def evidence_lists(items: pl.DataFrame, count: int) -> pl.Series:
    """The evidence column, from a frame of row, kind, text, ref and a weight on any scale."""
    weight = pl.col("weight")
    items = (
        items.group_by("row", "kind", "text", "ref")
        .agg(weight.cast(pl.Float64).sum())
        .with_columns((weight / weight.sum().over("row")).round(3))
        .filter(weight.is_not_nan(), weight >= SMALLEST_SHARE)
        .sort("row", "weight", "kind", "text", "ref", descending=[False, True, False, False, False])
        .filter(pl.int_range(pl.len()).over("row") < MOST_EVIDENCE)
    )
    return nested("evidence", items["row"].to_numpy(), items.drop("row"), count)


def region_lists(
    rows: np.ndarray, regions: pl.DataFrame, bounds: np.ndarray, names: list[str], count: int
) -> pl.Series:
    """The regions column, from a frame of probability, lat, lon and radius_km."""
    items = pl.concat(
        [pl.DataFrame({"name": names}, {"name": pl.String}), rounded(regions)], how="horizontal"
    ).with_columns(
        pl.col("probability").cast(pl.Float64).round(4),
        **{side: pl.Series(bounds[:, axis]).round(6) for axis, side in enumerate(("south", "west", "north", "east"))},
    )
    return nested("regions", rows, items, count)


def rounded(frame: pl.DataFrame) -> pl.DataFrame:
    return frame.with_columns(
        pl.col("lat", "lon").cast(pl.Float64).round(5), pl.col("radius_km").cast(pl.Float64).round_sig_figs(3)
    )
