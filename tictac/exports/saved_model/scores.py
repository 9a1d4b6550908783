"""A score for every move, inside the graph, from the network alone."""

from collections.abc import Callable
from functools import partial

import keras
import numpy as np
import tensorflow as tf

from tictac.core.scoring import MAX_ESTIMATE, NOT_LEGAL, POLICY_TEMPERATURE, Output
from tictac.exports.saved_model.rules import Boards, Moves, Successors, TensorRules
from tictac.networks.interface import joined_outputs, logits_of, output_of
from tictac.networks.pattern import is_pattern_network

_MOVES_AT_ONCE = 2**15
_CHUNK = 2048
"""The most positions that the network sees at once, which bounds the memory of any batch."""
_LOWEST = np.finfo(np.float32).min
_PADDING = 64
"""Batches are padded to a multiple of this, since oneDNN builds and keeps code for each size."""


class Scorer(Successors):
    """Scores are float32 `[batch, moves]`, with `NOT_LEGAL` wherever there is no move."""

    def __init__(self, rules: TensorRules, network: keras.Model) -> None:
        self._rules, self._network = rules, network
        self.output = output_of(network, rules.game)
        self._takes_patterns = is_pattern_network(network)
        sets, row = [None, rules.group_count], [None]
        marks, detail = tf.TensorSpec(sets, tf.int32), tf.TensorSpec(row, tf.int32)
        boards = Boards(marks, marks, detail, tf.TensorSpec(sets, tf.bool), tf.TensorSpec(row))
        # As functions these stand once in the saved graph, however often they are called.
        function = partial(tf.function, autograph=False)
        self.score = function(self._score_all, input_signature=[boards])
        self.successors = function(self._successors, input_signature=[boards])

    def spread(self, values: tf.Tensor, places: tf.Tensor, boards: Boards) -> tf.Tensor:
        """Puts values at their `[row, move]` places in a table of scores."""
        shape = [tf.shape(boards.detail)[0], self._rules.game.move_count]
        return tf.tensor_scatter_nd_update(tf.fill(shape, NOT_LEGAL), places, values)

    def play(self, positions: Boards, place: tf.Tensor) -> Boards:
        return self._rules.play(positions, place)

    def moves(self, positions: Boards) -> Moves:
        places, after = self.successors(positions)
        return Moves(places[:, 0], places[:, 1], self._worth(after), after.over)

    def _worth(self, after: Boards) -> tf.Tensor:
        """What some positions are worth to the player who has just moved."""
        estimates = _in_chunks(self._predict, after, 1, _CHUNK)[:, 0]
        estimates = tf.clip_by_value(estimates, -MAX_ESTIMATE, MAX_ESTIMATE)
        return 0 - tf.where(after.over, after.result, estimates)

    def _score_all(self, boards: Boards) -> tf.Tensor:
        moves = self._rules.game.move_count
        return _in_chunks(self._score, boards, moves, max(1, _MOVES_AT_ONCE // moves), padding=1)

    def _successors(self, boards: Boards) -> tuple[tf.Tensor, Boards]:
        """Every legal `[row, move]`, and the position that it leads to."""
        places = tf.cast(tf.where(self._rules.legal(boards)), tf.int32)
        return places, self._rules.play(boards.take(places[:, 0]), places[:, 1])

    def _score(self, boards: Boards) -> tf.Tensor:
        """What `tictac.search.scores` does in the library."""
        places, after = self.successors(boards)
        if not self.output.is_per_move:
            return self.spread(self._worth(after), places, boards)
        legal = self._rules.legal(boards)
        results = self.spread(tf.where(after.over, 0 - after.result, NOT_LEGAL), places, boards)
        width = self._rules.game.move_count + bool(self.output.policy_head)
        estimates = _in_chunks(self._predict, boards, width, _CHUNK)
        goes_on = legal & (results == NOT_LEGAL)
        if policy := self.output.policy_head:
            logits = tf.where(goes_on, logits_of(estimates[:, 1:], policy), _LOWEST / 2)
            value = tf.clip_by_value(estimates[:, :1], 0.01 - MAX_ESTIMATE, MAX_ESTIMATE)
            value += POLICY_TEMPERATURE * (logits - tf.reduce_max(logits, axis=1, keepdims=True))
            return tf.where(goes_on, tf.maximum(value, -MAX_ESTIMATE), results)
        if self.output == Output.Q_VALUES:
            best = tf.reduce_max(tf.where(goes_on, estimates, _LOWEST), axis=1, keepdims=True)
            shifted = estimates - best + tf.clip_by_value(best, -MAX_ESTIMATE, MAX_ESTIMATE)
            return tf.where(goes_on, tf.maximum(shifted, -1), results)
        wins = results == 1
        allowed = tf.where(tf.reduce_any(wins, axis=1, keepdims=True), wins, legal)
        chances = tf.nn.softmax(tf.where(allowed, logits_of(estimates, self.output), _LOWEST))
        return tf.where(legal, chances, NOT_LEGAL)

    def _predict(self, boards: Boards) -> tf.Tensor:
        if self._takes_patterns:
            outputs = self._rules.pattern_values(self._network, boards)
        else:
            outputs = joined_outputs(self._network, self._rules.planes(boards))
        return tf.where(tf.math.is_finite(outputs), outputs, 0.0)  # JSON has no NaN


def _in_chunks(
    predict: Callable[[Boards], tf.Tensor],
    boards: Boards,
    width: int,
    chunk: int,
    padding: int = _PADDING,
) -> tf.Tensor:
    """`predict(boards)`, `[batch, width]`, a bounded number of positions at a time."""
    total = tf.shape(boards.detail)[0]

    def predict_chunk(start: tf.Tensor, outputs: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        size = tf.minimum(total - start, chunk)
        padded = tf.where(size > 1, -(-size // padding) * padding, size)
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
