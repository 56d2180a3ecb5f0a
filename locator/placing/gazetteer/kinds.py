from enum import IntEnum


class Kind(IntEnum):
    TOWN = 0
    COUNTRY = 1
    STATE = 2
    CONTINENT = 3
    HUB = 4  # the main town of an area, standing for that area under its names
    ISLAND = 5
    LAND = 6
    WATER = 7
    AIRPORT = 8
    PARK = 9
    NATURE = 10
    SIGHT = 11
    VENUE = 12
    CAMPUS = 13
    DISTRICT = 14
    REGION = 15
    EVENT = 16
    TEAM = 17
    NICKNAME = 18


class NameType(IntEnum):
    MAIN = 0
    OTHER = 1
    CODE = 2  # LAX, TX: counts only in capitals or as a whole tag
    DEMONYM = 3


# These lend a position, but their name is not what one would call the place.
UNNAMED_KINDS = (Kind.HUB, Kind.EVENT, Kind.TEAM, Kind.NICKNAME)
# The nearest town, and the wealth around it, are kept on a raster of 0.1° squares.
RASTER_ROWS = 1800
