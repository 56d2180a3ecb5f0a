import pytest

from locator.placing.estimator import estimate
from locator.placing.model import builtin_model
from locator.placing.settings import Settings
from locator.placing.training import train
from locator.records import Photo, photo_frame, post_frame


@pytest.fixture
def place():
    """Estimates by photo id."""

    def run(photos, posts=(), model=None, **settings):
        frame = estimate(photo_frame(photos), post_frame(posts), model or builtin_model(), Settings(**settings))
        return {row["id"]: row for row in frame.iter_rows(named=True)}

    return run


@pytest.fixture
def model_of(tmp_path):
    """A model of (lat, lon, "tags") rows, each by an owner of its own."""

    def build(*rows, cell_size=2):
        photos = [
            Photo(f"t{n}", f"o{n}", lat=lat, lon=lon, tags=tuple(tags.split()))
            for n, (lat, lon, tags) in enumerate(rows)
        ]
        return train(photo_frame(photos), tmp_path / "model", cell_size=cell_size)

    return build
