"""Times the workspace's requests on a large library and on one of 500 photos, and its frames in Chromium.

python -m benchmarks.pages [PHOTOS]

"Repeated" is a request whose filter the process has seen since the last change. "After a change" is the first request
after a decision, which has to catch up and work everything out anew.
"""

import shutil
import statistics
import threading
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from benchmarks.harness import imported_library, run_and_print

SMALL = 500
RUNS = 15
WORLD = "view=-80,-180,80,180&zoom=2"
PATHS = {
    "map": "/map/",
    "gallery": "/photos/",
    "gallery, scrolled": "/photos/cards/?offset=420",
    "gallery, filtered": "/photos/?status=estimate&within=100&sort=surest",
    "search": "/photos/?q=the",
    "photo": "/photos/{pk}/",
    "photo by the paper's method": "/photos/{pk}/alternative/?method=paper",
    "photo by fusion without posts": "/photos/{pk}/alternative/?method=fusion&posts=off",
    "trips": "/trips/",
    "clusters, world": f"/map/clusters/?{WORLD}",
    "clusters, town": "/map/clusters/?view={south},{west},{north},{east}&zoom=11",
    "grid cells": f"/map/cells/?{WORLD}",
}
WATCH_FRAMES = """() => {
  window.gaps = [];
  const tick = (before) => requestAnimationFrame((now) => { window.gaps.push(now - before); tick(now); });
  requestAnimationFrame(tick);
}"""


def measure(folder: Path, photos: int) -> Iterator[tuple[str, float, str]]:
    """Yields a name, seconds and a remark."""
    from locator.services import catalog

    small, large = (imported_library(folder, size) for size in (SMALL, photos))
    for name, path in PATHS.items():
        # Taking turns spreads the machine's other load over both libraries alike.
        pairs = list(zip(_requests(small, path), _requests(large, path), strict=True))
        few, many = (
            [statistics.median(figure) for figure in zip(*runs, strict=True)] for runs in zip(*pairs, strict=True)
        )
        size = f"{many[2]:.0f} queries ({few[2]:.0f}), {many[3] / 1000:.0f} kB"
        yield f"{name}, repeated", many[1], f"{many[1] / few[1]:.1f} x {few[1] * 1000:.0f} ms at {SMALL}; {size}"
        yield "  after a change", many[0], f"{many[0] / few[0]:.1f} x {few[0] * 1000:.0f} ms"

    catalog.photos_changed(large)
    yield "first page after an import or restart", next(_requests(large, "/map/", change=False))[0], ""
    without_posts = PATHS["photo by fusion without posts"]
    yield "first try of fusion without posts", next(_requests(large, without_posts))[0], ""
    yield from _frames(large)


def _client(user: Any) -> Any:
    from django.test import Client

    client = Client(SERVER_NAME="localhost")
    client.force_login(user, "django.contrib.auth.backends.ModelBackend")
    return client


def _requests(user: Any, path: str, *, change: bool = True) -> Iterator[tuple[float, float, int, int]]:
    """Seconds for a first and a repeated request, its queries and its bytes."""
    from django.db import connection
    from django.test.utils import CaptureQueriesContext

    from locator.services import catalog, review

    client = _client(user)
    for run in range(RUNS):
        address, action = path, None
        if change:
            photo = catalog.catalog(user).filter(status="estimate").sample(1, seed=run)
            pk, lat, lon = photo.select("pk", "lat", "lon").row(0)
            west, east = max(lon - 0.4, -180), min(lon + 0.4, 180)
            address = path.format(pk=pk, south=lat - 0.2, north=lat + 0.2, west=west, east=east)
            action = review.accept(user, photo)
        start = time.perf_counter()
        client.get(address)
        between = time.perf_counter()
        with CaptureQueriesContext(connection) as queries:
            response = client.get(address)
        end = time.perf_counter()
        assert response.status_code == 200
        count = len(queries)
        if action:
            review.undo(user, action)
        yield between - start, end - between, count, len(response.content)


def _frames(user: Any) -> Iterator[tuple[str, float, str]]:
    """The longest time between two frames, with software rendering."""
    from django.conf import settings
    from playwright.sync_api import sync_playwright

    from geoplace_web.server import create_server, listen

    executable = shutil.which("chromium")
    if not executable:
        return
    session = _client(user).cookies[settings.SESSION_COOKIE_NAME]
    with listen("127.0.0.1", 0) as listener, sync_playwright() as playwright:
        threading.Thread(target=create_server(listener).run, daemon=True).start()
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        browser = playwright.chromium.launch(executable_path=executable, args=["--disable-gpu"])
        page = browser.new_page(viewport={"width": 1440, "height": 900})
        page.context.add_cookies([{"name": session.key, "value": session.value, "url": url}])
        page.goto(f"{url}/map/#map=3/35/60", wait_until="networkidle")
        page.evaluate(WATCH_FRAMES)

        def pan_and_zoom(step: int) -> None:
            page.mouse.move(1000, 450)
            page.mouse.down()
            page.mouse.move(1000 + (300 if step % 2 else -300), 450, steps=15)
            page.mouse.up()
            page.mouse.wheel(0, -60 if step < 8 else 60)

        def scroll(step: int) -> None:
            page.mouse.move(250, 450)
            page.mouse.wheel(0, 100_000 if step % 4 == 3 else 700)

        for name, move in (("panning and zooming", pan_and_zoom), ("scrolling the grid", scroll)):
            page.evaluate("window.gaps.length = 0")
            for step in range(16):
                move(step)
                page.wait_for_timeout(300)
            gaps = page.evaluate("window.gaps")
            yield f"longest frame, {name}", max(gaps) / 1000, f"median {statistics.median(gaps):.0f} ms"


if __name__ == "__main__":
    run_and_print(measure)
