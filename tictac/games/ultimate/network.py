"""The networks of ultimate tic-tac-toe. The pattern network is made to be searched with.

One encoder embeds the pattern of each small board. The nine embeddings, that of the board to play
in, and which board that is, are projected and summed into 128 lanes; a small head does the rest.
"""

from collections.abc import Callable
from typing import Any

import keras
import numpy as np
import tensorflow as tf
from keras import layers

from tictac.core.game import Game
from tictac.games.shared.grid import MOVE_AT
from tictac.games.ultimate.kernel import EMBEDDING, LAYERS
from tictac.games.ultimate.patterns import ANY_BOARD, EMPTY, FEATURES, PATTERN, PATTERN_COUNT
from tictac.networks import pattern
from tictac.networks.layers import glorot

__all__ = ["PatternValue", "Patterns"]

_FEATURE_BITS = 2 ** np.arange(FEATURES.shape[1], dtype=np.int64)
_PACKED_FEATURES = FEATURES.astype(np.int64) @ _FEATURE_BITS  # a 30th of the size in a graph


@keras.saving.register_keras_serializable("tictac")
class Patterns(pattern.PatternInputs):
    """From planes to int32 `[batch, 11]`: what `with_turn` returns."""

    def call(self, planes: Any) -> Any:
        boards = tf.gather(tf.reshape(tf.cast(planes, tf.int32), [-1, 81, 6]), MOVE_AT, axis=1)
        digits = boards[..., 0] + 2 * boards[..., 1]
        patterns = tf.gather(PATTERN, tf.reduce_sum(digits * 3 ** np.arange(9, dtype=np.int32), 2))
        return with_turn(tf.cast(patterns, tf.int32), tf.reduce_any(boards[..., 2] > 0, axis=2))


def with_turn(patterns: tf.Tensor, playable: tf.Tensor) -> tf.Tensor:
    """Follows the nine patterns with that of the board to play in, and with which board that is."""
    playable = tf.cast(playable, tf.int32)
    is_forced = tf.reduce_sum(playable, axis=1, keepdims=True) == 1
    sent = tf.where(is_forced, tf.reduce_sum(playable * patterns, axis=1, keepdims=True), EMPTY)
    board = tf.reduce_sum(playable * tf.range(9), axis=1, keepdims=True)
    return tf.concat([patterns, sent, tf.where(is_forced, board, ANY_BOARD)], axis=1)


@keras.saving.register_keras_serializable("tictac")
class PatternValue(pattern.PatternBody):
    """From the output of `Patterns` to a value."""

    def __init__(self, seed: int = 0, **kwargs: Any) -> None:
        super().__init__(LAYERS, seed, **kwargs)
        self.supports_jit = False  # XLA cannot compile `tf.unique`

    def call(self, inputs: Any) -> Any:
        # A batch has far fewer different patterns than boards, so each is encoded only once.
        patterns, places = tf.unique(tf.reshape(inputs[:, :10], [-1]))
        # oneDNN builds and keeps code for each size of matrix, so let there be few sizes.
        embeddings = self._embed(tf.pad(patterns, [[0, -tf.size(patterns) % 64]]))
        return self._value(tf.gather(embeddings, places), inputs[:, 10])

    def portable(self) -> Callable[[Any], Any]:
        embeddings = self._embed(tf.range(PATTERN_COUNT)).numpy()
        return lambda inputs: self._value(tf.gather(embeddings, inputs[:, :10]), inputs[:, 10])

    def _value(self, embeddings: Any, board: Any) -> Any:
        boards = tf.reshape(embeddings, [-1, 10 * EMBEDDING])
        return self.head(self.dense["lanes"](tf.concat([boards, tf.one_hot(board, 10)], axis=1)))

    def fold(self) -> Any:
        """What each value of each of the 11 inputs adds to the lanes, one input after the other."""
        embeddings, lanes = self._embed(tf.range(PATTERN_COUNT)), self.dense["lanes"]
        *projections, places = tf.split(lanes.kernel, [EMBEDDING] * 10 + [10])
        return tf.concat([*(embeddings @ each for each in projections), places + lanes.bias], 0)

    def _embed(self, patterns: Any) -> Any:
        bits = tf.bitwise.bitwise_and(tf.gather(_PACKED_FEATURES, patterns)[:, None], _FEATURE_BITS)
        encoded = tf.nn.relu(self.dense["encoder_1"](tf.cast(bits > 0, tf.float32)))
        return self.dense["embedding"](tf.nn.relu(self.dense["encoder_2"](encoded)))


def pattern_network(game: Game, rng: np.random.Generator) -> keras.Model:
    """An untrained pattern network."""
    body = PatternValue(int(rng.integers(2**30)), name="value")
    return pattern.assemble(game, Patterns(name="patterns"), body)


def conv_network(game: Game, rng: np.random.Generator) -> keras.Model:
    """The classic value network: one convolution over each small board, one over the big board."""
    stack = [
        layers.Conv2D(16, 3, strides=3, activation="relu", kernel_initializer=glorot(rng)),
        layers.Conv2D(1, 3, activation="tanh", kernel_initializer=glorot(rng)),
        layers.Reshape((1,)),
    ]
    return keras.Sequential([keras.Input(game.plane_shape), *stack], name="conv")
