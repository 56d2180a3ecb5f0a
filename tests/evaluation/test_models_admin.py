import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from locator.models.estimates import Estimate
from locator.models.evaluations import TrainedModel
from locator.models.library import Photo
from locator.services import model_store

MODELS = "/admin/locator/trainedmodel/"


def test_an_uploaded_corpus_is_trained_and_then_removed(staff, files, run_jobs):
    with files.corpus.open("rb") as corpus:
        page = staff.post(f"{MODELS}add/", {"name": "Mine", "corpus": corpus}, follow=True)
    assert "<job-progress" in page.text
    run_jobs()
    row = TrainedModel.objects.get(name="Mine")
    assert [row.summary[key] for key in ("photos", "owners", "terms", "squares")] == [600, 300, 4, 3]
    assert row.summary["top_countries"][0] == ["Germany", 50]
    assert not row.folder.exists()


def test_a_bad_corpus_fails_with_its_cause(staff, run_jobs):
    corpus = SimpleUploadedFile("plain.csv", b"id,title\n1,No geotag here\n")
    address = staff.post(f"{MODELS}add/", {"name": "Mine", "corpus": corpus}).url
    run_jobs()
    assert "no photo with an exact geotag" in staff.get(address).text


@pytest.mark.parametrize("route", ["inside", "around", "link"])
def test_the_data_folder_is_never_a_corpus(route, staff, data_dir, files, tmp_path):
    (kept := data_dir / "upload.csv").write_bytes(files.corpus.read_bytes())
    (tmp_path / "link.csv").symlink_to(kept)
    path = {"inside": kept, "around": data_dir.parent, "link": tmp_path}[route]
    assert "never trained on" in staff.post(f"{MODELS}add/", {"name": "Mine", "server_path": path}).text
    assert not TrainedModel.objects.filter(builtin=False).exists()


def test_making_a_model_the_default_places_libraries_again_and_can_be_undone(staff, trained, user, run_jobs):
    Photo.objects.create(owner=user, source_id="1", tags="quellim")
    page = staff.post(f"{MODELS}{trained.pk}/default/", follow=True)
    run_jobs()
    assert model_store.default_model_name() == Estimate.objects.get().model == trained.store_name
    assert staff.get(f"{MODELS}{trained.pk}/delete/").status_code == 403

    assert "Go back to Built-in" in page.text
    page = staff.post(f"{MODELS}{page.context['previous'].pk}/default/", follow=True)
    assert model_store.default_model_name() == "builtin"
    assert "Go back to Invented" in page.text


def test_a_cell_gives_its_top_terms(staff, trained):
    cells = staff.get(f"{MODELS}{trained.pk}/cells/", {"view": "-40,140,-30,160", "zoom": 5}).json()["cells"]
    [cell] = [cell for *_, count, cell in cells if count == 150]
    assert sorted(staff.get(f"{MODELS}{trained.pk}/cells/{cell}/").json()["terms"]) == [
        ["quellim", 150],
        ["sunset", 150],
    ]
    assert staff.get(f"{MODELS}{trained.pk}/cells/99999/").status_code == 404


def test_the_term_explorer_shows_spots_spread_and_the_filters_verdict(staff, trained):
    def look_up(word):
        return staff.get(f"{MODELS}{trained.pk}/terms/", {"word": word, "spread": "0.008"})

    sunset, quellim = look_up("Sunset").context, look_up("quellim").context
    assert (sunset["term"].spread, sunset["term"].kept) == (pytest.approx(3 / 300), False)
    assert (quellim["term"].spread, quellim["term"].kept) == (pytest.approx(1 / 150), True)
    assert [count for *_, count in sunset["spots"]] == [300, 150, 150]
    assert "No training photo has “&lt;b&gt;”" in look_up("<b>").text
