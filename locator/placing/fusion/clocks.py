"""Cameras show local time and posts carry UTC. The two meet in the time zone of the place in question."""

import numpy as np
import polars as pl

from locator.placing.arrays import first_of_run
from locator.placing.gazetteer import Gazetteer
from locator.placing.timeline import DAY, EPOCH, Timeline, moments

_RHYTHM_DAYS = (2, 120)


def zone_offsets(gazetteer: Gazetteer, place: np.ndarray, seconds: np.ndarray) -> np.ndarray:
    """Seconds by which each place's clocks were ahead of UTC at each moment."""
    zone = gazetteer["zone"][place]
    order = np.argsort(zone, kind="stable")
    offsets = np.zeros(len(place), np.int64)
    for rows in np.split(order, np.flatnonzero(first_of_run(zone[order])))[1:]:
        utc = pl.Series((seconds[rows] - EPOCH) * 1000).cast(pl.Datetime("ms", "UTC"))
        try:
            local = utc.dt.convert_time_zone(gazetteer.zones[zone[rows[0]]]).dt.replace_time_zone(None)
            offsets[rows] = local.dt.epoch("s").to_numpy() + EPOCH - seconds[rows]
        except pl.exceptions.ComputeError:  # a zone newer than Polars' tables; the sun is near enough
            offsets[rows] = gazetteer["lon"][place[rows]] * DAY / 360
    return offsets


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
