"""What staff may see of people's libraries, and what a reviewer may do."""

from datetime import UTC, datetime

import pytest

from locator.models.evaluations import Evaluation
from locator.models.library import Photo, Upload
from locator.services import accounts, importing, model_store

EVALUATIONS = "/admin/locator/evaluation/"
PAGES = ("change/", "report.json", "photos/", "photos/0/")


def with_library(user, opted_in):
    for day in (1, 2):
        taken = datetime(2012, 5, day, tzinfo=UTC)
        title = f"Private to {user.username}"
        Photo.objects.create(owner=user, source_id=str(day), title=title, tags="zorvath", taken=taken, lat=48, lon=11)
    user.account.research_opt_in = opted_in
    user.account.save()
    return user


def answers(client, evaluation):
    return {client.get(f"{EVALUATIONS}{evaluation.pk}/{page}").status_code for page in PAGES}


def test_only_libraries_that_opted_in_are_evaluated(staff, start, user, other_user, run_jobs):
    with_library(user, opted_in=True)
    with_library(other_user, opted_in=False)
    evaluation = start("opted-in")
    run_jobs()
    page = staff.get(f"{EVALUATIONS}{evaluation.pk}/photos/").text
    assert page.count("Private to ada") == 2
    assert "Private to ben" not in page


def test_an_evaluation_of_ones_own_library_is_hidden_even_from_a_superuser(
    admin, staff, start, django_user_model, client_of, run_jobs
):
    evaluation = start("own", user=with_library(admin, opted_in=False))
    run_jobs()
    colleague = client_of(django_user_model.objects.create_superuser("colleague"))
    assert answers(staff, evaluation) == {200}
    assert answers(colleague, evaluation) == {404}
    assert colleague.post(f"{EVALUATIONS}{evaluation.pk}/photos/0/flag/", {"note": "x"}).status_code == 404
    assert evaluation.name not in colleague.get(EVALUATIONS).context["cl"].result_list.values_list("name", flat=True)


@pytest.mark.parametrize("finished", [True, False])
@pytest.mark.parametrize("leaves", ["opts out", "deletes the account"])
def test_leaving_takes_the_copies_in_evaluations_along(leaves, finished, staff, start, user, data_dir, run_jobs):
    with_library(user, opted_in=True)
    evaluation = start("opted-in")
    if finished:
        run_jobs()
    if leaves == "opts out":
        user.account.research_opt_in = False
        user.account.save()
    else:
        accounts.delete_account(user)
    run_jobs()
    assert list(data_dir.glob("evaluations/*")) == []
    for page in PAGES:
        assert "Withdrawn" in staff.get(f"{EVALUATIONS}{evaluation.pk}/{page}", follow=True).text


def test_deleting_an_upload_takes_the_copies_in_evaluations_along(start, user, data_dir, files, run_jobs):
    importing.import_paths(with_library(user, opted_in=True), [files.posts])
    evaluation = start("opted-in")
    run_jobs()
    assert evaluation.folder.exists()
    importing.remove_upload(Upload.objects.get())
    run_jobs()
    assert not evaluation.folder.exists()


def test_the_invented_sample_backs_no_figure(admin, start, run_jobs):
    Upload.objects.create(owner=with_library(admin, opted_in=False), name="sample", is_sample=True)
    evaluation = start("own")
    run_jobs()
    assert "invented sample" in Evaluation.objects.get(pk=evaluation.pk).job.error


def test_a_reviewer_reviews_but_changes_no_model(reviewer, evaluation, trained, dataset):
    models = "/admin/locator/trainedmodel/"
    assert answers(reviewer, evaluation) == {200}
    assert reviewer.get(f"{models}{trained.pk}/terms/").status_code == 200
    assert "Make it the default" not in reviewer.get(f"{models}{trained.pk}/change/").text
    for address in (
        f"{models}add/",
        f"{models}{trained.pk}/default/",
        f"{models}{trained.pk}/delete/",
        f"{EVALUATIONS}preset/",
        f"{EVALUATIONS}{evaluation.pk}/delete/",
        f"/admin/locator/dataset/{dataset.pk}/delete/",
    ):
        assert reviewer.post(address, {"post": "yes"}).status_code == 403
    assert model_store.default_model_name() == "builtin"


def test_staff_without_rights_and_ordinary_accounts_see_nothing(evaluation, user, user_client, django_user_model):
    assert answers(user_client, evaluation) == {302}
    django_user_model.objects.filter(pk=user.pk).update(is_staff=True)
    assert answers(user_client, evaluation) == {403}
