import csv
import io
import json
import zipfile
from xml.etree import ElementTree

import pytest

from locator.errors import InputError
from locator.formats.reading import read
from locator.services.exporting.formats import FORMATS

ALL_FILES = [each.file_name for each in FORMATS.values()]


@pytest.fixture
def get(user_client):
    def content(name):
        response = user_client.get(f"/export/{name}")
        assert response.status_code == 200
        return response.content

    return content


def table(content, **options):
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"), newline=""), **options))


def members(content):
    return sorted(zipfile.ZipFile(io.BytesIO(content)).namelist())


def test_estimate_table_has_a_row_for_every_photo(mixed_library, get):
    content = get("estimates.csv")
    assert content.startswith(b"id,owner,lat,lon,radius_km,source,place\n")
    assert {row["id"]: (row["source"], row["lat"], row["radius_km"]) for row in table(content)} == {
        "geotag": ("geotag", "48.8584", "0"),
        "near": ("estimate", "41.1496", "4"),
        "far": ("estimate", "40.4168", "22"),
        "clueless": ("estimate", "40", "9000"),
        "accepted": ("accepted", "-33.8688", "3"),
        "confirmed": ("confirmed", "-23.5874", "0.1"),
        "country": ("accepted", "36", "600"),
        "screenshot": ("confirmed", "", ""),
        "waiting": ("estimate", "", ""),
    }


def test_downloads_follow_the_workspace_filter(mixed_library, get):
    assert {row["id"] for row in table(get("estimates.csv?album=Iberia"))} == {"near", "far"}
    assert [row["id"] for row in table(get("places.csv?album=Iberia&within=10"))] == ["near"]
    assert members(get("sidecars.zip?q=sydney")) == ["accepted.jpg.xmp"]


@pytest.mark.parametrize(
    ("limit", "added"), [("", []), ("0", []), ("4", ["near"]), ("25", ["far", "near"]), ("20000", ["far", "near"])]
)
def test_files_for_photos_hold_unreviewed_estimates_only_up_to_a_limit(mixed_library, get, limit, added):
    names = sorted(["accepted", "confirmed", "country", *added])
    assert members(get(f"sidecars.zip?limit={limit}")) == [f"{name}.jpg.xmp" for name in names]
    assert members(get(f"lightroom-sidecars.zip?limit={limit}")) == [f"{name}.xmp" for name in names]
    listed = sorted(row["SourceFile"] for row in table(get(f"exiftool.csv?limit={limit}")))
    assert listed == [f"./{name}.jpg" for name in names]


@pytest.mark.parametrize(
    ("place", "radius_km", "written"),
    [
        ("Tuscany, Italy", 79, [("14.750000", "", "", "")]),
        ("Portugal", 40, [("14.750000", "", "", "")]),
        ("Belgium", 89, [("", "", "Belgium", "BE")]),
        ("Vietnam", 700, [("", "", "Vietnam", "VN")]),
        ("Russia", 2507, [("", "", "Russia", "RU")]),
        ("California, United States", 400, [("", "California", "United States", "US")]),
        ("=1+1, Japan", 400, [("", "", "Japan", "JP")]),
        ("Europe", 2000, []),
    ],
)
def test_a_place_as_vague_as_a_country_gets_the_name_that_its_owner_saw(add_photo, get, place, radius_km, written):
    add_photo("confirmed", 14.75, 106.9, radius_km, place)
    columns = ("GPSLatitude", "XMP-photoshop:State", "XMP-photoshop:Country", "XMP-iptcCore:CountryCode")
    assert [tuple(map(row.get, columns)) for row in table(get("exiftool.csv"))] == written


def test_geojson_gives_a_vague_place_a_name_and_no_point(mixed_library, get):
    features = {each["properties"]["id"]: each for each in json.loads(get("places.geojson"))["features"]}
    assert set(features) == {"geotag", "near", "far", "clueless", "accepted", "confirmed", "country"}
    assert features["confirmed"]["geometry"] == {"type": "Point", "coordinates": [-46.6576, -23.5874]}
    assert features["near"]["properties"].items() >= {"source": "estimate", "radius_km": 4}.items()
    assert (features["country"]["geometry"], features["country"]["properties"]["place"]) == (None, "Japan")


def test_kml_says_how_sure_each_place_is(mixed_library, get):
    folders = ElementTree.fromstring(get("places.kml")).findall(".//{*}Folder")
    found = {
        mark.findtext("{*}name"): (folder.findtext("{*}name"), mark.findtext(".//{*}coordinates"), mark)
        for folder in folders
        for mark in folder.findall("{*}Placemark")
    }
    assert found["confirmed"][:2] == ("Confirmed place", "-46.657600,-23.587400")
    assert found["country"][:2] == ("Too vague for a pin", None)
    assert "Porto, Portugal. Estimate, not reviewed, within about 4 km" in found["near"][2].findtext("{*}description")
    assert found["near"][2].findtext(".//{*}Data[@name='radius_km']/{*}value") == "4.0"


def test_gpx_has_plain_decimals_and_only_true_utc_times(add_photo, get):
    add_photo("accepted", -0.00001, 180.0, title="zoned", taken="2012-05-03T01:00:00", utc_offset=120)
    add_photo("estimate", title="wall clock", taken="2012-05-03T00:30:00")
    add_photo("accepted", radius_km=600, title="vague")
    zoned, wall_clock = ElementTree.fromstring(get("places.gpx")).findall("{*}wpt")
    assert zoned.attrib == {"lat": "-0.000010", "lon": "-180.000000"}
    assert zoned.findtext("{*}time") == "2012-05-02T23:00:00Z"
    assert wall_clock.findtext("{*}time") is None
    assert (wall_clock.findtext("{*}type"), wall_clock.findtext(".//{*}RadiusKm")) == ("estimate", "2.0")


