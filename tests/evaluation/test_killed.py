"""kill -9 of real processes during an evaluation, on SQLite with the folder broker and on PostgreSQL with Redis."""

import pytest

from tests.ops.conftest import Trap, make_site, servers  # noqa: F401

pytestmark = pytest.mark.processes


def test_an_evaluation_killed_half_way_ends_with_the_figures_of_an_undisturbed_one(make_site, files):  # noqa: F811
    with make_site() as site:
        [person] = site.set_up(1, staff=True)
        site.start()
        uploads = [("material", files.photos), ("material", files.posts), ("truth", files.truth)]
        attached = [(field, (path.name, path.read_bytes())) for field, path in uploads]
        person.post("/admin/locator/dataset/add/", {"name": "Six owners"}, files=attached)
        person.get("/admin/locator/evaluation/")
        site.wait_until_idle()
        form = {"test_data": 1, "trained": site.value("SELECT id FROM locator_trainedmodel")}

        pause = Trap(site, "evaluate", 0.9)  # a part that has placed its photos and not yet saved them
        person.post("/admin/locator/evaluation/preset/", form)
        pause.caught()
        site.kill()
        assert len(list(site.data.glob("evaluations/*/run-*"))) < 9
        pause.release()
        site.start()
        person.post("/admin/locator/evaluation/preset/", form)
        site.wait_until_idle()

        killed, undisturbed = (person.get(f"/admin/locator/evaluation/{pk}/report.json").json() for pk in (1, 2))
        assert killed["photos"] == 24
        assert killed == undisturbed
