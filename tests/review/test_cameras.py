from datetime import datetime

import pytest

from locator.models.estimates import CameraRule
from locator.services import review


@pytest.fixture
def add_rule(user_client, run_jobs):
    def post(kind, camera="Borrowed", status=302, **fields):
        response = user_client.post("/cameras/", {"camera": camera, "kind": kind, **fields})
        assert response.status_code == status
        run_jobs()
        return response

    return post


@pytest.fixture
def in_oslo(add_photo):
    return add_photo("IMG_1", "2019-08-01 14:00", camera="Phone", lat=59.913, lon=10.752)


def test_shifting_a_reset_clock_brings_its_photos_to_their_neighbours(
    in_oslo, add_photo, place_all, add_rule, place_of
):
    add_photo("IMG_2", "2000-01-01 09:00", camera="Phone", lat=-33.87, lon=151.21)
    lost = add_photo("DSC_1", "2000-01-01 00:10", camera="Borrowed")
    other_year = add_photo("DSC_2", "2010-06-01 12:00", camera="Borrowed")
    place_all()
    add_rule("shift", last_day="2000-12-31", true_start="2019-08-01T14:05")
    assert place_of(lost).taken == datetime(2019, 8, 1, 14, 5)
    assert place_of(other_year).taken == datetime(2010, 6, 1, 12)
    assert "Norway" in place_of(lost).place
    lost.refresh_from_db()
    assert lost.taken.year == 2000


def test_shifts_add_up_and_are_described(add_photo, add_rule, place_of, user_client):
    photo = add_photo("DSC_1", "2012-05-03 01:00", camera="Borrowed")
    add_rule("shift", amount=-7.5, unit=60, first_day="2012-05-03")
    add_rule("shift", amount=2, unit=1440, first_day="2012-05-03")
    assert place_of(photo).taken == datetime(2012, 5, 4, 17, 30)
    assert "Clock moved back by 7 hours 30 minutes" in user_client.get("/cameras/").text


@pytest.mark.parametrize("kind", ["ignore_dates", "someone_else"])
def test_a_rule_cuts_the_tie_to_a_neighbour_until_it_is_undone(
    kind, user, in_oslo, add_photo, place_all, add_rule, run_jobs, place_of
):
    for month in range(1, 13):
        add_photo("At home", f"2018-{month:02}-15 12:00", camera="Phone", lat=-33.87, lon=151.21)
    copy = add_photo("DSC_1", "2019-08-01 14:02", camera="Borrowed")
    place_all()
    assert "Norway" in place_of(copy).place
    add_rule(kind)
    assert "Norway" not in place_of(copy).place
    review.undo(user, review.last_action(user))
    run_jobs()
    assert "Norway" in place_of(copy).place


def test_marking_a_camera_as_someone_elses_re_places_the_photos_that_leaned_on_it(
    in_oslo, add_photo, place_all, add_rule, place_of
):
    mine = add_photo("DSC_1", "2019-08-01 14:02", camera="Borrowed")
    place_all()
    assert place_of(mine).status == "estimate"
    add_rule("someone_else", camera="Phone")
    assert place_of(mine).status == "unsure"


def test_removing_a_rule_can_be_undone(user, add_photo, add_rule, user_client, place_of):
    photo = add_photo("Scan", "2020-01-01 10:00")
    add_rule("ignore_dates", camera="(none)")
    user_client.post(f"/cameras/rules/{CameraRule.objects.get().pk}/remove/")
    assert place_of(photo).taken == datetime(2020, 1, 1, 10)
    review.undo(user, review.last_action(user))
    assert place_of(photo).taken is None


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({}, "Give either"),
        ({"amount": 99999, "unit": 1440}, "into the future"),
        ({"true_start": "0001-01-01T00:00"}, "before there was photography"),
        ({"amount": 1, "first_day": "2013-01-01"}, "took no photos on those days"),
        ({"amount": 1, "first_day": "2013-01-01", "last_day": "2012-01-01"}, "comes after the last"),
    ],
)
def test_a_rule_that_makes_no_sense_is_refused(add_photo, add_rule, fields, message):
    add_photo("DSC_1", "2012-05-03 01:00", camera="Borrowed")
    assert message in add_rule("shift", status=400, **fields).text
    assert not CameraRule.objects.exists()
