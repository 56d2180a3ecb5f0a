"""What the benchmarks that use a database share."""

import json
import os
import sys
import tempfile
import time
import zipfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from benchmarks.generate import write_exports
from geoplace_web.cli import prepare_environment


def imported_library(folder: Path, photos: int) -> Any:
    """An account that holds a generated library, placed."""
    from django.contrib.auth.models import User
    from django.core.management import call_command

    from locator.services import importing

    call_command("migrate", verbosity=0)
    user, new = User.objects.get_or_create(username=f"library-{photos}")
    if new:
        importing.import_paths(user, write_exports(folder / str(photos), photos, 2 * photos))
    return user


def run_and_print(measure: Callable[[Path, int], Iterator[tuple[str, float, str]]]) -> None:
    import django

    with tempfile.TemporaryDirectory() as data:
        os.environ.update(GEOPLACE_DATA=data, DATABASE_URL="", REDIS_URL="")
        prepare_environment()
        django.setup()
        for row in measure(Path(data), int(sys.argv[1]) if sys.argv[1:] else 50_000):
            print("{:<44}{:>8.3f} s   {}".format(*row), flush=True)


def timed(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def reading_floor(archives: list[Path]) -> float:
    def read() -> None:
        for path in archives:
            with zipfile.ZipFile(path) as archive:
                for name in archive.namelist():
                    data = archive.read(name)
                    json.loads(data[data.index(b"[") :] if name.endswith(".js") else data)

    return timed(read)
