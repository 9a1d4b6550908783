"""Taking hold of a run folder, and writing down what the run is."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict
from importlib import metadata
from pathlib import Path

from filelock import FileLock, Timeout

from tictac.core.game import Game
from tictac.errors import RunError
from tictac.runs.run import CONFIG
from tictac.runs.settings import Settings
from tictac.store.atomic import PARTIAL, replace_text
from tictac.store.formats import FORMAT, read_versioned

_LOCK = ".lock"
_PACKAGES = ("tictac", "tensorflow", "keras", "numpy", "tf-agents", "cma")
_NOT_CONTENT = {_LOCK, f".{CONFIG}{PARTIAL}", ".DS_Store"}


@contextmanager
def claimed(folder: Path) -> Iterator[None]:
    """Holds a folder that is new, empty or a run's. The system frees the lock if we are killed."""
    is_new = not os.path.lexists(folder)
    if not is_new and not folder.is_dir():
        raise RunError(f"{folder} is a file, not a run folder.")
    if (folder / CONFIG).exists():
        read_versioned(folder / CONFIG, RunError)
    elif not is_new and {entry.name for entry in folder.iterdir()} - _NOT_CONTENT:
        raise RunError(f"{folder} holds something other than a run. Choose another folder.")
    folder.mkdir(parents=True, exist_ok=True)
    lock = _take_lock(folder, seconds=0)
    try:
        yield
    finally:
        lock.release()
        if not (folder / CONFIG).exists():  # it never started: leave nothing behind
            with suppress(OSError):
                (folder / _LOCK).unlink(missing_ok=True)
                if is_new:
                    folder.rmdir()


def wait_until_free(folder: Path, seconds: float = 10) -> None:
    """Gives a process that is winding up the time to let go of a run's folder."""
    if folder.is_dir():
        _take_lock(folder, seconds).release()


def _take_lock(folder: Path, seconds: float) -> FileLock:
    lock = FileLock(folder / _LOCK, timeout=seconds)
    try:
        lock.acquire()
    except Timeout:
        raise RunError(f"another process is training in {folder}.") from None
    return lock


def write_config(folder: Path, settings: Settings, game: Game, totals: dict[str, float]) -> None:
    """Writes `config.json`, which is what makes a folder a run.

    Its budgets are the `totals` of all calls. `last_call` has this call's, for the next to repeat.
    """
    versions = {}
    for package in _PACKAGES:
        with suppress(metadata.PackageNotFoundError):
            versions[package] = metadata.version(package)
    config = {"format": FORMAT, "method": settings.method, **asdict(settings)}
    if own := {name: config[name] for name, total in totals.items() if total != config[name]}:
        config |= totals | {"last_call": own}
    if game.fingerprint:
        config["fingerprint"] = game.fingerprint
    config["versions"] = versions
    replace_text(folder / CONFIG, json.dumps(config, indent=2) + "\n")
