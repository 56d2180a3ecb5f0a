"""GPX 1.1 waypoints. They are no track: nobody travelled in a line from one estimate to the next."""

from typing import IO

import polars as pl

from locator.formats.writers.marker import CREATOR, NAMESPACE
from locator.formats.writers.places import decimal, name, summary, write_lines, xml_text


def write_gpx(places: pl.DataFrame, out: IO[bytes]) -> None:
    """Leaves out vague places, since a waypoint must have a position."""
    out.write(b'<?xml version="1.0" encoding="UTF-8"?>\n')
    namespaces = f'xmlns="http://www.topografix.com/GPX/1/1" xmlns:geoplace="{NAMESPACE}"'
    out.write(f'<gpx version="1.1" creator="{CREATOR}" {namespaces}>\n'.encode())
    # The schema's longitudes stop short of 180.
    points = places.filter(~pl.col("vague")).with_columns(pl.col("lon").round(6).replace(180.0, -180.0))
    write_lines(points.select(_waypoint()), out)
    out.write(b"</gpx>\n")


def _waypoint() -> pl.Expr:
    # GPX times are UTC, which a camera's clock gives only with its offset.
    utc = pl.when(pl.col("date_precision") == "second").then(pl.col("taken") - pl.duration(minutes="utc_offset"))
    radius = pl.format("<geoplace:RadiusKm>{}</geoplace:RadiusKm>", pl.col("radius_km").round(3))
    return pl.concat_str(
        pl.format('<wpt lat="{}" lon="{}">', decimal("lat"), decimal("lon")),
        utc.dt.strftime("<time>%Y-%m-%dT%H:%M:%SZ</time>"),
        pl.format("<name>{}</name><desc>{}</desc>", xml_text(name()), xml_text(summary())),
        pl.format(f"<src>{CREATOR}</src><type>{{}}</type><extensions>{{}}</extensions></wpt>", "source", radius),
        ignore_nulls=True,
    )
