"""The shape of what every estimator returns."""

import polars as pl

# The true spot lies within `radius_km` this often.
RADIUS_COVERAGE = 0.8
# Past this radius an estimate is "not enough to go on", not a pin.
CLUELESS_RADIUS_KM = 2500.0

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
