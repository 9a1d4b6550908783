"""The rules as tensors, for a batch of positions at once.

Tic-tac-toe is treated as an ultimate game with one small board, so one set of rules serves all.
"""

from typing import NamedTuple

import numpy as np
import tensorflow as tf

from tictac.core.game import Game
from tictac.games.shared.grid import CELLS_OF, HAS_LINE, MOVE_AT
from tictac.games.ultimate.patterns import ANY_BOARD

_FULL = 0b111_111_111
_BITS = (1 << np.arange(9)).astype(np.int32)


class Boards(NamedTuple):
    """Positions from the mover's side. Make them with `Rules.settle`."""

    mine: tf.Tensor
    """A 9-bit set of cells for each small board: int32 `[batch, boards]`, like `theirs`."""
    theirs: tf.Tensor
    forced: tf.Tensor
    """The small board to play in, or `ANY_BOARD`: int32 `[batch]`."""
    playable: tf.Tensor
    """bool `[batch, boards]`; none once the game is over."""
    result: tf.Tensor
    """For the mover of a finished game, 1, 0 or -1; else 0. float32 `[batch]`."""

    @property
    def over(self) -> tf.Tensor:
        """bool `[batch]`"""
        return ~tf.reduce_any(self.playable, axis=1)

    def take(self, rows: tf.Tensor) -> "Boards":
        """Some of the positions, by index."""
        return Boards(*(tf.gather(field, rows) for field in self))


def has_line(cells: tf.Tensor) -> tf.Tensor:
    """Whether each 9-bit set holds three in a row."""
    return tf.gather(HAS_LINE, cells)


def closed(mine: tf.Tensor, theirs: tf.Tensor) -> tf.Tensor:
    """Whether each small board is won or full."""
    return has_line(mine) | has_line(theirs) | (mine + theirs == _FULL)


def count(flags: tf.Tensor) -> tf.Tensor:
    """How many flags are set in each row."""
    return tf.reduce_sum(tf.cast(flags, tf.int32), axis=-1)


class Rules:
    """One game's rules. Cells and moves are in reading order, as everywhere."""

    def __init__(self, game: Game) -> None:
        self.game = game
        self.board_count = game.cell_count // 9
        self._move_at = MOVE_AT if self.board_count > 1 else np.arange(9)[None]
        self._place_of = self._move_at.argsort(None).astype(np.int32)

    def to_sets(self, flags: tf.Tensor) -> tf.Tensor:
        """From a flag per cell, `[batch, cells]`, to a 9-bit set per small board."""
        return tf.reduce_sum(tf.gather(tf.cast(flags, tf.int32), self._move_at, axis=1) * _BITS, 2)

    def to_flags(self, sets: tf.Tensor) -> tf.Tensor:
        """The inverse of `to_sets`."""
        by_board = tf.reshape(tf.gather(CELLS_OF > 0, sets), [-1, self.game.cell_count])
        return tf.gather(by_board, self._place_of, axis=1)

    def has_won(self, marks: tf.Tensor) -> tf.Tensor:
        """Whether these marks have the line that ends the game."""
        if self.board_count == 1:
            return has_line(marks[:, 0])
        return has_line(tf.reduce_sum(tf.cast(has_line(marks), tf.int32) * _BITS, axis=1))

    def settle(self, mine: tf.Tensor, theirs: tf.Tensor, sent_to: tf.Tensor) -> Boards:
        """Works out what follows from the marks and the board that the mover was sent to."""
        lost = self.has_won(theirs)
        available = ~closed(mine, theirs) & ~lost[:, None]
        named = available & (sent_to[:, None] == np.arange(self.board_count, dtype=np.int32))
        is_forced = tf.reduce_any(named, axis=1)
        result = -tf.cast(lost, tf.int32)
        if getattr(self.game, "counts_boards", False):
            lead = tf.sign(count(has_line(mine)) - count(has_line(theirs)))
            result = tf.where(lost | tf.reduce_any(available, axis=1), result, lead)
        return Boards(
            mine,
            theirs,
            tf.where(is_forced, sent_to, ANY_BOARD),
            tf.where(is_forced[:, None], named, available),
            tf.cast(result, tf.float32),
        )

    def legal(self, boards: Boards) -> tf.Tensor:
        """bool `[batch, cells]`"""
        return self.to_flags(tf.where(boards.playable, _FULL - boards.mine - boards.theirs, 0))

    def play(self, boards: Boards, moves: tf.Tensor) -> Boards:
        """The positions after one legal move each."""
        place = tf.gather(self._place_of, moves)
        board, cell = place // 9, place % 9
        mark = tf.one_hot(board, self.board_count, dtype=tf.int32) * tf.gather(_BITS, cell)[:, None]
        return self.settle(boards.theirs, boards.mine + mark, cell)

    def planes(self, boards: Boards) -> tf.Tensor:
        """What `Game.planes` returns."""
        planes = [self.to_flags(boards.mine), self.to_flags(boards.theirs), self.legal(boards)]
        if self.board_count > 1:
            won, lost = has_line(boards.mine), has_line(boards.theirs)
            drawn = closed(boards.mine, boards.theirs) & ~won & ~lost
            planes += [tf.gather(ends, self._place_of // 9, axis=1) for ends in (won, lost, drawn)]
        stacked = tf.cast(tf.stack(planes, axis=-1), tf.float32)
        return tf.reshape(stacked, [-1, *self.game.plane_shape])
