"""Times placing a generated library and one a tenth its size through the job, and placing again after small changes.

python -m benchmarks.placing [PHOTOS]    # with twice as many posts
"""

import statistics
from collections.abc import Iterator
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

from benchmarks.harness import imported_library, reading_floor, run_and_print, timed
from benchmarks.worker import Effort, in_new_worker

REPEATS = 5


def measure(folder: Path, photos: int) -> Iterator[tuple[str, float, str]]:
    """Yields a name, seconds and a remark."""
    from django.core.files.uploadedfile import SimpleUploadedFile

    from locator.models.estimates import CameraRule
    from locator.services import catalog, estimating, importing, jobs, review

    tenth = _whole(imported_library(folder, photos // 10))
    user = imported_library(folder, photos)
    floor = reading_floor(sorted((folder / str(photos)).glob("*.zip")))
    whole = _whole(user)
    yield "floor: zipfile and json.loads", floor, ""
    yield f"place {photos // 10:,} photos", tenth.seconds, tenth.cost()
    ratios = f"{whole.seconds / tenth.seconds:.1f} x that, {whole.seconds / floor:.1f} x floor"
    yield f"place {photos:,} photos", whole.seconds, f"{ratios}, {whole.cost()}"
    yield "  first results after", whole.first_places, ""

    def some_photo(turn: int) -> Any:
        return catalog.catalog(user).filter(status="estimate").sample(1, seed=turn)

    def shift_a_day(turn: int) -> None:
        camera, day = some_photo(turn).select("camera", "day").row(0)
        review.add_rule(user, CameraRule(camera=camera, first_day=day, last_day=day, kind="shift", shift_minutes=540))

    def upload(turn: int) -> None:
        start = datetime(2010 + turn, 6, 1, 10)
        rows = (f"new{turn}-{n},{(start + timedelta(minutes=n)).isoformat()},Lisbon {n}" for n in range(50))
        importing.receive(user, SimpleUploadedFile("new.csv", "\n".join(["id,taken,title", *rows]).encode()))
        in_new_worker("import")

    changes = {
        "a correction": lambda turn: review.confirm(user, some_photo(turn), review.Spot(38.71, -9.14, 0.05)),
        "a photo without a place": lambda turn: review.mark_placeless(user, some_photo(turn)),
        "a camera rule": shift_a_day,
        "50 new photos": upload,
    }
    workers = {
        "place again after {}": lambda: timed(lambda: jobs.run_pending(user, raise_bugs=True)),
        "  as a new worker's first job": lambda: in_new_worker(estimating.KIND).seconds,
    }
    for name, change in changes.items():
        for number, (label, work) in enumerate(workers.items()):
            runs = []
            for turn in range(number * REPEATS, (number + 1) * REPEATS):
                change(turn)
                runs.append((work(), user.jobs.filter(kind=estimating.KIND).latest("pk").result["placed"]))
            seconds, placed = map(statistics.median, zip(*runs, strict=True))
            yield label.format(name), seconds, f"{seconds / whole.seconds:.1%} of the full run, {placed:,.0f} photos"


def _whole(user: Any) -> Effort:
    from locator.services import estimating

    estimating.forget_estimates(user)
    estimating.request_estimates(user)
    return in_new_worker(estimating.KIND)


if __name__ == "__main__":
    run_and_print(measure)
