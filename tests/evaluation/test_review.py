import pytest

from locator.models.evaluations import Evaluation, TruthFlag
from locator.services.evaluating import results

EVALUATIONS = "/admin/locator/evaluation/"


@pytest.fixture
def address(evaluation):
    return f"{EVALUATIONS}{evaluation.pk}/"


def listed(client, address, **query):
    return [row["id"] for row in client.get(f"{address}photos/", query).context["page"]]


def test_the_form_stores_its_runs_and_the_models_version(staff, dataset, trained, run_jobs):
    form = {
        "test_data": dataset.pk,
        "trained": trained.pk,
        "own_runs": "week: method=paper days=7",
        "sweep_mix": "0, 1",
    }
    address = staff.post(f"{EVALUATIONS}add/", form | {"limits": "5"}).url
    run_jobs()
    evaluation = Evaluation.objects.get()
    assert [run["name"] for run in evaluation.runs] == ["week", "mix=0", "mix=1"]
    assert evaluation.runs[0]["settings"]["days"] == 7
    assert evaluation.model_info["id"] == trained.summary["id"]
    assert "≤ 5 km" in staff.get(address).text


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({}, "from 1 to 60 runs"),
        ({"own_runs": "days=3"}, "add method=paper"),
        ({"preset": "on", "test_data": "own"}, "Your library has no photos"),
        ({"preset": "on", "test_data": "opted-in"}, "No account with photos has opted in"),
    ],
)
def test_the_form_says_what_is_wrong(staff, dataset, trained, fields, message):
    assert message in staff.post(f"{EVALUATIONS}add/", {"test_data": dataset.pk, "trained": trained.pk, **fields}).text
    assert not Evaluation.objects.exists()


def test_photos_are_sorted_and_filtered_by_error_and_by_change(staff, address):
    untagged = {f"tester{n}-4" for n in range(6)}
    assert set(listed(staff, address, order="change")[:6]) == untagged
    assert set(listed(staff, address, group="better")) == untagged
    assert listed(staff, address, group="worse") == []
    swapped = {"reference": "with posts", "compared": "alone"}
    assert set(listed(staff, address, **swapped, group="worse")) == untagged
    assert set(listed(staff, address, **swapped, min_km=1000)) == untagged
    assert listed(staff, address, text="ALERT(1") == ["tester0-4"]


def test_a_flag_takes_a_photo_out_of_the_figures_of_every_evaluation_of_the_set(
    reviewer, address, start, dataset, run_jobs
):
    def figures(address, **query):
        report = reviewer.get(f"{address}report.json", query).json()
        return report["photos"], report["runs"][0]["within"][1]["percent"]

    reviewer.post(f"{address}photos/3/flag/", {"note": "Geotagged at the hotel"})
    assert listed(reviewer, address, group="flagged") == ["tester0-4"]
    assert "Geotagged at the hotel" in reviewer.get(f"{address}photos/3/").text
    assert figures(address) == (24, 75)
    later = start(dataset=dataset)
    run_jobs()
    for each in (address, f"{EVALUATIONS}{later.pk}/"):
        assert figures(each, unflagged="on") == (23, pytest.approx(100 * 18 / 23))

    reviewer.post(f"{address}photos/3/unflag/")
    assert figures(address, unflagged="on") == (24, 75)


def test_a_flag_needs_a_note(staff, address):
    assert "Say in the note" in staff.post(f"{address}photos/3/flag/", {"note": " "}, follow=True).text
    assert not TruthFlag.objects.exists()


@pytest.mark.parametrize(
    "page", ["change/?reference=gone", "change/?thresholds=far", "photos/?order=size", "photos/1/?min_km=-1"]
)
def test_a_bad_query_gets_a_message_and_the_plain_page(staff, address, page):
    response = staff.get(address + page, follow=True)
    assert response.redirect_chain == [(address + page.partition("?")[0], 302)]
    assert [message.level_tag for message in response.context["messages"]] == ["error"]


def test_what_does_not_exist_is_not_found(staff, address):
    assert [staff.get(address + page).status_code for page in ("photos/24/", "report.pdf")] == [404, 404]


def test_results_of_another_format_are_refused(staff, address, monkeypatch):
    monkeypatch.setattr(results, "FORMAT", results.FORMAT + 1)
    assert "from another version" in staff.get(f"{address}change/", follow=True).text
