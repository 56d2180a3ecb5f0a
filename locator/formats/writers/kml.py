"""KML 2.2, with a folder for each source. A vague place is a placemark with a name and no point."""

from typing import IO

import polars as pl

from locator.formats.writers.places import SOURCE_LABELS, decimal, name, summary, when, write_lines, xml_text

# Alpha, blue, green, red: the colours of the marks on the map.
_COLOURS = {"geotag": "ffd15f1f", "estimate": "ff0074d9", "accepted": "ff5f8700", "confirmed": "ff5f8700"}
# The default balloon would show the name and the data as HTML.
_STYLE = (
    '<Style id="{}"><IconStyle><color>{}</color></IconStyle>'
    "<BalloonStyle><text>$[description]</text></BalloonStyle></Style>\n"
)


def write_kml(places: pl.DataFrame, out: IO[bytes]) -> None:
    out.write(b'<?xml version="1.0" encoding="UTF-8"?>\n')
    out.write(b'<kml xmlns="http://www.opengis.net/kml/2.2"><Document><name>Photos placed by GeoPlace</name>\n')
    out.write("".join(_STYLE.format(*style) for style in _COLOURS.items()).encode())
    folders = {label: ~pl.col("vague") & (pl.col("source") == source) for source, label in SOURCE_LABELS.items()}
    for label, belongs in (folders | {"Too vague for a pin": pl.col("vague")}).items():
        if (members := places.filter(belongs)).height:
            out.write(f"<Folder><name>{label}</name>\n".encode())
            write_lines(members.select(_placemark()), out)
            out.write(b"</Folder>\n")
    out.write(b"</Document></kml>\n")


def _placemark() -> pl.Expr:
    # Viewers read a description as HTML and expand $[...] in it, so its text is escaped once for them and once for XML.
    html = pl.format("<b>{}</b><br/>{}", xml_text(name()), xml_text(summary())).str.replace_all(r"\$", "&#36;")
    data = [
        pl.format(f'<Data name="{column}"><value>{{}}</value></Data>', xml_text(value))
        for column, value in (
            ("id", pl.col("id")),
            ("source", pl.col("source")),
            ("radius_km", pl.col("radius_km").round(3).cast(pl.String)),
            ("place", pl.col("place")),
        )
    ]
    point = pl.format("<Point><coordinates>{},{}</coordinates></Point>", decimal("lon"), decimal("lat"))
    return pl.concat_str(
        pl.format("<Placemark><name>{}</name><description>{}</description>", xml_text(name()), xml_text(html)),
        pl.format("<TimeStamp><when>{}</when></TimeStamp>", when()),
        pl.format("<styleUrl>#{}</styleUrl><ExtendedData>", "source"),
        *data,
        pl.lit("</ExtendedData>"),
        pl.when(~pl.col("vague")).then(point),
        pl.lit("</Placemark>"),
        ignore_nulls=True,
    )
