"""Times placing a generated library through the job, and placing again after a correction or a small upload.

python -m benchmarks.placing [PHOTOS]    # with twice as many posts
"""

import json
import resource
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import imported_library, reading_floor, run_and_print, timed

CORRECTIONS = 5


def measure(folder: Path, photos: int) -> Iterator[tuple[str, float, str]]:
    """Yields a name, seconds and a remark."""
    from locator.services import catalog, estimating, importing, jobs, review

    user = imported_library(folder, photos)
    floor = reading_floor(sorted((folder / str(photos)).glob("*.zip")))
    yield "floor: zipfile and json.loads", floor, ""

    estimating.forget_estimates(user)
    estimating.request_estimates(user)
    # A process of its own, so that its peak memory is the job's.
    report = subprocess.run([sys.executable, "-m", "benchmarks.placing", "--work"], capture_output=True, check=True)
    whole, processor, first, peak_mb = json.loads(report.stdout)
    yield (
        f"place {photos:,} photos",
        whole,
        f"{whole / floor:.1f} x floor, {processor:.1f} s of processor, {peak_mb:.0f} MB",
    )
    yield "  first results after", first, ""

    def correct(number: int) -> tuple[float, int]:
        photo = catalog.catalog(user).filter(status="estimate").sample(1, seed=number)
        review.confirm(user, photo, review.Spot(38.71, -9.14, 0.05))
        return timed(lambda: jobs.run_pending(user)), user.jobs.latest("pk").result["placed"]

    (cold, _), *runs = [correct(number) for number in range(CORRECTIONS + 1)]
    seconds, placed = map(statistics.median, zip(*runs, strict=True))
    yield "place again after a correction", seconds, f"{seconds / whole:.0%} of the full run, {placed:,.0f} photos"
    yield "  the first in a worker", cold, f"{cold / whole:.0%} of the full run"

    table = folder / "new.csv"
    rows = (f"new{number},2015-06-01T10:{number:02}:00,Lisbon {time.time()}" for number in range(50))
    table.write_text("\n".join(["id,taken,title", *rows]), encoding="utf-8")
    importing.import_paths(user, [table])
    job = user.jobs.filter(kind=estimating.KIND).latest("pk")
    seconds = (job.finished - job.started).total_seconds()
    yield (
        "place again after 50 new photos",
        seconds,
        f"{seconds / whole:.0%} of the full run, {job.result['placed']:,} photos",
    )


def _work() -> None:
    import django

    django.setup()
    from django.db.models.signals import post_save

    from locator.models.estimates import Change
    from locator.services import jobs

    writes: list[float] = []
    post_save.connect(lambda **_: writes.append(time.perf_counter()), Change, weak=False)
    start = time.perf_counter()
    seconds = timed(lambda: jobs.run_pending(raise_bugs=True))
    peak_mb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    if (status := Path("/proc/self/status")).exists():  # on Linux the figure above starts from the parent's
        peak_mb = int(status.read_text().partition("VmHWM:")[2].split()[0]) / 1024
    print(json.dumps([seconds, time.process_time(), writes[0] - start, peak_mb]))


if __name__ == "__main__":
    _work() if sys.argv[1:] == ["--work"] else run_and_print(measure)
