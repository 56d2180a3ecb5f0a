"""Files, folders and archives as one flat run of members. A member's name is only a label, never a path to open."""

import bz2
import io
import json
import os
import shutil
import tarfile
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import accumulate
from pathlib import Path
from typing import IO, Any

from isal import igzip, isal_zlib

from locator.errors import InputError
from locator.formats import limits
from locator.formats.values import text
from locator.formats.wanted import is_image, is_private, wanted

_HEAD_BYTES = 1 << 16
_WORK_PER_PART = 30_000
_MOST_PARTS = 32
_PACKERS: dict[bytes, Callable[..., Any]] = {b"\x1f\x8b\x08": igzip.open, b"BZh": bz2.open}


class BadFile(InputError):
    """The cause alone; `naming` adds the file."""


@dataclass
class Member:
    path: str  # within its archive or folder
    label: str  # how messages name it
    size: int
    open: Callable[[], IO[bytes]]
    chosen: bool = False  # given by itself, so it is an error if it cannot be read
    share: float = 1.0  # of the work on the file or folder that was given

    @property
    def name(self) -> str:
        return self.path.rpartition("/")[2]

    @cached_property
    def head(self) -> bytes:
        with self.open() as stream:
            return stream.read(_HEAD_BYTES)

    @property
    def head_text(self) -> str:
        return self.head.decode(json.detect_encoding(self.head), errors="replace")

    def read(self, limit: int = limits.FILE_BYTES) -> bytes:
        if len(self.head) < _HEAD_BYTES:
            return self.head
        data = io.BytesIO()
        with self.open() as stream:
            while self.size <= limit and data.tell() <= limit and (block := stream.read(1 << 22)):
                data.write(block)
        if max(self.size, data.tell()) > limit:
            raise BadFile(f"it is larger than the limit of {limit // 10**6:,} MB for a file of its kind")
        return data.getvalue()

    def text(self, limit: int) -> str:
        return self.read(limit).decode(json.detect_encoding(self.head))

    def lines(self) -> Iterator[str]:
        with io.TextIOWrapper(self.open(), json.detect_encoding(self.head)) as stream:
            while line := stream.readline(limits.JSON_BYTES):
                yield line


@contextmanager
def naming(label: str) -> Iterator[None]:
    """Turns what can go wrong in reading a file into one line that names it."""
    try:
        yield
    except BadFile as error:
        raise InputError(f"{label}: {error}") from None
    except UnicodeError:
        raise InputError(f"{label}: its text is damaged or not Unicode; save it as UTF-8") from None
    except (zipfile.BadZipFile, tarfile.TarError, zlib.error, EOFError):
        raise InputError(f"{label}: it is damaged or was cut off; download it again") from None
    except (FileNotFoundError, PermissionError, NotADirectoryError) as error:
        raise InputError(f"{label}: {(error.strerror or 'cannot be opened').lower()}") from None


def members(
    path: Path, name: str | None = None, part: int | None = None, without: Collection[Path] = ()
) -> Iterator[Member]:
    """Each member can be opened only until the next one is asked for. `part` picks one of a zip's `count_parts`."""
    label = text(name or str(path))
    with naming(label):
        if path.is_dir():
            yield from _folder(path, without)
        else:
            yield from _unpack(replace(_file(path, text(name or path.name), label), chosen=True), 0, part)


def count_parts(path: Path) -> int:
    """In how many parts of some seconds each a file can be read, side by side."""
    try:
        with _zip_errors(), zipfile.ZipFile(path) as archive:
            return _parts_for(sum(map(_work, archive.infolist())))
    except zipfile.BadZipFile:
        return 1  # reading it will tell what it is


