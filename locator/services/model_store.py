"""Trained models in the data folder. A folder never changes once written; a pointer file names the default."""

import tempfile
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from django.conf import settings

from locator.errors import InputError

if TYPE_CHECKING:
    from locator.placing.model import Model

BUILTIN = "builtin"


def _models_folder() -> Path:
    return settings.DATA_DIR / "models"


def model_folder(name: str) -> Path:
    if Path(name).name != name or name.startswith(".") or not name:
        raise InputError(f"{name!r} is not the name of a model")
    return _models_folder() / name


def default_model_name() -> str:
    pointer = _models_folder() / ".default"
    return pointer.read_text() if pointer.exists() else BUILTIN


def set_default_model(name: str) -> None:
    open_model(name)  # refuses a folder that cannot be read
    _models_folder().mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(dir=_models_folder(), prefix=".pointer-") as scratch:
        pointer = Path(scratch) / "new"
        pointer.write_text(name)
        pointer.replace(_models_folder() / ".default")


def open_model(name: str) -> "Model":
    from locator.placing.model import builtin_model

    return builtin_model() if name == BUILTIN else _mapped(model_folder(name))


@lru_cache(maxsize=4)
def _mapped(folder: Path) -> "Model":
    from locator.placing.model import load_model

    return load_model(folder)
