"""Training and evaluating as background jobs: in parts, cancelled, cut short, and with the model changing."""

import pytest

from locator.evaluation import trial
from locator.evaluation.report import View
from locator.models.evaluations import Dataset, Evaluation, TrainedModel
from locator.models.jobs import Job
from locator.services import jobs, model_store, shared_models, training
from locator.services.evaluating.results import Results
from locator.services.jobs import queue, running


def step():
    """Run the next job or part, and return it."""
    job = queue.claim(queue.ready(), "test")
    running.run(job, raise_bugs=True)
    return job


def report_of(evaluation):
    return Results(Evaluation.objects.get(pk=evaluation.pk)).report(View())


@pytest.fixture
def in_parts(evaluation, start, dataset, monkeypatch):
    """The same evaluation again, prepared and split into ten parts that cut through owners."""
    monkeypatch.setattr(trial, "PHOTOS_PER_PART", 5)
    again = start(dataset=dataset)
    step()
    assert again.job.parts.count() == 10
    return again


def test_parts_give_the_figures_of_the_whole(evaluation, in_parts, run_jobs):
    run_jobs()
    assert report_of(in_parts) == report_of(evaluation)
    assert [run["within"][1]["percent"] for run in report_of(in_parts)["runs"]] == [75, 100]


def test_a_cancelled_evaluation_stops_and_resumes_where_it_was(evaluation, in_parts, staff, run_jobs):
    for _ in range(3):
        step()
    staff.post("/admin/locator/evaluation/", {"action": "cancel", "_selected_action": in_parts.pk})
    run_jobs()
    assert len(list(in_parts.folder.glob("run-*"))) == 3
    assert "Cancelled" in staff.get(f"/admin/locator/evaluation/{in_parts.pk}/change/").text

    jobs.retry(in_parts.job)
    step()
    assert in_parts.job.parts.count() == 7
    run_jobs()
    assert report_of(in_parts) == report_of(evaluation)


def test_the_model_is_pinned_and_kept_while_it_is_in_use(evaluation, in_parts, trained, staff, run_jobs):
    assert staff.post(f"/admin/locator/trainedmodel/{trained.pk}/delete/", {"post": "yes"}).status_code == 403
    shared_models.make_default(trained)
    step()
    shared_models.make_default(shared_models.builtin())
    run_jobs()
    assert report_of(in_parts) == report_of(evaluation)

    staff.post(f"/admin/locator/trainedmodel/{trained.pk}/delete/", {"post": "yes"})
    assert not TrainedModel.objects.filter(pk=trained.pk).exists()
    assert trained.summary["id"] in staff.get(f"/admin/locator/evaluation/{in_parts.pk}/change/").text


@pytest.mark.parametrize("dies", ["before the commit", "after the commit"])
def test_training_that_dies_at_its_last_write_ends_with_one_model(dies, admin, files, run_jobs, monkeypatch):
    row = TrainedModel(name="m", server_path=str(files.corpus), test_percent=10)
    training.start(row, admin)

    def die(*arguments):
        raise SystemExit

    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(*((Dataset, "save") if dies == "before the commit" else (training, "remove_folder")), die)
        step()
    run_jobs()

    row.refresh_from_db()
    assert row.job.state == Job.State.DONE
    assert model_store.open_model(row.store_name).info["id"] == row.summary["id"]
    assert list(Dataset.objects.get().folder.parent.iterdir()) == [Dataset.objects.get().folder]
    assert not row.folder.exists()


def test_an_attempt_that_only_looked_dead_changes_nothing(evaluation, start, dataset, run_jobs):
    again = start(dataset=dataset)
    asleep = queue.claim(queue.ready(), "asleep")
    queue.release(Job.objects.all(), blame=True)
    run_jobs()
    running.run(asleep, raise_bugs=True)
    assert Job.objects.get(pk=asleep.pk).state == Job.State.DONE
    assert report_of(again) == report_of(evaluation)


def test_deleting_a_test_set_stops_and_removes_its_evaluations(
    in_parts, dataset, staff, data_dir, run_jobs, django_capture_on_commit_callbacks
):
    with django_capture_on_commit_callbacks(execute=True):
        staff.post(f"/admin/locator/dataset/{dataset.pk}/delete/", {"post": "yes"})
    run_jobs()
    assert not Job.objects.filter(kind="evaluate").exists()
    assert [*data_dir.glob("evaluations/*"), *data_dir.glob("test-sets/*")] == []
