"""From any model to the next version in a server's folder."""

import os
import re
from pathlib import Path
from typing import Any, NamedTuple

import keras

from tictac.core.game import Game
from tictac.exports.saved_model.listing import list_version
from tictac.exports.saved_model.publish import check_folder, publish, withdraw
from tictac.exports.saved_model.servable import check_servable
from tictac.exports.saved_model.server_config import Config, checked_base_path, checked_utf8
from tictac.exports.source import Source
from tictac.store import books
from tictac.support.errors import ModelError, SettingError, quoted

_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]{0,199}")


class Version(NamedTuple):
    """A version that has passed every check that can be made before writing."""

    name: str
    game: Game
    network: keras.Model
    card: dict[str, Any]
    book: books.Book | None
    folder: Path
    base_path: str | None

    def run(self) -> Path:
        """Publishes the version, and lists the model in `models.config`."""
        version = publish(self.folder / self.name, self.game, self.network, self.card, self.book)
        try:
            list_version(version, self.base_path)
        except ModelError:
            withdraw(version)
            raise
        return version


def prepare_version(source: Source, folder: Path, base_path: str | None) -> Version:
    """Checks all that can be checked, and writes nothing."""
    name = source.name
    if not _NAME.fullmatch(name):
        raise SettingError(
            f"{quoted(name)} cannot name a model. Give a name of letters, digits, - and _ "
            "that begins with a letter or a digit."
        )
    if base_path is not None:
        base_path = checked_base_path(base_path)
    checked_utf8("to", str(folder))
    Config(folder).list_model(name, base_path)
    check_folder(folder / name, source.game)
    for place in (folder, folder / name):
        if os.path.exists(place / "config.json") and os.path.exists(place / "metrics.jsonl"):
            raise ModelError(f"{place} is a run folder. Choose another name or folder.")
    check_servable(source.game, source.network)
    book = books.read(source.saved) if source.saved else None
    return Version(name, source.game, source.network, source.card, book, folder, base_path)
