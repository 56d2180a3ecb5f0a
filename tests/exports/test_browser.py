import csv
import io
import json
import shlex
import zipfile
from pathlib import Path
from urllib.parse import urlencode
from xml.etree import ElementTree

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from locator.models.library import Photo
from locator.services import catalog

REGIONS = [
    {"name": name, "probability": share, "lat": lat, "lon": lon, "radius_km": 3.0}
    | {"south": lat - 0.04, "west": lon - 0.04, "north": lat + 0.04, "east": lon + 0.04}
    for name, share, lat, lon in (("Lisbon, Portugal", 0.7, 38.7223, -9.1393), ("Almada, Portugal", 0.2, 38.67, -9.16))
]


def download(page, name):
    with page.expect_download() as started:
        page.get_by_role("link", name=name, exact=True).click()
    assert started.value.suggested_filename == name
    return Path(started.value.path()).read_bytes()


@pytest.fixture
def open_saved(open_page, tmp_path):
    """Opens a saved map from the disk, with the network off."""

    def show(content):
        (tmp_path / "saved.html").write_bytes(content)
        page = open_page(offline=True)
        page.goto((tmp_path / "saved.html").as_uri())
        expect(page.locator("canvas.leaflet-tile").first).to_be_visible()
        return page

    return show


def test_each_download_holds_the_filtered_photos(mixed_library, page):
    page.goto("/export/?album=Iberia")
    expect(page.locator(".scope")).to_contain_text("2 of your 9 photos: Album: Iberia")
    for name in ("places.csv", "estimates.csv"):
        rows = csv.DictReader(download(page, name).decode("utf-8-sig").splitlines())
        assert {row["id"] for row in rows} == {"near", "far"}
    features = json.loads(download(page, "places.geojson"))["features"]
    assert {each["properties"]["id"] for each in features} == {"near", "far"}
    for name, path in (("places.kml", ".//{*}Placemark/{*}name"), ("places.gpx", "{*}wpt/{*}name")):
        assert {each.text for each in ElementTree.fromstring(download(page, name)).findall(path)} == {"near", "far"}

    expect(page.get_by_role("button", name="exiftool.csv")).to_be_disabled()
    page.get_by_role("link", name="Within 10 km").click()
    expect(page.locator("#tally")).to_contain_text("1 photo gets a position")
    for name, member in (("sidecars.zip", "near.jpg.xmp"), ("lightroom-sidecars.zip", "near.xmp")):
        assert zipfile.ZipFile(io.BytesIO(download(page, name))).namelist() == [member]
    assert download(page, "exiftool.csv").splitlines()[1].startswith(b"./near.jpg,41.149600,N,-8.611000,W,")


def test_the_pages_command_is_copied_and_carries_the_filter(add_photo, awkward_text, open_page, user, export):
    add_photo("estimate", albums=f"it's {awkward_text}", file_name="in.jpg")
    add_photo("accepted", file_name="out.jpg")
    page = open_page(user, permissions=["clipboard-read", "clipboard-write"])
    page.goto("/export/?" + urlencode({"album": f"it's {awkward_text}", "limit": 10}))
    expect(page.locator(".scope .badge")).to_have_text(f"Album: it's {awkward_text}")
    page.locator("[data-copy=export-command]").click()
    expect(page.get_by_role("button", name="Copied")).to_be_visible()
    words = shlex.split(page.evaluate("navigator.clipboard.readText()"))
    listed = export("xmp", "unused", *words[2 : words.index("--originals")], "--dry-run").out
    assert [row["file"] for row in csv.DictReader(listed.splitlines())] == ["in.jpg"]


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_the_page_fits_a_phone_and_is_accessible(mixed_library, open_page, user, scheme):
    page = open_page(user, viewport={"width": 360, "height": 700}, color_scheme=scheme)
    page.goto("/export/?limit=25&from=&status=estimate,accepted")
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    assert [each["id"] for each in Axe().run(page).response["violations"]] == []


def test_an_empty_account_is_told_what_to_do(page):
    page.goto("/export/")
    expect(page.get_by_role("link", name="Add photos")).to_be_visible()


def test_the_saved_map_works_offline_and_shows_text_as_text(add_photo, awkward_text, page, open_saved):
    for status in ("estimate", "accepted"):
        add_photo(status, title=awkward_text, place=awkward_text)
    add_photo("geotag", 38.9, -9.0, title=awkward_text)
    add_photo("estimate", radius_km=9000)
    page.goto("/export/")
    saved = open_saved(download(page, "map.html"))
    expect(
        saved.locator(".town", has_text="Amadora").or_(saved.locator(".town", has_text="Lisbon")).first
    ).to_be_attached()
    expect(saved.locator(".panel")).to_contain_text("Not shown: 1")
    expect(saved.locator(".leaflet-marker-icon.geotag")).to_have_attribute("title", awkward_text)
    saved.locator(".cluster").click()
    expect(saved.locator(".photos strong")).to_have_text([awkward_text] * 2)
    expect(saved.locator(".photos")).to_contain_text("Estimate, not reviewed, within about 2 km")
    saved.get_by_label("Geotagged").uncheck()
    expect(saved.locator(".leaflet-marker-icon.geotag")).to_have_count(0)
    assert saved.locator("img").count() == 0


def test_a_photos_saved_map_has_heatmap_cells_radius_and_error(add_photo, awkward_text, user, page, open_saved):
    photo = add_photo("estimate", regions=[REGIONS[0], REGIONS[1] | {"name": awkward_text}], title=awkward_text)
    Photo.objects.update(lat=38.7223 + 0.09, lon=-9.1393)
    catalog.photos_changed(user)
    page.goto(f"/photos/{photo.pk}/")
    with page.expect_download() as started:
        page.get_by_role("link", name="This map as one HTML file").click()
    saved = open_saved(Path(started.value.path()).read_bytes())
    expect(saved).to_have_title(f"{awkward_text} · GeoPlace")
    expect(saved.locator(".ranked-cell")).to_have_count(2)
    expect(saved.locator(".radius-circle")).to_be_visible()
    expect(saved.locator(".error-circle")).to_be_visible()
    expect(saved.locator(".error-label")).to_have_text("10 km off")
    expect(saved.locator(".panel li").last).to_contain_text(awkward_text)
    heat = saved.locator(".leaflet-heatmap-layer")
    assert heat.evaluate("c => c.getContext('2d').getImageData(0, 0, c.width, c.height).data.some(Boolean)")
    assert saved.locator("img").count() == 0
