from datetime import UTC, datetime
from types import SimpleNamespace

import pytest

from locator.models.library import Photo, Post
from locator.services import catalog, estimating


def moment(text):
    return text and datetime.fromisoformat(text).replace(tzinfo=UTC)


@pytest.fixture
def add_photo(user):
    def add(title, taken=None, *, owner=user, **fields):
        photo = Photo.objects.create(owner=owner, source_id=title, title=title, taken=moment(taken), **fields)
        catalog.photos_changed(owner)
        return photo

    return add


@pytest.fixture
def add_post(user):
    return lambda text, posted, **fields: Post.objects.create(owner=user, text=text, posted=moment(posted), **fields)


@pytest.fixture
def place_all(user, run_jobs):
    def place():
        job = estimating.request_estimates(user)
        run_jobs()
        job.refresh_from_db()
        assert job.state == "done", job.error
        return job

    return place


@pytest.fixture
def photos(add_photo, add_post, place_all):
    """A week in Lisbon, a day in Sydney, two photos of an afternoon that nothing explains, and a scan. All placed."""
    lisbon = {"camera": "Leica M9", "albums": "Portugal in May"}
    made = SimpleNamespace(
        castle=add_photo("Castle", "2012-05-03 10:00", tags="lisbon\nportugal", lat=38.7139, lon=-9.1335, **lisbon),
        tram=add_photo("Tram in Lisbon", "2012-05-03 11:00", tags="lisbon\nportugal\nyellow", **lisbon),
        cafe=add_photo("Café", "2012-05-05 09:00", tags="lisboa\nportugal", **lisbon),
        harbour=add_photo("Harbour", "2015-01-10 12:00", tags="sydney\naustralia", camera="Pixel"),
        picnic=add_photo("IMG_0001", "2019-08-01 14:00", camera="Pixel"),
        dog=add_photo("IMG_0002", "2019-08-01 14:05", camera="Pixel"),
        scan=add_photo("IMG_0003"),
    )
    add_post("Just landed in Sydney, Australia!", "2015-01-10 00:30")
    place_all()
    return made


@pytest.fixture
def place_of(user):
    def row(photo):
        frame = catalog.catalog(user)
        return SimpleNamespace(**frame.filter(frame["pk"] == photo.pk).row(0, named=True))

    return row


@pytest.fixture
def decide(user_client):
    """Posts a decision about `chosen` photos or, given none, about all that match `query`."""

    def post(action, *chosen, query="", status=200, **fields):
        scope = (
            {"scope": "ids", "ids": ",".join(str(photo.pk) for photo in chosen)} if chosen else {"scope": "matching"}
        )
        response = user_client.post(f"/photos/decide/?{query}", {"action": action, **scope, **fields})
        assert response.status_code == status, response.content
        return response.json() if status != 404 else None

    return post


@pytest.fixture
def undo(user_client):
    def post(action):
        assert user_client.post(f"/actions/{action['id']}/undo/").status_code == 200

    return post
