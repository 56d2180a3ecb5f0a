"""The results that Hauff and Houben published (SIGIR 2012, slides 15 to 17)."""

from typing import NamedTuple


class Row(NamedTuple):
    label: str
    within: tuple[float, ...]  # percent, for each of THRESHOLDS_KM
    median_km: int
    terms: int | None = None  # unique query terms, where the slides give them


THRESHOLDS_KM = (1, 10, 50, 1000)
ROWS = (
    Row("Baseline", (7.5, 27.9, 34.9, 42.3), 2513, 5600),
    Row("Spread filter", (7.2, 35.0, 48.6, 61.4), 61, 466),
    Row("Population prior", (7.1, 34.7, 48.4, 70.4), 62),
    Row("Tweets only", (4.3, 16.9, 25.2, 41.8), 1974),
    Row("±2 days", (9.0, 38.2, 54.7, 71.2), 22),
    Row("±20 days", (8.3, 36.7, 53.6, 70.8), 27),
    Row("±2 days, population", (9.0, 37.9, 54.6, 76.0), 21),
)
