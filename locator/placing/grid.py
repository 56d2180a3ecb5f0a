"""The adaptive quadtree over the latitude/longitude rectangle.

Positions become Z-order codes. In that order every cell, at any depth, is one run of photos.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from locator.placing import geo
from locator.placing.arrays import first_of_run

DEPTH = 14  # the first depth at which half a cell's height, 90° / 2^depth, is at most 0.01°
_SPACED_BITS = sum(((np.arange(1 << DEPTH) >> bit) & 1) << (2 * bit) for bit in range(DEPTH))


def z_codes(lat: ArrayLike, lon: ArrayLike) -> np.ndarray:
    side = 1 << DEPTH
    row = np.clip(((np.asarray(lat) + 90) * (side / 180)).astype(np.int64), 0, side - 1)
    column = ((np.asarray(lon) + 180) * (side / 360)).astype(np.int64) % side
    return np.take(_SPACED_BITS, row) << 1 | np.take(_SPACED_BITS, column)


def first_code(codes: np.ndarray, depth: np.ndarray | int) -> np.ndarray:
    """The first code of the cell at `depth` that holds each code."""
    shift = 2 * (DEPTH - np.asarray(depth, np.int64))
    return codes >> shift << shift


def cell_bounds(codes: np.ndarray, depth: np.ndarray) -> np.ndarray:
    """South, west, north and east, shape (..., 4), of the cell at `depth` that holds each code."""
    first = first_code(codes, depth)
    row, column = (np.searchsorted(_SPACED_BITS, first >> axis & 0x55555555) / (1 << DEPTH) for axis in (1, 0))
    size = 0.5**depth
    return np.stack([row * 180 - 90, column * 360 - 180, (row + size) * 180 - 90, (column + size) * 360 - 180], axis=-1)


def depth_for(radius_km: np.ndarray) -> np.ndarray:
    """The depth whose cells are about twice that radius high."""
    return np.clip(np.rint(np.log2(geo.FARTHEST_KM / (2 * np.maximum(radius_km, 0.1)))), 1, DEPTH).astype(np.int64)


def default_cell_size(photos: int) -> int:
    """200 up to half a million photos, rising to the paper's 5,000 at its 3.2 million."""
    return int(np.interp(photos, [500_000, 3_200_000], [200, 5000]))


@dataclass(frozen=True)
class Grid:
    """The cells that hold training photos, in Z-order."""

    codes: np.ndarray  # each cell's first code
    depths: np.ndarray
    counts: np.ndarray

    @classmethod
    def split(cls, sorted_codes: np.ndarray, cell_size: int) -> "Grid":
        """Split every cell with more than `cell_size` photos in four, down to the finest depth."""
        leaves = []
        cells = np.zeros(1, np.int64)
        for depth in range(DEPTH + 1):
            span = 4 ** (DEPTH - depth)
            counts = np.searchsorted(sorted_codes, cells + span) - np.searchsorted(sorted_codes, cells)
            full = (counts > cell_size) & (depth < DEPTH)
            leaf = ~full & (counts > 0)
            leaves.append((cells[leaf], np.full(leaf.sum(), depth), counts[leaf]))
            cells = (cells[full, None] + np.arange(4) * (span // 4)).ravel()
        codes, depths, counts = map(np.concatenate, zip(*leaves, strict=True))
        order = np.argsort(codes)
        return cls(codes[order], depths[order], counts[order])

    def __len__(self) -> int:
        return len(self.codes)

    @cached_property
    def bounds(self) -> np.ndarray:
        return cell_bounds(self.codes, self.depths)

    @cached_property
    def starts(self) -> np.ndarray:
        """Each cell's first training photo, with the end as the last."""
        return np.concatenate([[0], np.cumsum(self.counts)])

    def cell_of(self, codes: np.ndarray) -> np.ndarray:
        """-1 where there was no training photo."""
        cell = np.searchsorted(self.codes, codes, side="right") - 1
        return np.where(first_code(codes, self.depths[cell]) == self.codes[cell], cell, -1)

    def in_view(
        self, south: float, west: float, north: float, east: float, limit: int
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Bounds, photo counts and numbers of the cells in view. Past `limit` the smallest merge, with number -1."""
        cells = np.flatnonzero(geo.in_view(tuple(self.bounds.T), south, west, north, east))
        for deepest in range(DEPTH, -1, -1):
            depths = np.minimum(self.depths[cells], deepest)
            first = np.flatnonzero(first_of_run(first_code(self.codes[cells], depths)))
            if len(first) <= limit:
                break
        shown = cells[first]
        counts = np.add.reduceat(self.counts[cells], first) if len(first) else first
        return cell_bounds(self.codes[shown], depths[first]), counts, np.where(self.depths[shown] > deepest, -1, shown)
