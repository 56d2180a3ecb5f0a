"""Where the invented traveller went, a stop a day, and what they wrote there."""
# ruff: noqa: E501

from datetime import datetime
from typing import NamedTuple


class Stop(NamedTuple):
    lat: float
    lon: float
    scene: str
    title: str = ""
    tags: str = ""
    post: str = ""


class Trip(NamedTuple):
    album: str
    start: datetime
    utc_offset: int  # hours
    has_gps: bool
    plan: str  # a post from home, weeks before
    stops: list[Stop]
    country_pin: tuple[float, float] | None = None  # a geotag dropped on the whole country


HOME = [
    Stop(51.449, -2.601, "town", "Harbourside on a Saturday", "bristol,harbour"),
    Stop(51.472, -2.575, "forest", "First courgettes", "allotment"),
    Stop(51.455, -2.628, "hills", "Clifton Suspension Bridge", "bristol,clifton,bridge"),
    Stop(51.472, -2.575, "forest", "Weeding again", "allotment"),
    Stop(51.381, -2.359, "town", "An afternoon in Bath", "bath,somerset"),
]
TRIPS = [
    Trip(
        "Portugal 2012", datetime(2012, 5, 3), 1, False, "Flights booked. Can't wait for Lisbon next month",
        [
            Stop(38.711, -9.130, "town", "Alfama rooftops", "lisbon,alfama,portugal", "Just landed in Lisbon. So much light"),
            Stop(38.714, -9.139, "town", "Tram 28", "tram", "Third custard tart of the day & no regrets"),
            Stop(38.692, -9.216, "coast", "The tower at Belém", "belém,lisboa"),
            Stop(38.797, -9.390, "forest", "Palace in the mist", "", "Day trip: walking up through the woods in Sintra"),
            Stop(38.697, -9.421, "coast", "", "cascais,beach"),
            Stop(41.141, -8.613, "town", "Ribeira", "porto,douro", "Arrived in Porto by train, legs still on hill duty"),
        ],
    ),
    Trip(
        "August weekend", datetime(2012, 8, 17), 1, False, "Anyone know a cheap room for the festival?",
        [
            Stop(55.950, -3.190, "city", "Queue for the show", "", "In Edinburgh for the weekend, four shows before tea"),
            Stop(55.944, -3.162, "hills", "Top of the hill", "", "Windy up here above Edinburgh"),
        ],
    ),
    Trip(
        "Morocco", datetime(2013, 2, 20), 0, True, "Dreaming of somewhere warm",
        [
            Stop(31.626, -7.989, "town", "The square at dusk", "marrakech,morocco", "Hello from Marrakesh. Lost already"),
            Stop(30.919, -6.893, "desert", "Kasbah", "ouarzazate", "Over the Atlas by bus, now in Ouarzazate"),
            Stop(31.099, -4.011, "desert", "Dunes", "merzouga,sahara"),
            Stop(31.513, -9.770, "coast", "Blue boats", "", "Grilled sardines at the port in Essaouira"),
        ],
    ),
    Trip(
        "North of the Arctic Circle", datetime(2013, 7, 8), 2, True, "Do I need gloves in Norway in July?",
        [
            Stop(69.649, 18.955, "mountains", "Midnight sun", "tromsø,norway", "Landed in Tromsø and the sun will not set"),
            Stop(68.234, 14.568, "coast", "Drying racks", "svolvær,lofoten", "Off the ferry in Svolvær"),
            Stop(68.147, 13.611, "mountains", "", "lofoten"),
            Stop(67.932, 13.089, "mountains", "Red cabins", "reine,lofoten", "Best view I have ever had with a sandwich"),
            Stop(67.280, 14.405, "coast", "", "", "Waiting for the night train in Bodø"),
        ],
    ),
    Trip(
        "Japan in spring", datetime(2014, 3, 29), 9, True, "Learning to count to ten before Japan",
        [
            Stop(35.659, 139.700, "city", "Shibuya crossing", "東京,tokyo,japan", "Jet-lagged and wide awake in Tokyo"),
            Stop(35.715, 139.774, "forest", "Blossom picnic", "sakura", "Everyone in Tokyo is sitting under the same tree"),
            Stop(35.204, 139.025, "mountains", "Fuji, briefly", "hakone"),
            Stop(35.004, 135.778, "town", "Lanterns in Gion", "京都,kyoto", "Arrived in Kyoto, on time to the second"),
            Stop(35.017, 135.672, "forest", "Bamboo", "", "Up early in Kyoto to beat the crowds"),
            Stop(34.685, 135.843, "hills", "A deer ate my map", "nara,japan"),
            Stop(34.669, 135.501, "city", "", "", "Last night of the trip, eating everything in Osaka"),
        ],
        (36.5, 138.0),
    ),
    Trip(
        "West coast road trip", datetime(2015, 9, 11), -7, True, "Car hired. San Francisco in three weeks!",
        [
            Stop(37.808, -122.471, "coast", "Golden Gate in fog", "san francisco,california", "Touched down at SFO"),
            Stop(36.618, -121.902, "coast", "Sea otters", "monterey", "Lunch in Monterey, watched by a pelican"),
            Stop(37.745, -119.594, "mountains", "Half Dome", "yosemite,california"),
            Stop(40.802, -124.164, "forest", "Tall trees", "redwoods", "Long drive. Staying in Eureka, California tonight"),
            Stop(45.523, -122.681, "city", "Bookshop day", "portland,oregon", "Made it to Portland, 1,100 miles later"),
        ],
    ),
    Trip(
        "The long way round", datetime(2016, 11, 14), 13, True, "Twenty-six hours of flying. Send book tips",
        [
            Stop(-36.844, 174.766, "city", "Ferry terminal", "auckland,new zealand", "Here in Auckland, upside down"),
            Stop(-38.137, 176.251, "forest", "Steam everywhere", "rotorua", "Rotorua smells exactly as promised"),
            Stop(-41.290, 174.781, "town", "", "", "Blown sideways along the waterfront in Wellington"),
            Stop(-44.697, 169.132, "mountains", "That tree", "wanaka,new zealand"),
            Stop(-45.031, 168.663, "mountains", "Lake at breakfast", "queenstown", "Not jumping off anything in Queenstown"),
            Stop(-17.776, 177.417, "coast", "Stopover", "fiji", "Two days in Nadi on the way home"),
        ],
    ),
]  # fmt: skip
SCANS = [
    ("Grandad's boat", "scan,family", "coast"),
    ("Camping, some time in the eighties", "scan,family", "hills"),
    ("School trip to Paris", "scan,paris", "city"),
    ("Somewhere in Italy", "scan,italy", "town"),
]
EVERYDAY_TITLES = [
    "Worth the walk",
    "Lunch with a view",
    "Looking back",
    "Nice light",
    "Wrong turn",
    "Five minutes later",
]
EVERYDAY_TAGS = {
    "coast": ["sea", "boats", "blue", "holiday"],
    "mountains": ["hiking", "snow", "landscape", "clouds"],
    "hills": ["walk", "green", "landscape", "sky"],
    "forest": ["trees", "green", "walk", "nature"],
    "desert": ["sand", "heat", "landscape", "holiday"],
    "town": ["street", "colour", "windows", "architecture"],
    "city": ["street", "skyline", "lights", "architecture"],
}
CHATTER = [
    "Rain again. Cycling to work in Bristol is a water sport",
    "Reading in the garden until the light goes",
    "The slugs have won this round",
    "RT @example: Storm warning for New York this weekend",
    "Soup, bread, early night",
    "Balloons over Bristol this morning",
    "Finally sorting last year's photos",
    "That documentary about Peru was wonderful",
    "Nice to be home with nothing planned",
    "Coffee by the harbour, then the market",
    "New bike chain, new me",
]
