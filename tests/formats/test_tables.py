import bz2
import gzip
from datetime import datetime

import pytest

from locator.formats.reading import read_positions
from tests.formats.invented import flickr_photo, tweet, tweets_js, write

CLEAN = 'id,taken,lat,lon,title,tags\n007,2013-08-21T17:45:00,57.7089,-11.9746,"Café, Göteborg","fika,old town"\n'
ROW = ("007", datetime(2013, 8, 21, 17, 45), 57.7089, -11.9746, "Café, Göteborg", ["fika", "old town"])
SAVED = {
    "gzip": gzip.compress(CLEAN.encode()),
    "windows": CLEAN.replace("\n", "\r\n").encode("cp1252"),
    "old mac": CLEAN.replace("\n", "\r"),
    "bom": CLEAN.encode("utf-8-sig"),
    "unicode text": CLEAN.replace("\n", "\r\n").encode("utf-16"),
    "german": "sep=;\nHerbst;;\n\nPhoto ID;Date taken;Latitude;LNG;Title;Keywords;;\n;;\n"
    "007;21.08.2013 17:45;57,7089;−11,9746;Café, Göteborg;fika, old town;;\n",
    "typed": "id, taken, lat, lon, title, tags\n"
    '007, 8/21/13 5:45 PM, 57.7089° N, 11.9746 W, "Café, Göteborg", "fika,,old town"',
    "tabs": "tags\tdate\ttime\tnotes\tcoordinates\tname\tid\n"
    'fika,old town\t21 Aug 2013\t17:45\t5" print\t57.7089, -11.9746\tCafé, Göteborg\t007\n',
}


@pytest.mark.parametrize("saved", SAVED)
def test_a_table_reads_the_same_however_it_is_saved(given, saved):
    reading = given({"table": SAVED[saved]})
    assert reading.photos.select("id", "taken", "lat", "lon", "title", "tags").rows() == [ROW]
    assert reading.skipped == []


@pytest.mark.parametrize(
    ("spelled", "taken", "offset", "precision"),
    [
        ("2013-08-02T17:45:00-03:30", datetime(2013, 8, 2, 17, 45), -210, "second"),
        ("2013:08:02 17:45:00", datetime(2013, 8, 2, 17, 45), None, "second"),
        ("2013/08/02 17:45 GMT+2", datetime(2013, 8, 2, 17, 45), 120, "second"),
        ("02.08.2013 17.45", datetime(2013, 8, 2, 17, 45), None, "second"),
        ("41488.75", datetime(2013, 8, 2, 18), None, "second"),
        ("1375465500", datetime(2013, 8, 2, 17, 45), 0, "second"),
        ("2013-08-02", datetime(2013, 8, 2), None, "day"),
        ("August 2013", datetime(2013, 8, 1), None, "month"),
        ("1974", datetime(1974, 1, 1), None, "year"),
        ("23/05/68", datetime(1968, 5, 23), None, "day"),
        ("n/a", None, None, "second"),
    ],
)
def test_spellings_of_dates(given, spelled, taken, offset, precision):
    photos = given({"a.csv": f"id,taken\n1,{spelled}\n"}).photos
    assert photos.select("taken", "utc_offset", "date_precision").row(0) == (taken, offset, precision)


def test_day_and_month_are_told_apart_by_the_whole_column_or_not_guessed(given, refusal):
    assert given({"a.csv": "id,taken\n1,03/04/2012\n2,25/04/2012\n"}).photos["taken"][0] == datetime(2012, 4, 3)
    assert given({"a.csv": "id,taken\n1,03/04/2012\n2,04/25/2012\n"}).photos["taken"][0] == datetime(2012, 3, 4)
    message = refusal({"a.csv": "id,taken\n1,03/03/2012\n2,03/04/2012\n"})
    assert "line 3" in message and "03/04/2012" in message and "ambiguous" in message


@pytest.mark.parametrize("title_row", ["", "Holiday\n"])
def test_bad_rows_are_listed_by_line(given, title_row):
    rows = [
        '1,,1,2,"two\nlines"',
        ",,,,no id",
        "3,,91,2,",
        "4,,x,2,",
        "5,,1,,",
        "6,then,,,",
        "1,,,,again",
        "1.2E+10,,,,",
        "9,,0,0,",
    ]
    reading = given({"a.csv": title_row + "id,taken,lat,lon,title\n" + "\n".join(rows)})
    assert reading.photos.select("id", "lat").rows() == [("1", 1), ("9", None)]
    assert [each.record for each in reading.skipped] == [f"line {n + bool(title_row)}" for n in range(4, 11)]


