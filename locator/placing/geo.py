"""Geometry on the sphere. Positions are averaged and compared as unit vectors, so 180° and the poles are ordinary."""

import numpy as np
from numpy.typing import ArrayLike

EARTH_RADIUS_KM = 6371.0
FARTHEST_KM = float(np.pi * EARTH_RADIUS_KM)
KM_PER_DEGREE = FARTHEST_KM / 180


def unit_vectors(lat: ArrayLike, lon: ArrayLike) -> np.ndarray:
    """Shape (..., 3)."""
    lat, lon = np.radians(np.asarray(lat, float)), np.radians(np.asarray(lon, float))
    ring = np.cos(lat)
    return np.stack([ring * np.cos(lon), ring * np.sin(lon), np.sin(lat)], axis=-1)


def lat_lon(vectors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The direction of vectors of any length."""
    x, y, z = np.moveaxis(vectors, -1, 0)
    return np.degrees(np.arctan2(z, np.hypot(x, y))), np.degrees(np.arctan2(y, x))


def arc_km(chord_km: ArrayLike) -> np.ndarray:
    """The way over the surface between points that lie `chord_km` apart in a straight line."""
    return 2 * EARTH_RADIUS_KM * np.arcsin(np.minimum(np.asarray(chord_km) / (2 * EARTH_RADIUS_KM), 1))


def chord_km(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    difference = a - b
    return EARTH_RADIUS_KM * np.sqrt(np.einsum("...i,...i->...", difference, difference))


def distance_km(lat1: ArrayLike, lon1: ArrayLike, lat2: ArrayLike, lon2: ArrayLike) -> np.ndarray:
    return arc_km(chord_km(unit_vectors(lat1, lon1), unit_vectors(lat2, lon2)))


def squared_chords(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Squared straight-line km between all pairs of unit vectors: (..., m, 3) and (..., n, 3) give (..., m, n).

    The product needs double precision: in single, everything within 2 km would look alike.
    """
    squared = a @ np.swapaxes(b, -1, -2)
    np.subtract(1, squared, out=squared)
    result = squared.astype(np.float32)
    result *= np.float32(2 * EARTH_RADIUS_KM**2)
    return np.abs(result, out=result)


def centre(lat: ArrayLike, lon: ArrayLike) -> tuple[float, float]:
    mean_lat, mean_lon = lat_lon(unit_vectors(lat, lon).reshape(-1, 3).sum(axis=0))
    return float(mean_lat), float(mean_lon)


def in_view(
    bounds: tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray], south: float, west: float, north: float, east: float
) -> np.ndarray:
    """Which (south, west, north, east) boxes touch a map view, whose longitudes may run past ±180°."""
    box_south, box_west, box_north, box_east = bounds
    width = east - west if east >= west else east - west + 360
    starts_inside = (box_west - west) % 360 <= width
    covers_start = (west - box_west) % 360 <= box_east - box_west
    return (box_north >= south) & (box_south <= north) & (starts_inside | covers_start)


def raster_index(lat: ArrayLike, lon: ArrayLike, rows: int) -> tuple[np.ndarray, np.ndarray]:
    """Row (from the south) and column (from the west) in a world raster of `rows` by twice as many square cells."""
    row = np.clip(((np.asarray(lat) + 90) * (rows / 180)).astype(np.int64), 0, rows - 1)
    return row, ((np.asarray(lon) + 180) * (rows / 180)).astype(np.int64) % (2 * rows)
