"""Placing from a digest of earlier words gives what reading them all would."""

from datetime import datetime, timedelta

import polars as pl
import pytest

from locator.placing.estimator import digest_of, estimate
from locator.placing.fusion import digest as digests
from locator.placing.geo import distance_km
from locator.placing.model import builtin_model
from locator.placing.settings import Settings
from locator.records import Photo, Post, photo_frame, post_frame

TOWNS = [("Lisbon", 38.72, -9.14), ("Oslo", 59.91, 10.75), ("Toronto", 43.7, -79.4), ("München", 48.14, 11.58)]


def at(day):
    return datetime(2012, 6, 18, 12, 7, 31) + timedelta(days=day)


def photo(n):
    name, lat, lon = TOWNS[n // 25]
    spot = {"lat": lat + n / 5000, "lon": lon} if n % 7 == 0 else {}
    return Photo(str(n), "x", at(3 * n), title=name * (n % 3 == 0), tags=(f"zq{'abcd'[n // 25]}",), **spot)


PHOTOS = [photo(n) for n in range(100)]
POSTS = [Post(f"s{n}", "x", at(3 * n + 0.1), text=f"Lunch in {TOWNS[n // 25][0]}" * (n % 2)) for n in range(100)]


def replaced(records, number, **fields):
    return [record._replace(**fields) if n == number else record for n, record in enumerate(records)]


def digest(photos, posts, earlier=None):
    kept = [earlier]
    placed(photos, posts, only=[n == 0 for n in range(len(photos))], digest=earlier, keep_digest=kept.append)
    return kept[-1]


def placed(photos, posts, **options):
    return estimate(photo_frame(photos), post_frame(posts), builtin_model(), Settings(), **options)


@pytest.fixture(scope="module")
def earlier():
    return digest_of(photo_frame(PHOTOS), post_frame(POSTS), builtin_model())


@pytest.fixture
def documents_read(monkeypatch):
    """How many documents each reading took, with these few treated as a large library."""
    monkeypatch.setattr(digests, "_QUICK_TO_READ", 0)
    counts, real = [], digests.read

    def read(documents, *arguments):
        counts.append(len(set(documents.use_doc)))
        return real(documents, *arguments)

    monkeypatch.setattr(digests, "read", read)
    return counts


def test_positions_leave_a_digest_as_it_is(earlier):
    photos = replaced(PHOTOS, 40, lat=1.0, lon=2.0)
    assert digest(photos, POSTS, earlier) is earlier
    assert placed(photos, POSTS, digest=earlier).equals(placed(photos, POSTS))


@pytest.mark.parametrize("number", [0, 41, 99])
def test_one_photo_gets_the_estimate_that_it_has_among_all(earlier, number):
    alone = placed(PHOTOS, POSTS, only=[n == number for n in range(100)], digest=earlier).row(0, named=True)
    among = placed(PHOTOS, POSTS).row(number, named=True)
    assert distance_km(alone["lat"], alone["lon"], among["lat"], among["lon"]) < 0.01
    assert alone["radius_km"] == pytest.approx(among["radius_km"], rel=0.02)
    assert [(item["kind"], item["ref"]) for item in alone["evidence"]] == [
        (item["kind"], item["ref"]) for item in among["evidence"]
    ]


CHANGES = {
    "new photo": ([Photo("new", "x", at(-30), title="Reykjavik"), *PHOTOS], POSTS),
    "new post": (PHOTOS, [*POSTS, Post("new", "x", at(121), text="Just landed in Bergen, Norway")]),
    "new title": (replaced(PHOTOS, 40, title="Reykjavik"), POSTS),
    "new tags": (replaced(PHOTOS, 40, tags=("Reykjavik", "Iceland")), POSTS),
    "new date": (replaced(PHOTOS, 30, taken=at(270)), POSTS),
    "new home town": (replaced(PHOTOS, 40, home_town="Leeds"), POSTS),
    "an owner who sorts first": (replaced(PHOTOS, 30, owner="a"), POSTS),
    "repost": (PHOTOS, replaced(POSTS, 41, repost=True)),
    "deletion": (PHOTOS[4:], POSTS[4:]),
}


@pytest.mark.parametrize("change", CHANGES)
def test_a_small_change_reads_little_and_places_as_a_fresh_start_does(earlier, change, documents_read, monkeypatch):
    monkeypatch.setattr(digests, "_MOST_DRIFT", 1)
    quick, fresh = placed(*CHANGES[change], digest=earlier), placed(*CHANGES[change])
    assert sum(documents_read) <= 6
    apart = distance_km(quick["lat"], quick["lon"], fresh["lat"], fresh["lon"])
    assert (apart < 0.1).mean() > 0.9
    assert (apart < fresh["radius_km"].to_numpy()).all()


@pytest.mark.parametrize("change", CHANGES)
def test_a_small_library_is_read_whole(earlier, change):
    assert placed(*CHANGES[change], digest=earlier).equals(placed(*CHANGES[change]))


def test_a_new_name_has_the_whole_library_as_context(earlier, documents_read):
    def newest(digest):
        return digest.mentions.filter(pl.col("period") == pl.col("period").max())["within"][0].to_list()

    new = Photo("new", "x", at(900), title="Bergen")
    quick = newest(digest([*PHOTOS, new], POSTS, earlier))
    assert documents_read == [1]
    assert quick == pytest.approx(newest(digest([*PHOTOS, new], POSTS)), abs=1e-4)
    assert quick != pytest.approx(newest(digest([new], [])), abs=0.01)


def test_small_changes_add_up_until_the_older_words_are_read_again(earlier, documents_read, monkeypatch):
    monkeypatch.setattr(digests, "_MOST_DRIFT", 0.1)
    photos, latest = PHOTOS, earlier
    for step in range(8):
        photos = [*photos, Photo(f"new{step}", "x", at(400 + 5 * step), title="Tokyo")]
        latest = digest(photos, POSTS, latest)
    assert documents_read[:3] == [1, 1, 1]
    assert sum(count > 150 for count in documents_read) == 1
