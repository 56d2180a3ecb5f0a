import os
import sys
from contextlib import ExitStack
from pathlib import Path
from types import SimpleNamespace

import pytest

from locator.placing.model import builtin_model
from tests.servers import PostgreSQL, Redis, missing_programs, wait_for
from tests.sites import Site

TRAPPED = [sys.executable, str(Path(__file__).with_name("trapped.py"))]


@pytest.fixture(scope="module", params=["embedded", "hosted"])
def servers(request):
    if request.param == "embedded":
        yield ()
        return
    if missing := missing_programs():
        pytest.skip(f"{missing} not installed")
    with PostgreSQL() as postgresql, Redis() as redis:
        yield postgresql, redis


@pytest.fixture(scope="module")
def make_site(servers, tmp_path_factory):
    builtin_model()  # built once, before anything waits for it

    def make(**options):
        return Site(tmp_path_factory.mktemp("site"), *servers, program=TRAPPED, JOB_LEASE_SECONDS="6", **options)

    return make


@pytest.fixture
def new_site(make_site):
    """Makes sites that are not yet set up or started, and last for one test."""
    with ExitStack() as stack:
        yield lambda **options: stack.enter_context(make_site(**options))


@pytest.fixture(scope="session")
def files(tmp_path_factory):
    from benchmarks import generate
    from locator.formats.writers.tables import write_photos

    folder = tmp_path_factory.mktemp("generated")
    flickr, twitter = generate.write_exports(folder, photos=1500, posts=6000)
    with (folder / "corpus.csv").open("wb") as table:
        write_photos(generate.corpus(3000), table)
    (folder / "small.csv").write_text("id,taken,tags\n1,2012-05-03T10:00:00,lisbon\n")
    tables = {name: folder / f"{name}.csv" for name in ("corpus", "small")}
    return SimpleNamespace(flickr=flickr, twitter=twitter, photos=1500, posts=6000, **tables)


class Trap:
    """Pauses the first worker whose job of this kind reports at least this much progress."""

    def __init__(self, site, kind, progress):
        self.folder = site.folder / "traps"
        self.folder.mkdir(exist_ok=True)
        (self.folder / f"{kind} {progress}").touch()

    def caught(self):
        """Waits for the worker, and returns its process id."""
        self.worker = int(wait_for(lambda: list(self.folder.glob("caught *")), "the trap")[0].name.split()[1])
        return self.worker

    def strike(self, signal):
        os.kill(self.caught(), signal)

    def release(self):
        (self.folder / f"caught {self.worker}").unlink()

    def wait_until_attempt_ends(self):
        wait_for((self.folder / f"ended {self.worker}").exists, "the paused attempt to end")


@pytest.fixture
def trap():
    return Trap
