"""Knowing a run's `data` and `init` by their contents, which can change under the same name."""

import hashlib
import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from tictac.runs.checkpoint import read_checkpoint
from tictac.runs.settings import Settings
from tictac.store import migrations
from tictac.store.models import find_model, network_file, network_path
from tictac.support.errors import ModelError


def digests(options: Mapping[str, Any]) -> dict[str, str]:
    """The SHA-256 of the `data` and of the `init` network, for those that can be read."""
    paths = {"data": options.get("data")}
    if init := options.get("init"):
        with suppress(ModelError):
            paths["init"] = network_path(init)
    return {
        name: digest(path)
        for name, path in paths.items()
        if path and os.path.isfile(path) and os.access(path, os.R_OK)
    }


def digest(path: str | Path) -> str:
    """The SHA-256 of a file."""
    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def saved_digests(config: Mapping[str, Any]) -> dict[str, str]:
    """The digests that a run's `config.json` holds."""
    saved = config.get("digests")
    return saved if isinstance(saved, dict) else {}


def changed(
    folder: Path, kind: type[Settings], config: Mapping[str, Any], options: Mapping[str, Any]
) -> list[str]:
    """Which of `data` and `init` now hold something else than the run in `folder` learned from."""
    saved = saved_digests(config)

    def has_changed(name: str, now: str) -> bool:
        if name in saved:
            return saved[name] != now
        if (checkpoint := read_checkpoint(folder)) is None:
            return False
        source = options[name]  # the run is older than digests, so its checkpoint must tell
        if name == "data":
            return not kind.was_taught(source, checkpoint.arrays)
        card = {} if network_file(source) else find_model(source).card
        return migrations.had_other_parent(checkpoint.notes, card)

    return [name for name, now in digests(options).items() if has_changed(name, now)]