def _parts_for(work: int) -> int:
    return min(_MOST_PARTS, 1 + work // _WORK_PER_PART)


def _work(entry: zipfile.ZipInfo) -> int:
    """In units of one small JSON record. What counts for nothing, such as Twitter's scripts, stays in part 0."""
    if is_image(entry.filename) and not is_private(entry.filename):
        return 30 + entry.file_size // 20_000
    return entry.filename.endswith(".json")


def _in_part(entries: list[zipfile.ZipInfo], part: int) -> set[zipfile.ZipInfo]:
    work = list(accumulate(map(_work, entries)))
    count = _parts_for(work[-1])
    numbers = (done * count // (work[-1] + 1) if _work(entry) else 0 for entry, done in zip(entries, work, strict=True))
    return {entry for entry, number in zip(entries, numbers, strict=True) if number == part}


def _file(path: Path, inner: str, label: str) -> Member:
    return Member(inner, label, path.stat().st_size, lambda: path.open("rb"))


def folder_files(folder: Path) -> list[tuple[Path, str]]:
    """The files under `folder` that may be read, each with its path from the folder's own name on."""
    top = folder.resolve().name
    found = (Path(parent, name) for parent, _, names in os.walk(folder) for name in names)
    named = ((path, text(f"{top.lstrip('.')}/{path.relative_to(folder).as_posix()}")) for path in sorted(found))
    return [(path, inner) for path, inner in named if not is_private(inner) and path.is_file()]


def _folder(folder: Path, without: Collection[Path]) -> Iterator[Member]:
    files = [(path, inner) for path, inner in folder_files(folder) if not without or path.resolve() not in without]
    for path, inner in files:
        yield from _unpack(replace(_file(path, inner, text(str(path))), share=1 / len(files)), 0)


def _unpack(member: Member, depth: int, part: int | None = None) -> Iterator[Member]:
    with naming(member.label):
        head = member.head
        if head[:4] in (b"PK\x03\x04", b"PK\x05\x06"):
            inner = _zip(member, depth, part)
        elif head[:3] in _PACKERS:
            inner = _packed(member)
        elif head[257:262] == b"ustar":
            inner = _tar(member)
        else:
            yield member
            return
        if depth >= limits.NESTING:
            raise BadFile(f"it is packed in more than {limits.NESTING} layers")
        for each in inner:
            yield from _unpack(each, depth + 1)


def _zip(member: Member, depth: int, part: int | None) -> Iterator[Member]:
    with _seekable(member) if depth else member.open() as stream:
        with _zip_errors():
            archive = zipfile.ZipFile(stream)
        entries = {_inner_path(entry.filename): entry for entry in archive.infolist()}
        if "[Content_Types].xml" in entries and member.chosen:
            raise BadFile("it is an Office document; save the sheet as CSV")
        _check_count(len(entries))
        paths = wanted(entries)
        total = sum(entries[path].file_size for path in paths)
        _check_unpacked(total, member.size)
        if part is not None:
            share_of_work = _in_part(archive.infolist(), part)
            paths = {path for path in paths if entries[path] in share_of_work}
            total = sum(entries[path].file_size for path in paths)
        for path, entry in entries.items():
            if path in paths:
                share = member.share * entry.file_size / max(total, 1)
                opener = partial(_open_entry, archive, entry)
                yield Member(path, f"{member.label}: {path}", entry.file_size, opener, share=share)


def _open_entry(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> IO[bytes]:
    if entry.flag_bits & 1:
        raise BadFile("it is locked with a password; unpack it and give the folder")
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise BadFile("it is packed by an unusual method; unpack it and give the folder")
    with _zip_errors():
        return archive.open(entry)


@contextmanager
def _zip_errors() -> Iterator[None]:
    """A damaged directory makes zipfile seek to nowhere or see features that do not exist."""
    try:
        yield
    except (NotImplementedError, ValueError, OverflowError, OSError) as error:
        raise zipfile.BadZipFile from error


@contextmanager
def _seekable(member: Member) -> Iterator[IO[bytes]]:
    with member.open() as packed, tempfile.TemporaryFile() as copy:
        shutil.copyfileobj(packed, copy)
        yield copy


def _tar(member: Member) -> Iterator[Member]:
    with member.open() as stream, tarfile.open(fileobj=stream, mode="r:") as archive:
        entries = {}
        for count, entry in enumerate(archive):
            _check_count(count)
            if entry.isfile() and not entry.issparse():
                entries[_inner_path(entry.name)] = entry
        paths = wanted(entries)
        for path, entry in entries.items():
            if path in paths:
                # Read once and in order: going back in a compressed stream starts it again.
                opener: Any = partial(archive.extractfile, entry)
                if entry.size > limits.JSON_BYTES:
                    raise BadFile(f"{path} is too large to be read from a tar file; unpack it and give the folder")
                data = partial(io.BytesIO, opener().read())
                yield Member(path, f"{member.label}: {path}", entry.size, data, share=member.share / len(paths))


def _packed(member: Member) -> Iterator[Member]:
    yield replace(member, open=lambda: io.BufferedReader(_Unpacking(member), 1 << 18))


class _Unpacking(io.RawIOBase):
    """A gzip or bzip2 stream that stops at the limit, since neither format declares its size."""

    def __init__(self, member: Member) -> None:
        self._size = member.size
        self._packed = member.open()
        self._stream = _PACKERS[member.head[:3]](self._packed)

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            count = self._stream.readinto(buffer)
        except (OSError, isal_zlib.error) as error:  # type: ignore[misc]
            raise EOFError from error
        _check_unpacked(self._stream.tell(), self._size)
        return count

    def seek(self, offset: int, whence: int = 0) -> int:
        _check_unpacked(offset, self._size)
        return self._stream.seek(offset, whence)

    def close(self) -> None:
        self._stream.close()
        self._packed.close()
        super().close()


def _inner_path(name: str) -> str:
    return text(name.replace("\\", "/").removeprefix("./"))


def _check_count(count: int) -> None:
    if count > limits.MEMBERS:
        raise BadFile(f"it holds more than the limit of {limits.MEMBERS:,} files")


def _check_unpacked(unpacked: int, packed: int) -> None:
    if unpacked > (limit := limits.unpacked_bytes(packed)):
        raise BadFile(f"it unpacks to more than {limit // 10**6:,} MB, the limit for a file of its size")
