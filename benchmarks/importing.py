"""Times importing a generated library, reading a table and making thumbnails, each beside its floor.

python -m benchmarks.importing [PHOTOS]    # with twice as many posts
"""

import io
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import polars as pl
from PIL import Image

from benchmarks.generate import corpus, write_exports
from benchmarks.harness import reading_floor, run_and_print, timed
from benchmarks.worker import Effort, in_new_worker
from locator.formats.batch import Batch
from locator.formats.images import THUMBNAIL_PIXELS
from locator.formats.reading import read, read_into
from locator.formats.writers.tables import write_photos

IMAGES = 60
IMAGE_SIZE = (4000, 3000)


def measure(folder: Path, photos: int) -> Iterator[tuple[str, float, str]]:
    """Yields a name, seconds and a remark."""
    yield from _library(folder, photos)
    yield from _table(folder, 6 * photos)
    yield from _thumbnails(folder / "images")


def _library(folder: Path, photos: int) -> Iterator[tuple[str, float, str]]:
    from django.contrib.auth.models import User
    from django.core.files.uploadedfile import SimpleUploadedFile
    from django.core.management import call_command

    from locator.services import importing

    call_command("migrate", verbosity=0)
    user = User.objects.create_user("importer")

    def imported(*files: tuple[str, bytes]) -> Effort:
        for name, content in files:
            importing.receive(user, SimpleUploadedFile(name, content))
        return in_new_worker("import")

    exports = write_exports(folder / "exports", photos, 2 * photos)
    floor = reading_floor(exports)
    yield "floor: zipfile and json.loads", floor, ""
    whole = imported(*((path.name, path.read_bytes()) for path in exports))
    remark = f"{whole.seconds / floor:.1f} x floor, {whole.cost()}"
    yield f"import {photos:,} photos, {2 * photos:,} posts", whole.seconds, remark
    small = imported(("new.csv", b"id,title\nnew,Lisbon\n"))
    yield "import one more photo", small.seconds, f"{small.seconds / whole.seconds:.1%} of the full run"


def _table(folder: Path, rows: int) -> Iterator[tuple[str, float, str]]:
    path = folder / "corpus.csv"
    with path.open("wb") as out:
        write_photos(corpus(rows), out)
    floor, seconds = timed(lambda: pl.read_csv(path, infer_schema=False)), timed(lambda: read([path]))
    yield f"read a table of {rows:,} photos", seconds, f"Polars alone takes {floor:.2f} s to split it into text cells"


def _thumbnails(folder: Path) -> Iterator[tuple[str, float, str]]:
    folder.mkdir()
    chance = np.random.default_rng(0)
    for number in range(IMAGES):
        # Soft shapes under sensor noise pack to about 3 MB, as a camera's JPEG does.
        shapes = Image.fromarray(chance.integers(30, 220, (30, 40, 3), np.uint8)).resize(IMAGE_SIZE)
        noise = chance.integers(0, 14, (*IMAGE_SIZE[::-1], 1), np.uint8)
        Image.fromarray(np.minimum(np.asarray(shapes), 240) + noise).save(folder / f"{number}.jpg", quality=90)

    def plain() -> None:
        for path in folder.iterdir():
            with Image.open(path) as image:
                image.resize((THUMBNAIL_PIXELS, THUMBNAIL_PIXELS * 3 // 4)).save(io.BytesIO(), "JPEG")

    floor = timed(plain)
    seconds = timed(lambda: read_into(Batch(), [(folder, None)], keep_thumbnail=lambda jpeg: "kept"))
    yield f"thumbnails of {IMAGES} 12-megapixel JPEGs", seconds, f"{floor / seconds:.1f} x as fast as open and resize"


if __name__ == "__main__":
    run_and_print(measure)
