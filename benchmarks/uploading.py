"""Times the whole way from choosing two exports in Chromium to their places, through `start` and its Celery workers.

python -m benchmarks.uploading [PHOTOS]    # with twice as many posts; also a tenth of that
"""

import shutil
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from playwright.sync_api import Browser, sync_playwright

from benchmarks.generate import write_exports
from benchmarks.harness import reading_floor
from geoplace_web.worker import SECONDS_BEFORE_WARMING
from tests.servers import clean_up_on_sigterm
from tests.sites import Site

LONGEST_SECONDS = 1800


def measure(folder: Path, browser: Browser, photos: int) -> Iterator[tuple[str, float, str]]:
    """Yields a name, the seconds since the files were chosen, and a remark."""
    exports = write_exports(folder / "exports", photos, 2 * photos, seed=3)
    floor = reading_floor(exports)
    with Site(folder, workers=1) as site:
        (person,) = site.set_up(1)
        site.start()
        page = browser.new_page()
        page.context.add_cookies([{"name": "sessionid", "value": person.session_key, "url": site.url}])
        page.goto(f"{site.url}/upload/")
        time.sleep(2 * SECONDS_BEFORE_WARMING)  # as long as it takes to find the files

        def seconds_until(reached: Callable[[], object]) -> float:
            while not reached():
                assert time.perf_counter() - start < LONGEST_SECONDS, site.log.read_text()
                page.wait_for_timeout(100)
            return time.perf_counter() - start

        start = time.perf_counter()
        page.set_input_files("#files", exports)
        stages = {
            f"{photos:,} photos: sent": lambda: person.count("upload") == len(exports),
            "  first places": lambda: site.rows("SELECT 1 FROM locator_estimate LIMIT 1"),
            "  all placed": lambda: not person.count("job", "finished IS NULL"),
        }
        for name, reached in stages.items():
            seconds = seconds_until(reached)
            yield name, seconds, f"{seconds / floor:.1f} x the floor of {floor:.2f} s"
        assert person.count("estimate") == photos, site.log.read_text()

        photo = site.value("SELECT max(id) / 2 FROM locator_photo")
        start = time.perf_counter()
        form = {"action": "confirm", "scope": "ids", "ids": photo, "lat": 38.7, "lon": -9.1, "radius_km": 1}
        person.post("/photos/decide/", form)
        yield "  a correction, until its neighbours are placed", seconds_until(stages["  all placed"]), ""


def main(photos: int) -> None:
    if not (executable := shutil.which("chromium")):
        sys.exit("This benchmark needs Chromium on the PATH.")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=executable, args=["--disable-gpu"])
        for size in (photos // 10, photos):
            with tempfile.TemporaryDirectory() as folder:
                for row in measure(Path(folder), browser, size):
                    print("{:<50}{:>8.2f} s   {}".format(*row), flush=True)


if __name__ == "__main__":
    clean_up_on_sigterm()
    main(int(sys.argv[1]) if sys.argv[1:] else 50_000)