def test_a_row_that_spills_over_is_not_misread(given):
    reading = given({"a.csv": "id,title,tags\n1,Paris, Texas,film\n2,Rome,\n"})
    assert reading.photos["id"].to_list() == ["2"]
    assert "more cells than the header" in reading.skipped[0].reason


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ("title,tags\na,b\n", "no id column"),
        ("id,lat\n1,2\n", "no lon column"),
        ("id,title,Title\n1,a,b\n", "two columns named"),
        ('id,title\n1,"open\n2,b\n', "line 2 opens a quotation mark"),
        ("id,lat,lon\n1,200,1\n", "latitude is beyond 90"),
        ("", "it is empty"),
    ],
)
def test_a_table_that_cannot_be_used_is_refused_with_its_cause(refusal, table, cause):
    message = refusal({"mine.csv": table})
    assert "mine.csv" in message and cause in message


def test_posts_are_in_utc(given):
    posts = given({"a.csv": "id,owner,posted,text\n1,eve,2013-08-02T01:00:00+02:00,Hej\n2,eve,2013-08-02,\n"}).posts
    assert posts.select("posted", "day_only").rows() == [
        (datetime(2013, 8, 1, 23), False),
        (datetime(2013, 8, 2), True),
    ]


def test_every_row_keeps_its_own_id_and_owner(given):
    files = {"a.csv": "id,owner,title\n1,eve,Dunes\n1,max,Dunes\n2,eve,Pier\n", "b.csv": "id,owner,title\n2,eve,Bay\n"}
    rows = given(files).photos.select("id", "owner", "title").rows()
    assert rows == [("1", "eve", "Dunes"), ("1", "max", "Dunes"), ("2", "eve", "Pier"), ("2", "eve", "Bay")]


def test_a_table_and_an_export_of_the_same_photo_are_one(given):
    photos = given({"a.csv": "id,title,lat,lon\n1,Pier,3,4\n"} | flickr_photo(1)).photos
    assert photos.select("id", "lat", "taken").rows() == [("1", 3, datetime(2015, 4, 9, 11, 22, 33))]


def test_exports_beside_one_persons_table_are_theirs(given):
    archive = {"tweets.js": tweets_js(tweet(1))}
    assert given(archive | {"a.csv": "id,owner\n1,eve\n"}).posts["owner"][0] == "eve"
    assert given(archive | {"a.csv": "id,owner\n1,eve\n2,max\n"}).posts["owner"][0] == ""


def test_our_own_estimates_are_no_geotags_but_can_be_scored(given, tmp_path):
    files = {"a.csv": "id,lat,lon,radius_km,source\n1,1,2,0,geotag\n2,3,4,9.5,estimate\n3,5,6,1,accepted\n"}
    assert given(files).photos["lat"].to_list() == [1, None, None]
    assert read_positions(*write(tmp_path, files)).row(1) == ("2", "", 3, 4, 9.5)


def test_a_table_cannot_make_a_page_call_another_site(given):
    table = "id,preview_url\n1,https://example.org/a.jpg\n2,https://live.staticflickr.com/1/2_a_z.jpg\n"
    assert given({"a.csv": table}).photos["preview_url"].str.len_chars().sign().to_list() == [0, 1]


@pytest.mark.parametrize("layout", [23, 25])
def test_yfcc(given, layout):
    cells = ["31", "5@N07", "n", "2010-01-02 03:04:05.0", "1", "A+B", "%22Ume%C3%A5", "%3Cb%3Ex%3C%2Fb%3E", "a%2Cb,c+d"]
    cells += ["", "20.26", "63.82", "3", *["-"] * 10]
    line = "\t".join(cells if layout == 23 else ["0", cells[0], "ff", *cells[1:]])
    reading = given({"part.bz2": bz2.compress(f"{line}\nbroken\n".encode())})
    found = reading.photos.select("id", "owner", "title", "description", "tags", "lat", "lon", "accuracy_km").rows()
    assert found == [("31", "5@N07", '"Umeå', "x", ["a,b", "c d"], 63.82, 20.26, 800)]
    assert reading.skipped[0].record == "line 2"


def test_mediaeval_joins_its_two_files(given):
    files = {
        "latlng": "photoID latitude longitude\n8 1.5 -2.5\n9 3 4\n",
        "meta": '8,6,5@N07,http://a,"x y",86400,1,1,1\n',
    }
    found = given(files).photos.select("id", "owner", "lat", "accuracy_km", "tags", "taken").rows()
    assert found == [("8", "5@N07", 1.5, 150, ["x", "y"], datetime(1970, 1, 2))]


def test_geonames(given):
    cells = [
        "1",
        "Tall Rock",
        "Tall Rock",
        "Grand Roc,Hoher Fels",
        "46.1",
        "7.2",
        "T",
        "PK",
        "CH",
        *[""] * 5,
        "0",
        *[""] * 4,
    ]
    landmarks = given({"CH.txt": "\t".join(cells) + "\n"}).landmarks
    assert landmarks.rows() == [("Tall Rock", 46.1, 7.2, ["Grand Roc", "Hoher Fels"], "T", "PK", "CH", 0)]
