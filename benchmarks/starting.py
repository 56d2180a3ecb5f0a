"""Times start-up against `check` in an empty Django project: python -m benchmarks.starting"""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import median

import requests

CHECKOUT = Path(__file__).parent.parent
MANAGE = [sys.executable, str(CHECKOUT / "manage.py")]
ROUNDS = 7


def measure(folder: Path) -> Iterator[tuple[str, float, str]]:
    """Yields a name, the median seconds and the ratio to the empty project."""
    environment = os.environ | {"GEOPLACE_DATA": str(folder / "data")}
    for inherited in ("PYTHONDONTWRITEBYTECODE", "DJANGO_SETTINGS_MODULE"):
        environment.pop(inherited, None)

    def seconds_for(*command: str) -> float:
        start = time.perf_counter()
        subprocess.run(command, cwd=folder, env=environment, check=True, capture_output=True)
        return time.perf_counter() - start

    def make_run(until_first_page: bool) -> float:
        start = time.perf_counter()
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL, "text": True}
        with subprocess.Popen(["make", "-s", "run", "PORT=0"], cwd=CHECKOUT, env=environment, **pipes) as make:
            try:
                link = next(line for line in make.stdout if line.startswith("http://"))
                if until_first_page:
                    requests.get(link.strip(), timeout=300).raise_for_status()
                return time.perf_counter() - start
            finally:
                make.terminate()

    seconds_for(sys.executable, "-m", "django", "startproject", "empty")
    (folder / "one.csv").write_text("id,taken,tags\n1,2012-05-03T10:00:00,lisbon\n")
    make_run(until_first_page=True)
    cases: dict[str, Callable[[], float]] = {
        "check in an empty Django project": lambda: seconds_for(sys.executable, "empty/manage.py", "check"),
        "second make run, until the link is printed": lambda: make_run(until_first_page=False),
        "second make run, until the first page is served": lambda: make_run(until_first_page=True),
        "locate on one photo": lambda: seconds_for(*MANAGE, "locate", "one.csv"),
        "locate --help": lambda: seconds_for(*MANAGE, "locate", "--help"),
    }
    # In turns, so that a busy moment does not fall on one case alone.
    rounds = [[case() for case in cases.values()] for _ in range(ROUNDS)]
    medians = [median(times) for times in zip(*rounds, strict=True)]
    for name, seconds in zip(cases, medians, strict=True):
        yield name, seconds, f"{seconds / medians[0]:.1f} times the empty project"


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        for name, seconds, remark in measure(Path(scratch)):
            print(f"{name:50} {seconds:6.2f} s  {remark}")
