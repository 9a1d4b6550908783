"""Writing a file so that a crash or a full disk leaves the old one whole."""

import os
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

PARTIAL = ".tictac-partial"
"""The ending of a file that is being written. It tells ours from those of other programs."""
_ABANDONED_AFTER_SECONDS = 24 * 3600


@contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    """Yields a sibling file that takes the place of `path` once it is complete and on disk.

    The file keeps its mode, and a symbolic link keeps pointing to it. When writers race, the
    last to finish wins. A device or a pipe cannot be replaced, so it is written to directly.
    """
    if path.exists() and not path.is_file():
        with path.open("wb") as file:
            yield file
        return
    target = Path(os.path.realpath(path))
    partial = _claim_sibling(target)
    try:
        with partial.open("wb") as file:
            with suppress(OSError):  # The file is new, or its file system has no modes.
                shutil.copymode(target, partial)
            yield file
            file.flush()
            os.fsync(file.fileno())
        partial.replace(target)
    except BaseException:
        partial.unlink(missing_ok=True)
        raise


def replace_text(path: Path, text: str) -> None:
    """Replaces a text file in one step."""
    with replacing(path) as file:
        file.write(text.encode())


def _claim_sibling(target: Path) -> Path:
    """Creates a hidden file that no other writer has, and clears away those of killed writers."""
    taken = 0
    while True:
        partial = target.with_name(f".{target.name}{PARTIAL}{taken or ''}")
        with suppress(OSError):
            if time.time() - partial.stat().st_mtime > _ABANDONED_AFTER_SECONDS:
                partial.unlink()
        try:
            partial.touch(exist_ok=False)
        except FileExistsError:
            taken += 1
        except OSError as error:
            raise OSError(error.errno, error.strerror, str(target)) from None
        else:
            return partial
