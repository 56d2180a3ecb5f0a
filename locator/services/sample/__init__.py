"""An invented traveller's Flickr export and Twitter archive. The places are real; the person and pictures are not."""

import html
import json
import random
import zipfile
from collections.abc import Iterator
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any, NamedTuple

from locator.services.sample import story
from locator.services.sample.pictures import draw

ACCOUNT = "invented-traveller"
CAMERA, PHONE = ("Canon", "Canon EOS 550D"), ("Apple", "iPhone 5")
# A fixed time for the zips' members, so that the files are the same each time.
_WRITTEN = (2018, 1, 1, 0, 0, 0)


class Shot(NamedTuple):
    taken: datetime | None
    title: str
    tags: list[str]
    scene: str
    camera: tuple[str, str] | None = None
    album: str = ""
    geotag: tuple[float, float, int] | None = None  # with Flickr's accuracy


class Tweet(NamedTuple):
    posted: datetime
    text: str
    geotag: tuple[float, float] | None = None


def write_sample(folder: Path, *, pictures: bool = True) -> list[Path]:
    """Writes flickr.zip and twitter.zip, the same each time."""
    folder.mkdir(parents=True, exist_ok=True)
    chance = random.Random(2012)
    shots, tweets = _at_home(chance)
    for trip in story.TRIPS:
        for found in _travelling(trip, chance):
            (shots if isinstance(found, Shot) else tweets).append(found)  # type: ignore[arg-type]
    shots += [Shot(None, title, tags.split(","), scene, album="Old prints") for title, tags, scene in story.SCANS]
    shots += [Shot(datetime(2014 + n, 2, 9, 21, 4, 31), "Screenshot", [], "screen") for n in range(3)]
    members = {"flickr.zip": _flickr(shots, pictures), "twitter.zip": _twitter(tweets)}
    for name, contents in members.items():
        with zipfile.ZipFile(folder / name, "w") as archive:
            for path, data in contents:
                archive.writestr(zipfile.ZipInfo(path, _WRITTEN), data, zipfile.ZIP_DEFLATED, 1)
    return [folder / name for name in members]


def _travelling(trip: story.Trip, chance: random.Random) -> Iterator[Shot | Tweet]:
    yield Tweet(trip.start - timedelta(days=19, hours=5), trip.plan)
    for day, stop in enumerate(trip.stops):
        morning = trip.start + timedelta(days=day, hours=9)
        yield from _visit(stop, morning, chance, trip.album, geotags=trip.has_gps and day % 2 == 0)
        if stop.post:
            spot = _near(stop, chance) if trip.has_gps and day % 3 == 1 else None
            yield Tweet(morning + timedelta(hours=1 - trip.utc_offset, seconds=chance.randrange(9000)), stop.post, spot)
    if trip.country_pin:
        evening = trip.start + timedelta(days=len(trip.stops) - 1, hours=21, seconds=754)
        yield Shot(evening, "From the plane", [], "mountains", CAMERA, trip.album, (*trip.country_pin, 3))


def _visit(stop: story.Stop, moment: datetime, chance: random.Random, album: str, *, geotags: bool) -> Iterator[Shot]:
    """A few photos that say where they are, among many that say nothing."""
    for number in range(chance.randint(5, 9)):
        moment += timedelta(seconds=chance.randrange(300, 6600))
        by_phone = moment.year > 2012 and number % 3 == 1
        title = f"{'IMG' if by_phone else 'DSC'}_{chance.randrange(1000, 9999)}"
        tags = chance.sample(story.EVERYDAY_TAGS[stop.scene], chance.randint(0, 2))
        if number == 0 and stop.title:
            title = stop.title
        elif number == 3:
            title = chance.choice(story.EVERYDAY_TITLES)
        if number in (0, 2, 5) and stop.tags:
            tags = stop.tags.split(",") + tags
        geotag = (*_near(stop, chance), 16) if geotags and (by_phone or number == 2) else None
        yield Shot(moment, title, tags, stop.scene, PHONE if by_phone else CAMERA, album, geotag)


def _at_home(chance: random.Random) -> tuple[list[Shot], list[Tweet]]:
    shots: list[Shot] = []
    tweets = []
    for week, day in enumerate(datetime(2012, 1, 7) + timedelta(weeks=n) for n in range(270)):
        if any(-3 <= (day - trip.start).days <= len(trip.stops) + 2 for trip in story.TRIPS):
            continue
        spot = _near(story.HOME[0], chance) if week % 9 == 0 else None
        tweets.append(
            Tweet(day + timedelta(seconds=chance.randrange(28_000, 80_000)), chance.choice(story.CHATTER), spot)
        )
        if week % 19 == 3:
            stop = story.HOME[week // 19 % len(story.HOME)]
            shots += _visit(stop, day + timedelta(hours=10), chance, "Close to home", geotags=week % 3 == 0)
    return shots, tweets


def _near(stop: story.Stop, chance: random.Random) -> tuple[float, float]:
    return round(chance.gauss(stop.lat, 0.002), 6), round(chance.gauss(stop.lon, 0.003), 6)


def _flickr(shots: list[Shot], pictures: bool) -> Iterator[tuple[str, str | bytes]]:
    albums: dict[str, list[str]] = {}
    for number, shot in enumerate(sorted(shots, key=lambda shot: shot.taken or datetime.min), 1):
        record: dict[str, Any] = {
            "id": str(number),
            "name": shot.title,
            "description": "",
            "date_taken": str(shot.taken or "0000-00-00 00:00:00"),
            "date_imported": "2017-06-01 10:11:12",
            "photopage": f"https://www.flickr.com/photos/{ACCOUNT}/{number}/",
            "tags": [{"tag": tag} for tag in shot.tags],
            "exif": dict(zip(("IFD0:Make", "IFD0:Model"), shot.camera, strict=True)) if shot.camera else [],
            "geo": [],
        }
        if shot.geotag:
            lat, lon, accuracy = shot.geotag
            record["geo"] = [
                {"latitude": f"{lat * 1e6:.0f}", "longitude": f"{lon * 1e6:.0f}", "accuracy": str(accuracy)}
            ]
        yield f"photo_{number}.json", json.dumps(record)
        albums.setdefault(shot.album, []).append(str(number))
        # As in a real export, the media of a few photos is missing.
        if pictures and number % 37:
            yield f"photo_{number}_o.jpg", draw(shot.scene, shot.taken.hour if shot.taken else None, seed=number)
    yield (
        "albums.json",
        json.dumps({"albums": [{"title": name, "photos": ids} for name, ids in albums.items() if name]}),
    )
    yield "account_profile.json", json.dumps({"nsid": ACCOUNT, "city": "Bristol", "country": "United Kingdom"})


def _twitter(tweets: list[Tweet]) -> Iterator[tuple[str, str | bytes]]:
    items = []
    for number, tweet in enumerate(sorted(tweets, key=lambda tweet: tweet.posted), 1):
        item: dict[str, Any] = {
            "id_str": str(number),
            "created_at": tweet.posted.strftime("%a %b %d %H:%M:%S +0000 %Y"),
            "full_text": html.escape(tweet.text, quote=False),
        }
        if tweet.geotag:
            item["geo"] = {"type": "Point", "coordinates": [str(degrees) for degrees in tweet.geotag]}
        items.append({"tweet": item})
    for name, content in (
        ("tweets", items),
        ("account", [{"account": {"username": ACCOUNT}}]),
        ("profile", [{"profile": {"description": {"location": "Bristol, UK"}}}]),
    ):
        yield f"data/{name}.js", f"window.YTD.{name}.part0 = {json.dumps(content)}"
