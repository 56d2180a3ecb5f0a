"""The ranker's answer is a mixture: each candidate, spread out by each of several distances.

A component of spread s has P(distance ≤ r) = 1 − (1 + r²/s²)⁻³. Point, radius and regions follow from it.
"""

from dataclasses import dataclass

import numpy as np

from locator.placing import geo, grid
from locator.placing.fusion.candidates import Candidates
from locator.placing.fusion.networks import SCALES_KM, log_odds
from locator.placing.fusion.sites import Group
from locator.placing.results import RADIUS_COVERAGE

SPREADS_KM = np.array([0.8, 2.6, 8, 24, 70, 200, 550, 1500, 4000, 11000], np.float32)
# A component's typical squared distance from its centre, and a floor, as errors of about a kilometre are all alike.
_BLUR = 0.22 * SPREADS_KM**2 + 1.5
_WORTH_MOVING_KM = 0.2
_SMALLEST_RADIUS_KM = 0.3
_SMALLEST_REGION = 0.005
_RADIUS_PER_SPREAD = ((1 - RADIUS_COVERAGE) ** (-1 / 3) - 1) ** 0.5
_RELIABLE_LOG_ODDS = {3: 1.2, 4: 1.5}  # by scale: a region, and a country
_BOOST, _HEDGE = 1.3, 0.5
# The spread that stands for each of a site's bands of distance.
_BAND_SPREADS = [0, 2, 3, 5, 7, 9]
_TRUST_IN_VAGUE_GEOTAG = 0.95


def share_within(squared_km: np.ndarray) -> np.ndarray:
    """For each spread (the last axis), the probability of a squared distance up to the one given."""
    ratio = SPREADS_KM**2 / (SPREADS_KM**2 + squared_km)
    return 1 - ratio * ratio * ratio


def hedged(mixture: np.ndarray, candidates: Candidates) -> np.ndarray:
    """Let a reliable site have its own say, on which area it is and on how vague its candidate is.

    The ranker has seen few whole libraries. Alone, it favours the countries that their owners live in.
    """
    vectors = geo.unit_vectors(candidates.lat, candidates.lon)
    squared, lead = geo.squared_chords(vectors, vectors), np.float32(0)
    # Home is reliable because most days are spent there, which must not drown out the signs of a trip.
    heard = candidates.present & (candidates.group != Group.HOME)
    for scale, reliable in _RELIABLE_LOG_ODDS.items():
        surest = ((squared < SCALES_KM[scale] ** 2) * (candidates.within[..., scale] * heard)[:, None]).max(axis=2)
        lead = np.maximum(lead, log_odds(surest) - reliable)
    mixture = mixture * np.exp(_BOOST * lead)[..., None]
    mixture /= mixture.sum(axis=(1, 2), keepdims=True)
    say = _HEDGE * candidates.within[..., 3:4] ** 4
    bands = np.diff(candidates.within, axis=2, prepend=np.float32(0), append=np.float32(1))
    result = mixture * (1 - say)
    result[..., _BAND_SPREADS] += say * mixture.sum(axis=2, keepdims=True) * bands
    return result


def confined(mixture: np.ndarray, candidates: Candidates, geotag: np.ndarray, accuracy_km: np.ndarray) -> np.ndarray:
    """The mixtures of photos whose own geotag, though vague, says which region or country they are in."""
    km = geo.chord_km(geo.unit_vectors(candidates.lat, candidates.lon), geotag[:, None])
    reach = accuracy_km[:, None, None] / _RADIUS_PER_SPREAD
    kept = mixture / (1 + (np.hypot(km[..., None], SPREADS_KM) / reach) ** 4)
    # The geotag is a candidate too, and takes the belief that lay outside it.
    spread = np.abs(np.log(SPREADS_KM / reach[:, 0])).argmin(axis=1)
    own = np.where(candidates.present, km, np.inf).argmin(axis=1)
    kept[np.arange(len(kept)), own, spread] += _TRUST_IN_VAGUE_GEOTAG * (1 - kept.sum(axis=(1, 2)))
    return kept + mixture * (1 - kept.sum(axis=(1, 2), keepdims=True))


