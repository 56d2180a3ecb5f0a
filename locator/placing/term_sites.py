"""The few spots at which each term of a corpus gathers, with owners counted and not photos."""

import numpy as np

from locator.placing import geo, grid
from locator.placing.arrays import best_of_groups, first_of_run

SITES_PER_TERM = 6
# Cells about 1.2, 10, 80 and 600 km high.
DEPTHS = (14, 11, 8, 5)
_CODE_BITS = 2 * grid.DEPTH


def _run_totals(keys: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """For each row, the weight of its whole run of equal keys."""
    run = np.cumsum(first_of_run(keys)) - 1
    return np.bincount(run, weights)[run]


def background_shares(codes: np.ndarray, owner_share: np.ndarray) -> np.ndarray:
    """For each photo, the share of all owners in its cell at each of DEPTHS."""
    everyone = np.stack([_run_totals(grid.first_code(codes, depth), owner_share) for depth in DEPTHS], axis=1)
    return (everyone / owner_share.sum()).astype(np.float32)


def term_sites(
    term: np.ndarray,
    photo: np.ndarray,
    share: np.ndarray,
    codes: np.ndarray,
    vectors: np.ndarray,
    background: np.ndarray,
) -> dict[str, np.ndarray]:
    """Sites by term, strongest first.

    `term`, `photo` and `share` have one entry for each pair of a term and a photo, sorted by both; the shares of one
    owner's photos with one term sum to 1. `codes` (sorted), `vectors` and `background` have one for each photo.
    `site_owners` and `site_background` have a column for each of DEPTHS: the term's owners, and all owners' share.
    """
    keys = term << _CODE_BITS | codes[photo]
    first = np.flatnonzero(first_of_run(keys))
    spots, weight = keys[first], np.add.reduceat(share, first)
    owners = np.stack([_run_totals(grid.first_code(spots, depth), weight) for depth in DEPTHS], axis=1)
    # The best spot of each 10 km cell stands for it, and a strong region's lesser spots yield to other regions.
    strength = owners @ np.array([1, 0.5, 0.2, 0.05])
    strength[strength < _run_maxima(grid.first_code(spots, DEPTHS[1]), strength) * 0.6] = 0
    alive = np.flatnonzero(strength)
    best, rank = best_of_groups(grid.first_code(spots[alive], DEPTHS[2]), strength[alive], SITES_PER_TERM - 1)
    alive = alive[best]
    chosen = alive[best_of_groups(spots[alive] >> _CODE_BITS, strength[alive] / (1 + rank), SITES_PER_TERM)[0]]

    middles = np.stack([np.add.reduceat(vectors[photo, axis] * share, first)[chosen] for axis in range(3)], axis=1)
    lat, lon = geo.lat_lon(middles)
    return {
        "site_sizes": np.bincount(spots[chosen] >> _CODE_BITS),
        "site_lat": lat.astype(np.float32),
        "site_lon": lon.astype(np.float32),
        "site_owners": owners[chosen].astype(np.float32),
        "site_background": background[photo[first[chosen]]],
    }


def _run_maxima(keys: np.ndarray, values: np.ndarray) -> np.ndarray:
    first = first_of_run(keys)
    return np.maximum.reduceat(values, np.flatnonzero(first))[np.cumsum(first) - 1]
