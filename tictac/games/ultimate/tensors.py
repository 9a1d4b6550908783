"""Ultimate tic-tac-toe inside a SavedModel. A group is a small board, as a 9-bit set of cells."""

import keras
import numpy as np
import tensorflow as tf

from tictac.exports.saved_model.rules import Boards, Successors, count
from tictac.games.shared.grid import CELLS_OF, HAS_LINE, MOVE_AT
from tictac.games.shared.tensors import BOTH_HAVE_A_LINE, Checks, MarkTensors
from tictac.games.ultimate.network import with_turn
from tictac.games.ultimate.patterns import ANY_BOARD, PATTERN, TERNARY
from tictac.games.ultimate.successors import UltimateSuccessors
from tictac.networks import pattern

_FULL = 0b111_111_111
_BITS = (1 << np.arange(9)).astype(np.int32)
_PLACE_OF = MOVE_AT.argsort(None).astype(np.int32)


class UltimateTensors(MarkTensors):
    """The `detail` of a board is the small board to play in, or `ANY_BOARD`."""

    group_count = 9

    def to_sets(self, flags: tf.Tensor) -> tf.Tensor:
        return tf.reduce_sum(tf.gather(tf.cast(flags, tf.int32), MOVE_AT, axis=1) * _BITS, 2)

    def to_flags(self, sets: tf.Tensor) -> tf.Tensor:
        return tf.gather(tf.reshape(tf.gather(CELLS_OF > 0, sets), [-1, 81]), _PLACE_OF, axis=1)

    def has_won(self, marks: tf.Tensor) -> tf.Tensor:
        return _has_line(tf.reduce_sum(tf.cast(_has_line(marks), tf.int32) * _BITS, axis=1))

    def set_up(
        self, mine: tf.Tensor, theirs: tf.Tensor, letter: tf.Tensor
    ) -> tuple[Boards, Checks]:
        named = tf.where(letter > ord("0"), letter - ord("1"), ANY_BOARD)
        boards, is_empty = self._settle(mine, theirs, named), count(mine + theirs > 0) == 0
        # Some last move must have sent the mover to the named board.
        targets = tf.reduce_any(tf.bitwise.bitwise_and(theirs[:, :, None], _BITS) > 0, axis=1)
        is_free = named == ANY_BOARD
        wanted = tf.where(is_free[:, None], _closed(mine, theirs), boards.playable)
        unreachable = (count(targets & wanted) == 0) & ~(is_free & is_empty)
        return boards, [
            ((letter == 0) & ~is_empty, "the player and the board are needed"),
            (count(_has_line(mine) & _has_line(theirs)) > 0, BOTH_HAVE_A_LINE),
            (~boards.over & (boards.detail != named), "the board to play in is closed"),
            (~boards.over & unreachable, "no last move sends to that board"),
        ]

    def write(self, boards: Boards, x_to_move: tf.Tensor) -> tf.Tensor:
        board = tf.gather(list("123456789-"), boards.detail)
        return tf.strings.join([super().write(boards, x_to_move), board], " ")

    def legal(self, boards: Boards) -> tf.Tensor:
        return self.to_flags(tf.where(boards.playable, _FULL - boards.mine - boards.theirs, 0))

    def play(self, boards: Boards, moves: tf.Tensor) -> Boards:
        place = tf.gather(_PLACE_OF, moves)
        board, cell = place // 9, place % 9
        mark = tf.one_hot(board, 9, dtype=tf.int32) * tf.gather(_BITS, cell)[:, None]
        return self._settle(boards.theirs, boards.mine + mark, cell)

    def plane_flags(self, boards: Boards) -> list[tf.Tensor]:
        won, lost = _has_line(boards.mine), _has_line(boards.theirs)
        drawn = _closed(boards.mine, boards.theirs) & ~won & ~lost
        ends = [tf.gather(each, _PLACE_OF // 9, axis=1) for each in (won, lost, drawn)]
        return super().plane_flags(boards) + ends

    def pattern_values(self, network: keras.Model, boards: Boards) -> tf.Tensor:
        ternary = TERNARY.astype(np.int32)
        codes = tf.gather(ternary, boards.mine) + 2 * tf.gather(ternary, boards.theirs)
        patterns = tf.cast(tf.gather(PATTERN, codes), tf.int32)
        return pattern.body(network)(with_turn(patterns, boards.playable))

    def quick_successors(self, network: keras.Model) -> Successors:
        return UltimateSuccessors(self.rules.counts_boards, network)

    def _settle(self, mine: tf.Tensor, theirs: tf.Tensor, sent_to: tf.Tensor) -> Boards:
        """Works out what follows from the marks and the board that the mover was sent to."""
        lost = self.has_won(theirs)
        available = ~_closed(mine, theirs) & ~lost[:, None]
        named = available & (sent_to[:, None] == np.arange(9, dtype=np.int32))
        is_forced = tf.reduce_any(named, axis=1)
        result = -tf.cast(lost, tf.int32)
        if self.rules.counts_boards:
            lead = tf.sign(count(_has_line(mine)) - count(_has_line(theirs)))
            result = tf.where(lost | tf.reduce_any(available, axis=1), result, lead)
        forced = tf.where(is_forced, sent_to, ANY_BOARD)
        playable = tf.where(is_forced[:, None], named, available)
        return Boards(mine, theirs, forced, playable, tf.cast(result, tf.float32))


def _has_line(cells: tf.Tensor) -> tf.Tensor:
    return tf.gather(HAS_LINE, cells)


def _closed(mine: tf.Tensor, theirs: tf.Tensor) -> tf.Tensor:
    return _has_line(mine) | _has_line(theirs) | (mine + theirs == _FULL)
