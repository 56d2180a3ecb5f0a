"""Files that wait in the data folder for a workbench job."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from django.core.files import File
from django.core.files.storage import FileSystemStorage

from locator.models.evaluations import remove_folder


def keep(uploads: Iterable[File], folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    storage = FileSystemStorage(folder)
    for upload in uploads:
        storage.save(upload.name, upload)


@contextmanager
def scratch_in(folder: Path) -> Iterator[Path]:
    """A place of this attempt's own, from which finished files are renamed. It fails if `folder` was deleted."""
    with TemporaryDirectory(dir=folder, prefix=".", ignore_cleanup_errors=True) as scratch:
        yield Path(scratch)


def put_in_place(finished: Path, folder: Path) -> None:
    """Call it while writing for a job, where no other attempt can be. What is there was left by one that died."""
    remove_folder(folder)
    folder.parent.mkdir(parents=True, exist_ok=True)
    finished.rename(folder)
