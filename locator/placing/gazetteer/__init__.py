"""Named places: towns, countries, states, natural areas, airports and landmarks."""

from locator.placing.gazetteer.index import Gazetteer, Place, builtin_gazetteer

__all__ = ["Gazetteer", "Place", "builtin_gazetteer"]
