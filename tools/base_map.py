"""Cut the offline base map in static/data/ from Natural Earth (public domain).

    pip install pyshp shapely
    python tools/base_map.py share/cartopy/shapefiles/natural_earth    # conda-forge's cartopy_offlinedata

Each layer is a list of [west, south, east, north, line], in thousandths of a degree. A line is written in the
characters of Google's polyline encoding.
"""

import argparse
import json
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import shapefile
import shapely

OUT = Path(__file__).resolve().parent.parent / "static" / "data"
STEPS_PER_DEGREE = 1000
# Layer: (shapefile, simplification in degrees, smallest extent kept in degrees).
MAPS = {
    "world": {
        "land": ("50m_land", 0.015, 0),
        "lakes": ("50m_lakes", 0.015, 0.3),
        "states": ("50m_admin_1_states_provinces_lakes", 0.03, 0.3),
        "borders": ("50m_admin_0_boundary_lines_land", 0.015, 0),
    },
    "world-detail": {
        "land": ("10m_land", 0.002, 0),
        "urban": ("10m_urban_areas", 0.008, 0.08),
        "lakes": ("10m_lakes", 0.003, 0),
        "rivers": ("10m_rivers_lake_centerlines", 0.008, 0.1),
        "roads": ("10m_roads", 0.012, 0.02),
        "borders": ("10m_admin_0_boundary_lines_land", 0.003, 0),
    },
}


def lines(path: Path, tolerance: float, smallest: float) -> Iterator[np.ndarray]:
    pieces = [
        shapely.LineString(part)
        for shape in shapefile.Reader(path, encodingErrors="replace").iterShapes()
        for part in np.split(np.array(shape.points), list(shape.parts)[1:])
        if len(part) > 1
    ]
    if "roads" in path.name:
        pieces = list(shapely.get_parts(shapely.line_merge(shapely.MultiLineString(pieces))))
    for piece in pieces:
        points = shapely.get_coordinates(piece.simplify(tolerance))
        if np.ptp(points, axis=0).max() >= smallest:
            yield np.round(points * STEPS_PER_DEGREE).astype(int)


def encode(points: np.ndarray) -> str:
    characters = []
    for step in np.diff(points, axis=0, prepend=0).ravel().tolist():
        value = ~(step << 1) if step < 0 else step << 1
        while value >= 32:
            characters.append(chr((32 | value & 31) + 63))
            value >>= 5
        characters.append(chr(value + 63))
    return "".join(characters)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    for name, layers in MAPS.items():
        data = {
            layer: [
                [*points.min(axis=0).tolist(), *points.max(axis=0).tolist(), encode(points)]
                for points in lines(next(folder.rglob(f"ne_{source}.shp")), tolerance, smallest)
            ]
            for layer, (source, tolerance, smallest) in layers.items()
        }
        (OUT / f"{name}.json").write_text(json.dumps(data, separators=(",", ":")), encoding="utf-8")


if __name__ == "__main__":
    main()
