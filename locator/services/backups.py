"""A copy of the database and the data folder as they were at one moment, taken while the site runs."""

import json
import os
import shutil
import sqlite3
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from django.conf import settings
from django.contrib.auth.models import User
from django.db import connection, transaction

from locator.errors import InputError
from locator.models.jobs import Job

FORMAT = 1
MANIFEST = "backup.json"
LEFT_OUT = {"broker", "tmp", "start.address", "start.lock", "secret-key.lock"}


def back_up(target: Path) -> None:
    target = target.resolve()
    if target.exists():
        raise InputError(f"{target}: it exists already. Name a new folder.")
    if target.is_relative_to(settings.DATA_DIR):
        raise InputError(f"{target}: a backup cannot be inside the data folder.")
    if not _has_tables():
        raise InputError(f"There is nothing to back up: GeoPlace has not been set up on {settings.DATA_DIR}.")
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=target.parent, prefix=f".{target.name}-") as scratch:
        draft = Path(scratch) / "backup"
        draft.mkdir(mode=0o700)
        _mirror(settings.DATA_DIR, draft / "files")
        copy_database = _copy_sqlite if connection.vendor == "sqlite" else _copy_postgresql
        # Writers wait only while the files that came or went since the first pass are caught up with.
        copy_database(draft / "database", lambda: _mirror(settings.DATA_DIR, draft / "files"))
        (draft / MANIFEST).write_text(json.dumps({"format": FORMAT, "database": connection.vendor}))
        draft.rename(target)


def restore(source: Path) -> None:
    try:
        manifest = json.loads((source / MANIFEST).read_bytes())
        version, vendor = manifest["format"], manifest["database"]
    except (OSError, ValueError, KeyError):
        raise InputError(f"{source}: this is not a folder that the backup command wrote.") from None
    if version != FORMAT:
        raise InputError(f"{source}: this backup has format {version}, and this GeoPlace reads format {FORMAT}.")
    if vendor != connection.vendor:
        raise InputError(f"{source}: this backup is of a {vendor} database. Set DATABASE_URL to one of that kind.")
    if _has_tables() or (settings.DATA_DIR / "accounts").exists():
        raise InputError("Restoring overwrites nothing: it needs a new data folder and an empty database.")
    if vendor == "sqlite":
        with closing(sqlite3.connect(f"{(source / 'database').resolve().as_uri()}?immutable=1", uri=True)) as saved:
            try:
                saved.backup(connection.connection)
            except sqlite3.DatabaseError as error:
                raise InputError(f"{source}: its database cannot be read ({error}).") from None
    else:
        _run_postgresql_tool("pg_restore", "--single-transaction", "--no-owner", "--no-acl", str(source / "database"))
    shutil.copytree(source / "files", settings.DATA_DIR, dirs_exist_ok=True)
    settings.DATA_DIR.chmod(0o700)


def _has_tables() -> bool:
    return User._meta.db_table in connection.introspection.table_names()


@contextmanager
def _jobs_held_still() -> Iterator[None]:
    """Files that rows depend on are written before, and removed after, a commit that touches a job."""
    with transaction.atomic():  # on SQLite this alone takes the write lock
        if connection.vendor == "postgresql":
            connection.cursor().execute(f"LOCK TABLE {Job._meta.db_table} IN SHARE MODE")
        yield


def _copy_sqlite(target: Path, catch_up: Callable[[], None]) -> None:
    with closing(sqlite3.connect(connection.settings_dict["NAME"])) as reader, closing(sqlite3.connect(target)) as copy:
        with _jobs_held_still():
            reader.execute("BEGIN")
            reader.execute("SELECT count(*) FROM sqlite_master").fetchone()  # the first read fixes the snapshot
            catch_up()
        reader.backup(copy)


def _copy_postgresql(target: Path, catch_up: Callable[[], None]) -> None:
    with closing(connection.copy()) as reader:
        with _jobs_held_still(), reader.cursor() as cursor:
            cursor.execute("BEGIN ISOLATION LEVEL REPEATABLE READ")
            cursor.execute("SELECT pg_export_snapshot()")
            [snapshot] = cursor.fetchone()
            catch_up()
        _run_postgresql_tool("pg_dump", "--format=custom", f"--snapshot={snapshot}", f"--file={target}")


def _run_postgresql_tool(program: str, *arguments: str) -> None:
    if not shutil.which(program):
        raise InputError(f"{program} is not on PATH. Install PostgreSQL's client programs.")
    from psycopg.conninfo import make_conninfo

    given = connection.get_connection_params()
    server = {name: str(value) for name, value in given.items() if isinstance(value, str | int)}
    password = server.pop("password", None)  # not among the arguments, which other users can list
    done = subprocess.run(
        [program, f"--dbname={make_conninfo(**server)}", "--no-password", *arguments],
        env=os.environ | ({"PGPASSWORD": str(password)} if password else {}),
        capture_output=True,
        text=True,
    )
    if done.returncode:
        raise InputError(done.stderr.partition("\n")[0] or f"{program} failed.")


def _mirror(source: Path, copy: Path) -> None:
    """Make `copy` equal to `source`, in which running jobs may be adding and removing files."""
    copy.mkdir(exist_ok=True)
    stale = set(copy.iterdir())
    with suppress(FileNotFoundError):
        for path in filter(_belongs_in_backup, list(source.iterdir())):
            twin = copy / path.name
            with suppress(FileNotFoundError):
                if path.is_dir():
                    _mirror(path, twin)
                elif twin not in stale or _stamp(twin) != _stamp(path):
                    shutil.copy2(path, twin)
                stale.discard(twin)
    for path in stale:
        if path.is_dir():
            shutil.rmtree(path)
        else:
            path.unlink()


def _stamp(path: Path) -> tuple[int, int]:
    facts = path.stat()
    return facts.st_size, facts.st_mtime_ns


def _belongs_in_backup(path: Path) -> bool:
    is_scratch = path.name.startswith(".") and path.is_dir()
    is_database = connection.vendor == "sqlite" and str(path).startswith(str(connection.settings_dict["NAME"]))
    return not (is_scratch or is_database or (path.name in LEFT_OUT and path.parent == settings.DATA_DIR))
