"""An invented corpus and test set, in which each made-up word belongs to one spot."""

import csv
from types import SimpleNamespace

import pytest
from django.contrib.auth.models import Group

from locator import api
from locator.evaluation.runs import parse_run
from locator.models.evaluations import Dataset, Evaluation, TrainedModel
from locator.services import training
from locator.services.evaluating import running

SPOTS = {"zorvath": (48.0, 11.0), "quellim": (-34.0, 151.0), "brunoq": (41.0, -74.0)}
HOSTILE_TITLE = "<img src=x onerror=alert(1)> =1+1"


def write_table(path, rows):
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
    return path


@pytest.fixture(scope="session")
def files(tmp_path_factory):
    """Six test owners. Each has a tagged photo in every spot, and an untagged one that only a post can place."""
    folder = tmp_path_factory.mktemp("invented")
    corpus = [
        {"id": f"{word}{n}", "owner": f"trainer{n}", "lat": lat + n / 1e4, "lon": lon, "tags": f"{word},sunset"}
        for word, (lat, lon) in SPOTS.items()
        for n in range(300 if word == "zorvath" else 150)
    ]
    photos, posts, truth = [], [], []
    for n in range(6):
        owner = f"tester{n}"
        for month, (word, (lat, lon)) in enumerate([*SPOTS.items(), ("", SPOTS["quellim"])], 1):
            key = {"id": f"{owner}-{month}", "owner": owner}
            title = HOSTILE_TITLE if (n, month) == (0, 4) else ""
            photos.append({**key, "taken": f"2012-0{month}-10T12:00:00", "title": title, "tags": word})
            truth.append({**key, "lat": lat + 0.00005, "lon": lon + 0.001})
        posts.append({"id": f"post{n}", "owner": owner, "posted": "2012-04-10T03:00:00Z", "text": "lovely quellim"})
    tables = {"corpus": corpus, "photos": photos, "posts": posts, "truth": truth}
    return SimpleNamespace(**{name: write_table(folder / f"{name}.csv", rows) for name, rows in tables.items()})


@pytest.fixture(scope="session")
def model(files):
    return api.train(api.read(files.corpus).photos, files.corpus.parent / "model")


@pytest.fixture
def admin(django_user_model):
    return django_user_model.objects.create_superuser("admin")


@pytest.fixture
def staff(client_of, admin):
    return client_of(admin)


@pytest.fixture
def reviewer(client_of, django_user_model):
    person = django_user_model.objects.create_user("reviewer", is_staff=True)
    person.groups.add(Group.objects.get(name="Reviewers"))
    return client_of(person)


@pytest.fixture
def trained(admin, files, run_jobs):
    row = TrainedModel(name="Invented", server_path=str(files.corpus))
    training.start(row, admin)
    run_jobs()
    row.refresh_from_db()
    return row


@pytest.fixture
def dataset(staff, files, run_jobs):
    with files.photos.open("rb") as photos, files.posts.open("rb") as posts, files.truth.open("rb") as truth:
        staff.post("/admin/locator/dataset/add/", {"name": "Six owners", "material": [photos, posts], "truth": truth})
    run_jobs()
    return Dataset.objects.get()


@pytest.fixture
def start(admin, trained):
    """Queues an evaluation of the paper's method, without posts and with them."""

    def start_evaluation(source="dataset", dataset=None, user=admin):
        evaluation = Evaluation(source=source, dataset=dataset)
        runs = [parse_run("alone: method=paper posts=off"), parse_run("with posts: method=paper")]
        running.start(evaluation, user, trained, runs)
        return evaluation

    return start_evaluation


@pytest.fixture
def evaluation(start, dataset, run_jobs):
    row = start(dataset=dataset)
    run_jobs()
    row.refresh_from_db()
    return row
