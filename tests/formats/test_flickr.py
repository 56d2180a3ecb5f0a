import json
from datetime import datetime

import pytest

from locator.records import has_exact_geotag
from tests.formats.invented import flickr_geo, flickr_photo, image, zipped


@pytest.mark.parametrize(
    ("geo", "position"),
    [
        ({"latitude": "64146600", "longitude": "-21942600", "accuracy": "16"}, (64.1466, -21.9426)),
        ([{"latitude": "-220", "longitude": "900", "accuracy": "16"}], (-0.00022, 0.0009)),
        ([{"latitude": 5603700, "longitude": "-0.187"}], (5.6037, -0.187)),
        (flickr_geo(0, 0), (None, None)),
        (flickr_geo(10, 10, accuracy=0), (None, None)),
        ({}, (None, None)),
        (None, (None, None)),
    ],
)
def test_every_form_of_geotag(given, geo, position):
    assert given(flickr_photo(1, geo=geo)).photos.select("lat", "lon").row(0) == position


def test_a_geotag_on_a_whole_country_is_not_exact(given):
    files = flickr_photo(1, geo=flickr_geo(46, 2, 3)) | flickr_photo(2, geo=flickr_geo(45.76, 4.83, 11))
    photos = given(files).photos
    assert photos.select("lat", has_exact_geotag().alias("exact")).rows() == [(46, False), (45.76, True)]


def test_position_tags_beat_a_vague_geotag_and_leave_the_tags(given):
    tags = [{"tag": tag} for tag in ("old town", "geo:lat=59.437", "geo:long=24.745")]
    photos = given(flickr_photo(1, tags=tags, geo=flickr_geo(59, 26, 3))).photos
    assert photos.select("lat", "lon", "accuracy_km", "tags").row(0) == (59.437, 24.745, None, ["old town"])


def test_an_impossible_geotag_costs_only_the_geotag(given):
    reading = given(flickr_photo(1, geo=flickr_geo(95, 10)))
    assert reading.photos.select("title", "lat").rows() == [("Pier", None)]
    assert "not on Earth" in str(reading.skipped[0])


@pytest.mark.parametrize(
    ("taken", "expected"),
    [
        ("2016-01-02 06:04:05", (datetime(2016, 1, 2, 6, 4, 5), "upload")),
        ("2009-03-01 00:00:00", (datetime(2009, 3, 1), "month")),
        ("1987-01-01 00:00:00", (datetime(1987, 1, 1), "year")),
        ("0000-01-01 00:00:00", (None, "second")),
    ],
)
def test_how_much_of_a_date_is_real(given, taken, expected):
    assert given(flickr_photo(1, taken=taken)).photos.select("taken", "date_precision").row(0) == expected


def test_markup_goes_and_text_that_looks_like_it_stays(given):
    photos = given(flickr_photo(1, description="<b>Tea</b> &amp; cake<br />3 < 4 &lt;i&gt;")).photos
    assert photos["description"][0] == "Tea & cake\n3 < 4 <i>"


def test_parts_add_up_in_any_order(given):
    profile = {"nsid": "1@N01", "city": "Leeds", "country": "UK", "email": "walker@example.org"}
    parts = {
        "part1.zip": zipped({"albums.json": {"albums": [{"title": "Skye", "photos": ["0", "x", "8"]}]}}),
        "part2.zip": zipped({f"again/{name}": record for name, record in flickr_photo(8).items()}),
        "part3.zip": zipped({"account_profile.json": profile, "__MACOSX/._photo_8.json": b"\0\5"}),
        "72_ab_part4.zip": zipped({"sent_flickrmail_part001.json": {"id": "9", "date_taken": ""}}),
    }
    for files in (parts, dict(reversed(parts.items()))):
        reading = given(files)
        assert reading.photos.select("id", "albums", "home_town").rows() == [("8", ["Skye"], "Leeds, UK")]
        assert reading.skipped == []


def test_one_damaged_record_is_listed_and_the_rest_read(given):
    reading = given({"a.zip": zipped({"photo_1.json": '{"id": "1", "na', "photo_2.json": []} | flickr_photo(3))})
    assert reading.photos["id"].to_list() == ["3"]
    assert [each.file.rpartition(" ")[2] for each in reading.skipped] == ["photo_1.json", "photo_2.json"]


@pytest.mark.parametrize(
    "name", ["img_20150409_112233_4455667788_o.jpg", "4455667788_1234567890_o.jpg", "4455667788_0a1b2c3d4e_o.png"]
)
def test_media_is_matched_by_the_id_in_its_name(given, name):
    photos = given({"media.zip": zipped({name: image(taken=None)})} | flickr_photo(4455667788)).photos
    assert photos.select("id", "file_name", "camera").rows() == [("4455667788", name, "NIKON D90")]


def test_api_answers(given, refusal):
    listed = {"id": 5, "owner": "1@N01", "title": "Quay", "latitude": 0, "longitude": 0, "accuracy": 0, "tags": "a b"}
    info = {
        "id": "5",
        "title": {"_content": "Quay"},
        "dates": {"taken": "2011-05-01 00:00:00", "takengranularity": 4},
        "tags": {"tag": [{"raw": "St Ives", "_content": "stives"}]},
        "location": {"latitude": "50.21", "longitude": -5.48, "accuracy": 16},
    }
    files = {"info.json": {"photo": info}, "list.json": f"jsonFlickrApi({json.dumps({'photos': {'photo': [listed]}})})"}
    row = given(files).photos.select("id", "lat", "lon", "date_precision", "tags").rows()
    assert row == [("5", 50.21, -5.48, "month", ["a", "b", "St Ives"])]
    assert "Invalid API Key" in refusal({"x.json": {"stat": "fail", "message": "Invalid API Key"}})
