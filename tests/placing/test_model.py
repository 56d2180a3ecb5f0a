import json
import os

import pytest

from locator.errors import InputError
from locator.placing import storage
from locator.placing.model import load_model
from locator.placing.settings import Settings
from locator.placing.training import train
from locator.records import Landmark, Photo, landmark_frame, photo_frame

ROWS = [(10, 10, "a b"), (10, 10, "a"), (50, 50, "c")]


def test_a_model_describes_itself(model_of):
    model = model_of(*ROWS)
    assert [model.info[key] for key in ("photos", "owners", "terms", "cells")] == [3, 3, 3, 2]
    assert model.top_terms(0, 5) == [("a", 2), ("b", 1)]
    assert model.term_report("A", Settings())[:4] == ("a", 2, 2, 0.5)
    assert model.term_report("z", Settings())[:4] == ("z", 0, 0, None)
    assert model.has_photos(photo_frame([Photo("t0", lat=10, lon=10), Photo("t0", lat=50, lon=50)])).tolist() == [
        True,
        False,
    ]


def test_row_order_does_not_change_a_model(tmp_path):
    photos = photo_frame(Photo(str(n), str(n % 3), lat=n % 5, lon=n % 7, tags=(f"t{n % 4}", "all")) for n in range(60))
    assert train(photos, tmp_path / "a").info["id"] == train(photos.reverse(), tmp_path / "b").info["id"]


def test_another_format_and_damage_are_refused(model_of):
    folder = model_of(*ROWS).store.folder
    header = json.loads((folder / "header.json").read_text())
    (folder / "header.json").write_text(json.dumps(header | {"format": 99}))
    with pytest.raises(InputError, match="format 99"):
        load_model(folder)
    (folder / "header.json").write_text(json.dumps(header))
    (folder / "term_sieve.npy").unlink()
    (folder / "term_sieve.npy").write_bytes(b"\x93NUMPY")
    with pytest.raises(InputError, match="damaged"):
        load_model(folder)


def test_training_replaces_a_model_and_nothing_else(model_of, tmp_path):
    model_of(*ROWS)
    assert model_of(*ROWS[:2]).info["photos"] == 2
    (tmp_path / "model" / "thesis.txt").write_text("mine")
    with pytest.raises(InputError, match="not a model"):
        model_of(*ROWS)
    assert (tmp_path / "model" / "thesis.txt").read_text() == "mine"


def test_a_new_index_clears_out_only_those_long_unused(tmp_path, monkeypatch):
    def use(name):
        storage.cached(name, "model", 1, lambda folder: storage.write(folder, "model", 1, {}, {}))

    monkeypatch.setenv("GEOPLACE_CACHE", str(tmp_path))
    use("model-1-old")
    use("model-1-used")
    (tmp_path / "model-1-mine").mkdir()
    for folder in tmp_path.glob("model-*"):
        os.utime(folder, (0, 0))
    use("model-1-used")
    use("model-1-new")
    assert {path.name[8:] for path in tmp_path.iterdir() if path.is_dir()} == {"used", "mine", "new"}


def test_vague_geotags_are_not_trained_on(tmp_path):
    with pytest.raises(InputError, match="exact geotag"):
        train(photo_frame([Photo("a", lat=1, lon=1, accuracy_km=500, tags=("x",))]), tmp_path / "model")
    assert not list(tmp_path.glob("*model*"))


def test_a_geonames_dump_adds_landmarks(tmp_path, place):
    dump = landmark_frame([Landmark("Zorvath Keep", 46.37, 14.1, ("Grad Zorvath",), "S", "CSTL", "SI")])
    found = place([Photo("a", tags=("Zorvath Keep",))], model=train(photo_frame(), tmp_path / "m", landmarks=dump))["a"]
    assert (found["lat"], found["lon"]) == (46.37, 14.1)


@pytest.mark.parametrize("values", [{"days": "soon"}, {"mix": "2"}, {"mu": "nan"}, {"prior": "moon"}, {"colour": "1"}])
def test_bad_settings_are_named(values):
    with pytest.raises(InputError, match=next(iter(values))):
        Settings().changed(values)
