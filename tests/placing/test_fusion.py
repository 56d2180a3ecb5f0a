"""Invented situations with one sensible answer. They guard behaviour and say nothing about accuracy."""

import random
from datetime import datetime, timedelta

import pytest

from locator.placing.estimator import digest_of, estimate, reach
from locator.placing.geo import distance_km
from locator.placing.results import CLUELESS_RADIUS_KM
from locator.placing.settings import Settings
from locator.records import Photo, Post, photo_frame, post_frame

LISBON, OSLO, TOKYO, MUNICH = (38.72, -9.14), (59.91, 10.75), (35.68, 139.72), (48.14, 11.58)
NOON = datetime(2012, 6, 18, 12, 7, 31)


def at(hours=0, days=0):
    return NOON + timedelta(days=days, hours=hours)


def geotag(name, spot, taken, **fields):
    return Photo(name, taken=taken, lat=spot[0], lon=spot[1], **fields)


def off(found, spot):
    return distance_km(found["lat"], found["lon"], *spot)


@pytest.mark.parametrize(
    ("title", "spot"),
    [
        ("Abends in München", MUNICH),
        ("昨日は東京で夜景を撮った", TOKYO),
        ("今天在北京吃饭", (39.91, 116.4)),
        ("서울에서 점심", (37.57, 126.98)),
        ("Красная площадь, Москва", (55.75, 37.62)),
        ("Portland, Maine", (43.66, -70.26)),
        ("Portland, Oregon", (45.52, -122.68)),
        ("Paris, Texas", (33.66, -95.56)),
        ("Under the Golden Gate Bridge", (37.82, -122.48)),
    ],
)
def test_names_in_any_script_and_their_company(place, title, spot):
    assert off(place([Photo("a", title=title)])["a"], spot) < 15


@pytest.mark.parametrize(
    ("country", "least_km"), [("Japan", 200), ("France", 200), ("Vietnam", 200), ("Portugal", 100)]
)
def test_a_country_is_placed_as_a_country(place, country, least_km):
    found = place([Photo("a", tags=(country,))])["a"]
    assert found["place"] == country
    assert least_km < found["radius_km"] < CLUELESS_RADIUS_KM


@pytest.mark.parametrize("photo", [Photo("a"), Photo("a", title="a nice day reading on my mobile", tags=("cat",))])
def test_no_evidence_gives_a_huge_radius(place, photo):
    found = place([photo])["a"]
    assert found["radius_km"] > CLUELESS_RADIUS_KM
    assert found["place"] == ""


@pytest.mark.parametrize("album", ["West coast", "The North West", "Far North"])
def test_points_of_the_compass_name_no_province(place, album):
    found = place([Photo("a", albums=(album,))])["a"]
    assert "album" not in {item["kind"] for item in found["evidence"]}


def test_reasons_name_the_tag_the_post_and_the_neighbour(place):
    photos = [Photo("a", taken=at(), tags=("Lisboa", "cat")), geotag("b", LISBON, at(2))]
    found = place(photos, [Post("s", posted=at(-3), text="Just landed in Lisbon!")])["a"]
    reasons = {(item["kind"], item["text"], item["ref"]) for item in found["evidence"]}
    assert reasons >= {("tag", "lisboa", ""), ("post", "lisbon", "s"), ("photo_geotag", "", "b")}
    assert found["ignored"] == ["cat"]
    region = found["regions"][0]
    assert region["south"] <= found["lat"] <= region["north"]
    assert 0.5 < sum(region["probability"] for region in found["regions"]) <= 1.001


def test_being_there_beats_news_and_retweets(place):
    posts = [
        Post("here", posted=at(2), text="Beautiful morning here in Toronto"),
        Post("news", posted=at(), text="Japan announced meltdown yesterday; situation grim"),
        Post("shared", posted=at(-4), text="RT @someone: Beautiful morning here in Oslo", repost=True),
    ]
    assert off(place([Photo("a", taken=at())], posts)["a"], (43.7, -79.4)) < 30


def test_camera_time_meets_post_time_in_the_local_zone(place):
    # Noon in Japan is 03:00 UTC.
    osaka = (34.69, 135.5)
    posts = [
        Post(name, posted=at(hours), lat=spot[0], lon=spot[1])
        for name, hours, spot in [("t", -9, TOKYO), ("o", 0, osaka)]
    ]
    assert off(place([Photo("a", taken=at())], posts)["a"], TOKYO) < 5
    assert off(place([Photo("a", taken=at(), utc_offset=0)], posts)["a"], osaka) < 5


def test_a_track_places_a_photo_closely(place):
    track = [Post(str(n), posted=at(-1 + n / 60), lat=38.7 + n / 1000, lon=-9.14) for n in range(-200, 200)]
    found = place([Photo("a", taken=at())], track)["a"]  # Lisbon's summer time is UTC+1
    assert off(found, (38.7, -9.14)) < 1
    assert found["radius_km"] < 5


