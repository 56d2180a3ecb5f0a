import json
import zlib

import pytest

from locator.models.estimates import Estimate
from locator.placing.geo import distance_km
from locator.services import explaining

JSON = {"accept": "application/json"}


def test_it_quotes_what_counted_and_lists_what_was_ignored(add_photo, add_post, place_all, user_client):
    neighbour = add_photo("Castle", "2012-05-03 10:00", tags="Lisboa\nstone")
    post = add_post("Landed in São Paulo & tired", "2012-05-03 08:00")
    photo = add_photo("Tram in Lisbon", "2012-05-03 11:00", tags="Portugal\nyellow\nold")
    place_all()
    evidence = [
        ("title", "lisbon", "", 0.4),
        ("post", "sao paulo", post.pk, 0.2),
        ("post_geotag", "", post.pk, 0.1),
        ("tag", "portugal", "", 0.2),
        ("photo", "lisboa", neighbour.pk, 0.1),
    ]
    items = [{"kind": kind, "text": text, "ref": str(ref), "weight": weight} for kind, text, ref, weight in evidence]
    reasons = photo.estimate.reasons | {"evidence": items, "ignored": ["yellow"]}
    Estimate.objects.filter(photo=photo).update(packed_reasons=zlib.compress(json.dumps(reasons).encode()))

    page = user_client.get(f"/photos/{photo.pk}/").text
    assert "Tram in <mark>Lisbon</mark>" in page
    assert page.count("Landed in <mark>São Paulo</mark> &amp; tired") == 1
    assert ">30%<" in page
    assert f'<a href="/photos/{neighbour.pk}/">Castle · <mark>Lisboa</mark></a>' in page
    assert '<li class="counted"><mark>Portugal</mark></li><li class="ignored">yellow</li><li class="">old</li>' in page


def test_the_estimators_own_reasons_reach_the_page(photos, user_client):
    page = user_client.get(f"/photos/{photos.harbour.pk}/").text
    assert "<mark>sydney</mark>" in page
    assert "Just landed in <mark>Sydney</mark>" in page


def test_marks_never_run_from_one_text_into_the_next():
    assert explaining.marked(["New", "York", "in New York"], ["new york"]) == [
        [("New", False)],
        [("York", False)],
        [("in ", False), ("New York", True)],
    ]


def test_a_geotagged_photo_shows_how_far_off_its_blind_estimate_is(photos, user_client):
    shown = user_client.get(f"/photos/{photos.castle.pk}/", headers=JSON).json()["state"]["photo"]
    estimate = photos.castle.estimate
    assert shown["truth"]["error_km"] == pytest.approx(distance_km(estimate.lat, estimate.lon, 38.7139, -9.1335))
    probabilities = [region["probability"] for region in shown["regions"]]
    assert probabilities == sorted(probabilities, reverse=True)


def test_a_decided_photo_keeps_its_neighbours_in_the_filter(photos, decide, user_client):
    decide("accept", photos.cafe)
    shown = user_client.get(f"/photos/{photos.cafe.pk}/?status=estimate&to=2016-01-01", headers=JSON).json()["state"][
        "photo"
    ]
    assert (shown["previous"], shown["next"], shown["number"]) == (photos.harbour.pk, photos.tram.pk, None)


def test_other_settings_are_worked_out_and_not_stored(add_photo, add_post, place_all, user_client):
    photo = add_photo("IMG_1", "2015-01-10 12:00")
    add_post("Sydney, Australia", "2015-01-05 12:00")
    place_all()
    stored = list(Estimate.objects.values())

    def km_from_sydney(**settings):
        estimate = user_client.get(f"/photos/{photo.pk}/alternative/", {"method": "paper", **settings}).json()[
            "estimate"
        ]
        return distance_km(estimate["lat"], estimate["lon"], -33.87, 151.21)

    assert km_from_sydney(days=20) < 100
    assert km_from_sydney(days=2) > 1000
    assert km_from_sydney(days=20, posts="off") > 1000
    assert list(Estimate.objects.values()) == stored
    refused = user_client.get(f"/photos/{photo.pk}/alternative/?mix=7", headers=JSON)
    assert (refused.status_code, refused.json()["error"]) == (400, "mix must be between 0 and 1, not 7")


def test_fusion_without_posts_follows_the_library(user, add_photo, add_post, place_all, user_client):
    photo = add_photo("", "2015-01-10 12:00")
    add_post("Just landed in Sydney, Australia!", "2015-01-10 00:30")
    place_all()

    def km_from(*spot, **settings):
        found = user_client.get(f"/photos/{photo.pk}/alternative/", {"method": "fusion", **settings}).json()["estimate"]
        return distance_km(found["lat"], found["lon"], *spot)

    assert km_from(-33.87, 151.21) < 100
    assert km_from(-33.87, 151.21, posts="off") > 1000
    add_photo("Oslo", "2015-01-10 12:05", tags="oslo\nnorway")
    assert km_from(59.91, 10.75, posts="off") < 100


def test_the_days_photos_that_are_placed_alike_can_be_accepted_together(
    add_photo, place_all, user_client, decide, place_of
):
    spots = {"this": (179.99, 2), "across 180": (-179.99, 3), "far": (179.0, 2), "vague": (179.99, 500)}
    made = {name: add_photo(name, "2012-05-03 11:00") for name in spots}
    made["next day"], spots["next day"] = add_photo("next day", "2012-05-04 11:00"), (179.99, 2)
    place_all()
    for name, (lon, radius_km) in spots.items():
        Estimate.objects.filter(photo=made[name]).update(lat=-16.8, lon=lon, radius_km=radius_km)
    alike = user_client.get(f"/photos/{made['this'].pk}/").context["alike"]
    decide("accept", query=alike["search"])
    assert [name for name, photo in made.items() if place_of(photo).status == "accepted"] == ["this", "across 180"]
    assert alike["count"] == 2


def test_an_untitled_photo_goes_by_its_description(add_photo, user_client):
    add_photo("", description="The harbour from the plane")
    assert "<strong>The harbour from the plane</strong>" in user_client.get("/photos/").text
