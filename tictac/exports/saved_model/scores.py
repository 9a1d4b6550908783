"""A score for every move, inside the graph, from the network alone."""

from collections.abc import Callable
from functools import partial

import keras
import numpy as np
import tensorflow as tf

from tictac.games.ultimate.patterns import PATTERN, TERNARY
from tictac.core.scoring import MAX_ESTIMATE, NOT_LEGAL, Output
from tictac.networks import pattern
from tictac.networks.interface import logits_of, output_of
from tictac.exports.saved_model.rules import Boards, Rules

_CHUNK = 2048
"""The most positions that the network sees at once, which bounds the memory of any batch."""
_LOWEST = np.finfo(np.float32).min
_PADDING = 64
"""Batches are padded to a multiple of this, since oneDNN builds and keeps code for each size."""


class Scorer:
    """Scores are float32 `[batch, cells]`, with `NOT_LEGAL` wherever there is no move."""

    def __init__(self, rules: Rules, network: keras.Model) -> None:
        self._rules, self._network = rules, network
        self.output = output_of(network, rules.game)
        self._takes_patterns = pattern.is_pattern_network(network)
        sets, row = [None, rules.board_count], [None]
        kinds = [
            (sets, tf.int32),
            (sets, tf.int32),
            (row, tf.int32),
            (sets, tf.bool),
            (row, tf.float32),
        ]
        boards = Boards(*(tf.TensorSpec(*kind) for kind in kinds))
        # As functions these stand once in the saved graph, however often they are called.
        function = partial(tf.function, autograph=False)
        self.score = function(self._score, input_signature=[boards])
        self.successors = function(self._successors, input_signature=[boards])

    def spread(self, values: tf.Tensor, places: tf.Tensor, boards: Boards) -> tf.Tensor:
        """Puts values at their `[row, move]` places in a table of scores."""
        shape = [tf.shape(boards.forced)[0], self._rules.game.cell_count]
        return tf.tensor_scatter_nd_update(tf.fill(shape, NOT_LEGAL), places, values)

    def _successors(self, boards: Boards) -> tuple[tf.Tensor, Boards]:
        """Every legal `[row, move]`, and the position that it leads to."""
        places = tf.cast(tf.where(self._rules.legal(boards)), tf.int32)
        return places, self._rules.play(boards.take(places[:, 0]), places[:, 1])

    def _score(self, boards: Boards) -> tf.Tensor:
        """What `tictac.search.scores` does in the library."""
        places, after = self.successors(boards)
        if not self.output.is_per_move:
            estimates = _in_chunks(self._predict, after, 1)[:, 0]
            estimates = tf.clip_by_value(estimates, -MAX_ESTIMATE, MAX_ESTIMATE)
            return self.spread(0 - tf.where(after.over, after.result, estimates), places, boards)
        legal = self._rules.legal(boards)
        results = self.spread(tf.where(after.over, 0 - after.result, NOT_LEGAL), places, boards)
        estimates = _in_chunks(self._predict, boards, self._rules.game.cell_count)
        if self.output == Output.Q_VALUES:
            goes_on = legal & (results == NOT_LEGAL)
            best = tf.reduce_max(tf.where(goes_on, estimates, _LOWEST), axis=1, keepdims=True)
            shifted = estimates - best + tf.clip_by_value(best, -MAX_ESTIMATE, MAX_ESTIMATE)
            return tf.where(goes_on, tf.maximum(shifted, -1), results)
        wins = results == 1
        allowed = tf.where(tf.reduce_any(wins, axis=1, keepdims=True), wins, legal)
        chances = tf.nn.softmax(tf.where(allowed, logits_of(estimates, self.output), _LOWEST))
        return tf.where(legal, chances, NOT_LEGAL)

    def _predict(self, boards: Boards) -> tf.Tensor:
        if self._takes_patterns:  # the patterns are at hand, so the planes can be skipped
            ternary = TERNARY.astype(np.int32)
            codes = tf.gather(ternary, boards.mine) + 2 * tf.gather(ternary, boards.theirs)
            patterns = tf.cast(tf.gather(PATTERN, codes), tf.int32)
            outputs = pattern.body(self._network)(pattern.with_turn(patterns, boards.playable))
        else:
            outputs = self._network(self._rules.planes(boards), training=False)
        outputs = tf.cast(outputs, tf.float32)
        return tf.where(tf.math.is_finite(outputs), outputs, 0.0)  # JSON has no NaN


def _in_chunks(predict: Callable[[Boards], tf.Tensor], boards: Boards, width: int) -> tf.Tensor:
    """`predict(boards)`, `[batch, width]`, a bounded number of positions at a time."""
    total = tf.shape(boards.forced)[0]

    def predict_chunk(start: tf.Tensor, outputs: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        size = tf.minimum(total - start, _CHUNK)
        padded = tf.where(size > 1, -(-size // _PADDING) * _PADDING, size)
        rows = tf.minimum(start + tf.range(padded), total - 1)
        return start + size, tf.concat([outputs, predict(boards.take(rows))[:size]], axis=0)

    _, outputs = tf.while_loop(
        lambda start, _: start < total,
        predict_chunk,
        (0, tf.zeros([0, width])),
        shape_invariants=(tf.TensorShape([]), tf.TensorShape([None, width])),
        parallel_iterations=1,
    )
    return outputs
