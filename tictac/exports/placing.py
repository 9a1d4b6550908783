"""Putting an export's files in a folder: all or none of them, and over none of the user's."""

import hashlib
import json
import shutil
import tempfile
from collections.abc import Collection, Mapping
from contextlib import suppress
from pathlib import Path

from filelock import FileLock

from tictac.errors import ModelError, first_line
from tictac.store.atomic import replace_text

LEDGER = ".tictac-export.json"
"""The digests of what exports have written in a folder. Only such a file is ever replaced."""


def check_free(folder: Path, names: Collection[str]) -> None:
    """Refuses a folder in which any of these names is the user's."""
    ledger = _read_ledger(folder)
    for name in names:
        path = folder / name
        blocked = next((each for each in path.parents if each.is_file()), None)
        if blocked or (
            (path.is_symlink() or path.exists()) and _digest_of(path) not in ledger.get(name, [])
        ):
            raise ModelError(
                f"{blocked or path} is no export of tictac's, or has been edited, so it was left "
                "alone. Move it, or export to another place."
            )


def place(folder: Path, files: Mapping[str, bytes]) -> None:
    """Writes every file aside first. A new folder then appears in one step."""
    check_free(folder, files)
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        is_new = not folder.exists()
        with tempfile.TemporaryDirectory(
            prefix=".staging", dir=folder.parent if is_new else folder
        ) as aside:
            staged = Path(aside, "files")
            for name, contents in files.items():
                (staged / name).parent.mkdir(parents=True, exist_ok=True)
                (staged / name).write_bytes(contents)
            if is_new:
                _note(staged, files, keeps_old=False)
                with suppress(OSError):  # another export may have made the folder meanwhile
                    staged.rename(folder)
                    return
            _move_in(staged, folder, files)
    except OSError as error:
        raise ModelError(f"cannot export to {folder}: {first_line(error)}.") from None


def _move_in(staged: Path, folder: Path, files: Mapping[str, bytes]) -> None:
    with FileLock(folder / f"{LEDGER}.lock"):
        check_free(folder, files)
        _note(folder, files, keeps_old=True)  # so that the next export can finish a killed one
        for name in files:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.move(staged / name, folder / name)
        _note(folder, files, keeps_old=False)


def _note(folder: Path, files: Mapping[str, bytes], keeps_old: bool) -> None:
    ledger = _read_ledger(folder)
    for name, contents in files.items():
        ledger[name] = [hashlib.sha256(contents).hexdigest(), *ledger.get(name, []) * keeps_old]
    replace_text(folder / LEDGER, json.dumps(ledger, indent=1) + "\n")


def _read_ledger(folder: Path) -> dict[str, list[str]]:
    with suppress(OSError, ValueError, AttributeError, TypeError):
        return {
            name: list(each) for name, each in json.loads((folder / LEDGER).read_bytes()).items()
        }
    return {}


def _digest_of(path: Path) -> str | None:
    if path.is_symlink() or not path.is_file():
        return None
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
