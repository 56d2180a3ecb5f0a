import bz2
import gzip
import html
import io
import json
import os
import tempfile
from contextlib import suppress
from datetime import datetime
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from locator import records
from locator.errors import InputError
from locator.formats.batch import Batch
from locator.formats.reading import read, read_into
from locator.formats.writers.tables import write_photos, write_posts
from tests.formats import invented
from tests.formats.invented import flickr_geo, flickr_photo, image, tweet, zipped
from tests.formats.test_posts import PUBLIC, car, gpx, lines, skeet

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
seeded = settings(
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=int(os.environ.get("HYPOTHESIS_EXAMPLES", 40)),
    suppress_health_check=list(HealthCheck),
)
texts = st.text(st.characters(exclude_categories=["Cs", "Cc"]) | st.sampled_from('\n",;\t<&'), max_size=30)
texts = texts.map(str.strip)
tags = st.lists(st.text(st.characters(categories=["L", "N"]), min_size=1, max_size=8), unique=True, max_size=4).map(
    tuple
)
moments = st.datetimes(datetime(1900, 1, 1), datetime(2100, 1, 1)).map(lambda moment: moment.replace(microsecond=0))
lats, lons = (st.integers(-limit * 10**6, limit * 10**6).filter(bool).map(lambda n: n / 1e6) for limit in (90, 180))
ids = st.integers(1, 10**18).map(str)
photos = st.builds(
    lambda **fields: records.Photo(**fields),
    id=ids,
    taken=moments,
    lat=lats,
    lon=lons,
    title=texts,
    description=texts,
    tags=tags,
    albums=tags,
)
posts = st.builds(lambda **fields: records.Post(**fields), id=ids, posted=moments, lat=lats, lon=lons, text=texts)


def some(strategy):
    return st.lists(strategy, min_size=1, max_size=5, unique_by=lambda record: record.id)


def reading_of(content, name="input"):
    with tempfile.TemporaryDirectory() as folder:
        return read(invented.write(Path(folder), {name: content}))


@seeded
@given(some(photos), some(posts), texts)
def test_tables_round_trip(photos, posts, owner):
    frames = [
        records.photo_frame(photo._replace(owner=owner) for photo in photos),
        records.post_frame(post._replace(owner=owner) for post in posts),
    ]
    for index, write in enumerate((write_photos, write_posts)):
        table = io.BytesIO()
        write(frames[index], table)
        assert reading_of(table.getvalue())[index].rows() == frames[index].rows()


@seeded
@given(some(photos))
def test_flickr_round_trips(photos):
    members = {}
    for photo in photos:
        members |= flickr_photo(
            photo.id,
            photo.title,
            str(photo.taken),
            description=html.escape(photo.description),
            geo=flickr_geo(photo.lat, photo.lon),
            tags=[{"tag": tag} for tag in photo.tags],
            albums=[{"title": title} for title in photo.albums],
        )
    found = reading_of(zipped(members)).photos
    assert found.drop("date_precision").rows() == records.photo_frame(photos).drop("date_precision").rows()


@seeded
@given(some(posts), st.booleans())
def test_tweets_round_trip(posts, as_lines):
    tweets = [
        tweet(
            post.id,
            html.escape(post.text, quote=False),
            post.posted.strftime("%a %b %d %H:%M:%S +0000 %Y"),
            coordinates={"coordinates": [str(post.lon), str(post.lat)]},
        )
        for post in posts
    ]
    found = reading_of(lines(*tweets) if as_lines else invented.twitter_zip(*tweets)).posts
    assert found.drop("day_only").rows() == records.post_frame(posts).drop("day_only").rows()


