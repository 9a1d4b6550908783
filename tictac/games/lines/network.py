"""The pattern network of a line game.

Each window's pattern has an embedding, and all the windows' embeddings are projected to the lanes.
A second embedding is pooled over the windows, so that what is learned of a pattern holds wherever
it lies. The player to move and, with gravity, the heights of the columns are inputs too.
"""

from typing import Any

import keras
import numpy as np
import tensorflow as tf

from tictac.core.game import Game
from tictac.games.lines.kernel import EMBEDDING, own_shapes
from tictac.games.lines.patterns import patterns
from tictac.games.shared.marks import windows
from tictac.networks import pattern

__all__ = ["WindowValue", "Windows"]


@keras.saving.register_keras_serializable("tictac")
class Windows(pattern.PatternInputs):
    """From planes to each window's pattern, each column's height, and 1 if O is to move."""

    def __init__(self, k: int, has_gravity: bool, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.k, self.has_gravity = k, has_gravity

    def call(self, planes: Any) -> Any:
        _, rows, columns, _ = planes.shape
        mine, theirs, legal = tf.unstack(tf.cast(planes, tf.int32), axis=-1)
        digits = tf.reshape(mine + 2 * theirs + 3 * self.has_gravity * legal, [-1, rows * columns])
        cells = tf.gather(digits, windows(rows, columns, self.k), axis=1)
        codes = tf.reduce_sum(cells * 4 ** np.arange(self.k, dtype=np.int32), axis=2)
        heights = [tf.reduce_sum(mine + theirs, axis=1)] * self.has_gravity
        turn = tf.clip_by_value(tf.reduce_sum(theirs - mine, axis=[1, 2])[:, None], 0, 1)
        return tf.concat([tf.gather(patterns(self.k, self.has_gravity), codes), *heights, turn], 1)

    def get_config(self) -> dict[str, Any]:
        return super().get_config() | {"k": self.k, "has_gravity": self.has_gravity}


@keras.saving.register_keras_serializable("tictac")
class WindowValue(pattern.PatternBody):
    """From the output of `Windows` to a value."""

    def __init__(
        self, rows: int, columns: int, k: int, has_gravity: bool, seed: int = 0, **kwargs: Any
    ) -> None:
        if max(rows, columns) > 15 or k > 6:  # a file may say anything
            raise ValueError("the board is larger than any line game's")
        shapes = own_shapes(rows, columns, k, has_gravity)
        super().__init__({"lanes": shapes.pop("lanes.kernel")}, seed, **kwargs)
        self.rows, self.columns, self.k, self.has_gravity = rows, columns, k, has_gravity
        start = keras.initializers.RandomNormal(stddev=0.3, seed=seed)
        self.table, self.pooled_table = (
            self.add_weight(shape=shape, initializer=start, name=name)
            for name, shape in shapes.items()
        )

    def call(self, inputs: Any, training: bool = False) -> Any:
        count = len(windows(self.rows, self.columns, self.k))
        found, heights, turn = inputs[:, :count], inputs[:, count:-1], inputs[:, -1]
        if training:  # the same sum, with a far quicker gradient, but not every runtime has it
            size = self.table.shape[0]
            tallies = tf.math.bincount(found, minlength=size, dtype=tf.float32, axis=-1)
            pooled = tf.ensure_shape(tallies, [None, size]) @ self.pooled_table
        else:
            pooled = tf.reduce_sum(tf.gather(self.pooled_table, found), axis=1)
        # The product keeps the gradient dense, which the optimizer needs.
        embeddings = tf.reshape(tf.gather(self.table * 1.0, found), [-1, count * EMBEDDING])
        parts = [embeddings, pooled * count**-0.5]
        if self.has_gravity:
            flat = [-1, self.columns * (self.rows + 1)]
            parts.append(tf.reshape(tf.one_hot(heights, self.rows + 1), flat))
        return self.head(self.dense["lanes"](tf.concat([*parts, tf.one_hot(turn, 2)], axis=1)))

    def get_config(self) -> dict[str, Any]:
        own = {key: getattr(self, key) for key in ("rows", "columns", "k", "has_gravity")}
        return super().get_config() | own


def pattern_network(game: Game, rng: np.random.Generator) -> keras.Model:
    """An untrained pattern network."""
    rules: Any = game.rules
    seed = int(rng.integers(2**30))
    body = WindowValue(rules.rows, rules.columns, rules.k, rules.has_gravity, seed, name="value")
    return pattern.assemble(game, Windows(rules.k, rules.has_gravity, name="windows"), body)
