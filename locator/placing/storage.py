"""Folders of arrays with a JSON header: memory-mapped, never pickled, and never changed once written."""

import json
import os
import shutil
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import numpy as np
import platformdirs
import polars as pl

from locator.errors import InputError

DATA = Path(__file__).resolve().parent / "data"
HEADER = "header.json"
_UNUSED_SECONDS = 30 * 24 * 3600


class Store:
    """A written folder. All arrays are mapped at once, so it stays usable if the folder is then deleted."""

    def __init__(self, folder: Path, kind: str, version: int) -> None:
        self.folder = folder
        try:
            self.header: dict[str, Any] = json.loads((folder / HEADER).read_bytes())
            if self.header["kind"] != kind:
                raise InputError(f"{folder}: not a GeoPlace {kind}")
            if self.header["format"] != version:
                raise InputError(
                    f"{folder}: this {kind} has format {self.header['format']} and this version of GeoPlace "
                    f"reads format {version}; train it again"
                )
            self._arrays = {name: self._map(name, shape) for name, shape in self.header["arrays"].items()}
        except FileNotFoundError as error:
            raise InputError(f"{folder}: not a GeoPlace {kind}, as {Path(error.filename).name} is missing") from None
        except (OSError, ValueError, KeyError, TypeError, EOFError) as error:
            raise InputError(f"{folder}: this {kind} is damaged ({error}); train it again") from None

    def _map(self, name: str, shape: list[int]) -> np.ndarray:
        array = np.load(self.folder / f"{name}.npy", mmap_mode="r", allow_pickle=False)
        if list(array.shape) != shape:
            raise ValueError(f"{name}.npy has the wrong size")
        return np.asarray(array)

    def __getitem__(self, name: str) -> np.ndarray:
        return self._arrays[name]

    def strings(self, name: str, rows: np.ndarray | None = None) -> pl.Series:
        data, starts = self[f"{name}_bytes"].data, self[f"{name}_offsets"]
        distinct, inverse = np.unique(np.arange(len(starts) - 1) if rows is None else rows, return_inverse=True)
        spans = zip(starts[distinct].tolist(), starts[distinct + 1].tolist(), strict=True)
        return pl.Series(name, [str(data[start:end], "utf-8") for start, end in spans], pl.String).gather(inverse)


def utf8(texts: pl.Series) -> tuple[np.ndarray, np.ndarray]:
    """The texts' bytes end to end, and where each starts (with the end as the last)."""
    starts = np.zeros(len(texts) + 1, np.int64)
    np.cumsum(texts.str.len_bytes().to_numpy(), out=starts[1:])
    return np.frombuffer(texts.str.join("").cast(pl.Binary).item(), np.uint8), starts


def write(folder: Path, kind: str, version: int, header: Mapping[str, Any], columns: Mapping[str, Any]) -> None:
    """`columns` holds arrays and Polars series; text series are stored as bytes and offsets."""
    arrays = {}
    for name, column in columns.items():
        if isinstance(column, pl.Series) and column.dtype == pl.String:
            arrays[f"{name}_bytes"], arrays[f"{name}_offsets"] = utf8(column)
        else:
            arrays[name] = np.asarray(column)
    folder.mkdir(exist_ok=True)
    for name, array in arrays.items():
        with (folder / f"{name}.npy").open("wb") as file:
            np.save(file, array, allow_pickle=False)
            file.flush()
            os.fsync(file.fileno())
    shapes = {name: array.shape for name, array in arrays.items()}
    (folder / HEADER).write_text(json.dumps({"kind": kind, "format": version, **header, "arrays": shapes}))


@contextmanager
def whole_or_nothing(folder: Path) -> Iterator[Path]:
    """Yield a scratch folder that takes the place of `folder` when the block succeeds."""
    folder = folder.resolve()
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent, prefix=f".{folder.name}-") as scratch:
        new = Path(scratch) / "new"
        new.mkdir()
        yield new
        if folder.exists():
            folder.rename(Path(scratch) / "old")
        new.rename(folder)


def cached(name: str, kind: str, version: int, build: Callable[[Path], None]) -> Store:
    """Open a store that derives from public data alone, building it first if it is missing or damaged."""
    folder = Path(os.environ.get("GEOPLACE_CACHE") or platformdirs.user_cache_dir("geoplace")) / name
    with suppress(OSError):
        os.utime(folder)
    try:
        return Store(folder, kind, version)
    except InputError:
        from filelock import FileLock

    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(folder.parent / f"{name}.lock"):
        try:
            return Store(folder, kind, version)  # another process may have built it while this one waited
        except InputError:
            for unfinished in folder.parent.glob(f".{name}-*"):
                shutil.rmtree(unfinished)
        with whole_or_nothing(folder) as scratch:
            build(scratch)
        _remove_unused(folder.parent, kind)
    return Store(folder, kind, version)


def _remove_unused(cache: Path, kind: str) -> None:
    """Another installed version may share the cache. A lock file shows that a folder was built here."""
    for lock in cache.glob(f"{kind}-*.lock"):
        with suppress(OSError):
            if (built := lock.with_suffix("")).stat().st_mtime < time.time() - _UNUSED_SECONDS:
                shutil.rmtree(built)
                lock.unlink()
