from datetime import date

import pytest

from locator.models.estimates import Estimate
from locator.services import catalog, trips

BRISTOL, LISBON, PORTO = {"lat": 51.45, "lon": -2.59}, {"lat": 38.71, "lon": -9.14}, {"lat": 41.15, "lon": -8.61}


@pytest.fixture
def portugal(add_photo):
    for day in ("01-08", "02-11", "03-20", "07-02"):
        add_photo("Garden", f"2012-{day} 12:00", **BRISTOL)
    for day, spot in [(3, LISBON), (4, LISBON), (6, LISBON), (7, PORTO), (9, PORTO)]:
        add_photo("Street", f"2012-05-0{day} 12:00", **spot)


def found(user):
    return trips.trips(catalog.snapshot(user))


def test_days_make_stays_and_stays_away_from_home_make_trips(user, portugal, user_client):
    assert [(trip.at_home, trip.first, trip.last, trip.photos) for trip in found(user)] == [
        (True, date(2012, 7, 2), date(2012, 7, 2), 1),
        (False, date(2012, 5, 3), date(2012, 5, 9), 5),
        (True, date(2012, 1, 8), date(2012, 3, 20), 3),
    ]
    assert [stay.photos for stay in found(user)[1].stays] == [3, 2]
    page = user_client.get("/trips/").text
    assert "Lisbon and Porto" in page
    assert "3–9 May 2012" in page
    assert "Porto" not in user_client.get("/trips/?to=2012-04-01").text


def test_accepting_a_trip_leaves_a_stray_for_a_look(user, portugal, add_photo, place_all, decide, place_of):
    agreeing = add_photo("Tram", "2012-05-04 12:01")
    stray = add_photo("Postcard of Sydney", "2012-05-05 12:00", tags="sydney\naustralia")
    place_all()
    Estimate.objects.filter(photo=stray).update(lat=-33.87, lon=151.21, radius_km=30)
    Estimate.objects.filter(photo=agreeing).update(**LISBON, radius_km=5)
    add_photo("Square", "2012-05-05 18:00", **LISBON)
    stay = found(user)[1].stays[0]
    assert (stay.photos, stay.to_review, stay.strays) == (6, 1, 1)
    decide("accept", query="from=2012-05-03&to=2012-05-09", scope="stays")
    assert (place_of(agreeing).status, place_of(stray).status) == ("accepted", "estimate")


def test_someone_elses_photos_make_no_trip(user, portugal, add_photo, user_client):
    add_photo("Their holiday", "2012-09-01 12:00", camera="Theirs", lat=35.68, lon=139.76)
    assert len(found(user)) == 4
    user_client.post("/cameras/", {"camera": "Theirs", "kind": "someone_else"})
    assert len(found(user)) == 3


def test_a_library_without_dates_or_photos_says_what_to_do(add_photo, user_client):
    assert "No photos yet" in user_client.get("/trips/").text
    add_photo("Scan", **LISBON)
    assert "No trips here" in user_client.get("/trips/").text
