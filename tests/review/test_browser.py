"""The workspace in Chromium. A console error or a request to another host fails any of these."""

import re
from urllib.parse import parse_qs, urlsplit

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from locator.models.estimates import Decision
from locator.models.library import Photo
from locator.services import catalog
from locator.services.sample import write_sample

PATIENCE_MS = 30_000
PHONE = {"viewport": {"width": 375, "height": 720}, "has_touch": True, "is_mobile": True}

pytestmark = pytest.mark.django_db(transaction=True)
expect.set_options(timeout=PATIENCE_MS)


def card(page, photo):
    return page.locator(f'.photo-card[data-id="{photo.pk}"]')


def toast(page):
    return page.locator("#toast")


def heading(page):
    return page.get_by_role("heading", level=1)


def drag(page, start, end):
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(*end, steps=4)
    page.mouse.up()


def point_in(locator, across=0.5, down=0.5):
    expect(locator).to_be_visible()
    box = locator.bounding_box()
    return box["x"] + across * box["width"], box["y"] + down * box["height"]


def wait_for_paint(page, selector):
    colours = "new Set(canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height).data).size"
    page.wait_for_function(f"() => [...document.querySelectorAll('{selector}')].some((canvas) => {colours} > 4)")


def test_from_two_exports_to_photos_on_the_map(page, worker, tmp_path):
    page.goto("/")
    page.locator("#files").set_input_files(write_sample(tmp_path, pictures=False))
    expect(page.locator('.uploads [data-state="done"]')).to_have_count(2)
    page.get_by_role("link", name="See them on the map").click()
    expect(page.locator("#job")).to_be_empty()
    expect(page.locator(".photo-card .mark.estimate").first).to_be_visible()
    expect(page.locator("#map .cluster").first).to_be_visible()
    expect(page.locator("#map .town").first).to_be_attached()
    wait_for_paint(page, "canvas.leaflet-tile")
    page.get_by_label("Grid cells").check()
    wait_for_paint(page, ".leaflet-overlay-pane canvas")

    page.get_by_label("Status").select_option("geotag")
    page.get_by_label("Search words and places").fill("japan")
    expect(page).to_have_url(re.compile("q=japan"))
    page.locator(".photo-card", has_text="Japan").first.click()
    wait_for_paint(page, ".leaflet-heatmap-layer")
    expect(page.locator("#map .ranked-cell")).to_have_count(page.locator(".candidates li").count())
    expect(page.locator("#map .radius-circle")).to_be_visible()
    expect(page.locator("#map .error-circle")).to_be_visible()
    expect(page.locator("#map .error-label")).to_have_text(page.locator(".blind strong").inner_text())


def test_a_fast_pass_by_keyboard(page, photos, place_of):
    page.goto("/photos/?status=estimate&to=2016-01-01")
    page.keyboard.press("j")
    page.keyboard.press("Enter")
    expect(heading(page)).to_have_text("Harbour")
    page.keyboard.press("a")
    expect(toast(page)).to_contain_text("Placed 1 photo in")
    expect(heading(page)).to_have_text("Café")
    second = photos.cafe.estimate.reasons["regions"][1]
    page.keyboard.press("2")
    expect(heading(page)).to_have_text("Tram in Lisbon")
    page.keyboard.press("n")
    expect(toast(page)).to_contain_text("no place")
    assert [place_of(photo).status for photo in (photos.harbour, photos.cafe, photos.tram)] == [
        "confirmed",
        "confirmed",
        "no_place",
    ]
    assert place_of(photos.cafe).lat == second["lat"]

    page.keyboard.press("z")
    page.keyboard.press("z")
    expect(heading(page)).to_have_text("Café")
    page.keyboard.press("Escape")
    expect(heading(page)).to_contain_text("2 photos")
    expect(card(page, photos.cafe).get_by_role("link")).to_be_focused()
    assert Decision.objects.get().photo == photos.harbour


