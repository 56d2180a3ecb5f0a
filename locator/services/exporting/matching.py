"""Finds the library's photo for each file in a folder of originals. In doubt a file has none."""

import re
import unicodedata
from collections import defaultdict
from datetime import datetime, timedelta
from pathlib import Path
from typing import NamedTuple

import polars as pl

from locator.formats.originals import Original

# No burst has more frames in a second. Past it, the clock was stuck.
MOST_FRAMES_A_SECOND = 30
# How far a date may lie from the file's for the same name still to mean the same photo. A day covers time zones.
_SLACK_DAYS = {"second": 1, "day": 2, "month": 32, "year": 367}
_FLICKR_NAME = re.compile(r"(?:([^_]*)_)?([^_]+?)(_o)?(?: ?\(\d+\))?$")
_EXTENSION = re.compile(r"\.[a-z][a-z0-9]{1,3}$")


class Match(NamedTuple):
    photos: list[int]  # primary keys; several for a burst, or a photo uploaded twice
    by: str


class _Photo(NamedTuple):
    pk: int
    taken: datetime | None
    date_precision: str
    camera: str


def match_originals(library: pl.DataFrame, originals: list[Original]) -> dict[Path, Match]:
    """Looks at the whole library, so that a photo outside the export still claims its own file."""
    originals = _with_shared_metadata(originals)
    matcher = _Matcher(library, originals)
    return {original.path: found for original in originals if (found := matcher.match(original))}


class _Matcher:
    def __init__(self, library: pl.DataFrame, originals: list[Original]) -> None:
        self.by_flickr_id: dict[str, int] = {}
        self.by_name: dict[str, list[_Photo]] = defaultdict(list)
        self.by_time: dict[datetime, list[_Photo]] = defaultdict(list)
        columns = (*_Photo._fields, "id", "service", "file_name", "title")
        for *values, source_id, service, file_name, title in library.select(columns).iter_rows():
            photo = _Photo(*values)
            if service.startswith("flickr"):
                self.by_flickr_id[source_id] = photo.pk
            # Flickr titles a photo with the name of its file, until the owner changes that.
            for name in {_name(file_name), _name(title), _name(source_id) if "." in source_id else ""} - {""}:
                self.by_name[name].append(photo)
            if photo.taken and photo.date_precision == "second":
                self.by_time[photo.taken].append(photo)

        self.namesakes: dict[str, set[tuple[Path, datetime | None]]] = defaultdict(set)
        self.frames: dict[datetime | None, set[tuple[str, str]]] = defaultdict(set)
        for path, taken, camera, *_ in originals:
            self.namesakes[_name(path.name)].add((path.parent, taken))
            self.frames[taken].add((_name(path.name), camera))

    def match(self, original: Original) -> Match | None:
        named = [photo for photo in self.by_name.get(_name(original.path.name), ()) if _may_be(photo, original)]
        exact = [photo.pk for photo in named if photo.taken == original.taken and _is_running(photo.taken)]
        if pk := self._by_id(original.path.stem):
            return Match([pk], "Flickr id")
        if exact:
            return Match(exact, "name and time")
        return self._by_time(original) or self._by_name(original, named)

    def _by_id(self, stem: str) -> int | None:
        """<title>_<id>_o, <id>_<secret>_o, or a video's <title>_<id>, where only a long number is surely an id."""
        found = _FLICKR_NAME.search(stem)
        tokens = () if not found else (found[2], found[1]) if found[3] else (found[2],) * (len(found[2]) >= 10)
        return next((self.by_flickr_id[token] for token in tokens if token in self.by_flickr_id), None)

    def _by_time(self, original: Original) -> Match | None:
        taken = original.taken
        if not taken or not _is_running(taken) or len(self.frames[taken]) > MOST_FRAMES_A_SECOND:
            return None
        photos = [photo for photo in self.by_time.get(taken, ()) if _may_be(photo, original)]
        if same_camera := [photo.pk for photo in photos if photo.camera and original.camera]:
            return Match(same_camera, "time and camera")
        # Newer Flickr exports name no camera. The time is then enough, if only one camera was in use that second.
        cameras = {camera for _, camera in self.frames[taken] if camera}
        return Match([photo.pk for photo in photos], "time") if photos and len(cameras) <= 1 else None

    def _by_name(self, original: Original, named: list[_Photo]) -> Match | None:
        """Cameras reuse names, so this one must fit one photo, and that photo no other file of the name."""
        if len(named) != 1:
            return None
        # Files of one name and one real time are copies.
        shots = {
            taken if _is_running(taken) else folder
            for folder, taken in self.namesakes[_name(original.path.name)]
            if _may_be(named[0], Original(folder, taken))
        }
        return Match([named[0].pk], "name") if len(shots) == 1 else None


def _is_running(clock: datetime | None) -> bool:
    """A time on the hour is typed in, or is what a camera without a clock always writes."""
    return bool(clock and (clock.minute or clock.second))


def _may_be(photo: _Photo, original: Original) -> bool:
    ours, theirs = _letters(photo.camera), _letters(original.camera)
    # One source may give the make and the other only the model.
    if not (ours.endswith(theirs) or theirs.endswith(ours)):
        return False
    if not (photo.taken and original.taken):
        return True
    if photo.date_precision == "upload":
        return original.taken <= photo.taken + timedelta(days=1)
    return abs(photo.taken - original.taken) <= timedelta(days=_SLACK_DAYS[photo.date_precision])


def _with_shared_metadata(originals: list[Original]) -> list[Original]:
    """A raw file that cannot be read was taken with the JPEG beside it."""
    read = {each.path.with_suffix(""): each for each in originals if each.taken}
    return [
        each if each.readable else read.get(each.path.with_suffix(""), each)._replace(path=each.path)
        for each in originals
    ]


def _name(text: str) -> str:
    # macOS stores accents as separate characters.
    return _EXTENSION.sub("", unicodedata.normalize("NFC", text).strip().casefold())


def _letters(camera: str) -> str:
    return "".join(filter(str.isalnum, camera.casefold()))
