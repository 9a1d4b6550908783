"""The one interface of every network, ours or a user's."""

from collections.abc import Callable
from typing import Any

import keras
import numpy as np
import tensorflow as tf

from tictac import forks
from tictac.errors import ModelError, first_line, quoted
from tictac.games import TTT, UT3, Game
from tictac.core.scoring import Output
from tictac.networks.pattern import is_pattern_network
from tictac.games.ttt.networks import ActionValues

_BATCH = 4096
_TINY = np.finfo(np.float32).tiny


def label(network: keras.Model, game: Game, output: str | None = None) -> keras.Model:
    """Checks a network, and notes its game and the kind of its output on it."""
    network.tictac_output = output_of(network, game, output).value
    network.tictac_game = game
    return network


def own_game(network: keras.Model) -> Game | None:
    """The game that `label` noted."""
    return getattr(network, "tictac_game", None)


def usual_game(network: keras.Model) -> Game:
    """The game of a network for which none was named: its own, or the one its input suggests."""
    if game := own_game(network):
        return game
    if is_pattern_network(network):
        raise ModelError(
            f"the network {network.name} does not say which game it learned. Name it with game=."
        )
    shape = getattr(network, "input_shape", None)
    return TTT if shape and tuple(shape[1:]) == TTT.plane_shape else UT3


def output_of(network: keras.Model, game: Game, said: str | None = None) -> Output:
    """What a network returns: what the user `said`, else its label, else what it shows.

    A network that does not fit the game, or cannot return what was said, is a `ModelError`.
    """
    shown = _shown_output(network, game)
    output = Output(said or getattr(network, "tictac_output", shown))
    if output.is_per_move != shown.is_per_move:
        numbers = "a number for each move" if shown.is_per_move else "one number for a position"
        raise ModelError(f"the network {network.name} returns {numbers}, so not {output}.")
    if shown == Output.PROBABILITIES != output:
        raise ModelError(f"the network {network.name} ends in a softmax, so not in {output}.")
    return output


def _shown_output(network: keras.Model, game: Game) -> Output:
    """What a network's last layer, and its answer to the start of the game, reveal."""
    forks.check_tensorflow()
    if not isinstance(network, keras.Model):
        raise ModelError(f"a network must be a keras.Model of Keras 3, not {quoted(network)}.")
    wanted = f"[batch, {', '.join(map(str, game.plane_shape))}]"
    try:
        outputs = network(game.planes([game.start()] * 2), training=False)
    except Exception as error:  # each layer has its own way to refuse a shape
        raise ModelError(
            f"the network {network.name} does not take the planes of {game}, {wanted}: "
            f"{first_line(error)}."
        ) from None
    shape = tuple(getattr(outputs, "shape", ()))
    if shape == (2, 1):
        return Output.VALUE
    if shape != (2, game.cell_count):
        found = f"[batch, {', '.join(map(str, shape[1:]))}]" if shape else "several outputs"
        raise ModelError(
            f"the network {network.name} must return [batch, 1] or [batch, {game.cell_count}], "
            f"not {found}."
        )
    if network.layers and isinstance(network.layers[-1], ActionValues):
        return Output.Q_VALUES
    return Output.PROBABILITIES if _is_distribution(outputs[0]) else Output.LOGITS


def _is_distribution(row: Any) -> bool:
    """Whether numbers are chances, to within the rounding of their type."""
    numbers, rounding = np.asarray(row, float), 1e-5 if row.dtype.size >= 4 else 1e-2
    return bool((numbers >= 0).all() and abs(numbers.sum() - 1) < rounding)


def logits_of(outputs: Any, output: Output) -> tf.Tensor:
    """A policy network's outputs as logits, whether or not it has applied a softmax."""
    outputs = tf.cast(outputs, tf.float32)
    return tf.math.log(tf.maximum(outputs, _TINY)) if output == Output.PROBABILITIES else outputs


def penalties(network: keras.Layer) -> tf.Tensor:
    """What a network's regularizers and its `add_loss` add to the loss, after its last call."""
    return sum((tf.reduce_sum(tf.cast(each, tf.float32)) for each in network.losses), tf.zeros([]))


def predictor(network: keras.Model, game: Game) -> Callable[[np.ndarray], np.ndarray]:
    """A function from planes to outputs, without the overhead that `predict` has on every call."""
    spec = tf.TensorSpec([None, *game.plane_shape])
    traced = tf.function(lambda planes: network(planes, training=False), [spec], autograph=False)

    def predict(planes: np.ndarray) -> np.ndarray:
        forks.check_tensorflow()
        batches = [planes[start : start + _BATCH] for start in range(0, len(planes), _BATCH)]
        return np.concatenate([traced(batch).numpy() for batch in batches] or [np.zeros((0, 1))])

    return predict
