"""Times an evaluation and the admin's pages, on a large test set and on one of 500 photos.

python -m benchmarks.evaluation [PHOTOS]
"""

import statistics
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from benchmarks.harness import run_and_print

SMALL = 500
PHOTOS_PER_OWNER = 500
RUNS = 15
EVALUATION, MODEL = "/admin/locator/evaluation/{evaluation}/", "/admin/locator/trainedmodel/{model}/"
PATHS = {
    "admin: evaluations": "/admin/locator/evaluation/",
    "admin: report": EVALUATION + "change/",
    "admin: report, first view of its kind": EVALUATION + "change/?compared=fusion&thresholds=1,10,50,10{turn}",
    "admin: photos by error": EVALUATION + "photos/",
    "admin: photos by change, page 5": EVALUATION + "photos/?order=change&page=5",
    "admin: photo search": EVALUATION + "photos/?text=the",
    "admin: one photo": EVALUATION + "photos/400/",
    "admin: model": MODEL + "change/",
    "admin: grid cells": MODEL + "cells/?view=-80,-180,80,180&zoom=2",
    "admin: a cell's terms": MODEL + "cells/0/",
    "admin: term explorer": MODEL + "terms/?word=shanghai",
}


def measure(folder: Path, photos: int) -> Iterator[tuple[str, float, str]]:
    """Yields a name, seconds and a remark."""
    from django.contrib.auth.models import User
    from django.core.management import call_command
    from django.test import Client

    call_command("migrate", verbosity=0)
    client = Client(SERVER_NAME="localhost")
    client.force_login(User.objects.create_superuser("evaluator"), "django.contrib.auth.backends.ModelBackend")
    (small, _), (large, seconds) = (_evaluated(client, folder, size) for size in (SMALL, photos))
    yield f"the preset's 9 runs on {photos:,} photos", seconds, "one process"
    for name, path in PATHS.items():
        # Taking turns spreads the machine's other load over both sizes alike.
        turns = [[_request(client, path.format(**keys, turn=turn)) for keys in (small, large)] for turn in range(RUNS)]
        few, many = ([*map(statistics.median, zip(*runs, strict=True))] for runs in zip(*turns, strict=True))
        size = f"{many[1]:.0f} queries ({few[1]:.0f}), {many[2] / 1000:.0f} kB"
        yield name, many[0], f"{many[0] / few[0]:.1f} x {few[0] * 1000:.0f} ms at {SMALL}; {size}"


def _evaluated(client: Any, folder: Path, size: int) -> tuple[dict[str, int], float]:
    """Trains on `size` photos and runs the preset on as many others. Returns their keys and the preset's seconds."""
    import polars as pl

    from benchmarks import generate
    from locator.formats.writers.tables import write_photos, write_posts
    from locator.models.evaluations import Dataset, Evaluation, TrainedModel
    from locator.services import jobs

    test = generate.corpus(size, seed=1)
    owners = pl.format("tester{}", pl.int_range(pl.len()) % max(size // PHOTOS_PER_OWNER, 5))
    tables = {
        "corpus": (write_photos, generate.corpus(size)),
        "photos": (write_photos, test.with_columns(owner=owners)),
        "posts": (write_posts, generate.library(1, 2 * size)[1].with_columns(owner=owners)),
    }
    for name, (write, frame) in tables.items():
        with (folder / f"{name}.csv").open("wb") as file:
            write(frame, file)
    with (folder / "corpus.csv").open("rb") as corpus:
        client.post("/admin/locator/trainedmodel/add/", {"name": size, "corpus": corpus})
    with (folder / "photos.csv").open("rb") as photos, (folder / "posts.csv").open("rb") as posts:
        client.post("/admin/locator/dataset/add/", {"name": size, "material": [photos, posts]})
    jobs.run_pending(raise_bugs=True)

    model, start = TrainedModel.objects.get(name=size).pk, time.perf_counter()
    client.post("/admin/locator/evaluation/preset/", {"test_data": Dataset.objects.get(name=size).pk, "trained": model})
    jobs.run_pending(raise_bugs=True)
    return {"model": model, "evaluation": Evaluation.objects.get(model=model).pk}, time.perf_counter() - start


def _request(client: Any, path: str) -> tuple[float, int, int]:
    """Seconds, queries and bytes."""
    from django.db import connection
    from django.test.utils import CaptureQueriesContext

    with CaptureQueriesContext(connection) as queries:
        start = time.perf_counter()
        response = client.get(path)
        seconds = time.perf_counter() - start
    assert response.status_code == 200 and b"<job-progress" not in response.content, path
    return seconds, len(queries), len(response.content)


if __name__ == "__main__":
    run_and_print(measure)
