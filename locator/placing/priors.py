"""The paper's region priors, as weights for each cell."""

import numpy as np

from locator.placing import geo
from locator.placing.grid import Grid, z_codes
from locator.placing.storage import DATA


def population_prior(grid: Grid, lat: np.ndarray, lon: np.ndarray, population: np.ndarray) -> np.ndarray:
    """1 + the people who live in the cell's towns."""
    cell = grid.cell_of(z_codes(lat, lon))
    return 1 + np.bincount(cell[cell >= 0], population[cell >= 0], len(grid))


def koppen_classes() -> np.ndarray:
    """A world raster, with 0 for the sea."""
    with np.load(DATA / "koppen.npz") as file:
        return file["classes"]


def climate_prior(grid: Grid, lat: np.ndarray, lon: np.ndarray, classes: np.ndarray) -> np.ndarray:
    """Training photos per km² of the cell's climate class, which is the class of most of its photos on land.

    `lat` and `lon` are the training photos', in the grid's order.
    """
    rows, class_count = len(classes), int(classes.max()) + 1
    square_km2 = (geo.KM_PER_DEGREE * 180 / rows) ** 2 * np.cos(np.radians((np.arange(rows) + 0.5) * 180 / rows - 90))
    area = square_km2 @ np.array([np.bincount(row, minlength=class_count) for row in classes])
    photo_class = classes[geo.raster_index(lat, lon, rows)]
    density = np.bincount(photo_class, minlength=class_count) / np.maximum(area, 1)
    cell = np.repeat(np.arange(len(grid)), grid.counts)
    votes = np.bincount(cell * class_count + photo_class, minlength=len(grid) * class_count).reshape(len(grid), -1)
    on_land = votes[:, 1:].any(axis=1)
    return density[np.where(on_land, 1 + votes[:, 1:].argmax(axis=1), 0)]
