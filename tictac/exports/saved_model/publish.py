"""Adding a version to a model folder that a server may be watching."""

import os
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

import keras
import tensorflow as tf
from filelock import FileLock

from tictac.core.game import Game
from tictac.exports.saved_model.version import write_version
from tictac.store.atomic import replace_text
from tictac.store.books import Book
from tictac.store.models import CARD, open_version, versions
from tictac.support.errors import ModelError, first_line

# What is deleted here bears tictac's name, so that it cannot be anyone else's.
_STAGING, _LOCK = ".tictac-staging", ".tictac-lock"
_LAST_NUMBER = ".last-version"


def publish(
    base: Path, game: Game, network: keras.Model, card: dict[str, Any], book: Book | None = None
) -> Path:
    """Writes the next version under `base`, which appears complete or not at all."""
    staging = base / _STAGING
    with _writing_in(base), FileLock(base / _LOCK):
        check_folder(base, game)
        shutil.rmtree(staging, ignore_errors=True)  # what a killed export left
        try:
            write_version(staging, game, network, card, book)
            _flush(staging)
            version = base / str(_claim_number(base))
            return staging.rename(version)
        finally:
            shutil.rmtree(staging, ignore_errors=True)


def withdraw(version: Path) -> None:
    """Takes back a version that has just been published, in one step."""
    base, staging = version.parent, version.parent / _STAGING
    with _writing_in(base), FileLock(base / _LOCK):
        shutil.rmtree(staging, ignore_errors=True)
        shutil.rmtree(version.rename(staging))


def check_writable(base: Path) -> None:
    """Makes a model's folder, so that a bad one is refused before any long work."""
    with _writing_in(base):
        TemporaryFile(dir=base).close()


@contextmanager
def _writing_in(base: Path) -> Iterator[None]:
    """Makes a model's folder, and explains any failure to write there."""
    try:
        base.mkdir(parents=True, exist_ok=True)
        yield
    except (OSError, tf.errors.OpError) as error:
        raise ModelError(f"cannot export to {base}: {first_line(error)}.") from error


def check_folder(base: Path, game: Game) -> None:
    """Refuses a folder whose clients expect something else, or that is another program's."""
    _last_number(base)
    for newest in versions(base)[-1:]:
        if not (newest / CARD).exists():
            raise ModelError(
                f"{base} holds a model that tictac did not write. Choose another name."
            )
        held, fingerprint = open_version(newest, base.name).identity
        if not game.is_saved_as(held, fingerprint):
            held = "other rules of that name" if held == game.name else held
            raise ModelError(f"{base} holds a model of {held}, not {game}. Choose another name.")


def _claim_number(base: Path) -> int:
    """A number that was never used here, not even by a version that has been deleted."""
    number = max([_last_number(base), *(int(version.name) for version in versions(base))]) + 1
    replace_text(base / _LAST_NUMBER, f"{number}\n")
    return number


def _last_number(base: Path) -> int:
    marker = base / _LAST_NUMBER
    try:
        noted = marker.read_bytes().strip() if os.path.lexists(marker) else b""
    except OSError as error:
        raise ModelError(f"cannot read {marker}: {first_line(error)}.") from None
    if not re.fullmatch(rb"[0-9]{0,18}", noted):
        raise ModelError(f"tictac did not write {marker}. Move it, or choose another name.")
    return int(noted or 0)


def _flush(folder: Path) -> None:
    """Puts the files on disk, so that not even a power cut can leave a named version half full."""
    for path in folder.rglob("*"):
        if path.is_file():
            with path.open("r+b") as file:
                os.fsync(file.fileno())