@dataclass(frozen=True)
class Regions:
    """Arrays with an entry for each region of each photo."""

    photo: np.ndarray
    candidate: np.ndarray
    probability: np.ndarray
    radius_km: np.ndarray
    bounds: np.ndarray


class Belief:
    """`point` has the least expected log error, and `best` is the candidate that it started from."""

    def __init__(self, candidates: Candidates, mixture: np.ndarray) -> None:
        self.candidates, self.mixture = candidates, mixture
        self._vectors = geo.unit_vectors(candidates.lat, candidates.lon)
        self._squared = geo.squared_chords(self._vectors, self._vectors)
        self._photos = np.arange(len(mixture))
        loss = np.zeros(mixture.shape[:2], np.float32)
        for spread, blur in enumerate(_BLUR):
            loss += (np.log(self._squared + blur) @ np.ascontiguousarray(mixture[:, :, spread, None]))[..., 0]
        self.best = np.where(candidates.present, loss, np.inf).argmin(axis=1)
        start = point = self._vectors[self._photos, self.best]
        for _ in range(3):  # reweighted means descend the same loss
            weights = (mixture / (self._squared_from(point)[..., None] + _BLUR)).sum(axis=2)
            point = np.einsum("ij,ijk->ik", weights, self._vectors)
            point /= np.linalg.norm(point, axis=1, keepdims=True)
        # A real spot, such as a neighbour's geotag, is worth more to its owner than a few metres.
        self.point = np.where(geo.chord_km(point, start)[:, None] > _WORTH_MOVING_KM, point, start)

    def _squared_from(self, point: np.ndarray) -> np.ndarray:
        return geo.squared_chords(self._vectors, point[:, None])[..., 0]

    def radius_km(self) -> np.ndarray:
        return _radius(self.mixture, self._squared_from(self.point), RADIUS_COVERAGE)

    def regions(self, most: int) -> Regions:
        """Candidates that say the same thing merge. Each region is a quadtree cell about as large as it is vague."""
        candidates, photos = self.candidates, self._photos[:, None]
        local = self.mixture[:, :, :-1]  # the widest spread says only "somewhere else"
        mass = local.sum(axis=2)
        extent = _RADIUS_PER_SPREAD * np.exp(local @ np.log(SPREADS_KM[:-1]) / np.maximum(mass, 1e-30))
        strength = np.where(candidates.present, mass, -1)
        strength[self._photos, self.best] = 2
        codes, depth = grid.z_codes(candidates.lat, candidates.lon), grid.depth_for(extent)
        # Axis 1 is the candidate that may join, and axis 2 the one that it may join.
        same_cell = grid.first_code(codes[:, :, None], depth[:, None]) == grid.first_code(codes, depth)[:, None]
        joins = (same_cell | (self._squared <= extent[:, None] ** 2)) & (extent[:, None] <= 3 * extent[:, :, None])
        head = np.where(joins, strength[:, None], -2).argmax(axis=2)
        for _ in range(3):
            head = head[photos, head]
        members = head[:, None] == np.arange(head.shape[1])[:, None]
        probability = (members * mass[:, None]).sum(axis=2)
        order = np.argsort(-probability, axis=1, kind="stable")[:, :most]
        photo, rank = np.nonzero((probability[photos, order] >= _SMALLEST_REGION) | (np.arange(order.shape[1]) == 0))
        at = photo, order[photo, rank]
        radius = np.maximum(extent[at], _SMALLEST_RADIUS_KM)
        return Regions(photo, at[1], probability[at], radius, grid.cell_bounds(codes[at], depth[at]))


def _radius(mixture: np.ndarray, squared: np.ndarray, coverage: float) -> np.ndarray:
    """By bisection on the logarithm. `squared` is each candidate's squared distance from the point."""
    low = np.full(len(mixture), np.log(_SMALLEST_RADIUS_KM), np.float32)
    step = np.float32(np.log(2 * geo.EARTH_RADIUS_KM / _SMALLEST_RADIUS_KM))
    for _ in range(10):
        step /= 2
        beyond = np.maximum(np.exp(2 * (low + step))[:, None] - squared, 0)
        covered = np.einsum("ijk,ijk->i", mixture, share_within(beyond[..., None]))
        low += step * (covered < coverage)
    return geo.arc_km(np.exp(low + step))