TABLE = b'id,owner,taken,lat,lon,title,tags\n1,a,2012-06-18T14:03:00,1.5,2.5,"x, y",z\n2,a,18/06/2012 14:03,,,,\n'
POINT = {"type": "Point", "coordinates": [1.5, 2.5]}
DOCUMENTS = {
    "flickr": flickr_photo(1, geo=flickr_geo(1, 2), tags=[{"tag": "a"}], exif={"Model": {"value": "m"}})[
        "photo_1.json"
    ],
    "albums": {"albums": [{"title": "a", "photos": ["1"]}]},
    "api": {"photos": {"photo": [{"id": 1, "owner": "a", "tags": "a b", "latitude": 1, "longitude": 2}]}, "stat": "ok"},
    "takeout": invented.takeout_sidecar("a.jpg", 1500000000, 1, 2),
    "twarc": {"data": [tweet(1, geo={"coordinates": POINT}, author_id="1")], "includes": {"users": [{"id": "1"}]}},
    "outbox": {"orderedItems": [{"type": "Create", "object": {"id": "1", "published": "2020-01-01", "to": [PUBLIC]}}]},
}
FILES = {name: json.dumps(document).encode() for name, document in DOCUMENTS.items()} | {
    "table": TABLE,
    "gzip": gzip.compress(TABLE, mtime=0),
    "bz2": bz2.compress(TABLE),
    "zip": zipped(flickr_photo(1) | {"tweets.js": invented.tweets_js(tweet(1))}),
    "script": invented.tweets_js(tweet(1, geo=POINT)).encode(),
    "car": car(skeet("a", "2024-01-01T00:00:00Z")),
    "gpx": gpx('<trkpt lat="1" lon="2"><time>2020-01-01T00:00:00Z</time></trkpt>').encode(),
    "xmp": invented.xmp('exif:GPSLatitude="1,2.5N" exif:GPSLongitude="3,4W"', invented.keywords("a")).encode(),
    "yfcc": "\t".join(
        ["1", "2@N03", "n", "2010-01-02 03:04:05.0", *["a%C3%A5"] * 6, "1", "2", "16", *"x" * 10]
    ).encode(),
    "mediaeval": b'8,6,5@N07,http://a,"x y",86400,1,1,1\n9,6,5@N07,http://a,z,86400,1,1,1\n',
    **{kind: image(kind, gps=(1, 2)) for kind in ("JPEG", "PNG", "WEBP", "TIFF")},
}


def read_or_refuse(content):
    """Any exception but a one-line InputError fails the test."""
    with tempfile.TemporaryDirectory() as folder:
        (path,) = invented.write(Path(folder), {"input": content})
        try:
            found = read([path])
        except InputError as refusal:
            assert "input" in str(refusal) and "\n" not in str(refusal)
            return
        with suppress(InputError):
            read_into(Batch(), [(path, None)], keep_thumbnail=lambda jpeg: "kept")
    for frame in (found.photos, found.posts):
        assert all(
            lat is None or (abs(lat) <= 90 and abs(lon) <= 180) for lat, lon in frame.select("lat", "lon").rows()
        )
        assert "\\x00" not in str(frame.rows())


@pytest.mark.parametrize("kind", FILES)
@seeded
@given(data=st.data())
def test_mangled_bytes_are_read_or_refused(kind, data):
    content = bytearray(FILES[kind])
    for _ in range(data.draw(st.integers(1, 3))):
        start = data.draw(st.integers(0, len(content)))
        patch = data.draw(st.binary(max_size=3) | st.sampled_from([b'"', b"\n", b"\r", b",", b"\0", b"9" * 30, b"-"]))
        content[start : start + data.draw(st.sampled_from([0, len(patch), len(patch), 9, 9999]))] = patch
    read_or_refuse(bytes(content))


@pytest.mark.parametrize("kind", DOCUMENTS)
@seeded
@given(data=st.data())
def test_a_value_of_the_wrong_kind_is_read_or_refused(kind, data):
    holder = document = json.loads(FILES[kind])
    while True:
        key = data.draw(st.sampled_from(list(holder) if isinstance(holder, dict) else range(len(holder))))
        if not (isinstance(holder[key], dict | list) and data.draw(st.integers(0, 3))):
            break
        holder = holder[key]
    holder[key] = data.draw(
        st.sampled_from([None, [], {}, [[]], "", "\ud800\0", -1, 10**30, float("nan"), True, {"a": 1}])
    )
    read_or_refuse(json.dumps(document))
