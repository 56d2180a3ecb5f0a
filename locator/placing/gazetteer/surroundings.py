"""What lies around each point on Earth: the nearest town, its metropolis, and how many people of what means."""

import numpy as np
from scipy import ndimage

from locator.placing import geo
from locator.placing.gazetteer.kinds import RASTER_ROWS

_METRO_SQUARES = 7
_HUBS_PER_LANGUAGE = 8


def town_rasters(lat: np.ndarray, lon: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Given towns from the most famous down: the raster of nearest towns, and each town's metropolis."""
    none = len(lat)
    squares = geo.raster_index(lat, lon, RASTER_ROWS)
    best = np.full((RASTER_ROWS, 2 * RASTER_ROWS), none, np.int32)
    np.minimum.at(best, squares, np.arange(none, dtype=np.int32))
    metro = ndimage.minimum_filter(best, _METRO_SQUARES, mode="wrap")[squares]
    margin = RASTER_ROWS // 6  # so that the search sees across 180°
    wrapped = np.pad(best, ((0, 0), (margin, margin)), mode="wrap")
    nearest = ndimage.distance_transform_edt(wrapped == none, return_distances=False, return_indices=True)
    return wrapped[tuple(nearest[:, :, margin:-margin])], metro


def density(lat: np.ndarray, lon: np.ndarray, weight: np.ndarray, scale_km: float) -> np.ndarray:
    """The weight within about `scale_km` of each point."""
    rows = min(int(geo.FARTHEST_KM / scale_km * 1.5), RASTER_ROWS)
    row, column = geo.raster_index(lat, lon, rows)
    totals = np.bincount(row * 2 * rows + column, weight, 2 * rows * rows).reshape(rows, -1).astype(np.float32)
    sigma = scale_km / (geo.FARTHEST_KM / rows) / 1.5
    return ndimage.gaussian_filter(totals, sigma, mode=("constant", "wrap"))[row, column] * (2 * np.pi * sigma**2)


def language_hubs(
    lat: np.ndarray, lon: np.ndarray, means: np.ndarray, shares: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """For each language, a few towns far apart that stand for where it is written, and the share of each.

    `shares` has shape (towns, languages). Both results have shape (languages, hubs).
    """
    vectors = geo.unit_vectors(lat, lon)
    squared = geo.squared_chords(vectors, vectors)
    near, same_region = 1 / (1 + squared / 60**2), 1 / (1 + (squared / 500**2) ** 2)
    hubs = np.zeros((shares.shape[1], _HUBS_PER_LANGUAGE), np.int32)
    weights = np.zeros(hubs.shape, np.float32)
    for language, share in enumerate(shares.T):
        left = (means * share / max(means @ share, 1e-9)).astype(np.float32)
        for rank in range(_HUBS_PER_LANGUAGE):
            hubs[language, rank] = hub = ((near @ left) * left**0.2).argmax()
            weights[language, rank] = same_region[hub] @ left
            left = left * (1 - same_region[hub])
    return hubs, weights
