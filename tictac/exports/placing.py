"""Putting an export's files in a folder. A failure writes none, and the user's own are kept."""

import hashlib
import json
import logging
import os
import tempfile
from collections.abc import Collection, Mapping
from contextlib import suppress
from pathlib import Path

from filelock import FileLock

from tictac.store.atomic import replace_text
from tictac.store.formats import parse_json
from tictac.support.errors import ModelError, first_line

LEDGER = ".tictac-export.json"
"""The digests of what exports have written in a folder. Only such a file is replaced or deleted.

Names are looked up in it and never taken from it, so it cannot lead an export to any other file.
"""
_LOCK = f"{LEDGER}.lock"

Ledger = dict[str, list[str]]

_log = logging.getLogger(__name__)


def check_free(folder: Path, names: Collection[str]) -> None:
    """Refuses a folder in which any of these names is the user's."""
    # Taking the lock empties its file, which is therefore ours only if it is empty already.
    ledger = _read_ledger(folder) | {_LOCK: [hashlib.sha256().hexdigest()]}
    for name in (*names, _LOCK):
        if obstacle := _obstacle(folder, name, ledger):
            raise _refusal(obstacle)


def place(folder: Path, files: Mapping[str, bytes | None]) -> None:
    """Writes every file aside first. A new folder then appears in one step.

    `None` stands for a file that this export lacks, and that an earlier one may have left behind.
    """
    written = {name: contents for name, contents in files.items() if contents is not None}
    digests = {name: [hashlib.sha256(contents).hexdigest()] for name, contents in written.items()}
    try:
        check_free(folder, written)
        folder.parent.mkdir(parents=True, exist_ok=True)
        is_new = not folder.exists()
        with tempfile.TemporaryDirectory(
            prefix=".staging", dir=folder.parent if is_new else folder
        ) as aside:
            staged = Path(aside, "files")
            for name, contents in written.items():
                (staged / name).parent.mkdir(parents=True, exist_ok=True)
                (staged / name).write_bytes(contents)
            if is_new:
                _write_ledger(staged, digests)
                with suppress(OSError):  # another export may have made the folder meanwhile
                    staged.rename(folder)
                    return
            with FileLock(folder / _LOCK):
                _move_in(staged, folder, digests)
                _clear_away(folder, files.keys() - written.keys())
    except OSError as error:
        raise ModelError(f"cannot export to {folder}: {first_line(error)}.") from None


def _move_in(staged: Path, folder: Path, digests: Ledger) -> None:
    check_free(folder, digests)
    ledger = _read_ledger(folder)
    # Meanwhile either version of a file is ours, so that the next export can finish a killed one.
    either = {name: new + ledger.get(name, []) for name, new in digests.items()}
    _write_ledger(folder, ledger | either)
    for name in digests:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (staged / name).replace(folder / name)
    _write_ledger(folder, ledger | digests)


def _clear_away(folder: Path, names: Collection[str]) -> None:
    """Deletes those of these files that are still as an export wrote them."""
    ledger = _read_ledger(folder)
    for name in sorted(ledger.keys() & names):
        path = folder / name
        if _obstacle(folder, name, ledger):
            _log.warning(f"{path} is no longer needed, but it has been edited, so it was kept.")
            continue
        path.unlink(missing_ok=True)
        del ledger[name]
        if path.parent != folder:
            with suppress(OSError):  # it holds other files
                path.parent.rmdir()
    _write_ledger(folder, ledger)


def _obstacle(folder: Path, name: str, ledger: Ledger) -> Path | None:
    """Any file of the user's that has this name, or blocks its path. A link is always theirs."""
    path = folder / name
    for each in path.parents:
        if each.is_file() or (folder in each.parents and each.is_symlink()):
            return each
    return path if os.path.lexists(path) and _digest_of(path) not in ledger.get(name, []) else None


def _digest_of(path: Path) -> str:
    if path.is_symlink() or not path.is_file():
        return "no plain file"
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _read_ledger(folder: Path) -> Ledger:
    """Refuses anything else that has the ledger's name, since an export would write over it."""
    path = folder / LEDGER
    if not os.path.lexists(path):
        return {}
    if path.is_file() and not path.is_symlink():
        with suppress(OSError, ValueError, AttributeError, TypeError, ModelError):
            ledger: Ledger = parse_json(path.read_bytes(), LEDGER, ModelError)
            if all(_are_digests(each) for each in ledger.values()):
                return ledger
    raise _refusal(path)


def _are_digests(value: object) -> bool:
    return isinstance(value, list) and {len(bytes.fromhex(each)) for each in value} == {32}


def _write_ledger(folder: Path, ledger: Ledger) -> None:
    replace_text(folder / LEDGER, json.dumps(ledger, indent=1) + "\n")


def _refusal(path: Path) -> ModelError:
    return ModelError(
        f"{path} is no export of tictac's, or has been edited, so it was left alone. "
        "Move it, or export to another place."
    )
