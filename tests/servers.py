"""Throwaway PostgreSQL and Redis servers on loopback.

`python -m tests.servers COMMAND...` runs a command with both, named in TEST_DATABASE_URL and TEST_REDIS_URL.
"""

import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
import uuid
from pathlib import Path

import psycopg
import redis

PATIENCE_SECONDS = 180
IS_ROOT = hasattr(os, "geteuid") and os.geteuid() == 0


def wait_for(condition, what):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"Gave up waiting for {what}")
        time.sleep(0.05)
    return result


def clean_up_on_sigterm():
    """Unwind as on Ctrl-C, or the servers and sites that were started would outlive this process."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def postgresql_program(name):
    """Debian keeps the server's programs off PATH."""
    return shutil.which(name) or max(map(str, Path("/usr/lib/postgresql").glob(f"*/bin/{name}")), default=None)


def missing_programs():
    found = {"PostgreSQL": postgresql_program("initdb"), "redis-server": shutil.which("redis-server")}
    return " and ".join(name for name, path in found.items() if not path)


class Server:
    stop_signal = signal.SIGTERM

    def __enter__(self):
        self.port = free_port()
        self.folder = Path(tempfile.mkdtemp(prefix="geoplace-server-"))
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self.folder)

    def stop(self):
        self.process.send_signal(self.stop_signal)
        self.process.wait()


class Redis(Server):
    stop_signal = signal.SIGKILL

    def start(self):
        self.url = f"redis://127.0.0.1:{self.port}/0"
        self.client = redis.Redis.from_url(self.url)
        command = ["redis-server", "--bind", "127.0.0.1", "--port", str(self.port), "--save", ""]
        self.process = subprocess.Popen(command, cwd=self.folder, stdout=subprocess.DEVNULL)
        wait_for(self._answers, "Redis")

    def _answers(self):
        try:
            return self.client.ping()
        except redis.ConnectionError:
            return False


class PostgreSQL(Server):
    stop_signal = signal.SIGINT  # its fast shutdown

    def start(self):
        self.url = f"postgresql://geoplace:for-tests@127.0.0.1:{self.port}/postgres"
        options = {"cwd": self.folder, "stdout": subprocess.DEVNULL, "user": "nobody" if IS_ROOT else None}
        if not (self.folder / "data").exists():
            if IS_ROOT:  # PostgreSQL refuses to run as root
                shutil.chown(self.folder, "nobody")
            (self.folder / "password").write_text("for-tests")
            (self.folder / "password").chmod(0o644)
            flags = ["--username=geoplace", "--pwfile=password", "--auth=scram-sha-256", "--encoding=UTF8", "--no-sync"]
            subprocess.run([postgresql_program("initdb"), *flags, "--no-locale", "data"], check=True, **options)
        flags = ["-D", "data", "-h", "127.0.0.1", "-p", str(self.port), "-k", "", "-c", "fsync=off"]
        self.process = subprocess.Popen([postgresql_program("postgres"), *flags], stderr=subprocess.DEVNULL, **options)
        wait_for(self._answers, "PostgreSQL")

    def new_database(self):
        name = f"site_{uuid.uuid4().hex}"
        with psycopg.connect(self.url, autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return self.url.removesuffix("postgres") + name

    def _answers(self):
        try:
            psycopg.connect(self.url).close()
        except psycopg.OperationalError:
            return False
        return True


if __name__ == "__main__":
    if missing := missing_programs():
        sys.exit(f"Install {missing} first.")
    clean_up_on_sigterm()
    with PostgreSQL() as database, Redis() as broker:
        urls = {"TEST_DATABASE_URL": database.url, "TEST_REDIS_URL": broker.url}
        sys.exit(subprocess.run(sys.argv[1:], env=os.environ | urls).returncode)
