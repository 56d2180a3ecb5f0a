"""Exports onto the user's own disk: one file, a folder of sidecars, or either for a folder of originals."""

import io
import os
import shutil
import uuid
from collections import Counter
from collections.abc import Callable
from enum import StrEnum
from functools import cache
from pathlib import Path
from typing import NamedTuple

from locator.errors import InputError
from locator.formats.originals import RAW, SELF_DESCRIBING, read_originals
from locator.formats.values import MALFORMED
from locator.formats.writers.exiftool import write_exiftool_csv
from locator.formats.writers.geotag import Geotag
from locator.formats.writers.xmp import HasOwnPlace, add_to_sidecar, new_sidecar
from locator.formats.xml_documents import read_xmp
from locator.services.exporting.formats import SIDECAR_FORMATS
from locator.services.exporting.matching import match_originals
from locator.services.exporting.naming import likely_paths, sidecar_path
from locator.services.exporting.selection import Selection


class Outcome(StrEnum):
    NEW = "new sidecar"
    ADDED = "added to its sidecar"
    LISTED = "listed for exiftool"
    UNCHANGED = "up to date"
    HAS_PLACE = "left alone: has a place of its own"
    AMBIGUOUS = "left alone: fits photos in different places"
    NOT_RAW = "left alone: Lightroom reads sidecars of raw files only; use --format exiftool"
    NOT_WRITABLE = "left alone: raw files and videos take a sidecar; use --format xmp or xmp-lightroom"
    DAMAGED = "left alone: its sidecar cannot be read as XMP"
    NOT_FOUND = "no original found"


class Step(NamedTuple):
    """What happens to one file, or to a photo whose file was not found."""

    path: str  # of the photo, below the folder
    photo: int
    tag: Geotag
    matched_by: str = ""
    outcome: Outcome | None = None  # None until the file's turn comes


def plan(
    selection: Selection, format_key: str, originals: Path | None, progress: Callable[[int, int], None]
) -> list[Step]:
    tags = selection.geotags()
    if originals is None:
        paths = likely_paths(selection.library, by_stem=format_key == "xmp-lightroom")
        return [Step(paths[pk], pk, tag) for pk, tag in tags.items()]
    if not originals.is_dir():
        raise InputError(f"{originals}: there is no such folder")
    files = read_originals(originals, progress)
    if not files:
        raise InputError(f"{originals}: it holds no photos")
    matches = match_originals(selection.library, files)
    steps, found = [], set()
    for file in files:
        match = matches.get(file.path)
        if not match or not (photos := [pk for pk in match.photos if pk in tags]):
            continue
        found.update(photos)
        kind, outcome = file.path.suffix.lower(), None
        if file.has_position:
            outcome = Outcome.HAS_PLACE
        elif len({tags[pk]._replace(source="", radius_km=0) for pk in photos}) > 1:
            outcome = Outcome.AMBIGUOUS
        elif format_key == "xmp-lightroom" and kind not in RAW:
            outcome = Outcome.NOT_RAW
        elif format_key == "exiftool" and kind not in SELF_DESCRIBING:
            outcome = Outcome.NOT_WRITABLE
        steps.append(Step(file.path.relative_to(originals).as_posix(), photos[0], tags[photos[0]], match.by, outcome))
    return steps + [Step("", pk, tag, outcome=Outcome.NOT_FOUND) for pk, tag in tags.items() if pk not in found]


def list_for_exiftool(steps: list[Step], originals: Path | None) -> tuple[list[Step], bytes]:
    """The steps with their outcomes, and the CSV."""
    sidecars = _Sidecars()

    def outcome(step: Step) -> Outcome:
        beside = sidecars.of(originals, step.path, "xmp") if originals else []
        try:
            return Outcome.HAS_PLACE if any(_holds_position(path.read_bytes()) for path in beside) else Outcome.LISTED
        except (*MALFORMED, OSError):
            return Outcome.DAMAGED

    steps = [step._replace(outcome=step.outcome or outcome(step)) for step in steps]
    table = io.BytesIO()
    write_exiftool_csv([(step.path, step.tag) for step in steps if step.outcome == Outcome.LISTED], table)
    return steps, table.getvalue()


def write_sidecars(
    steps: list[Step], format_key: str, out: Path, originals: Path | None, *, dry_run: bool
) -> list[Step]:
    """Returns the steps with their outcomes. `out` gets the subfolders of `originals`, and may be that folder."""
    sidecars = _Sidecars()
    folders = dict.fromkeys([out, originals or out])
    wanted = Counter(name for name, _ in {(sidecar_path(s.path, format_key), s.tag) for s in steps if not s.outcome})

    def write(step: Step) -> Outcome:
        name = sidecar_path(step.path, format_key)
        if wanted[name] > 1:
            return Outcome.AMBIGUOUS
        existing = [path for folder in folders for path in sidecars.of(folder, step.path, format_key)]
        target, content = sidecars.find(out, name) or out / name, new_sidecar(step.tag)
        try:
            contents = [path.read_bytes() for path in existing]
            # A program that finds the new sidecar stops reading the old one, so the new one starts as its copy.
            if others := [each for each in contents if each != content and each.strip()]:
                if any(map(_holds_position, others)):
                    return Outcome.HAS_PLACE
                content = add_to_sidecar(others[0], step.tag) if others[0] == contents[0] else content
        except HasOwnPlace:
            return Outcome.HAS_PLACE
        except (*MALFORMED, OSError):
            return Outcome.DAMAGED
        if existing and (target, content) == (existing[0], contents[0]):
            return Outcome.UNCHANGED
        if not dry_run:
            save(target, content)
        return Outcome.ADDED if existing else Outcome.NEW

    return [step._replace(outcome=step.outcome or write(step)) for step in steps]


def save(path: Path, content: bytes) -> None:
    """A file that is there already is replaced in one step, so that a full disk cannot cost what it held."""
    if not path.is_file():
        try:
            path.write_bytes(content)
        except FileNotFoundError:
            path.parent.mkdir(parents=True)
            path.write_bytes(content)
        return
    path = path.resolve()
    draft = path.with_name(f".geoplace-{uuid.uuid4().hex}")
    try:
        with draft.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        shutil.copymode(path, draft)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def _holds_position(sidecar: bytes) -> bool:
    """One that GeoPlace did not write."""
    return bool(sidecar.strip()) and read_xmp(sidecar).lat is not None


class _Sidecars:
    """The sidecars that were there when the export began. Some programs write the extension in capitals."""

    def __init__(self) -> None:
        self._listing = cache(self._list)

    def find(self, folder: Path, name: str) -> Path | None:
        parent, _, base = name.rpartition("/")
        return self._listing(folder, parent).get(base)

    def of(self, folder: Path, photo_path: str, preferred_format: str) -> list[Path]:
        """Under either name, the preferred one first."""
        names = dict.fromkeys(sidecar_path(photo_path, key) for key in (preferred_format, *SIDECAR_FORMATS))
        return [path for name in names if (path := self.find(folder, name))]

    @staticmethod
    def _list(folder: Path, parent: str) -> dict[str, Path]:
        return {f"{path.stem}.xmp": path for path in sorted((folder / parent).glob("*.[xX][mM][pP]"))}
