"""Nothing that gives a test photo's place away may reach the model or the estimator."""

from datetime import datetime

import polars as pl
import pytest

from locator import api
from locator.errors import InputError
from locator.evaluation.trial import prepare, strip_coordinates
from locator.models.evaluations import Dataset, TrainedModel
from locator.records import Photo, photo_frame, post_frame
from locator.services import model_store
from locator.services.evaluating import datasets

ADD = "/admin/locator/trainedmodel/add/"


def test_no_photo_of_a_test_owner_reaches_training(staff, dataset, files, tmp_path, run_jobs):
    corpus = tmp_path / "corpus.csv"
    corpus.write_text(files.corpus.read_text() + "other-photo,tester3,-60.0,-60.0,giveaway\n")
    form = staff.get(ADD).context["adminform"].form
    assert list(form["kept_apart"].value()) == [dataset.pk]  # ticked unless the admin says otherwise

    staff.post(ADD, {"name": "m", "server_path": corpus, "kept_apart": [dataset.pk]})
    run_jobs()

    row = TrainedModel.objects.get(name="m")
    model = model_store.open_model(row.store_name)
    assert "tester3" not in model.owners
    assert model["photo_lat"].min() > -60
    assert (model.info["photos"], row.summary["kept_apart"]) == (600, 1)


def test_held_out_owners_are_wholly_on_one_side(staff, files, run_jobs):
    staff.post(ADD, {"name": "m", "server_path": files.corpus, "test_percent": 20})
    run_jobs()
    model = model_store.open_model(TrainedModel.objects.get(name="m").store_name)
    held_out = datasets.load(Dataset.objects.get()).photos
    assert held_out["owner"].n_unique() == 60
    assert not set(held_out["owner"]) & set(model.owners)
    assert len(held_out) + model.info["photos"] == 600


def test_an_owner_whom_the_model_knows_is_not_scored(model):
    photos = photo_frame([Photo("a", "trainer7", lat=1, lon=1), Photo("b", "stranger", lat=2, lon=2)])
    report = api.evaluate(photos, model=model, runs=["method=paper"])
    assert [point["id"] for point in report["sample"]] == ["b"]
    assert report["excluded"] == [
        {"count": 1, "reason": "not scored: the model was trained on photos of the same owner"}
    ]


def test_the_training_corpus_cannot_be_scored_even_without_its_owner_column(model, files):
    nameless = api.read(files.corpus).photos.with_columns(owner=pl.lit(""))
    with pytest.raises(InputError, match="trained on these photos"):
        prepare(nameless, post_frame(), model)


def test_coordinates_are_removed_from_words():
    clean, count = strip_coordinates(
        photo_frame(
            [
                Photo("a", tags=("geo:lat=52.4", "geolon32", "GEO:LONG=-3.2", "geology", "wales")),
                Photo("b", title="Hut at 52.41234, -3.20011", description="geo:lat=52.4 nice"),
                Photo("c", title="Version 1.2, 3.4", tags=("geotagged",)),
            ]
        )
    )
    assert count == 2
    assert clean.select("title", "description", "tags").rows() == [
        ("", "", ["geology", "wales"]),
        ("Hut at ", " nice", []),
        ("Version 1.2, 3.4", "", ["geotagged"]),
    ]


def test_geotags_of_the_same_day_do_not_place_a_photo(model):
    # Far from anything that the model knows, so only a leak could come close.
    day = [Photo(f"p{n}", "me", datetime(2012, 5, 1, 9 + n), lat=-49.35, lon=70.22) for n in range(4)]
    report = api.evaluate(photo_frame(day), model=model)
    assert [run["within"][-1]["percent"] for run in report["runs"]] == [0, 0]


def test_a_vague_geotag_is_not_the_truth(model):
    photos = photo_frame([Photo("a", "me", lat=1, lon=1, accuracy_km=500), Photo("b", "me", lat=2, lon=2)])
    trial = prepare(photos, post_frame(), model)
    assert trial.truth["id"].to_list() == ["b"]
    assert trial.excluded == [(1, "not scored: geotag too vague to be the truth")]
