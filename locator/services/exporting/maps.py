"""The map view and a photo's view as saved files, drawn by the same modules as the pages."""

import json
import re
from functools import cache
from pathlib import Path, PurePosixPath
from posixpath import normpath
from typing import IO, Any

import numpy as np
import polars as pl
from django.contrib.staticfiles import finders

from locator.formats.writers.places import SOURCE_LABELS, name, when
from locator.formats.writers.saved_map import Assets, write_map
from locator.placing.gazetteer import builtin_gazetteer
from locator.services.exporting.selection import Selection, is_pinned
from locator.services.towns import town_labels

# A saved map has the whole world in outline. Around its busiest squares it also has roads, rivers and small towns.
SQUARE_DEGREES = 1
MOST_SQUARES = 150
TOWNS_IN_THE_WORLD = 800
TOWNS_IN_A_SQUARE = 40
_LOCAL_LAYERS = ("urban", "lakes", "rivers", "roads")
_STEPS_PER_DEGREE = 1000  # of the base map's boxes
_IMPORT = re.compile(r'\bfrom "(\.[^"]+)"')


def write_library_map(selection: Selection, out: IO[bytes]) -> None:
    pins = selection.to_look_at().filter(is_pinned())
    photos = pins.select(
        pl.col("lat", "lon").round(5),
        pl.col("radius_km").round_sig_figs(2),
        "source",
        "place",
        name().alias("name"),
        when().str.head(16).str.replace("T", " ").alias("taken"),
    )
    data = {
        "photos": photos.to_dict(as_series=False),
        "labels": SOURCE_LABELS,
        "unpinned": selection.rows.height - pins.height,
        **_base_map(pins.select("lat", "lon")),
    }
    write_map("My photos", data, _assets("library-map.js", "vendor/supercluster/supercluster.min.js"), out)


def write_photo_map(title: str, view: dict[str, Any], out: IO[bytes]) -> None:
    """`view` holds the place, estimate, regions and truth of `explaining.photo_view`, with their labels."""
    spots = [(spot["lat"], spot["lon"]) for spot in (view["place"], *view["regions"]) if spot.get("lat") is not None]
    data = view | _base_map(pl.DataFrame(spots, {"lat": pl.Float64, "lon": pl.Float64}, orient="row"))
    write_map(title, data, _assets("photo-map.js", "vendor/leaflet.heat/leaflet-heat.js"), out)


def _base_map(spots: pl.DataFrame) -> dict[str, Any]:
    corners = spots.select(pl.all() // SQUARE_DEGREES * SQUARE_DEGREES).group_by("lat", "lon").len()
    busiest = corners.sort("len", "lat", "lon", descending=True).head(MOST_SQUARES).select("lat", "lon").rows()
    squares = [(lat, lon, lat + SQUARE_DEGREES, lon + SQUARE_DEGREES) for lat, lon in busiest]

    gazetteer = builtin_gazetteer()
    towns = set(gazetteer.towns_in_view(-90, -180, 90, 180, TOWNS_IN_THE_WORLD))
    for square in squares:
        towns.update(gazetteer.towns_in_view(*square, TOWNS_IN_A_SQUARE))
    labels = town_labels(sorted(towns, key=lambda town: (-town.population, town.name)))
    detail = {
        layer: _near(shapes, squares) if layer in _LOCAL_LAYERS else shapes
        for layer, shapes in json.loads(_static("data/world-detail.json")).items()
    }
    return {"world": json.loads(_static("data/world.json")), "detail": detail, "towns": labels}


def _near(shapes: list[list[Any]], squares: list[tuple[float, float, float, float]]) -> list[list[Any]]:
    west, south, east, north = np.array([shape[:4] for shape in shapes]).T / _STEPS_PER_DEGREE
    near = np.zeros(len(shapes), bool)
    margin = 2 * SQUARE_DEGREES
    for bottom, left, top, right in squares:
        near |= (north > bottom - margin) & (south < top + margin) & (east > left - margin) & (west < right + margin)
    return [shapes[index] for index in np.flatnonzero(near)]


@cache
def _assets(entry: str, plugin: str) -> Assets:
    modules: dict[str, str] = {}

    def gather(path: str) -> str:
        """Relative imports do not work inside one file, so each module goes by its path."""
        if path not in modules:
            modules[path] = ""
            folder = PurePosixPath(path).parent
            modules[path] = _IMPORT.sub(lambda found: f'from "{gather(normpath(folder / found[1]))}"', _static(path))
        return path

    styles = [_static(path) for path in ("leaflet/leaflet.css", "css/map.css", "css/saved-map.css")]
    return Assets(styles, [_static("leaflet/leaflet.js"), _static(plugin)], modules, gather(f"js/export/{entry}"))


def _static(path: str) -> str:
    text = Path(str(finders.find(path))).read_text(encoding="utf-8")
    return text.partition("//# sourceMappingURL")[0]
