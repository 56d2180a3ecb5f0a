from datetime import date, timedelta

import pytest
from django.db import connection
from django.http import QueryDict
from django.test.utils import CaptureQueriesContext

from locator.models.library import Photo
from locator.services import catalog, filters

JSON = {"accept": "application/json"}


@pytest.fixture
def titles(user):
    return lambda query: [Photo.objects.get(pk=pk).title for pk in filters.matching(user, QueryDict(query))["pk"]]


def test_each_filter(photos, titles):
    assert titles("q=CAFE") == ["Café"]
    assert titles("q=yellow lisbon") == ["Tram in Lisbon"]
    assert titles("q=.*") == []
    assert titles("album=Portugal in May&sort=oldest") == ["Castle", "Tram in Lisbon", "Café"]
    assert titles("camera=(none)") == ["IMG_0003"]
    assert titles("from=2012-05-05&to=2015-01-10") == ["Harbour", "Café"]
    assert titles("area=-35,150,-33,152") == ["Harbour"]
    assert titles("status=geotag") == titles("within=0") == ["Castle"]
    assert titles("sort=surest")[0] == "Castle"
    assert titles("sort=oldest")[-1] == titles("")[-1] == "IMG_0003"


def test_search_finds_a_photo_by_where_it_is(add_photo, titles):
    add_photo("IMG_1", lat=48.8584, lon=2.2945)
    add_photo("IMG_2", lat=35.68, lon=139.76)
    assert titles("q=france") == ["IMG_1"]


def test_the_map_across_180_degrees(add_photo, titles, user_client):
    for title, lon in [("West of it", 179.9), ("East of it", -179.9), ("Far away", 0)]:
        add_photo(title, lat=-16.8, lon=lon)
    assert sorted(titles("area=-20,179,-10,-179")) == ["East of it", "West of it"]
    clusters = user_client.get("/map/clusters/", {"view": "-20,179,-10,-179", "zoom": 8}).json()["clusters"]
    assert sorted(cluster[1] for cluster in clusters) == [-179.9, 179.9]
    bounds = user_client.get("/map/?q=of+it", headers=JSON).json()["state"]["bounds"]
    assert bounds == pytest.approx([-16.8, 179.9, -16.8, 180.1])


def test_the_poles_are_on_the_map(add_photo, user_client):
    add_photo("North", lat=90, lon=0)
    add_photo("South", lat=-90, lon=180)
    assert len(user_client.get("/map/clusters/", {"view": "-90,-180,90,180", "zoom": 3}).json()["clusters"]) == 2


@pytest.mark.parametrize("query", ["within=nan", "area=1,2,3", "area=50,0,40,1", "from=May", "status=lost", "sort=up"])
def test_a_bad_address_names_its_fault(user_client, query):
    answer = user_client.get(f"/photos/?{query}", headers=JSON)
    assert answer.status_code == 400
    assert query.split("=")[0] in answer.json()["error"]
    assert "cannot read" in user_client.get(f"/photos/?{query}", headers={"accept": "text/html"}, follow=True).text


def test_the_timeline_counts_every_photo_and_is_not_stretched_by_a_reset_clock(add_photo, user_client):
    for number in range(60):
        add_photo("Day", str(date(2020, 1, 1) + timedelta(number)), lat=1, lon=1)
    add_photo("Reset clock", "1970-01-01")
    bars = user_client.get("/photos/", headers=JSON).json()["state"]["timeline"]
    assert bars[0] == {
        "first": "1970-01-01",
        "last": "2020-01-01",
        "geotag": 1,
        "decided": 0,
        "estimate": 0,
        "other": 1,
    }
    assert [bar["geotag"] for bar in bars] == [1] * 60
    closer = user_client.get("/photos/?from=2020-02-01&to=2020-02-02", headers=JSON).json()["state"]["timeline"]
    assert (closer[0]["first"], closer[-1]["last"]) == ("2020-01-25", "2020-02-09")


def test_catching_up_gives_what_a_fresh_read_does(user, photos, decide, undo, run_jobs):
    catalog.catalog(user)
    decide("confirm", photos.picnic, lat=59.9, lon=10.7, radius_km=1)
    undo(decide("no_place", photos.tram))
    decide("no_place", photos.harbour)
    run_jobs()
    caught_up = catalog.catalog(user)
    catalog.photos_changed(user)
    assert caught_up.equals(catalog.catalog(user))


def test_pages_do_not_grow_with_the_library(user, user_client):
    def cost_with(more):
        Photo.objects.bulk_create(Photo(owner=user, title="Same", lat=n % 3, lon=0) for n in range(more))
        catalog.photos_changed(user)
        user_client.get("/photos/")
        with CaptureQueriesContext(connection) as queries:
            size = len(user_client.get("/photos/").content)
        return len(queries), size

    (few_queries, few_bytes), (many_queries, many_bytes) = cost_with(100), cost_with(2000)
    assert many_queries == few_queries
    assert many_bytes < 1.05 * few_bytes


def test_grid_cells_and_towns_load_by_viewport(user_client):
    view = {"view": "38,-10,39.5,-8", "zoom": 8}
    cells = user_client.get("/map/cells/", view).json()["cells"]
    assert cells
    assert all(south <= 39.5 and north >= 38 and west <= -8 and east >= -10 for south, west, north, east, *_ in cells)
    assert user_client.get("/map/towns/", view).json()["towns"][0]["name"] == "Lisbon"
