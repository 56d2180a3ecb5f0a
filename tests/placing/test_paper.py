from datetime import datetime, timedelta
from math import inf, log

import numpy as np
import pytest

from locator.errors import InputError
from locator.placing.paper import cell_scores
from locator.placing.settings import Settings
from locator.records import Photo, Post, photo_frame, post_frame

NOON = datetime(2012, 6, 18, 12)
OPEN = {"method": "paper", "spread": inf, "mu": 6}


@pytest.fixture
def model(model_of):
    """The south-west cell has reef ×2, cat ×1, and the north-east has fjord ×2, cat ×1. So μ·P(t) is 2 for each."""
    return model_of((-17, -150, "reef cat"), (-18, -151, "reef"), (61, 6, "fjord cat"), (62, 7, "fjord"))


def scores(model, photo, posts=(), prior=None, **settings):
    return cell_scores(photo_frame([photo]), post_frame(posts), model, Settings(**OPEN | settings), prior)[0]


def test_dirichlet_smoothing(model):
    # (2 + 2) / (3 + 6) and (0 + 2) / (3 + 6); a repeated or unknown term adds nothing.
    found = scores(model, Photo("p", tags=("reef", "Reef", "unknown")), mix=1)
    assert found == pytest.approx([log(1 / 2) + log(4 / 9), log(1 / 2) + log(2 / 9)])


def test_posts_are_mixed_in_by_lambda(model):
    photo, post = Photo("p", taken=NOON, tags=("reef",)), Post("s", posted=NOON, text="A fjord! The fjord.")
    expected = [log(1 / 2) + 0.8 * log(4 / 9) + 0.2 * log(2 / 9), log(1 / 2) + 0.8 * log(2 / 9) + 0.2 * log(4 / 9)]
    assert scores(model, photo, [post]) == pytest.approx(expected)
    assert scores(model, photo, [post], mix=0) == pytest.approx([log(1 / 2) + log(2 / 9), log(1 / 2) + log(4 / 9)])


@pytest.mark.parametrize(
    ("hours", "owner", "taken", "counts"),
    [(48, "", NOON, True), (-48, "", NOON, True), (49, "", NOON, False), (0, "x", NOON, False), (0, "", None, False)],
)
def test_only_the_owners_posts_within_d_days_count(model, hours, owner, taken, counts):
    found = scores(model, Photo("p", taken=taken), [Post("s", owner, NOON + timedelta(hours=hours), text="fjord")])
    assert (found[1] > found[0]) == counts


def test_priors_add_their_logarithm(model):
    assert scores(model, Photo("p"), prior=np.array([1, 3])) == pytest.approx([log(1 / 4), log(3 / 4)])
    peopled = cell_scores(photo_frame([Photo("p")]), post_frame(), model, Settings(**OPEN, prior="population"))[0]
    assert np.exp(peopled) == pytest.approx(model["prior_population"] / model["prior_population"].sum())
    with pytest.raises(InputError, match="2 cells"):
        scores(model, Photo("p"), prior=np.ones(3))


def test_regions_probabilities_and_best_photo(model, place):
    found = place([Photo("a", tags=("fjord", "cat")), Photo("b", tags=("fjord",))], model=model, mix=1, **OPEN)
    assert (found["a"]["lat"], found["a"]["lon"]) == (61, 6)
    assert (found["b"]["lat"], found["b"]["lon"]) == (62, 7)  # the shorter of two matches
    assert [region["probability"] for region in found["b"]["regions"]] == [0.6667, 0.3333]
    assert found["b"]["radius_km"] > 10_000  # two in three is short of the promised four in five


def test_the_spread_filter_drops_scattered_terms(model, place):
    # cat lies in two groups with one photo each, and so does reef, whose squares touch at a corner only.
    assert model.term_report("Cat", Settings()).spread == 2
    found = place([Photo("a", tags=("cat",))], model=model, method="paper", spread=1.9)["a"]
    assert (found["ignored"], found["evidence"]) == (["cat"], [])


def test_the_home_town_is_the_last_resort(model, place):
    photos = [Photo("bare", home_town="Reef"), Photo("tagged", tags=("fjord",), home_town="Reef")]
    found = place(photos, model=model, **OPEN)
    assert found["bare"]["lat"] < 0 < found["tagged"]["lat"]
    assert found["bare"]["evidence"][0]["kind"] == "home_town"


@pytest.mark.parametrize("method", ["paper", "fusion"])
def test_places_across_180_degrees_and_at_the_poles(model_of, place, method):
    straddling = [(-16.8, lon, "zqxisle") for lon in (179.99, -179.99, 180, -180)]
    poles = [(90, 0, "zqxnorth"), (-90, 0, "zqxsouth")]
    model = model_of(*(straddling + poles) * 10, *[(n / 10, n / 5, "cat") for n in range(600)])
    photos = [Photo(tag, tag, tags=(tag,)) for tag in ("zqxisle", "zqxnorth", "zqxsouth")]
    found = place(photos, model=model, method=method, mu=1e-5, spread=1)
    assert abs(found["zqxisle"]["lon"]) > 179.9
    assert found["zqxisle"]["radius_km"] < 100
    assert (found["zqxnorth"]["lat"], found["zqxsouth"]["lat"]) == pytest.approx((90, -90), abs=0.01)


def test_the_built_in_model_knows_towns(place):
    found = place([Photo("a", tags=("Ljubljana", "cat"))], method="paper")["a"]
    assert (round(found["lat"]), round(found["lon"])) == (46, 15)
