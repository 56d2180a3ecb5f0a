from locator.models.estimates import CameraRule, Decision, Estimate, SavedPlace
from locator.services import estimating

WORLD = {"view": "-90,-180,90,180", "zoom": 2}


def test_a_second_account_gets_404_for_all_that_is_the_firsts(photos, decide, user_client, other_client):
    action = decide("confirm", photos.scan, lat=1, lon=2, radius_km=1, save_as="Home")
    user_client.post("/cameras/", {"camera": "Pixel", "kind": "ignore_dates"})
    for path in (f"/photos/{photos.tram.pk}/", f"/photos/{photos.tram.pk}/alternative/"):
        assert (user_client.get(path).status_code, other_client.get(path).status_code) == (200, 404)
    for path, data in {
        "/photos/decide/": {"action": "no_place", "scope": "ids", "ids": photos.tram.pk},
        f"/actions/{action['id']}/undo/": {},
        f"/places/{SavedPlace.objects.get().pk}/delete/": {},
        f"/cameras/rules/{CameraRule.objects.get().pk}/remove/": {},
    }.items():
        assert other_client.post(path, data).status_code == 404
    assert Decision.objects.count() == 1


def test_a_second_accounts_pages_hold_nothing_of_the_first(photos, decide, user_client, other_client):
    decide("confirm", photos.scan, lat=1, lon=2, radius_km=1, save_as="Secret cabin")
    for path, query, telltale in [
        ("/photos/", {}, "Tram in Lisbon"),
        ("/map/", {}, "Portugal in May"),
        ("/photos/cards/", {"offset": 0}, "Harbour"),
        ("/photos/range/", {"offset": 0}, "2012-05-03"),
        ("/trips/", {}, "May 2012"),
        ("/cameras/", {}, "Leica"),
        ("/places/", {}, "Secret cabin"),
        ("/map/clusters/", WORLD, "38.7139"),
    ]:
        assert telltale in user_client.get(path, query).text, path
        assert telltale not in other_client.get(path, query).text, path


def test_one_accounts_geotags_never_move_anothers_estimates(photos, other_user, add_photo, place_all, run_jobs):
    def estimates():
        return list(Estimate.objects.exclude(owner=other_user).order_by("pk").values_list("lat", "lon", "radius_km"))

    alone = estimates()
    add_photo("IMG_0002", "2019-08-01 14:04", owner=other_user, camera="Pixel", lat=59.9, lon=10.7)
    estimating.request_estimates(other_user)
    run_jobs()
    place_all()
    assert estimates() == alone


def test_flickr_previews_wait_for_the_switch_and_other_hosts_never_show(add_photo, user_client):
    photo = add_photo("One", preview_url="https://live.staticflickr.com/1/2_z.jpg")
    add_photo("Two", preview_url="https://live.staticflickr.com.example.org/2.jpg")
    paths = ("/photos/", f"/photos/{photo.pk}/")
    assert not any("staticflickr" in user_client.get(path).text for path in paths)
    user_client.post("/map/streets/", {"on": "true"})
    assert all(photo.preview_url in user_client.get(path).text for path in paths)
    assert "example.org" not in user_client.get("/photos/").text
