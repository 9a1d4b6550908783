"""Locking a run folder, and writing its `config.json`."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict
from importlib import metadata
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from tictac.core.game import Game
from tictac.runs import sources
from tictac.runs.checkpoint import STATE
from tictac.runs.run import CONFIG
from tictac.runs.settings import Settings
from tictac.store.atomic import PARTIAL, replace_text
from tictac.store.formats import FORMAT, read_versioned
from tictac.support.errors import RunError, first_line

_LOCK = ".lock"
_PACKAGES = ("tictac", "tensorflow", "keras", "numpy", "tf-agents", "cma")


@contextmanager
def claimed(folder: Path, what: str = "run", marker: str = CONFIG) -> Iterator[None]:
    """Locks the folder of a run, a sweep or a playtest, and explains any failure to write there.

    The folder must be new or empty, or have the `marker` file that shows it to be a `what`. The
    system frees the lock if we are killed.
    """
    try:
        with _locked(folder, what, marker):
            yield
    except OSError as error:
        raise RunError(f"cannot write the {what} in {folder}: {first_line(error)}.") from error


@contextmanager
def _locked(folder: Path, what: str, marker: str) -> Iterator[None]:
    is_new, had_lock = not os.path.lexists(folder), os.path.lexists(folder / _LOCK)
    if not is_new and not folder.is_dir():
        raise RunError(f"{folder} is a file, not a {what} folder.")
    if (folder / marker).exists():
        is_ours = "method" in read_versioned(folder / marker, RunError)
    else:
        is_ours = is_new or set(os.listdir(folder)) <= {_LOCK, f".{marker}{PARTIAL}", ".DS_Store"}
    if not is_ours:
        raise RunError(
            f"{folder} holds something other than a {what}. Move that, or choose another folder."
        )
    folder.mkdir(parents=True, exist_ok=True)
    lock = _take_lock(folder, seconds=0)
    try:
        yield
    finally:
        lock.release()
        if not (folder / marker).exists() and not had_lock:  # it never started: leave nothing
            with suppress(OSError):
                (folder / _LOCK).unlink(missing_ok=True)
                if is_new:
                    folder.rmdir()


def wait_until_free(folder: Path, seconds: float = 10) -> None:
    """Gives a process that is winding up the time to let go of a run's folder."""
    if (folder / _LOCK).exists():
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

    Its budgets are the `totals` of all calls. `last_call` has this call's own budget, which the
    next call repeats if it is given none.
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
    if found := _digests(folder, config):
        config["digests"] = found
    config["versions"] = versions
    replace_text(folder / CONFIG, json.dumps(config, indent=2) + "\n")


def _digests(folder: Path, config: dict[str, Any]) -> dict[str, str]:
    """A run reads its `data` in every call, but its `init` only until it has a checkpoint."""
    if not (folder / STATE).exists():
        return sources.digests(config)
    before = sources.saved_digests(read_versioned(folder / CONFIG, RunError))
    return before | sources.digests(config | {"init": None})
