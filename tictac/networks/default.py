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
from tictac.core.survey import scale_of, survey
from tictac.engine.kernel import kernel_of
from tictac.networks.interface import heads_of
from tictac.networks.layers import ByTurn, PopArt, Seed, Thermometer, dense, glorot
from tictac.support.errors import SettingError

_MOST_STEPS, _MOST_INPUTS = 24, 1024
_HEAD_SCALE = 0.1
_NARROW, _LARGEST_PLAIN_INPUT = 32, 7


def new_network(game: Game, net: str, seed: Seed, **size: int) -> keras.Model:
    """An untrained network of the kind `net`: the game's own design, unless a size is given."""
    if net == "pattern" and net not in game.parts.networks:
        raise SettingError(f"{game} has no pattern network. Choose conv, mlp or nnue.")
    if net == "pattern":
        kernel_of(game).check_size(**size)
    if net == "pattern" or (net in game.parts.networks and not size):
        build = pkgutil.resolve_name(game.parts.networks[net])
        return build(game, np.random.default_rng(seed), **size)
    builders: dict[str, Any] = {"conv": conv_network, "mlp": mlp_network, "nnue": nnue_network}
    return builders[net](game, seed=seed, **size)


def pattern_network(game: GameLike, width: int | None = None, *, seed: Seed = 0) -> keras.Model:
    """The value network that the engine runs, for `ut3`, `ut3-count` or a line game.

    In ultimate, `width` is that of the encoder of the small boards.

    >>> tictac.layers.pattern_network("ut3").count_params()
    61889
    """
    return new_network(registry.game(game), "pattern", seed, **({"width": width} if width else {}))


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
    hidden = _with_thermometer(game, layers.Flatten()(planes))
    hidden = dense(width, "relu", rng)(hidden)
    for _ in range(depth - 1):
        hidden = layers.Add()([hidden, dense(width, "relu", rng)(hidden)])
    network = keras.Model(planes, _value(game, planes, hidden, rng), name="mlp")
    if not game.has_returns:  # with a larger head, Adam's first steps jam the tanh at 1
        *_, head = (each for each in network.layers if isinstance(each, layers.Dense))
        head.kernel.assign(_HEAD_SCALE * head.kernel)
    return network


def nnue_network(
    game: GameLike, width: int = 128, depth: int = 2, *, seed: Seed = 0
) -> keras.Model:
    """A value network of one wide layer, clipped and squared, and `depth - 1` narrow ones.

    In C its first layer is updated from one move to the next, so it costs very little.

    >>> tictac.layers.nnue_network("ttt", width=64).output_shape
    (None, 1)
    """
    game, rng = registry.game(game), np.random.default_rng(seed)
    planes = keras.Input(game.plane_shape)
    hidden = layers.Flatten()(planes)
    if np.abs(_sample(game)).max() > _LARGEST_PLAIN_INPUT:
        hidden = _with_thermometer(game, hidden)
    hidden = dense(width, "relu6", rng)(hidden)
    hidden = layers.Multiply()([hidden, hidden])
    for _ in range(depth - 1):
        hidden = dense(_NARROW, "relu", rng)(hidden)
    return keras.Model(planes, _value(game, planes, hidden, rng), name="nnue")


def in_units_of(game: Game, network: keras.Model) -> keras.Model:
    """A network whose values can reach a game's returns, however large those turn out to be."""
    if not game.has_returns or any(isinstance(each, PopArt) for each in network.layers):
        return network
    planes = keras.Input(game.plane_shape)
    values, *policy = heads_of(network(planes))
    values = PopArt(scale_of(game))(values)
    return keras.Model(planes, [values, *policy] if policy else values, name=network.name)


def _with_thermometer(game: Game, numbers: Any) -> Any:
    """Spreads the inputs that are counts over the range that random games have shown.

    With luck or a score, good play soon goes beyond that range, so it is widened by half.
    """
    sample = _sample(game)
    levels = np.array([len(np.unique(column)) for column in sample.T])
    is_count = (levels > 2) | (np.abs(sample).max(axis=0) > 1)
    if not is_count.any():
        return numbers
    low, high, steps = sample.min(axis=0), sample.max(axis=0), levels.max() - 1
    places = None
    if not game.is_combinatorial:
        places = np.flatnonzero(is_count)
        low, high = low[places], high[places]
        if steps < _MOST_STEPS:
            high, steps = high + (high - low) / 2, steps + steps // 2
    steps = max(1, min(steps, _MOST_STEPS, _MOST_INPUTS // len(low)))
    listed = None if places is None else places.tolist()
    return Thermometer(low.tolist(), high.tolist(), int(steps), listed)(numbers)


def _value(game: Game, planes: Any, hidden: Any, rng: np.random.Generator) -> Any:
    """The last layers. Planes that say who is to move get a head for each player.

    Such planes may show a player's pieces in the same place for all, and then what is good for one
    is bad for another. A shared head is very slow to learn that.
    """
    if (places := turn_flags(game)) is None:
        values = dense(game.value_count, None, rng)(hidden)
    else:
        flags = _sample(game)[:, places]
        seats = np.array([position.seat for position in survey(game).positions])
        centres = [flags[seats == seat].mean(axis=0).tolist() for seat in range(len(game.players))]
        heads = dense(len(centres) * game.value_count, None, rng)(hidden)
        by_turn = ByTurn(places.tolist(), sorted(centres, reverse=True))
        values = by_turn(heads, layers.Flatten()(planes))
    return PopArt(scale_of(game))(values) if game.has_returns else layers.Activation("tanh")(values)


def _sample(game: Game) -> np.ndarray:
    """The flattened planes of some random games: `[positions, numbers]`."""
    planes = survey(game).planes
    return planes.reshape(len(planes), -1)


def _as_channels_last(planes: Any) -> Any:
    shape = planes.shape[1:]
    if len(shape) == 2:
        return layers.Reshape((*shape, 1))(planes)
    are_first = shape[0] != shape[1] == shape[2] or shape[0] <= 3 < min(shape[1:])
    return layers.Permute((2, 3, 1))(planes) if are_first else planes
