"""The one folder that holds everything GeoPlace stores."""

import secrets
import stat
from pathlib import Path

import platformdirs
from django.core.exceptions import ImproperlyConfigured


def private_folder(location: str) -> Path:
    """Create the data folder if needed, and close it to the machine's other users."""
    folder = Path(location or platformdirs.user_data_dir("geoplace", appauthor=False)).expanduser().resolve()
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        mode = folder.stat().st_mode
        if mode & stat.S_ISVTX:
            raise ImproperlyConfigured(f"{folder} is shared by all users. Set GEOPLACE_DATA to a folder of its own.")
        if mode & 0o077:
            folder.chmod(0o700)
    except OSError as error:
        raise ImproperlyConfigured(f"{folder} cannot be the data folder: {error.strerror}.") from error
    return folder


def stored_secret_key(folder: Path) -> str:
    path = folder / "secret-key"
    if not path.exists():
        from filelock import FileLock  # slow to import, and only the first run needs it

        with FileLock(folder / "secret-key.lock"):
            if not path.exists():
                draft = folder / "secret-key.new"
                draft.write_text(secrets.token_urlsafe(50))
                draft.chmod(0o600)
                draft.replace(path)
    return path.read_text().strip()
