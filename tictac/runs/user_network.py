"""A network of the user's own in a run. The checkpoint keeps it, so it need not be given again."""

from typing import Any, NamedTuple

import keras
import numpy as np

from tictac.core.game import Game
from tictac.networks import files
from tictac.networks.interface import label, output_of
from tictac.runs.checkpoint import Arrays
from tictac.support.errors import SettingError

_FILE, _OUTPUT = "user_network", "user_network_output"


class UserNetwork(NamedTuple):
    """The copy that a run trains, and what its checkpoints keep of the original."""

    copy: keras.Model
    state: Arrays


def settle(given: Any, game: Game, output: str | None, saved: Arrays) -> UserNetwork | None:
    """The user's network: that `given` to a new run, or that which a `saved` run began with."""
    if given is not None:
        output = output_of(given, game, output)
    if _FILE in saved:
        file = saved[_FILE]
        output = str(saved[_OUTPUT]) if _OUTPUT in saved else output
    elif given is None:
        return None
    elif saved:
        raise SettingError("it began without your network.")
    else:
        file = np.frombuffer(files.to_bytes(given), np.uint8)
    copy = label(files.from_bytes(file.tobytes()), (game.name, game.fingerprint), output)
    if saved and given is not None and _design(files.reloaded(given)) != _design(copy):
        raise SettingError("it began with another network. Choose another folder.")
    return UserNetwork(copy, {_FILE: file, _OUTPUT: np.array(output_of(copy, game).value)})


def _design(layer: keras.Layer) -> Any:
    """A network's layers and their settings, but for those that only name or seed them."""
    if isinstance(layer, keras.Model):
        return [*map(_design, layer.layers), [tuple(each.shape) for each in layer.weights]]
    return type(layer).__name__, without_names(layer.get_config())


def without_names(config: Any) -> Any:
    """A Keras configuration, less what only names or seeds its parts."""
    if isinstance(config, dict):
        return {k: without_names(v) for k, v in config.items() if k not in ("name", "seed")}
    return list(map(without_names, config)) if isinstance(config, list) else config
