"""Times every export of a generated library, as a download and as a command: python -m benchmarks.exports [PHOTOS]"""

import io
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import polars as pl

from benchmarks.generate import write_exports
from benchmarks.harness import run_and_print

MANAGE = [sys.executable, str(Path(__file__).parent.parent / "manage.py")]


def measure(folder: Path, photos: int) -> Iterator[tuple[str, float, str]]:
    """Yields a name, seconds and a remark. Every photo has an accepted place, so each file is at its largest."""
    from django.contrib.auth.models import User
    from django.core.management import call_command
    from django.test import Client

    from locator.services import catalog, importing, review
    from locator.services.exporting.formats import FORMATS

    call_command("migrate", verbosity=0)
    user, new = User.objects.get_or_create(username="bench")
    if new:
        importing.import_paths(user, write_exports(folder / "exports", photos, photos // 10))
        review.accept(user, catalog.catalog(user).with_columns(status=pl.lit("estimate"), radius_km=10.0))
    client = Client(SERVER_NAME="localhost")
    client.force_login(user, "django.contrib.auth.backends.ModelBackend")

    photo_map = f"photos/{catalog.catalog(user)['pk'][0]}.html"
    for name in ("", *(each.file_name for each in FORMATS.values()), photo_map):
        runs = []
        for _ in range(3):
            start = time.perf_counter()
            response = client.get(f"/export/{name}")
            runs.append(time.perf_counter() - start)
        assert response.status_code == 200
        yield f"GET /export/{name}", min(runs), f"first {runs[0]:.2f} s, {len(response.content) / 1e6:.1f} MB"

    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        for key in FORMATS:
            yield f"export --format {key}", *_command("--format", key, "--out", f"{scratch}/{key}")
        originals = _originals(Path(scratch, "originals"), user)
        for label in ("export --format xmp --originals", "the same again"):
            yield label, *_command("--format", "xmp", "--originals", originals, "--out", originals)


def _command(*arguments: str) -> tuple[float, str]:
    start = time.perf_counter()
    process = subprocess.Popen([*MANAGE, "export", "--user", "bench", *arguments], stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0
    return time.perf_counter() - start, f"{usage.ru_utime + usage.ru_stime:.2f} s of processor time"


def _originals(folder: Path, user: object) -> str:
    """A small JPEG for each photo, which only its time ties to the library."""
    from PIL import ExifTags, Image

    from locator.models.library import Photo

    exif, template = Image.Exif(), io.BytesIO()
    exif.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.DateTimeOriginal] = "0000:00:00 00:00:00"
    Image.new("RGB", (8, 8)).save(template, "JPEG", exif=exif)
    for pk, taken in Photo.objects.of(user).exclude(taken=None).values_list("pk", "taken"):
        path = folder / f"{taken:%Y-%m}" / f"P{pk:07}.JPG"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(template.getvalue().replace(b"0000:00:00 00:00:00", f"{taken:%Y:%m:%d %H:%M:%S}".encode()))
    return str(folder)


if __name__ == "__main__":
    run_and_print(measure)
