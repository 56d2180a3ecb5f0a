"""Town labels as static/js/map/towns.js draws them."""

from collections.abc import Iterable
from typing import Any

from locator.placing.gazetteer import Place

MAJOR_POPULATION = 500_000


def town_labels(towns: Iterable[Place]) -> list[dict[str, Any]]:
    return [
        {"name": town.name, "lat": town.lat, "lon": town.lon, "major": town.population >= MAJOR_POPULATION}
        for town in towns
    ]
