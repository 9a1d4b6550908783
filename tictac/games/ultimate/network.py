"""The networks of ultimate tic-tac-toe. The pattern network is made to be searched with.

One encoder embeds the pattern of each small board. The nine embeddings, that of the board to play
in, and which board that is, are projected and summed into 128 lanes; a small head does the rest.
"""

from collections.abc import Callable, Sequence
from typing import Any, Self

import keras
import numpy as np
import tensorflow as tf
from keras import layers

from tictac.core.game import Game
from tictac.engine.kernel import Weights
from tictac.games.shared.grid import MOVE_AT
from tictac.games.ultimate import kernel
from tictac.games.ultimate.kernel import EMBEDDING
from tictac.games.ultimate.patterns import (
    ANY_BOARD,
    EMPTY,
    FEATURES,
    ONE,
    PATTERN,
    PATTERN_COUNT,
    SHARES,
)
from tictac.networks import pattern
from tictac.networks.layers import glorot

__all__ = ["PatternValue", "Patterns"]

_WIDTH, _FITTING_STEPS = 128, 3000

# A saved graph holds the features packed: first the numbers, in a byte each, and then the flags.
_IS_FLAG = (FEATURES % ONE == 0).all(axis=0)
_NUMBERS_SO_FAR = (~_IS_FLAG).cumsum()
_PLACES = 8 * _NUMBERS_SO_FAR - 1  # of each feature's last bit
_PLACES[_IS_FLAG] = 8 * _NUMBERS_SO_FAR[-1] + np.arange(_IS_FLAG.sum())
_PACKED = np.hstack([FEATURES[:, ~_IS_FLAG], np.packbits(FEATURES[:, _IS_FLAG], axis=1)])
_BYTES, _MASKS = np.array([_PLACES // 8, np.where(_IS_FLAG, 128 >> _PLACES % 8, 255)], np.int32)
_UNITS = 1 / np.where(_IS_FLAG, _MASKS, ONE).astype(np.float32)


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
class PatternValue(pattern.SizedBody):
    """From the output of `Patterns` to a value.

    `encoder` is how many features the encoder takes, and then the units of each of its layers.
    """

    def __init__(
        self, seed: int = 0, encoder: Sequence[int] = (kernel.FEATURES, _WIDTH), **kwargs: Any
    ) -> None:
        encoder = tuple(encoder)
        is_known = encoder[:-1] == (kernel.FEATURES,) and 1 <= encoder[-1] <= kernel.MOST_WIDTH
        if not is_known and encoder != kernel.FIRST_ENCODER:  # a file may say anything
            raise ValueError(f"the engine cannot run an encoder of the sizes {encoder}")
        super().__init__(kernel.layers_with(encoder), seed, **kwargs)
        self.supports_jit = False  # XLA cannot compile `tf.unique`
        self._encoder = encoder
        with tf.init_scope():  # so that a SavedModel holds them once, and not in each function
            self._packed = tf.constant(_PACKED)

    def get_config(self) -> dict[str, Any]:
        return super().get_config() | {"encoder": list(self._encoder)}

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> Self:
        return super().from_config({"encoder": kernel.FIRST_ENCODER} | config)

    def sized_for(self, weights: Weights) -> pattern.PatternBody:
        return PatternValue(encoder=kernel.encoder_of(weights), name=self.name)

    def take_after(self, parent: Any) -> None:
        """Its encoder is fitted to the parent's embeddings, and the other layers are copied."""
        encoder = []
        for name, layer in self.dense.items():
            if name in ("lanes", "hidden", "output"):
                layer.set_weights(parent.dense[name].get_weights())
            else:
                encoder += layer.weights
        wanted = parent._embed(tf.range(PATTERN_COUNT))
        to_lanes = self.dense["lanes"].kernel[:EMBEDDING]
        optimizer = keras.optimizers.Muon(
            keras.optimizers.schedules.PolynomialDecay(0.02, _FITTING_STEPS, 0.0),
            weight_decay=None,
            exclude_embeddings=False,
        )
        optimizer.build(encoder)

        @tf.function(autograph=False)
        def step(patterns: tf.Tensor) -> None:
            with tf.GradientTape() as tape:
                errors = self._embed(patterns, training=True) - tf.gather(wanted, patterns)
                loss = tf.reduce_mean(tf.square(errors @ to_lanes))
            optimizer.apply(tape.gradient(loss, encoder))

        rng = np.random.default_rng(0)
        for patterns in rng.choice(PATTERN_COUNT, (_FITTING_STEPS, 512), p=SHARES):
            step(patterns)

    def call(self, inputs: Any, training: bool = False) -> Any:
        # A batch has far fewer different patterns than boards, so each is encoded only once.
        patterns, places = (_unique if training else tf.unique)(tf.reshape(inputs[:, :10], [-1]))
        # oneDNN builds and keeps code for each size of matrix, so let there be few sizes.
        embeddings = self._embed(tf.pad(patterns, [[0, -tf.size(patterns) % 64]]), training)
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

    def _embed(self, patterns: Any, training: bool = False) -> Any:
        count = self._encoder[0]
        if training:  # the same numbers sooner, from a table that is too large to save
            features = tf.cast(tf.gather(FEATURES[:, :count], patterns), tf.float32) * (1 / ONE)
        else:
            held = tf.cast(tf.gather(self._packed, patterns), tf.int32)
            bits = tf.bitwise.bitwise_and(tf.gather(held, _BYTES[:count], axis=1), _MASKS[:count])
            features = tf.cast(bits, tf.float32) * _UNITS[:count]
        encoded = features - kernel.centre_for(self._encoder)
        for number in range(1, len(self._encoder)):
            encoded = tf.nn.relu(self.dense[f"encoder_{number}"](encoded))
        return self.dense["embedding"](encoded)


def _unique(patterns: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
    """As `tf.unique`, but in ascending order, and quicker for a large batch."""
    is_there = tf.math.bincount(patterns, minlength=PATTERN_COUNT) > 0
    places = tf.cumsum(tf.cast(is_there, tf.int32), exclusive=True)
    return tf.cast(tf.where(is_there)[:, 0], tf.int32), tf.gather(places, patterns)


def pattern_network(game: Game, rng: np.random.Generator, width: int = _WIDTH) -> keras.Model:
    """An untrained pattern network. A wider encoder is slower to train, but no slower in play."""
    body = PatternValue(int(rng.integers(2**30)), (kernel.FEATURES, width), name="value")
    return pattern.assemble(game, Patterns(name="patterns"), body)


def conv_network(game: Game, rng: np.random.Generator) -> keras.Model:
    """The classic value network: one convolution over each small board, one over the big board."""
    stack = [
        layers.Conv2D(16, 3, strides=3, activation="relu", kernel_initializer=glorot(rng)),
        layers.Conv2D(1, 3, activation="tanh", kernel_initializer=glorot(rng)),
        layers.Reshape((1,)),
    ]
    return keras.Sequential([keras.Input(game.plane_shape), *stack], name="conv")
