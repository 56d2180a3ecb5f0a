"""The geographic spread of terms (Hauff and Houben, slides 11 and 12)."""

import numpy as np

from locator.placing import geo
from locator.placing.arrays import find, first_of_run

_ROWS, _COLUMNS = 180, 360
_SQUARES = 1 << 16


def spread_scores(term: np.ndarray, lat: np.ndarray, lon: np.ndarray, term_count: int) -> np.ndarray:
    """For each term: edge-connected groups of occupied 1° squares ÷ photos in the fullest square.

    The arguments have one entry for each pair of a term and a photo that has it.
    """
    from scipy.sparse import coo_array, csgraph

    row, column = geo.raster_index(lat, lon, _ROWS)
    pairs = np.sort(term.astype(np.int64) * _SQUARES + row * _COLUMNS + column)
    first = np.flatnonzero(first_of_run(pairs))
    squares, photos = pairs[first], np.diff(first, append=len(pairs))
    at_date_line = squares % _SQUARES % _COLUMNS == _COLUMNS - 1
    east = find(squares, squares + np.where(at_date_line, 1 - _COLUMNS, 1))
    north = find(squares, squares + _COLUMNS)
    source, target = np.tile(np.arange(len(squares)), 2), np.concatenate([east, north])
    edges = source[target >= 0], target[target >= 0]
    graph = coo_array((np.ones(len(edges[0]), bool), edges), shape=(len(squares), len(squares)))
    group_count, group = csgraph.connected_components(graph, directed=False)
    term_of_group, fullest = np.zeros(group_count, np.int64), np.ones(term_count, np.int64)
    term_of_group[group] = squares // _SQUARES
    np.maximum.at(fullest, squares // _SQUARES, photos)
    return np.bincount(term_of_group, minlength=term_count) / fullest
