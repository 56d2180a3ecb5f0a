"""Cameras show local time and posts carry UTC. The two meet in the time zone of the place in question."""

import numpy as np

from locator.placing.gazetteer import Gazetteer, zones
from locator.placing.timeline import DAY, EPOCH, Timeline, moments

_RHYTHM_DAYS = (2, 120)


def zone_offsets(gazetteer: Gazetteer, place: np.ndarray, seconds: np.ndarray) -> np.ndarray:
    """Seconds by which each place's clocks were ahead of UTC at each moment."""
    table = gazetteer["zone_offsets"]
    day = (seconds - EPOCH) // DAY - int(zones.FIRST_DAY.timestamp()) // DAY
    return table[gazetteer["zone"][place], day.clip(0, table.shape[1] - 1)].astype(np.int64) * zones.STEP_SECONDS


class Rhythm:
    """People post while they are awake, so the hours of their posts hint at their longitude."""

    def __init__(self, timeline: Timeline) -> None:
        timed = timeline.post("doubt") == 0
        seconds = timeline.post("seconds")[timed]
        self._timeline, self._moments = timeline, moments(timeline.post("person")[timed], seconds)
        self._sums = np.concatenate([[0], np.cumsum(np.exp(2j * np.pi * (seconds % DAY) / DAY))])

    def features(self, rows: np.ndarray, lon: np.ndarray) -> list[np.ndarray]:
        """The mean hour of the posts around each photo on the clock at each candidate, as a point in the plane."""
        person, seconds = self._timeline.photo("person")[rows], self._timeline.photo("seconds")[rows]
        turn, features = np.exp(1j * np.radians(lon)), []
        for days in _RHYTHM_DAYS:
            first, end = (
                np.searchsorted(self._moments, moments(person, seconds + side * days * DAY)) for side in (-1, 1)
            )
            mean = ((self._sums[end] - self._sums[first]) / (end - first + 8))[:, None] * turn
            features += [mean.real, mean.imag]
        return features