@pytest.mark.parametrize(
    ("precision", "taken"), [("second", "2012-05-01T00:00:00"), ("month", "2012-05"), ("upload", "")]
)
def test_dates_go_only_as_far_as_they_are_real(add_photo, get, precision, taken):
    add_photo("accepted", taken="2012-05-01T00:00:00", date_precision=precision)
    assert table(get("places.csv"))[0]["taken"] == taken


def test_text_stays_text_in_every_format(add_photo, awkward_text, get):
    add_photo("confirmed", title=awkward_text + "\x0b", place=awkward_text, source_id=awkward_text)
    (row,) = table(get("places.csv"))
    assert (row["id"], row["place"]) == (awkward_text, awkward_text)
    assert json.loads(get("places.geojson"))["features"][0]["properties"]["title"] == awkward_text + "\x0b"
    assert ElementTree.fromstring(get("places.gpx")).findtext(".//{*}name") == awkward_text
    placemark = ElementTree.fromstring(get("places.kml")).find(".//{*}Placemark")
    assert placemark.findtext("{*}name") == awkward_text
    balloon = placemark.findtext("{*}description")
    assert "$[" not in balloon
    assert [(each.tag, each.text) for each in ElementTree.fromstring(f"<p>{balloon}</p>")] == [
        ("b", awkward_text),
        ("br", None),
    ]


@pytest.mark.parametrize("text", ["=1+1", "+1", "-1", "@SUM(A1)", " =1", "\t=1", "\r=1", "＝1", "a;=1+1", "a\n=1"])
@pytest.mark.parametrize("name", ["places.csv", "estimates.csv"])
def test_no_cell_of_text_is_a_formula(add_photo, get, name, text):
    fields = dict.fromkeys(("title", "tags", "albums", "camera", "file_name", "source_id", "source_owner"), text)
    add_photo("confirmed", place=text, **fields)
    (row,) = table(get(name))
    assert (row.pop("lon"), row["place"].replace("'", "")) == ("-9.1393", text)
    cells = [part for cell in row.values() for part in cell.replace("\n", ";").split(";")]
    assert not [cell for cell in cells if cell.strip().startswith(tuple("=+-@＝"))]


def test_the_spreadsheet_tells_excel_its_encoding(mixed_library, get):
    assert get("places.csv").startswith(b"\xef\xbb\xbftaken,title,place,")


def test_sidecar_names_stay_in_their_folder_and_apart(add_photo, get):
    add_photo("accepted", file_name="../../up.jpg")
    add_photo("accepted", source_id="..\\a/b")
    add_photo("accepted", file_name="é" * 200 + ".jpg")
    namesake = add_photo("accepted", file_name="IMG_1.jpg")
    add_photo("geotag", file_name="img_1.JPG")
    add_photo("accepted", source="flickr", source_id="22212850691", title="IMG_2015 Old Town!")
    add_photo("accepted", source="flickr", source_id="7", preview_url="https://live.staticflickr.com/1/7_ab_o.png")
    assert members(get("sidecars.zip")) == [
        "7_ab_o.png.xmp",
        "_._a_b.jpg.xmp",
        "img_2015-old-town_22212850691_o.jpg.xmp",
        f"same-name/{namesake.pk}/IMG_1.jpg.xmp",
        "up.jpg.xmp",
        "é" * 56 + ".jpg.xmp",
    ]


@pytest.mark.parametrize("name", ["places.csv", "estimates.csv"])
def test_only_geotags_come_back_from_a_table(mixed_library, get, tmp_path, name):
    (tmp_path / name).write_bytes(get(name))
    assert read([tmp_path / name]).photos.drop_nulls("lat")["id"].to_list() == ["geotag"]


def test_waypoints_do_not_come_back_as_a_track(mixed_library, get, tmp_path):
    (tmp_path / "places.gpx").write_bytes(get("places.gpx"))
    with pytest.raises(InputError, match="GeoPlace exported"):
        read([tmp_path / "places.gpx"])


@pytest.mark.parametrize("name", ALL_FILES)
def test_an_empty_account_gets_an_empty_file_that_is_not_cached(add_photo, other_client, name):
    add_photo("confirmed", source_id="private-one", title="private-one")
    response = other_client.get(f"/export/{name}")
    assert response["Content-Disposition"] == f'attachment; filename="{name}"'
    assert "no-store" in response["Cache-Control"]
    assert b"private-one" not in response.content


def test_empty_files_are_well_formed(get):
    assert json.loads(get("places.geojson"))["features"] == []
    assert ElementTree.fromstring(get("places.kml")).findall(".//{*}Placemark") == []
    assert members(get("sidecars.zip")) == []


def test_the_map_of_a_photo_is_its_owners_alone(add_photo, user_client, other_client, client):
    address = f"/export/photos/{add_photo('waiting').pk}.html"
    assert [each.get(address).status_code for each in (user_client, other_client, client)] == [200, 404, 302]


@pytest.mark.parametrize("query", ["limit=far", "limit=nan", "limit=-1", "from=May", "status=done"])
def test_a_filter_that_cannot_be_read_downloads_nothing(mixed_library, user_client, query):
    response = user_client.get(f"/export/places.csv?{query}", headers={"Accept": "text/html"})
    assert (response.status_code, response["Content-Type"]) == (400, "text/plain; charset=utf-8")
