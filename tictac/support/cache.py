"""The folder in which builds and downloads are kept, and which may be deleted at any time."""

import atexit
import hashlib
import os
import shutil
import tempfile
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path

import platformdirs
from filelock import FileLock


def cached_file(key: str, suffix: str, make: Callable[[Path], None]) -> Path:
    """A file that is made once for each key. No process ever sees half of one."""
    path = cache_folder() / (hashlib.sha256(key.encode()).hexdigest()[:32] + suffix)
    if not path.exists():
        with FileLock(path.parent / ".lock"), tempfile.TemporaryDirectory(dir=path.parent) as work:
            if not path.exists():
                make(made := Path(work, f"rules{suffix}"))
                with made.open("ab") as file:
                    os.fsync(file.fileno())
                made.replace(path)
    return path


def cache_folder() -> Path:
    """The user's own cache, or else a folder that lasts as long as this process."""
    return users_folder() or _temporary_folder()


def users_folder() -> Path | None:
    """tictac's folder in the user's cache, if it can be written to."""
    folder = platformdirs.user_cache_path("tictac", appauthor=False).absolute()
    with suppress(OSError):
        folder.mkdir(0o700, parents=True, exist_ok=True)
    return folder if os.access(folder, os.W_OK) else None


@cache
def _temporary_folder() -> Path:
    atexit.register(shutil.rmtree, folder := tempfile.mkdtemp(prefix="tictac-"), True)
    return Path(folder)
