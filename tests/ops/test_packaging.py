"""Installs the package as its users would. This needs the package index, so only `make test-package` runs it."""

import re
import subprocess
import sys
from pathlib import Path

import pytest
import requests

from tests.sites import Person, Site

pytestmark = [pytest.mark.packaging, pytest.mark.processes]

CHECKOUT = Path(__file__).parents[2]


@pytest.fixture(params=["wheel", "git"])
def program(request, tmp_path):
    source = f"git+{CHECKOUT.as_uri()}"
    if request.param == "wheel":
        # By way of the source distribution, which checks that too.
        subprocess.run([sys.executable, "-m", "uv", "build", "--quiet", "--out-dir", tmp_path, CHECKOUT], check=True)
        [source] = tmp_path.glob("*.whl")
    subprocess.run([sys.executable, "-m", "venv", tmp_path / "venv"], check=True)
    subprocess.run([tmp_path / "venv/bin/pip", "install", "--quiet", "--no-compile", source], check=True)
    return [tmp_path / "venv/bin/geoplace"]


def test_an_installed_geoplace_starts_and_places_the_sample(program, tmp_path):
    with Site(tmp_path, program=program, workers=1, GEOPLACE_CACHE=str(tmp_path / "cache"), PYTHONPATH="") as site:
        site.start()
        [link] = re.findall(r"http://\S+", site.log.read_text())
        person = Person(site, session_key=requests.get(link, allow_redirects=False).cookies["sessionid"])
        person.post("/upload/sample/")
        site.wait_until_idle()

        rows = person.places()
        assert len(rows) == site.value("SELECT count(*) FROM locator_photo") > 0
        assert any(row["source"] == "estimate" and float(row["radius_km"]) < 50 for row in rows)
        for page in ("/map/", "/photos/1/", "/upload/", "/export/", "/account/", "/admin/"):
            assets = re.findall(r'"(/static/[^"#]+\.\w+)["#]', person.get(page).text)
            assert assets
            assert all(person.get(asset).content for asset in assets)
        assert person.get("/export/map.html").content
        assert "Traceback" not in site.log.read_text()
