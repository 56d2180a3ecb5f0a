"""GeoPlace as real processes, in each of its two set-ups, and people who use it over HTTP."""

import csv
import io
import json
import os
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing, suppress
from pathlib import Path

import psycopg
import requests

from tests.servers import PATIENCE_SECONDS, free_port, wait_for

MANAGE = [sys.executable, str(Path(__file__).parents[1] / "manage.py")]
MAKE_ACCOUNTS = """
import json
from django.test import Client
made = []
for number in range({count}):
    user, client = User.objects.create_user(f"person{{number}}", is_staff={staff}, is_superuser={staff}), Client()
    client.force_login(user, "django.contrib.auth.backends.ModelBackend")
    made.append([user.pk, user.username, client.session.session_key])
print(json.dumps(made))
"""


class Site:
    """SQLite and the folder broker under `start`; or, given both servers, `serve` and `worker` on them."""

    def __init__(self, folder, postgresql=None, redis=None, *, program=MANAGE, workers=2, **environment):
        self.folder, self.data, self.log = folder, folder / "data", folder / "log"
        self.postgresql, self.redis, self.program = postgresql, redis, program
        self.database_url = postgresql.new_database() if postgresql else ""
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.environment = os.environ | environment
        self.environment.pop("DJANGO_ALLOW_ASYNC_UNSAFE", None)  # the browser fixture's
        self.environment |= {
            "GEOPLACE_DATA": str(self.data),
            "DATABASE_URL": self.database_url,
            "REDIS_URL": redis.url if redis else "",
        }
        port, count = f"--port={self.port}", f"--workers={workers}"
        self.commands = [["serve", port], ["worker", count]] if postgresql else [["start", port, count]]
        self.processes = []

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.kill()

    def run(self, *arguments, check=True):
        command = [*self.program, *map(str, arguments)]
        options = {"capture_output": True, "text": True, "timeout": PATIENCE_SECONDS}
        done = subprocess.run(command, env=self.environment, cwd=self.folder, **options)
        assert not (check and done.returncode), done.stderr
        return done

    def set_up(self, accounts, *, staff=False):
        self.run("migrate")
        made = self.run("shell", "--verbosity=0", "--command", MAKE_ACCOUNTS.format(count=accounts, staff=staff))
        return [Person(self, *account) for account in json.loads(made.stdout)]

    def start(self):
        with self.log.open("a") as log:
            options = {"env": self.environment, "cwd": self.folder, "stdout": log, "stderr": log}
            for command in self.commands:
                self.processes.append(subprocess.Popen([*self.program, *command], start_new_session=True, **options))
        self.wait_until_healthy()

    def kill(self):
        """kill -9 of every process."""
        while self.processes:
            process = self.processes.pop()
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()

    def health(self):
        assert all(process.poll() is None for process in self.processes), self.log.read_text()
        try:
            return requests.get(f"{self.url}/healthz", timeout=PATIENCE_SECONDS).json()
        except requests.ConnectionError:
            return None

    def wait_until_healthy(self):
        wait_for(lambda: self.health() == {"database": True, "broker": True, "worker": True}, "a healthy site")

    def connect(self):
        if self.postgresql:
            return closing(psycopg.connect(self.database_url, autocommit=True))
        return closing(sqlite3.connect(self.data / "geoplace.sqlite3", timeout=PATIENCE_SECONDS))

    def rows(self, query):
        with self.connect() as connection:
            return connection.execute(query).fetchall()

    def value(self, query):
        return self.rows(query)[0][0]

    def wait_until_idle(self):
        wait_for(lambda: not self.value("SELECT count(*) FROM locator_job WHERE finished IS NULL"), "the jobs to end")


class Person:
    def __init__(self, site, pk=None, name=None, session_key=None):
        self.site, self.pk, self.name, self.session_key = site, pk, name, session_key

    def request(self, method, path, **options):
        token = "t" * 32  # any token passes if the cookie and the header agree
        return requests.request(
            method,
            self.site.url + path,
            cookies={"sessionid": self.session_key, "csrftoken": token},
            headers={"X-CSRFToken": token, "Accept": "application/json"},
            timeout=PATIENCE_SECONDS,
            allow_redirects=False,
            **options,
        )

    def get(self, path):
        response = self.request("GET", path)
        assert response.status_code == 200, (path, response.status_code)
        return response

    def post(self, path, data=None, **options):
        response = self.request("POST", path, data=data, **options)
        assert response.status_code < 400, (path, response.status_code, response.text)
        return response

    def upload(self, path):
        with path.open("rb") as file:
            assert self.post("/upload/", files={"files": file}).json()["error"] == ""

    def places(self):
        return list(csv.DictReader(io.StringIO(self.get("/export/estimates.csv").content.decode("utf-8-sig"))))

    def count(self, table, condition="true"):
        return self.site.value(f"SELECT count(*) FROM locator_{table} WHERE owner_id = {self.pk} AND {condition}")

    def latest_job(self, kind):
        mine = f"owner_id = {self.pk} AND kind = '{kind}' AND parent_id IS NULL"
        return self.get(f"/jobs/{self.site.value(f'SELECT max(id) FROM locator_job WHERE {mine}')}/").json()
