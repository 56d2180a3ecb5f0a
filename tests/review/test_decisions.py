import pytest

from locator.models.estimates import Action, Decision, SavedPlace
from locator.models.jobs import Job
from locator.placing.geo import distance_km
from locator.services import catalog, estimating, evidence

OSLO = {"lat": 59.913, "lon": 10.752, "radius_km": 0.05}


def km_from_oslo(place):
    return distance_km(place.lat, place.lon, OSLO["lat"], OSLO["lon"])


def geotags_seen_by_the_estimator(user):
    return {int(pk) for pk in evidence.photo_evidence(user).drop_nulls("lat")["id"]}


def test_a_correction_is_named_and_moves_its_neighbour(photos, decide, run_jobs, place_of):
    assert km_from_oslo(place_of(photos.dog)) > 500
    action = decide("confirm", photos.picnic, **OSLO)
    assert "Oslo" in action["label"]
    assert (place_of(photos.picnic).status, place_of(photos.picnic).lat) == ("confirmed", OSLO["lat"])
    run_jobs()
    assert place_of(photos.dog).status == "estimate"
    assert km_from_oslo(place_of(photos.dog)) < 5


def test_undoing_a_correction_takes_its_evidence_back(photos, decide, undo, run_jobs, place_of):
    before = place_of(photos.picnic), place_of(photos.dog)
    action = decide("confirm", photos.picnic, **OSLO)
    run_jobs()
    undo(action)
    run_jobs()
    for photo, earlier in zip((photos.picnic, photos.dog), before, strict=True):
        assert (place_of(photo).status, place_of(photo).lat) == (earlier.status, pytest.approx(earlier.lat))


def test_accepted_places_are_no_evidence(user, photos, decide, place_of):
    decide("accept", photos.tram, photos.harbour)
    assert place_of(photos.harbour).status == "accepted"
    assert geotags_seen_by_the_estimator(user) == {photos.castle.pk}
    assert not Job.objects.filter(state="queued").exists()


def test_accepting_all_within_a_radius_takes_only_those_estimates(user, photos, decide, undo, place_of):
    before = catalog.catalog(user)
    radii = sorted(before.filter(status="estimate")["radius_km"])
    limit = radii[1]
    assert limit < radii[-1]
    action = decide("accept", query=f"within={limit!r}")
    accepted = catalog.catalog(user).filter(status="accepted")
    assert sorted(accepted["radius_km"]) == [radius for radius in radii if radius <= limit]
    assert place_of(photos.castle).status == "geotag"
    undo(action)
    assert catalog.catalog(user).equals(before)


def test_all_matching_can_leave_some_out(photos, decide, place_of):
    decide("accept", query="album=Portugal in May", left_out=photos.cafe.pk)
    assert [place_of(photo).status for photo in (photos.tram, photos.cafe, photos.harbour)] == [
        "accepted",
        "estimate",
        "estimate",
    ]


def test_a_group_move_spares_geotags_but_a_single_one_corrects_them(photos, decide, place_of):
    action = decide("confirm", photos.castle, photos.tram, **OSLO)
    assert "1 with a geotag stayed" in action["label"]
    assert (place_of(photos.castle).status, place_of(photos.tram).status) == ("geotag", "confirmed")
    decide("confirm", photos.castle, **OSLO)
    assert km_from_oslo(place_of(photos.castle)) < 0.001
    decide("reopen", photos.castle)
    assert (place_of(photos.castle).status, place_of(photos.castle).lat) == ("geotag", 38.7139)


def test_a_photo_without_a_place_has_no_pin_and_misleads_no_other(user, photos, decide, place_of):
    decide("no_place", photos.castle)
    assert (place_of(photos.castle).status, place_of(photos.castle).lat) == ("no_place", None)
    assert geotags_seen_by_the_estimator(user) == set()
    assert evidence.photo_evidence(user)["owner"].n_unique() == 2


def test_undo_uncovers_the_decision_before(photos, decide, undo, place_of):
    decide("confirm", photos.tram, **OSLO)
    undo(decide("no_place", photos.tram))
    assert (place_of(photos.tram).status, place_of(photos.tram).lon) == ("confirmed", OSLO["lon"])


def test_no_new_estimate_overwrites_a_decision(user, photos, decide, place_all, place_of):
    decide("accept", photos.harbour)
    decide("confirm", photos.tram, **OSLO)
    decided = place_of(photos.harbour), place_of(photos.tram)
    photos.harbour.lat, photos.harbour.lon, photos.harbour.tags = None, None, "reykjavik\niceland"
    photos.harbour.save()
    estimating.forget_estimates(user)
    place_all()
    for photo, earlier in zip((photos.harbour, photos.tram), decided, strict=True):
        assert (place_of(photo).status, place_of(photo).lat) == (earlier.status, earlier.lat)


def test_deleting_photos_takes_their_undo_steps_along(user, photos, decide):
    decide("confirm", photos.scan, **OSLO)
    kept = decide("accept", photos.tram)
    photos.scan.delete()
    estimating.forget_estimates(user)
    assert [action.pk for action in Action.objects.all()] == [kept["id"]]


@pytest.mark.parametrize("wrong", [{"lat": "91"}, {"lon": "nan"}, {"radius_km": "-1"}, {"lat": ""}, {"ids": "1;2"}])
def test_a_bad_correction_is_refused_whole(add_photo, decide, wrong):
    assert decide("confirm", add_photo("One"), status=400, **OSLO | wrong)["error"]
    assert not Decision.objects.exists()


def test_accepting_nothing_says_so_and_leaves_no_undo_step(photos, decide):
    assert "waiting to be accepted" in decide("accept", photos.castle, status=400)["error"]
    assert not Action.objects.exists()


def test_saved_recent_and_searched_places(photos, decide, user_client):
    def suggested(text=""):
        return user_client.get("/places/", {"q": text}).json()["places"]

    decide("confirm", photos.scan, **OSLO, save_as="Home")
    decide("confirm", photos.dog, lat=-33.92, lon=18.42, radius_km=1)
    assert [(place["kind"], place["lat"]) for place in suggested()] == [("saved", OSLO["lat"]), ("recent", -33.92)]
    assert "Germany" in suggested("münchen")[0]["place"]
    assert (suggested("-16.5, 179.9")[0]["lat"], suggested("95, 10")) == (-16.5, [])
    user_client.post(f"/places/{SavedPlace.objects.get().pk}/delete/")
    assert {place["kind"] for place in suggested()} == {"recent"}
