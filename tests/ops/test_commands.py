"""Starting, stopping and configuring GeoPlace, as real processes."""

import os
import re
import signal
import socket
import stat
import subprocess
import sys

import pytest
import requests

from tests.servers import wait_for
from tests.sites import Site

pytestmark = pytest.mark.processes


@pytest.fixture
def site(tmp_path):
    with Site(tmp_path, workers=1) as site:
        yield site


def refusal(site, *arguments):
    done = site.run(*arguments, check=False)
    assert done.returncode
    [line] = done.stderr.splitlines()
    return line


def all_gone(leader):
    states = subprocess.run(["ps", "-A", "-o", "pgid=,stat="], capture_output=True, text=True).stdout
    return not re.search(rf"^\s*{leader.pid} [^Z]", states, re.MULTILINE)


def test_start_prints_a_link_that_works_once_and_signin_prints_another(site):
    site.start()
    [link] = re.findall(r"http://\S+", site.log.read_text())
    with requests.Session() as browser:
        assert browser.get(link).ok
        assert browser.get(f"{site.url}/admin/").url == f"{site.url}/admin/"
    assert requests.get(link).status_code == 403
    assert requests.get(site.run("signin").stdout.strip(), allow_redirects=False).cookies["sessionid"]

    assert "Sign in before sending" in requests.post(f"{site.url}/upload/", bytes(2**21)).text
    assert f"already running on {site.data}, at {site.url}" in refusal(site, "start", "--port=0")
    assert stat.S_IMODE(site.data.stat().st_mode) == 0o700
    assert "Traceback" not in requests.get(site.url, headers={"Host": "elsewhere.example"}).text


@pytest.mark.parametrize("how", ["Ctrl-C", "SIGTERM", "kill -9"])
def test_stopping_start_stops_its_workers_too(site, how):
    site.start()
    [process] = site.processes
    if how == "Ctrl-C":
        os.killpg(process.pid, signal.SIGINT)
    else:
        process.send_signal(signal.SIGTERM if how == "SIGTERM" else signal.SIGKILL)
    assert process.wait(60) == (-signal.SIGKILL if how == "kill -9" else 0)
    wait_for(lambda: all_gone(process), "the workers to stop")
    assert "Traceback" not in site.log.read_text()
    assert "not running" in refusal(site, "signin")


def test_a_busy_port_is_named(site):
    with socket.create_server(("127.0.0.1", site.port)):
        assert f"Port {site.port} is in use" in refusal(site, "start", f"--port={site.port}")


def test_a_database_of_another_version_is_refused(site):
    assert "Run the migrate command" in refusal(site, "serve", "--port=0")
    site.run("migrate")
    with site.connect() as connection, connection:
        connection.execute(
            "INSERT INTO django_migrations (app, name, applied) VALUES ('locator', '9999', '2100-01-01')"
        )
    assert "newer version of GeoPlace" in refusal(site, "start", "--port=0")


def test_the_data_folder_is_made_private_unless_it_is_everyones(site):
    site.data.mkdir(mode=0o755)
    site.run("check")
    assert stat.S_IMODE(site.data.stat().st_mode) == 0o700
    site.data.chmod(0o1777)
    assert "shared by all users" in refusal(site, "check")


def test_the_migration_matches_the_models(site):
    site.run("makemigrations", "--check", "--dry-run")


def test_a_public_name_is_all_that_a_clean_deployment_check_needs(site):
    site.environment["ALLOWED_HOSTS"] = "photos.example.org"
    assert "no issues" in site.run("check", "--deploy", "--fail-level=WARNING").stdout


def test_a_public_site_takes_https_only_from_its_proxy(site):
    site.environment["ALLOWED_HOSTS"] = "photos.example.org"
    site.run("migrate")
    site.commands = [["serve", f"--port={site.port}"], ["worker", "--workers=1"]]
    site.start()
    headers = {"Host": "photos.example.org"}
    plain = requests.get(f"{site.url}/sign-in/", headers=headers, allow_redirects=False)
    assert plain.headers["Location"] == "https://photos.example.org/sign-in/"
    proxied = requests.get(
        f"{site.url}/sign-in/", headers=headers | {"X-Forwarded-Proto": "https"}, allow_redirects=False
    )
    assert proxied.status_code == 200
    assert "Secure" in proxied.headers["Set-Cookie"]


def test_a_logged_error_says_where_and_not_what(site):
    script = site.folder / "fails.py"
    script.write_text(
        "import logging, os\n"
        "def parse(): return float(os.environ['POST'])\n"
        "try: parse()\n"
        "except ValueError: logging.getLogger('django.request').exception('Failed')\n"
    )
    site.environment["POST"] = "at home, 48.85 2.35"
    logged = site.run("shell", "--command", f"import runpy; runpy.run_path({str(script)!r})").stderr
    assert "in parse" in logged
    assert "ValueError" in logged
    assert "48.85" not in logged


@pytest.mark.parametrize("command", ["check --help", "start --help", "locate --help", "import --help"])
def test_commands_start_without_the_heavy_libraries(site, command):
    site.program = [sys.executable, "-X", "importtime", *site.program[1:]]
    imported = set(re.findall(r"\| +(\w+)$", site.run(*command.split()).stderr, re.MULTILINE))
    assert "django" in imported
    assert imported.isdisjoint({"polars", "numpy", "scipy", "folium", "PIL", "celery"})


def test_a_folder_that_is_no_backup_is_refused(site):
    assert "not a folder that the backup command wrote" in refusal(site, "restore", site.folder)
    assert "nothing to back up" in refusal(site, "backup", site.folder / "copy")