def test_bulk_accept_and_undo(page, user, photos):
    near = catalog.catalog(user).filter(status="estimate").sql("select pk from self where radius_km <= 100")["pk"]
    assert len(near) > 1
    page.goto("/map/")
    page.get_by_text("Accept all…").click()
    page.get_by_role("button", name=re.compile("^Within 100 km")).click()
    expect(page.locator(".photo-card .mark.accepted")).to_have_count(len(near))
    expect(page.locator("#chart .decided").first).to_be_attached()
    page.reload()
    page.locator("#undo").click()
    expect(toast(page)).to_contain_text(f"Undone: Accepted {len(near)} photos")
    expect(page.locator(".photo-card .mark.accepted")).to_have_count(0)


def test_moving_a_selection_by_name_then_using_the_saved_place(page, photos, worker, place_of):
    page.goto("/photos/")
    card(page, photos.picnic).get_by_role("checkbox").check()
    page.get_by_role("button", name="Move…").click()
    page.get_by_label("Search for a place").fill("oslo")
    page.keyboard.press("Enter")
    page.get_by_label("Save as").fill("Cabin")
    page.get_by_role("button", name="Place here").click()
    expect(card(page, photos.picnic)).to_contain_text("Confirmed")
    expect(card(page, photos.dog)).to_contain_text("Norway")

    card(page, photos.scan).click()
    page.locator(".verdict").get_by_role("button", name=re.compile("Place…|Move…")).click()
    page.get_by_role("button", name=re.compile("^Cabin")).click()
    expect(page.locator(".verdict")).to_contain_text("Oslo")
    assert place_of(photos.scan).lat == place_of(photos.picnic).lat


def test_dragging_the_pin_and_clicking_the_map(page, photos, place_of):
    before = place_of(photos.tram)
    page.goto(f"/photos/{photos.tram.pk}/")
    x, y = point_in(page.locator("#map .pin"))
    drag(page, (x, y), (x + 120, y))
    expect(page.locator(".verdict")).to_contain_text("Confirmed")
    dragged = place_of(photos.tram)
    assert dragged.lon > before.lon + 0.01
    assert dragged.lat == pytest.approx(before.lat, abs=(dragged.lon - before.lon) / 20)

    page.keyboard.press("m")
    page.mouse.click(*point_in(page.locator("#map"), 0.8, 0.62))
    page.get_by_label("How exact").select_option("10")
    page.get_by_role("button", name="Place here").click()
    expect(heading(page)).to_have_text("Castle")
    assert (place_of(photos.tram).lat < dragged.lat, place_of(photos.tram).radius_km) == (True, 10)


def test_timeline_map_and_grid_select_in_each_other_and_live_in_the_address(page, photos):
    page.goto("/map/")
    chart = page.locator("#chart")
    drag(page, point_in(chart, 0.002), point_in(chart, 0.6))
    expect(heading(page)).to_contain_text("4 photos")
    assert parse_qs(urlsplit(page.url).query)["from"] == ["2012-05-03"]
    expect(page.locator("#map .cluster")).to_have_text("3")
    page.locator("#map .cluster").click()
    expect(heading(page)).to_contain_text("3 photos")
    card(page, photos.cafe).hover()
    expect(page.locator("#map .pointer")).to_be_attached()
    expect(page.locator("#chart .marked")).to_have_count(1)

    page.reload()
    expect(page.locator(".photo-card")).to_have_count(3)
    expect(page.locator("#map .chosen-area")).to_be_attached()
    page.go_back()
    expect(page.locator(".photo-card")).to_have_count(4)
    page.locator("#map .mark.estimate").click()
    expect(heading(page)).to_have_text("Harbour")


def test_the_grid_holds_only_what_is_in_view_and_selects_beyond_it(page, user):
    Photo.objects.bulk_create(Photo(owner=user, title=f"Number {number}") for number in range(1500))
    page.goto("/photos/")
    page.get_by_label("Select Number 1499").check()
    page.locator("#scroller").evaluate("(scroller) => scroller.scrollTo(0, scroller.scrollHeight)")
    page.get_by_label("Select Number 1", exact=True).click(modifiers=["Shift"])
    expect(page.locator("#selection-count")).to_have_text("1,499 selected")
    assert page.locator(".photo-card").count() < 100
    page.keyboard.press("n")
    expect(toast(page)).to_contain_text("Marked 1,499 photos")
    expect(page.locator(".photo-card", has_text="Number 2").last).to_contain_text("Has no place")
    assert Photo.objects.get(decision=None).title == "Number 0"


