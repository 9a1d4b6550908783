"""The networks that `train td` builds for a game that has none of its own."""

import pkgutil
from typing import Any

import keras
import numpy as np
from keras import layers

from tictac.core import registry
from tictac.core.game import Game
from tictac.core.perspective import turn_flags
from tictac.core.registry import GameLike
from tictac.core.survey import survey
from tictac.networks.layers import Seed, Thermometer, dense, glorot
from tictac.support.errors import SettingError

_MOST_STEPS, _MOST_INPUTS = 24, 1024


def new_network(game: Game, net: str, seed: Seed, **size: int) -> keras.Model:
    """An untrained `pattern`, `conv` or `mlp` network. A game's own design has its own size."""
    if net in game.parts.networks and not size:
        return pkgutil.resolve_name(game.parts.networks[net])(game, np.random.default_rng(seed))
    if net == "pattern":
        raise SettingError(f"{game} has no pattern network. Choose conv or mlp.")
    return (conv_network if net == "conv" else mlp_network)(game, seed=seed, **size)


def pattern_network(game: GameLike, *, seed: Seed = 0) -> keras.Model:
    """The value network that the engine runs, for `ut3`, `ut3-count` or a line game.

    >>> tictac.layers.pattern_network("ut3").count_params()
    54785
    """
    return new_network(registry.game(game), "pattern", seed)


def conv_network(game: GameLike, width: int = 16, depth: int = 3, *, seed: Seed = 0) -> keras.Model:
    """A value network of `depth` convolutions, with skip connections, and a dense layer.

    >>> tictac.layers.conv_network("connect4", width=32).output_shape
    (None, 1)
    """
    game, rng = registry.game(game), np.random.default_rng(seed)
    if len(game.plane_shape) not in (2, 3):
        raise SettingError(f"conv needs planes like a board, not of the shape {game.plane_shape}.")
    planes = keras.Input(game.plane_shape)
    board = _as_channels_last(planes)
    if (largest := float(np.abs(_sample(game)).max())) > 1:
        board = layers.Rescaling(1 / largest)(board)

    def convolve(inputs: Any) -> Any:
        options = {"padding": "same", "activation": "relu", "kernel_initializer": glorot(rng)}
        return layers.Conv2D(width, 3, **options)(inputs)

    board = convolve(board)
    for _ in range(depth - 1):
        board = layers.Add()([board, convolve(board)])
    hidden = dense(4 * width, "relu", rng)(layers.Flatten()(board))
    return keras.Model(planes, _value(game, planes, hidden, rng), name="conv")


def mlp_network(game: GameLike, width: int = 128, depth: int = 3, *, seed: Seed = 0) -> keras.Model:
    """A value network of `depth` dense layers, with skip connections. Counts get a thermometer.

    >>> tictac.layers.mlp_network("ttt", width=64, depth=2).output_shape
    (None, 1)
    """
    game, rng = registry.game(game), np.random.default_rng(seed)
    planes = keras.Input(game.plane_shape)
    hidden, sample = layers.Flatten()(planes), _sample(game)
    sample = sample.reshape(len(sample), -1)
    levels = max(len(np.unique(column)) for column in sample.T)
    if levels > 2 or np.abs(sample).max() > 1:
        steps = max(1, min(levels - 1, _MOST_STEPS, _MOST_INPUTS // sample.shape[1]))
        hidden = Thermometer(sample.min(0).tolist(), sample.max(0).tolist(), steps)(hidden)
    hidden = dense(width, "relu", rng)(hidden)
    for _ in range(depth - 1):
        hidden = layers.Add()([hidden, dense(width, "relu", rng)(hidden)])
    return keras.Model(planes, _value(game, planes, hidden, rng), name="mlp")


def _value(game: Game, planes: Any, hidden: Any, rng: np.random.Generator) -> Any:
    """The last layer. Planes that say who is to move get an output for each player.

    Such planes may show X's pieces in the same place for both, and then what is good for one is
    bad for the other. A shared output is very slow to learn that.
    """
    if (places := turn_flags(game)) is None:
        return dense(1, "tanh", rng)(hidden)
    sample, place = _sample(game), int(places[0])
    flags = sample.reshape(len(sample), -1)[:, place]
    flag = (layers.Flatten()(planes)[:, place : place + 1] - float(flags.min())) / float(
        np.ptp(flags)
    )
    values = dense(2, None, rng)(hidden)
    return layers.Activation("tanh")(values[:, :1] * flag + values[:, 1:] * (1 - flag))


def _sample(game: Game) -> np.ndarray:
    return game.planes(survey(game).positions)


def _as_channels_last(planes: Any) -> Any:
    shape = planes.shape[1:]
    if len(shape) == 2:
        return layers.Reshape((*shape, 1))(planes)
    are_first = shape[0] != shape[1] == shape[2] or shape[0] <= 3 < min(shape[1:])
    return layers.Permute((2, 3, 1))(planes) if are_first else planes
