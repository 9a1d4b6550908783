"""`tictac.export`: from any model to the next version in a server's folder."""

import os
import re
from pathlib import Path
from typing import Any, NamedTuple

import keras

from tictac import checks
from tictac.core import registry
from tictac.core.game import Game
from tictac.core.scoring import USER_OUTPUTS
from tictac.errors import ModelError, SettingError, quoted
from tictac.exports.saved_model.listing import list_version
from tictac.exports.saved_model.publish import check_game, publish, withdraw
from tictac.exports.saved_model.servable import check_servable
from tictac.exports.saved_model.server_config import Config, checked_base_path, checked_utf8
from tictac.networks import files, interface
from tictac.store import books
from tictac.store.models import find_model

_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]{0,199}")


class Export(NamedTuple):
    """An export that has passed every check that can be made before writing."""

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


def export(
    model: Any,
    to: str | os.PathLike[str],
    name: str | None = None,
    *,
    game: registry.GameLike | None = None,
    base_path: str | None = None,
    output: str | None = None,
) -> Path:
    """Publishes the next version of `to/name`, and returns its path.

    `model` is an installed model's name, a path, a run, or a Keras model with its `game`.
    `base_path` is where the server will see `to`, if that differs, as it does in a container.
    `output` says what a network of your own returns, where the network does not show it.
    """
    return prepare(model, to, name, game, base_path, output).run()


def prepare(
    model: Any,
    to: str | os.PathLike[str],
    name: str | None,
    game: registry.GameLike | None,
    base_path: str | None,
    output: str | None = None,
) -> Export:
    """Checks the arguments of `export`, and writes nothing."""
    if output is not None:
        checks.choice("output", output, USER_OUTPUTS)
    if isinstance(model, keras.Model):
        rules = interface.game_of(model, None if game is None else registry.game(game))
        output = interface.output_of(model, rules, output)
        network, book = files.reloaded(model), None
        card, own_name = {"method": "custom", "command": None}, model.name
    else:
        found = find_model(model)
        rules, card, own_name = found.game_given(game), found.card, found.name
        network, book = files.read_network(found), books.read(found)
        output = interface.output_of(network, rules, output)
    interface.label(network, (rules.name, rules.fingerprint), output)
    check_servable(rules, network)
    name = own_name if name is None else name
    if not isinstance(name, str) or not _NAME.fullmatch(name):
        raise SettingError(
            f"{quoted(name)} cannot name a model. Give a name of letters, digits, - and _ "
            "that begins with a letter or a digit."
        )
    if base_path is not None:
        base_path = checked_base_path(base_path)
    folder = Path(os.path.abspath(checks.path("to", to)))
    checked_utf8("to", str(folder))
    Config(folder).list_model(name, base_path)
    check_game(folder / name, rules)
    for place in (folder, folder / name):
        if os.path.exists(place / "config.json") and os.path.exists(place / "metrics.jsonl"):
            raise ModelError(f"{place} is a run folder. Choose another name or folder.")
    return Export(name, rules, network, card, book, folder, base_path)