def test_accepting_and_moving_a_trip(page, photos, place_of):
    page.goto("/trips/")
    portugal = page.locator(".trip", has_text="3–5 May 2012")
    portugal.get_by_role("button", name="Accept 2").click()
    expect(toast(page)).to_contain_text("Accepted 2 photos")
    portugal.get_by_role("button", name="Move…").click()
    page.get_by_label("Search for a place").fill("41.15, -8.61")
    page.keyboard.press("Enter")
    page.get_by_role("button", name="Place here").click()
    expect(toast(page)).to_contain_text("Placed 2 photos in")
    assert [place_of(photo).lat for photo in (photos.castle, photos.tram, photos.cafe)] == [38.7139, 41.15, 41.15]


def test_other_settings_show_beside_the_default(page, photos):
    page.goto(f"/photos/{photos.harbour.pk}/")
    page.get_by_text("Try other settings").click()
    expect(page.locator(".comparison > div")).to_have_count(2)
    page.get_by_label("Method").select_option("fusion")
    expect(page.locator("#alternative")).to_contain_text("Both give the same spot")
    expect(page.get_by_label("Prior")).to_be_disabled()


def test_street_tiles_wait_for_the_switch_which_is_remembered(page, photos, settings, live_server):
    settings.TILE_URL = f"{live_server.url}/static/favicon.svg?{{z}}/{{x}}/{{y}}"
    tiles = page.locator("img.leaflet-tile")
    page.goto("/map/")
    wait_for_paint(page, "canvas.leaflet-tile")
    expect(tiles).to_have_count(0)
    with page.expect_response("**/map/streets/"):
        page.get_by_label("Online maps").check()
    page.goto("/trips/")
    expect(tiles.first).to_be_attached()


def test_words_stay_text(page, add_photo, add_post, place_all, decide):
    markup = """<img src=x class="made">"'&amp;"""
    photo = add_photo(
        f"Lisbon {markup}",
        "2012-05-03 10:00",
        tags=f"portugal\n{markup}",
        albums=markup,
        camera=markup,
        description=markup,
    )
    add_post(f"Landed in Lisbon {markup}", "2012-05-03 08:00")
    place_all()
    decide("confirm", photo, lat=38.7, lon=-9.1, radius_km=1, place=markup, save_as=markup)
    for path in ("/photos/", "/cameras/", "/trips/", f"/photos/{photo.pk}/"):
        page.goto(path)
        expect(page.locator("main")).to_contain_text(markup)
        assert page.locator(".made").count() == 0
    page.keyboard.press("m")
    expect(page.locator("#place-results .name")).to_have_text(markup)
    page.keyboard.press("Escape")
    page.get_by_title("All photos of this album").click()
    expect(page.locator(".photo-card")).to_be_visible()
    page.keyboard.press("z")
    expect(toast(page)).to_contain_text(markup)


def test_a_server_that_does_not_answer_is_reported(page, photos):
    page.goto(f"/photos/{photos.tram.pk}/")
    page.route("**/photos/decide/", lambda route: route.abort())
    page.keyboard.press("a")
    expect(toast(page)).to_contain_text("does not answer")
    page.errors.clear()
    page.unroute("**/photos/decide/")
    page.keyboard.press("a")
    expect(toast(page)).to_contain_text("Placed 1 photo")


@pytest.mark.parametrize("device", [{}, {**PHONE, "color_scheme": "dark"}], ids=["desktop", "dark phone"])
def test_no_serious_accessibility_finding_and_nothing_wider_than_the_screen(open_page, user, photos, device):
    page = open_page(user, **device)

    def check():
        page.wait_for_load_state("networkidle")
        violations = Axe().run(page).response["violations"]
        serious = [found for found in violations if found["impact"] in ("serious", "critical")]
        assert [(found["id"], [node["html"] for node in found["nodes"]]) for found in serious] == [], page.url
        assert page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"], page.url

    for path in ("/map/", "/photos/?q=nothing", "/trips/", "/cameras/", f"/photos/{photos.castle.pk}/"):
        page.goto(path)
        check()
    page.get_by_role("button", name="Move…").click()
    page.get_by_label("Search for a place").fill("porto")
    expect(page.locator("#place-results li").first).to_be_visible()
    check()
