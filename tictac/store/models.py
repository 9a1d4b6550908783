"""Model folders: where the installed ones are, which version is meant, and what its card says."""

import os
import re
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tictac.core import registry
from tictac.core.game import Game
from tictac.store import cards, network_files
from tictac.support.errors import ModelError, SettingError, did_you_mean, quoted

PATTERN = "pattern"
"""The `architecture` of a network that the engine runs."""

BOOK = "assets.extra/book.npz"
CARD = "assets.extra/card.json"
NETWORK = "assets.extra/model.keras"
PATTERN_WEIGHTS = "assets.extra/pattern.npz"
WARMUP = "assets.extra/tf_serving_warmup_requests"

_PACKAGE = Path(__file__).parents[1]
# A wheel has the models inside the package, and a checkout has them beside it.
INSTALLED = (_PACKAGE if (_PACKAGE / "saved_models").is_dir() else _PACKAGE.parent) / "saved_models"
_OWN_GAME = re.compile(r"--game '?(py|c):.{1,200}?(?= --)")


@dataclass(frozen=True)
class Model:
    """One version of a model."""

    name: str
    path: Path
    card: dict[str, Any]

    @property
    def game(self) -> Game:
        """The game that it plays. A model of a user's game needs `game_given` instead."""
        return self.game_given(None)

    def game_given(self, given: registry.GameLike | None) -> Game:
        """The game that it plays, checked against the `given` one. A user's game must be given."""
        rules = None if given is None else registry.game(given)
        try:
            return registry.known_game(*self.identity, rules, self.name)
        except SettingError as error:
            if option := _OWN_GAME.search(str(self.card.get("command"))):
                raise SettingError(f"{error} It was trained with {option[0]}.") from None
            raise

    @property
    def identity(self) -> tuple[str, str]:
        """The name of its game, and the game's fingerprint."""
        return self.card["game"], self.card.get("fingerprint", "")

    @property
    def is_pattern(self) -> bool:
        """Whether the engine can run it."""
        return self.card["architecture"] == PATTERN

    def check_network(self) -> None:
        """Refuses a damaged network without the wait for TensorFlow."""
        network_files.check(self.path / NETWORK)


def versions(folder: Path) -> list[Path]:
    """The numbered versions in a model folder, oldest first."""
    if not os.path.isdir(folder):
        return []
    numbered = [path for path in folder.iterdir() if re.fullmatch("[0-9]+", path.name)]
    return sorted(numbered, key=lambda path: int(path.name))


def installed_names() -> list[str]:
    """The names of the models that come with the package."""
    return sorted(folder.name for folder in INSTALLED.glob("*") if versions(folder))


def is_keras_model(thing: object) -> bool:
    """Whether something is a Keras model, without importing Keras to find out."""
    return "keras" in sys.modules and isinstance(thing, sys.modules["keras"].Model)


def network_file(source: Any) -> Path | None:
    """The path of a `.keras` file that stands alone, outside any model's folder."""
    if not isinstance(source, str | os.PathLike):
        return None
    path = Path(os.path.expanduser(source))
    is_network = path.suffix.lower() == ".keras" and not os.path.isdir(path)
    return path if is_network and not _is_in_a_version(path) else None


def network_path(source: Any) -> Path:
    """The `.keras` file that `source` is, or that its model holds."""
    return network_file(source) or find_model(source).path / NETWORK


def check_source(source: Any) -> None:
    """Refuses a model or a `.keras` file that is damaged, without the wait for TensorFlow."""
    network_files.check(network_path(source))


def find_model(source: Any) -> Model:
    """Opens an installed model by name, or a run, its folder, a model folder or one version."""
    source = getattr(source, "model_dir", source)
    if not isinstance(source, str | os.PathLike):
        raise ModelError(f"{quoted(source)} is no model: give a name, a path or a run.")
    if isinstance(source, str) and source in installed_names():
        return open_version(versions(INSTALLED / source)[-1], source)
    folder = Path(os.path.abspath(os.path.expanduser(source)))
    if not os.fspath(source) or not os.path.exists(folder):
        raise ModelError(
            f"no model named {quoted(os.fspath(source))}.{did_you_mean(source, installed_names())}"
            " `tictac models` lists them."
        )
    folder = folder.parents[1] if _is_in_a_version(folder) else folder
    if os.path.exists(folder / "assets.extra") or os.path.exists(folder / "saved_model.pb"):
        return open_version(folder, _name_of(folder.parent if folder.name.isdigit() else folder))
    try:
        numbered = versions(folder / "model") or versions(folder)
    except OSError as error:
        raise ModelError(f"cannot read {source}: {error.strerror}.") from None
    if numbered:
        return open_version(numbered[-1], _name_of(folder))
    if os.path.exists(folder / "config.json"):
        raise ModelError(f"the run in {source} has not exported a model yet.")
    raise ModelError(f"{source} holds no model: expected a run, a model folder or one version.")


def open_version(path: Path, name: str) -> Model:
    """Reads and checks the card of one version."""
    return Model(name, path, cards.read(path / CARD))


def _is_in_a_version(path: Path) -> bool:
    return path.match(NETWORK) and os.path.exists(path.parents[1] / CARD)


def _name_of(folder: Path) -> str:
    """A model's name: that of its folder, or of the run that the folder belongs to."""
    in_run = folder.name == "model" and os.path.exists(folder.parent / "config.json")
    return folder.parent.name if in_run else folder.name
