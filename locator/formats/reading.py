"""Reads any mix of files, folders and archives, recognising each by its content."""

import io
import os
import re
from collections import deque
from collections.abc import Callable, Collection, Iterable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

import polars as pl

from locator.errors import InputError
from locator.formats import corpora, flickr, json_documents, limits, tables, twitter
from locator.formats.batch import Batch, Origin, Skipped
from locator.formats.members import BadFile, Member, members, naming
from locator.formats.merging import merge_photos, merge_posts, with_one_owner
from locator.formats.values import MALFORMED, BadRecord, parse_json, text
from locator.formats.wanted import is_private
from locator.records import PHOTO_SCHEMA, POST_SCHEMA, Photo, landmark_frame

_IMAGE = re.compile(rb"\xff\xd8\xff|\x89PNG|RIFF....WEBP|II[*+]\0|MM\0[*+]|....ftyp(?:hei[cx]|mif1)", re.DOTALL)
_BLUESKY = re.compile(rb".{1,2}\xa2(?:eroots|gversion)", re.DOTALL)
_FLICKR_PHOTO = re.compile(r"photo_\d+\.json")
# Without one of these a whole part of an export would be missing, so damage to it refuses the archive.
_ESSENTIAL = re.compile(r"(?i)\.(?:js|jsonl|csv|tsv|car|gz|bz2)$|^(?:outbox|albums)\.json$")
_MUST_BE_KNOWN = re.compile(r"(?:tweets?(?:-part\d+)?|\d{4}_\d\d)\.js|(?:outbox|albums)\.json")
NOTHING_KNOWN = "photos, posts or tracks in a format that GeoPlace reads"


class Reading(NamedTuple):
    photos: pl.DataFrame
    posts: pl.DataFrame
    landmarks: pl.DataFrame
    skipped: list[Skipped]


def read(
    paths: Iterable[Path | str], progress: Callable[[float], None] | None = None, *, without: Collection[Path] = ()
) -> Reading:
    """The frames of `locator.records`, with one row for each photo and post. Raises InputError for a bad file.

    Folders are read `without` those files, such as a table of answers that lies among them.
    """
    batch = Batch()
    read_into(batch, [(Path(path), None) for path in paths], progress, without={path.resolve() for path in without})
    found = batch.finish()
    photos, posts = with_one_owner(merge_photos(found.photos, found.notes), merge_posts(found.posts, found.notes))
    landmarks = pl.concat([landmark_frame(), *batch.landmarks])
    return Reading(photos.select(PHOTO_SCHEMA.names()), posts.select(POST_SCHEMA.names()), landmarks, batch.skipped)


def read_positions(path: Path | str) -> pl.DataFrame:
    """id, owner, lat, lon and radius_km from a table of true or predicted places. Every row has to be sound."""
    batch, found = Batch(), []
    for member in members(Path(path)):
        with naming(member.label):
            if corpora.reader_for(member.head_text):
                photos = read([path]).photos
                return photos.select("id", "owner", "lat", "lon", radius_km=pl.lit(None, pl.Float64))
            found.append(tables.read_position_table(member, batch))
    if batch.skipped or not found:
        raise InputError(str(batch.skipped[0]) if found else f"{path}: it holds no table")
    return pl.concat(found)


def read_into(
    batch: Batch,
    files: Sequence[tuple[Path, str | None]],
    progress: Callable[[float], None] | None = None,
    keep_thumbnail: Callable[[bytes], str] | None = None,
    part: int | None = None,
    without: Collection[Path] = (),
) -> None:
    """Adds files and folders to `batch`, each with the name to call it by. `keep_thumbnail` stores and names a JPEG.

    One `part` of a zip may hold nothing readable; whether the whole does is then for the caller to tell.
    """
    done, any_known, unknown = 0.0, False, ""
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        images = _Images(batch, pool, keep_thumbnail)
        for path, name in files:
            known, images_before, skipped_before = False, images.count, len(batch.skipped)
            for member in members(path, name, part, without):
                with naming(member.label):
                    known |= _read_member(member, batch, images)
                done += member.share / len(files)
                if progress:
                    progress(min(done, 1.0))
            if known or images.count > images_before or part is not None:
                any_known = True
            elif len(batch.skipped) > skipped_before:
                raise InputError(str(batch.skipped[skipped_before]))
            else:
                unknown = f"{text(name or str(path))}: it holds no {NOTHING_KNOWN}"
                # Named by a pattern such as export/*, these are passed over as they are inside their archive.
                if not (is_private(path.name) or _is_spare_part(path)):
                    raise InputError(unknown)
        images.collect(0)
    if unknown and not any_known:
        raise InputError(unknown)


