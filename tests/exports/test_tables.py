import csv
import io
from datetime import datetime

import polars as pl
import pytest

from locator.formats.writers.tables import write_estimates, write_photos, write_posts
from locator.records import Photo, Post, photo_frame, post_frame


def written(write, frame):
    out = io.BytesIO()
    write(frame, out)
    return out.getvalue().decode()


def rows(write, frame):
    return list(csv.DictReader(io.StringIO(written(write, frame), newline="")))


def test_photo_table_starts_with_the_fixed_columns_and_keeps_text_as_typed():
    photo = Photo(
        "007",
        "ana",
        datetime(2010, 6, 18, 14, 3),
        lat=0.00001,
        lon=-9.1,
        title='=1+1, "東京"',
        description="two\nlines\rmore",
        tags=("São Paulo", "night"),
        albums=("Brazil", "Best"),
    )
    (row,) = rows(write_photos, photo_frame([photo]))
    assert list(row.items())[:9] == [
        ("id", "007"),
        ("owner", "ana"),
        ("taken", "2010-06-18T14:03:00"),
        ("lat", "0.00001"),
        ("lon", "-9.1"),
        ("title", '=1+1, "東京"'),
        ("description", "two\nlines\rmore"),
        ("tags", "São Paulo,night"),
        ("album", "Brazil; Best"),
    ]


@pytest.mark.parametrize(("minutes", "offset"), [(None, ""), (0, "+00:00"), (345, "+05:45"), (-210, "-03:30")])
def test_taken_has_an_offset_only_when_the_source_has_one(minutes, offset):
    (row,) = rows(write_photos, photo_frame([Photo("1", taken=datetime(2010, 6, 18, 14, 3), utc_offset=minutes)]))
    assert row["taken"] == "2010-06-18T14:03:00" + offset


def test_missing_values_are_empty_cells():
    assert written(write_photos, photo_frame([Photo("1", utc_offset=60)])).splitlines()[1] == "1,,,,,,,,,,,,second,,"


def test_post_table_is_in_utc():
    post = Post("9", "ana", datetime(2010, 6, 18, 21, 3), text="@bo landed")
    assert written(write_posts, post_frame([post])).splitlines() == [
        "id,owner,posted,lat,lon,text,accuracy_km,day_only,repost,home_town",
        "9,ana,2010-06-18T21:03:00Z,,,@bo landed,,false,false,",
    ]


def test_an_empty_table_still_has_its_header():
    assert written(write_photos, photo_frame()).startswith("id,owner,taken,")


def test_estimate_table_has_exactly_the_fixed_columns():
    estimates = pl.DataFrame(
        {
            "place": ["Lisbon, Portugal"],
            "id": "1",
            "owner": "",
            "lat": 38.72229999,
            "lon": -9.1393,
            "radius_km": 2.34567,
        }
    ).with_columns(terms=["lisbon"])
    assert written(write_estimates, estimates).splitlines() == [
        "id,owner,lat,lon,radius_km,source,place",
        '1,,38.7223,-9.1393,2.346,estimate,"Lisbon, Portugal"',
    ]
    assert rows(write_estimates, estimates.with_columns(source=pl.lit("geotag")))[0]["source"] == "geotag"
