"""The time, camera and position of each photo and video in a folder of originals."""

import json
import multiprocessing
import os
import shutil
import subprocess
from collections.abc import Callable, Iterator
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from locator.formats.images import read_image
from locator.formats.values import BadRecord, camera_name, wall_clock
from locator.formats.writers.marker import is_marked

# Programs keep these files' metadata inside them. For raw files they use a sidecar.
SELF_DESCRIBING = frozenset(
    [".jpg", ".jpeg", ".png", ".webp", ".tif", ".tiff", ".gif", ".psd", ".heic", ".heif", ".avif", ".jxl", ".dng"]
)
RAW = frozenset(
    [
        ".3fr",
        ".arw",
        ".cr2",
        ".cr3",
        ".crw",
        ".dcr",
        ".erf",
        ".iiq",
        ".kdc",
        ".mef",
        ".mos",
        ".mrw",
        ".nef",
        ".nrw",
        ".orf",
        ".pef",
        ".raf",
        ".raw",
        ".rw2",
        ".rwl",
        ".sr2",
        ".srf",
        ".srw",
        ".x3f",
    ]
)
VIDEO = frozenset([".mp4", ".mov", ".m4v", ".avi", ".mts", ".3gp", ".mpg"])
_WORTH_PROCESSES = 5000  # files
_MOST_PROCESSES = 8
_EXIFTOOL_TAGS = ("DateTimeOriginal", "Make", "Model", "GPSLatitude", "GPSLongitude", "GPSProcessingMethod")


class Original(NamedTuple):
    path: Path
    taken: datetime | None = None
    camera: str = ""
    has_position: bool = False  # one that GeoPlace did not write
    readable: bool = True


def read_originals(folder: Path, progress: Callable[[int, int], None]) -> list[Original]:
    """What Pillow cannot open, such as newer raw files and videos, is read by exiftool if that is installed."""
    paths = sorted(_media_in(folder), key=str)
    found = {}
    for done, original in enumerate(_read_headers(paths)):
        progress(done, len(paths))
        found[original.path] = original
    unread = [path for path, original in found.items() if not original.readable]
    found.update((original.path, original) for original in _read_with_exiftool(unread))
    return list(found.values())


def _read_headers(paths: list[Path]) -> Iterator[Original]:
    if len(paths) < _WORTH_PROCESSES:
        yield from map(_read_header, paths)
        return
    # Polars does not survive a fork.
    with multiprocessing.get_context("spawn").Pool(min(os.cpu_count() or 1, _MOST_PROCESSES)) as pool:
        yield from pool.imap(_read_header, paths, chunksize=200)


def _read_header(path: Path) -> Original:
    try:
        with path.open("rb") as stream:
            photo = read_image(stream, path.name)
    except (BadRecord, OSError):
        return Original(path, readable=False)
    return Original(path, photo.taken, photo.camera, photo.lat is not None)


def _media_in(folder: Path) -> Iterator[Path]:
    extensions = SELF_DESCRIBING | RAW | VIDEO
    for parent, folders, names in os.walk(folder):
        # Hidden folders, and Synology's @eaDir, hold previews and the bin.
        folders[:] = [name for name in folders if not name.startswith((".", "@eaDir"))]
        paths = (Path(parent, name) for name in names if not name.startswith("."))
        yield from (path for path in paths if path.suffix.lower() in extensions and path.is_file())


def _read_with_exiftool(paths: list[Path]) -> Iterator[Original]:
    # exiftool takes an argument a line, and an absolute path cannot be mistaken for an option.
    listed = {path.absolute().as_posix(): path for path in paths if str(path).isprintable()}
    if not listed or not (program := shutil.which("exiftool")):
        return
    options = ["-json", "-n", "-charset", "filename=utf8", *(f"-{tag}" for tag in (*_EXIFTOOL_TAGS, "Error"))]
    answer = subprocess.run([program, *options, "-@", "-"], input="\n".join(listed).encode(), capture_output=True)
    for tags in json.loads(answer.stdout or "[]"):
        if tags["SourceFile"] in listed and "Error" not in tags:
            clock, make, model, lat, lon, method = (tags.get(tag, "") for tag in _EXIFTOOL_TAGS)
            fix = all(isinstance(value, int | float) for value in (lat, lon)) and bool(lat or lon)
            yield Original(
                listed[tags["SourceFile"]],
                wall_clock(str(clock))[0],
                camera_name(str(make), str(model)),
                fix and not is_marked(str(method), lat, lon),
            )
