"""Every move of some positions, with the pattern network's static evaluation, inside the graph.

An op costs more than its arithmetic at these sizes, so this uses as few as it can.
"""

import uuid
from typing import ClassVar, NamedTuple

import keras
import numpy as np
import tensorflow as tf

from tictac.core.scoring import MAX_ESTIMATE
from tictac.engine.kernel import LANES
from tictac.exports.saved_model.rules import Boards, Moves, Successors
from tictac.games.shared.grid import CELLS_OF, HAS_LINE, MOVE_AT
from tictac.games.ultimate.network import PatternValue, with_turn
from tictac.games.ultimate.patterns import LOST, PATTERN, PATTERN_COUNT, TERNARY, WON
from tictac.networks import pattern

_POWERS = (3 ** np.arange(9)).astype(np.int32)
_MARKS = (np.eye(9, dtype=np.int32)[:, None] * _POWERS[:, None]).reshape(81, 9)
"""What a mark at `9 * board + cell` adds to the nine codes."""
_EMPTY_CELLS = ((np.arange(3**9)[:, None] // _POWERS % 3 == 0) @ 2 ** np.arange(9)).astype(np.int16)
"""By code, as a 9-bit set."""


class Positions(NamedTuple):
    """Positions from the mover's side, in the form that is cheapest to play on."""

    mine: tf.Tensor
    """The code of each small board: int32 `[positions, 9]`."""
    theirs: tf.Tensor
    """The same boards, from the opponent's side."""
    playable: tf.Tensor
    """bool `[positions, 9]`"""


class FoldedRows(tf.saved_model.experimental.TrackableResource):
    """`PatternValue.fold`, worked out when the model loads: saved, it would take 57 MB."""

    def __init__(self, body: PatternValue) -> None:
        self._fold, self._name = body.fold, f"folded_rows_{uuid.uuid4().hex}"
        super().__init__()
        _ = self.resource_handle  # made now, or it would belong to the first graph that uses it

    def _create_resource(self) -> tf.Tensor:
        shape = [10 * PATTERN_COUNT + 10, LANES]
        return tf.raw_ops.VarHandleOp(dtype=tf.float32, shape=shape, shared_name=self._name)

    def _initialize(self) -> None:
        tf.raw_ops.AssignVariableOp(resource=self.resource_handle, value=self._fold())

    def release(self) -> None:
        """Frees the rows in this process.

        It is not `_destroy_resource`, which would be saved, and would then break the signatures of
        whoever keeps those and lets the loaded model go.
        """
        tf.raw_ops.DestroyResourceOp(resource=self.resource_handle)

    def sum(self, inputs: tf.Tensor) -> tf.Tensor:
        """The lanes' sums for what `with_turn` returns, followed by up to 31 rows of zeros.

        oneDNN builds and keeps code for each size of matrix, so let there be few sizes.
        """
        rows = tf.raw_ops.ReadVariableOp(resource=self.resource_handle, dtype=tf.float32)
        picked = tf.reshape(inputs + PATTERN_COUNT * np.arange(11, dtype=np.int32), [-1])
        count = (tf.shape(inputs)[0] + 31) // 32 * 32
        owners = tf.range(tf.size(picked)) // 11
        sums = tf.sparse.segment_sum(rows, picked, owners, num_segments=count)
        return tf.ensure_shape(sums, [None, LANES])


class UltimateSuccessors(Successors):
    """A move's place is `9 * board + cell`."""

    sizes: ClassVar = Successors.sizes | {5: (16, 48)}

    def __init__(self, counts_boards: bool, network: keras.Model) -> None:
        self._counts_boards, self._body = counts_boards, pattern.body(network)
        self.rows = FoldedRows(self._body)
        self.resources = (self.rows,)

    def convert(self, boards: Boards) -> Positions:
        mine, theirs = (tf.gather(TERNARY.astype(np.int32), each) for each in boards[:2])
        return Positions(mine + 2 * theirs, theirs + 2 * mine, boards.playable)

    def trust(self, plies: tf.Tensor) -> tf.Tensor:
        """It halves in every ten plies of the middle game."""
        return 0.5 ** ((tf.clip_by_value(plies, 10, 55) - 27) / 10)

    def move_at(self, place: tf.Tensor) -> tf.Tensor:
        return tf.gather(MOVE_AT.ravel().astype(np.int32), place)

    def play(self, positions: Positions, place: tf.Tensor) -> Positions:
        mark = tf.gather(_MARKS, place)
        mine = positions.theirs + 2 * mark
        return Positions(mine, positions.mine + mark, _playable(_patterns(mine), place))

    def moves(self, positions: Positions) -> Moves:
        empty = tf.gather(_EMPTY_CELLS, positions.mine) * tf.cast(positions.playable, tf.int16)
        legal = tf.reshape(tf.gather(CELLS_OF > 0, tf.cast(empty, tf.int32)), [-1])
        index = tf.cast(tf.reshape(tf.where(legal), [-1]), tf.int32)
        origin, place = index // 81, index % 81

        # From here on, all is from the side of the player who is to reply.
        patterns = _patterns(tf.gather(positions.theirs, origin) + tf.gather(2 * _MARKS, place))
        playable = _playable(patterns, place)
        lost = tf.cast(patterns == LOST, tf.int32)
        has_lost = tf.gather(HAS_LINE, tf.reduce_sum(lost * 2 ** np.arange(9, dtype=np.int32), 1))
        over, result = has_lost | ~tf.reduce_any(playable, axis=1), tf.cast(has_lost, tf.float32)
        if self._counts_boards:
            lead = tf.reduce_sum(lost - tf.cast(patterns == WON, tf.int32), 1)
            result += (1 - result) * tf.cast(tf.sign(lead), tf.float32)
        values = self._body.head(self.rows.sum(with_turn(patterns, playable)))[: tf.size(place), 0]
        score = tf.where(over, result, -tf.clip_by_value(values, -MAX_ESTIMATE, MAX_ESTIMATE))
        return Moves(origin, place, score, over)


def _patterns(codes: tf.Tensor) -> tf.Tensor:
    return tf.cast(tf.gather(PATTERN, codes), tf.int32)


def _playable(patterns: tf.Tensor, place: tf.Tensor) -> tf.Tensor:
    """The boards in which the reply to a move may be made."""
    is_open = patterns < WON
    sent_to = is_open & tf.gather(np.tile(np.eye(9, dtype=bool), (9, 1)), place)
    return sent_to | (is_open & ~tf.reduce_any(sent_to, axis=1, keepdims=True))
