"""What the readers found in some files, before records of the same photo or post are merged."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import polars as pl

from locator import records
from locator.formats.values import MALFORMED, BadRecord

_ROWS_PER_FRAME = 50_000


class Skipped(NamedTuple):
    file: str
    record: str  # "line 7", "tweet 12"; empty for the whole file
    reason: str
    records: int = 1

    def __str__(self) -> str:
        return f"{', '.join(filter(None, (self.file, self.record)))}: {self.reason}"


class Origin(NamedTuple):
    """Where a photo record came from, and what else ties it to other records of the same photo."""

    source: str
    key: str  # records with one key are versions of one record
    path: str = ""  # of the image, within its archive or folder
    rotation: int = 0  # degrees clockwise that Flickr turns the original by
    thumbnail: str = ""
    turned: int = 0  # degrees clockwise that the thumbnail was turned by, following its EXIF


ORIGIN_SCHEMA = pl.Schema(
    {"source": pl.String(), "key": pl.String(), "path": pl.String()}
    | {"rotation": pl.Int16(), "thumbnail": pl.String(), "turned": pl.Int16()}
)
# What one file says about the records in another: a Flickr photo's album, an account's home town.
NOTE_SCHEMA = pl.Schema({"kind": pl.String(), "subject": pl.String(), "value": pl.String()})


class Records(NamedTuple):
    photos: pl.DataFrame  # PHOTO_SCHEMA and ORIGIN_SCHEMA
    posts: pl.DataFrame  # POST_SCHEMA and `source`
    notes: pl.DataFrame  # NOTE_SCHEMA


@dataclass
class Batch:
    skipped: list[Skipped] = field(default_factory=list)
    accounts: dict[str, set[str]] = field(default_factory=dict)  # service -> the account's names and ids
    notes: list[tuple[str, str, str]] = field(default_factory=list)
    landmarks: list[pl.DataFrame] = field(default_factory=list)
    # For readers that need all files before they can finish: each leaves its state here under its own class.
    _pending: dict[type, Any] = field(default_factory=dict)
    _photos: list[tuple[records.Photo, Origin]] = field(default_factory=list)
    _posts: list[tuple[records.Post, str]] = field(default_factory=list)
    _photo_frames: list[pl.DataFrame] = field(default_factory=list)
    _post_frames: list[pl.DataFrame] = field(default_factory=list)

    def add_photo(self, photo: records.Photo, origin: Origin) -> None:
        self._photos.append((photo, origin))
        if len(self._photos) >= _ROWS_PER_FRAME:
            self._flush()

    def add_post(self, post: records.Post, source: str) -> None:
        self._posts.append((post, source))
        if len(self._posts) >= _ROWS_PER_FRAME:
            self._flush()

    def add_photo_frame(self, photos: pl.DataFrame, source: str, key: str) -> None:
        """`key` names the file or collection; the rows' owners and ids complete it when they are merged."""
        self._flush()
        origin = zip(ORIGIN_SCHEMA.items(), Origin(source, key), strict=True)
        columns = {name: pl.lit(value, kind) for (name, kind), value in origin}
        self._photo_frames.append(completed(photos, records.Photo(""), records.PHOTO_SCHEMA).with_columns(**columns))

    def add_post_frame(self, posts: pl.DataFrame, source: str) -> None:
        self._flush()
        complete = completed(posts, records.Post(""), records.POST_SCHEMA)
        self._post_frames.append(complete.with_columns(source=pl.lit(source)))

    def add_account(self, service: str, *names: str) -> None:
        if known := {name.lower() for name in names if name}:
            self.accounts.setdefault(service, set()).update(known)

    def add_home_town(self, service: str, town: str) -> None:
        if town:
            self.notes.append(("home_town", service, town))

    def skip(self, file: str, record: str, reason: str | Exception, count: int = 1) -> None:
        if not isinstance(reason, str | BadRecord):
            reason = "a field is missing or of the wrong kind"
        self.skipped.append(Skipped(file, record, str(reason), count))

    def each(self, file: str, noun: str, items: Iterable[Any], read: Callable[[Any], object]) -> None:
        """Calls `read` on every item. One that it cannot read is listed, and does not stop the rest."""
        for number, item in enumerate(items, 1):
            try:
                read(item)
            except MALFORMED as error:
                self.skip(file, f"{noun} {number}", error)

    def pending(self, kind: type) -> Any:
        if kind not in self._pending:
            self._pending[kind] = kind()
        return self._pending[kind]

    def finish(self) -> Records:
        while self._pending:
            self._pending.popitem()[1].finish(self)
        self._flush(always=True)
        notes = pl.DataFrame(self.notes, NOTE_SCHEMA, orient="row")
        return Records(pl.concat(self._photo_frames), pl.concat(self._post_frames), notes)

    def _flush(self, *, always: bool = False) -> None:
        if self._photos or always:
            origins = pl.DataFrame([origin for _, origin in self._photos], ORIGIN_SCHEMA, orient="row")
            self._photo_frames.append(records.photo_frame(photo for photo, _ in self._photos).hstack(origins))
        if self._posts or always:
            sources = pl.Series("source", [source for _, source in self._posts], pl.String)
            self._post_frames.append(records.post_frame(post for post, _ in self._posts).hstack([sources]))
        self._photos, self._posts = [], []


def completed(frame: pl.DataFrame, defaults: tuple, schema: pl.Schema) -> pl.DataFrame:
    """Every column of `schema`, with a record's default wherever the frame has no value."""
    columns = []
    for (name, kind), default in zip(schema.items(), defaults, strict=True):
        fallback = pl.lit([] if default == () else default, kind)
        if name not in frame.columns:
            columns.append(fallback.alias(name))
        elif default is None or not frame[name].has_nulls():
            columns.append(pl.col(name).cast(kind))
        else:
            columns.append(pl.col(name).cast(kind).fill_null(fallback))
    return frame.with_columns(columns).select(schema.names())