def test_the_owners_vocabulary(place):
    cabin = (61.1, 8.5)
    photos = [geotag(f"c{n}", cabin, at(days=-200 * n), tags=("grandmas hut",)) for n in (1, 2, 3)]
    photos += [geotag(f"h{n}", OSLO, at(days=-20 * n - 5), tags=("cat",)) for n in range(8)]
    found = place([*photos, Photo("a", taken=at(), tags=("grandmas hut",))])["a"]
    assert off(found, cabin) < 1
    assert found["evidence"][0]["kind"] == "vocabulary"


def test_a_cameras_file_names_are_no_vocabulary(place):
    photos = [geotag(str(n), OSLO, at(days=n), title=f"IMG_{n}") for n in range(3)]
    found = place([*photos, Photo("a", taken=at(days=400), title="IMG_7001")])["a"]
    assert {item["kind"] for item in found["evidence"]} == {"photo_geotag"}


def test_home_does_not_drown_out_a_trip(place):
    home = [geotag(f"h{n}", LISBON, at(days=-9 * n - 20), tags=("lisbon",)) for n in range(40)]
    posts = [Post(f"s{n}", posted=at(5, -9 * n - 20), text="Lunch in Lisbon") for n in range(40)]
    trip = [geotag(f"t{n}", TOKYO, at(days=-2 - n), albums=("Spring",)) for n in range(3)]
    found = place([*home, *trip, Photo("a", taken=at(), albums=("Spring",))], posts)["a"]
    assert off(found, TOKYO) < 50
    assert found["radius_km"] < CLUELESS_RADIUS_KM


def test_the_same_camera_counts_for_more(place):
    photos = [geotag("mine", LISBON, at(-3), camera="A"), Photo("a", taken=at(), camera="A")]
    partners = [geotag(f"p{n}", (OSLO[0] + n / 500, OSLO[1]), at(n / 10), camera="B") for n in range(-8, 8)]
    assert off(place(photos + partners)["a"], LISBON) < 1


@pytest.mark.parametrize(
    "date",
    [
        {"taken": None},
        {"taken": at(), "date_precision": "upload"},
        {"taken": datetime(2000, 1, 1, 0, 12, 5)},
        {"taken": datetime(2012, 1, 1)},
    ],
)
def test_an_untrusted_date_does_not_mislead(place, date):
    home = [geotag(f"h{n}", OSLO, at(days=-9 * n - 3)) for n in range(30)]
    trusted = place([*home, geotag("b", LISBON, at(0.1)), Photo("a", taken=at())])["a"]
    moment = (date["taken"] or at()) + timedelta(minutes=6)
    doubted = place([*home, geotag("b", LISBON, moment), Photo("a", **date)])["a"]
    assert off(trusted, LISBON) < 1
    assert off(doubted, OSLO) < 5 or doubted["radius_km"] > 500


def test_a_post_with_only_a_day_is_weaker(place):
    def found(day_only):
        midnight = Post("s", posted=datetime(2012, 6, 18), day_only=day_only, lat=51.5, lon=-0.1)
        earlier = Post("t", posted=datetime(2012, 6, 17, 22), lat=51.75, lon=-1.26)
        return place([Photo("a", taken=datetime(2012, 6, 18, 1, 5))], [midnight, earlier])["a"]

    assert off(found(False), (51.5, -0.1)) < 2
    assert off(found(True), (51.75, -1.26)) < 2


def test_a_vague_geotag_is_weak_evidence(place):
    vague = geotag("a", (39.6, -8), at(), accuracy_km=300)
    alone, tagged = place([vague])["a"], place([vague._replace(tags=("Lisboa",))])["a"]
    assert off(alone, (39.6, -8)) < 100 < alone["radius_km"] < 600
    assert off(tagged, LISBON) < 10


def test_the_profiles_home_town(place):
    assert off(place([Photo("a", taken=at(), home_town="Leeds, England")])["a"], (53.8, -1.55)) < 20


