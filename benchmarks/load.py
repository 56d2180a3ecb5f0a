"""Twenty accounts browse on loopback while two large imports run: python -m benchmarks.load [embedded|hosted]...

Each visitor has a library of their own, waits half a second between requests, and corrects a photo now and then.
The run ends when both imports are placed, or after five minutes. Any 5xx makes the exit status non-zero.
"""

import random
import sys
import tempfile
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import numpy as np

from benchmarks.generate import write_exports
from tests.servers import PostgreSQL, Redis, clean_up_on_sigterm
from tests.sites import Person, Site

VISITORS = 20
VISITOR_LIBRARY = (300, 600)
IMPORTED_LIBRARY = (10_000, 20_000)
PAUSE_SECONDS = 0.5
LONGEST_SECONDS = 300
WORLD = "view=-85,-180,85,180&zoom=2"


def browse(person: Person, over: threading.Event) -> list[tuple[int, float]]:
    """Returns each answer's status and seconds."""
    chance = random.Random(person.pk)
    photos = [pk for (pk,) in person.site.rows(f"SELECT id FROM locator_photo WHERE owner_id = {person.pk}")]
    answers = []
    while not over.wait(PAUSE_SECONDS):
        photo = chance.choice(photos)
        start = time.perf_counter()
        if chance.random() < 0.02:
            form = {"action": "confirm", "scope": "ids", "ids": photo, "lat": 38.7, "lon": -9.1, "radius_km": 1}
            response = person.request("POST", "/photos/decide/", data=form)
        else:
            pages = ["/map/", f"/map/clusters/?{WORLD}", f"/map/towns/?{WORLD}", "/photos/?q=the", "/trips/"]
            response = person.request("GET", chance.choice([*pages, f"/photos/{photo}/", "/upload/status/"]))
        answers.append((response.status_code, time.perf_counter() - start))
    return answers


def run(site: Site) -> bool:
    *visitors, first, second = site.set_up(VISITORS + 2)
    site.start()
    for seed, person in enumerate(visitors):
        for path in write_exports(site.folder / f"exports-{seed}", *VISITOR_LIBRARY, seed):
            person.upload(path)
    large = write_exports(site.folder / "large", *IMPORTED_LIBRARY)
    site.wait_until_idle()

    over, importers = threading.Event(), (first, second)
    with ThreadPoolExecutor(VISITORS) as pool:
        visits = [pool.submit(browse, person, over) for person in visitors]
        start = time.perf_counter()
        try:
            for path in large:
                for person in importers:
                    person.upload(path)
            while any(person.count("job", "finished IS NULL") for person in importers):
                if time.perf_counter() - start > LONGEST_SECONDS:
                    break
                time.sleep(0.5)
        finally:
            over.set()
        seconds = time.perf_counter() - start
    statuses, times = zip(*(answer for visit in visits for answer in visit.result()), strict=True)
    placed = [person.count("estimate") for person in importers]
    failed = site.value("SELECT count(*) FROM locator_job WHERE state = 'failed'")
    median, p95, slowest = np.percentile(times, [50, 95, 100]) * 1000
    print(f"  {len(times):,} requests in {seconds:.0f} s, by status: {dict(Counter(statuses))}")
    print(f"  median {median:.0f} ms, 95th percentile {p95:.0f} ms, slowest {slowest:.0f} ms")
    print(f"  photos placed by the two imports: {placed}; failed jobs: {failed}")
    return max(statuses) < 500 and not failed and placed == [IMPORTED_LIBRARY[0]] * 2


def main(set_ups: list[str]) -> bool:
    passed = True
    for set_up in set_ups:
        print(set_up)
        with ExitStack() as stack:
            folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
            servers = [stack.enter_context(kind()) for kind in (PostgreSQL, Redis) if set_up == "hosted"]
            site = stack.enter_context(Site(folder, *servers))
            if not run(site):
                print(site.log.read_text(), file=sys.stderr)
                passed = False
    return passed


if __name__ == "__main__":
    clean_up_on_sigterm()
    sys.exit(not main(sys.argv[1:] or ["embedded", "hosted"]))