def _is_spare_part(path: Path) -> bool:
    """One part of a Flickr export may hold only mail and contacts, or only videos."""
    return re.fullmatch(r"\d+_\w+_part\d+\.zip|data-download-\d+\.zip", path.name) is not None


def _read_member(member: Member, batch: Batch, images: "_Images") -> bool:
    try:
        if _FLICKR_PHOTO.fullmatch(member.name) and not member.chosen:
            flickr.read_export_photo(parse_json(member.read(limits.JSON_BYTES)), member.label, batch)
            return True
        if _IMAGE.match(member.head):
            images.add(member)
            return False
        if _read_by_content(member, batch):
            return True
        if _MUST_BE_KNOWN.fullmatch(member.name) or (member.chosen and not member.head.strip()):
            raise BadFile("it is damaged" if member.head.strip() else "it is empty")
        if re.search(r"(?i)\.(?:jpe?g|png|webp|tiff?|heic|csv|tsv|gpx|xmp|car)$", member.name):
            batch.skip(member.label, "", f"it holds no {NOTHING_KNOWN}")
    except MALFORMED as error:
        if isinstance(error, UnicodeError):
            error = BadRecord("its text is damaged or not Unicode; save it as UTF-8")
        batch.skip(member.label, "", error)
        if _ESSENTIAL.search(member.name):
            raise BadFile(batch.skipped.pop().reason) from None
    return False


def _read_by_content(member: Member, batch: Batch) -> bool:
    """The readers that need large libraries are imported when a file calls for them, so that commands start fast."""
    start = member.head_text
    if _BLUESKY.match(member.head):
        from locator.formats import bluesky

        bluesky.read_repository(member, batch)
    elif twitter.SCRIPT.match(start):
        return twitter.read_script(member, batch)
    elif json_documents.START.match(start):
        return json_documents.read_json(member, batch)
    elif start.lstrip().startswith("<"):
        from locator.formats import xml_documents

        if "<gpx" in start:
            xml_documents.read_gpx(member, batch)
        elif "xmpmeta" in start or "<rdf:RDF" in start:
            xml_documents.read_sidecar(member, batch)
        else:
            return False
    elif reader := corpora.reader_for(start):
        reader(member, batch)
    elif (header := tables.find_header(start)) and (member.chosen or header.has_id):
        tables.read_table(member, batch)
    else:
        return False
    return True


class _Images:
    """Images are decoded on every core, with only a few of them in memory at a time."""

    def __init__(self, batch: Batch, pool: ThreadPoolExecutor, keep: Callable[[bytes], str] | None) -> None:
        self._batch, self._pool, self._keep = batch, pool, keep
        self._running: deque[tuple[Member, Photo, Future | None]] = deque()
        self.count = 0

    def add(self, member: Member) -> None:
        from locator.formats.images import make_thumbnail, read_image

        data = member.read() if self._keep else None
        with member.open() if data is None else io.BytesIO(data) as stream:
            photo = read_image(stream, member.name)
        self.count += 1
        self._running.append(
            (member, photo, None if data is None else self._pool.submit(make_thumbnail, io.BytesIO(data)))
        )
        self.collect(2 * (os.cpu_count() or 1))

    def collect(self, leave: int) -> None:
        while len(self._running) > leave:
            member, photo, thumbnail = self._running.popleft()
            origin = Origin("file", "", member.path)
            try:
                if thumbnail and self._keep:
                    jpeg, turned = thumbnail.result()
                    origin = origin._replace(thumbnail=self._keep(jpeg), turned=turned)
            except BadRecord as error:
                self._batch.skip(member.label, "its picture", error)
            self._batch.add_photo(photo, origin._replace(key=f"file:{_identity(photo, member, origin.thumbnail)}"))


def _identity(photo: Photo, member: Member, thumbnail: str) -> str:
    """The same shot in two folders is one photo. Without a time, its folder or its picture tells it from namesakes."""
    if photo.taken:
        return f"{member.name}:{photo.taken}:{photo.camera}"
    if "/" in member.path:
        return member.path
    return f"{member.name}:{thumbnail.rpartition('/')[2] or member.size}"