def library(owner, seed):
    chance = random.Random(seed)
    towns = [("Lisbon", LISBON), ("Oslo", OSLO), ("Tokyo", TOKYO), ("München", MUNICH)]
    photos, posts = [], []
    for n in range(60):
        name, (lat, lon) = towns[n // 15]
        spot = {"lat": lat + chance.random() / 20, "lon": lon} if chance.random() < 0.3 else {}
        tags = tuple(chance.sample([name, "cat", "walk", f"stay{n // 15}"], 2))
        photos.append(Photo(f"{owner}{n}", owner, at(n // 2 * 9), tags=tags, albums=(f"part {n // 20}",), **spot))
        posts.append(Post(f"{owner}s{n}", owner, at(n * 4.5), text=chance.choice([f"Lunch in {name}", "So tired"])))
    return photos, posts


@pytest.mark.parametrize("method", ["fusion", "paper"])
def test_row_order_changes_nothing(place, method):
    photos, posts = library("x", 1)
    assert place(photos, posts, method=method) == place(photos[::-1], posts[::-1], method=method)


def spots(found, owner):
    return {name: (row["lat"], row["lon"], row["radius_km"]) for name, row in found.items() if row["owner"] == owner}


def test_evidence_never_crosses_owners(place):
    (photos, posts), (their_photos, their_posts) = library("x", 1), library("w", 2)
    assert spots(place(photos, posts), "x") == spots(place(photos + their_photos, posts + their_posts), "x")


def test_a_blind_estimate_sees_none_of_its_days_geotags(place):
    photos, posts = library("x", 1)
    day = next(photo for photo in photos[20:] if photo.lat).taken.date()

    def with_the_day_at(lat, lon):
        moved = [photo._replace(lat=lat, lon=lon) if photo.taken.date() == day else photo for photo in photos]
        found = place(moved, posts)
        return [found[photo.id] for photo in photos if photo.taken.date() == day]

    assert with_the_day_at(-33.9, 151.2) == with_the_day_at(*OSLO)


def test_thousands_of_photos_at_one_moment_and_spot(place):
    photos = [Photo(str(n), taken=at(), **({"lat": 59.91, "lon": 10.75} if n % 2 else {})) for n in range(3000)]
    assert off(place(photos)["0"], OSLO) < 1


def test_a_corpus_teaches_new_words(model_of, place):
    rows = [(47 + n / 5000, 9.5, "zqxfest beer") for n in range(20)] + [(n, n, "beer") for n in range(-30, 30)]
    found = place([Photo("a", tags=("zqxfest", "beer"))], model=model_of(*rows, cell_size=20))["a"]
    assert off(found, (47, 9.5)) < 2
    assert found["evidence"][0]["text"] == "zqxfest"


def test_a_corpus_word_places_the_photos_beside_it(model_of):
    rows = [(47 + n / 5000, 9.5, "zqxfest beer") for n in range(20)] + [(n, n, "beer") for n in range(-30, 30)]
    model, posts = model_of(*rows, cell_size=20), post_frame()
    photos = photo_frame([Photo("a", taken=at(), tags=("zqxfest",)), Photo("b", taken=at(0.2)), Photo("c", "x", at())])
    _, neighbour, stranger = estimate(photos, posts, model, Settings()).iter_rows(named=True)
    assert off(neighbour, (47, 9.5)) < 5
    assert (neighbour["evidence"][0]["text"], neighbour["evidence"][0]["ref"]) == ("zqxfest", "a")
    assert stranger["radius_km"] > CLUELESS_RADIUS_KM
    alone = estimate(
        photos, posts, model, Settings(), only=[False, True, False], digest=digest_of(photos, posts, model)
    )
    assert off(alone.row(0, named=True), (neighbour["lat"], neighbour["lon"])) < 0.1


@pytest.mark.parametrize(("tags", "spot"), [(("tokyo", "japan"), TOKYO), (("oslo",), OSLO), (("münchen",), MUNICH)])
def test_an_undated_photo_keeps_its_own_names_in_a_library_from_elsewhere(place, tags, spot):
    photos = [geotag(str(n), LISBON, at(days=9 * n), tags=("lisbon", "portugal")) for n in range(40)]
    posts = [Post(f"s{n}", posted=at(5, 9 * n), text="Lunch in Lisbon") for n in range(40)]
    found = place([*photos, Photo("scan", tags=tags)], posts)["scan"]
    assert off(found, spot) < 15
    assert found["radius_km"] < CLUELESS_RADIUS_KM


def test_a_change_reaches_neighbours_album_mates_and_rare_tags():
    photos = [
        geotag("changed", OSLO, at(), albums=("Trip",), tags=("hut",)),
        Photo("next day", taken=at(days=1)),
        geotag("fence", OSLO, at(days=30)),
        Photo("album", taken=at(days=90), albums=("Trip",)),
        Photo("tag", taken=at(days=95), tags=("Hut",)),
        Photo("far", taken=at(days=100)),
        Photo("stranger", "x", at(), albums=("Trip",), tags=("hut",)),
    ]
    reached = reach(photo_frame(photos), [photo.id == "changed" for photo in photos])
    assert [photo.id for photo, hit in zip(photos, reached, strict=True) if hit] == [
        "changed",
        "next day",
        "album",
        "tag",
    ]


def test_a_post_places_a_wordless_photo(place):
    post = Post("s", posted=at(-5), text="Just arrived in Oslo, Norway")
    found = place([Photo(str(n), taken=at(days=-40 * n)) for n in range(8)], [post])["0"]
    assert off(found, OSLO) < 10
    assert found["radius_km"] < CLUELESS_RADIUS_KM


def test_an_arrival_says_little_about_years_later(place):
    post = Post("s", posted=at(days=-1500), text="Just landed in Sydney, Australia!")
    assert place([Photo("a", taken=at())], [post])["a"]["radius_km"] > CLUELESS_RADIUS_KM
