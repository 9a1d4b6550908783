"""Boards of marks inside a SavedModel: their text, and the rules of k in a row.

A bad row must not cost the others their answers, so none may fail an op or swell a tensor. A row
is first measured and matched against the grammar, and one that fails is swapped for the empty
board before anything else reads it.
"""

from abc import abstractmethod
from typing import Any, TypeAlias

import tensorflow as tf

from tictac.core.game import Game
from tictac.core.notation import MAX_BYTES
from tictac.exports.saved_model.rules import Boards, Parsed, TensorRules, count, first_fault
from tictac.games.shared.marks import windows
from tictac.games.shared.notation import SEPARATOR, START

Checks: TypeAlias = list[tuple[tf.Tensor, str]]
"""Which rows fail a check, and its cause."""

MARKS_DO_NOT_FIT = "the marks do not fit the player to move"
BOTH_HAVE_A_LINE = "both players have a line on one board"


class MarkTensors(TensorRules):
    """Reads and writes positions as `MarkNotation` does, except that it takes no list of moves."""

    def __init__(self, game: Game) -> None:
        super().__init__(game)
        self.rules: Any = game.rules
        self._notation: Any = game.notation

    @abstractmethod
    def to_sets(self, flags: tf.Tensor) -> tf.Tensor:
        """From a flag for each cell, `[batch, cells]`, to a set of cells for each group."""

    @abstractmethod
    def to_flags(self, sets: tf.Tensor) -> tf.Tensor:
        """The inverse of `to_sets`."""

    @abstractmethod
    def has_won(self, marks: tf.Tensor) -> tf.Tensor:
        """Whether these marks have the line that ends the game."""

    @abstractmethod
    def set_up(
        self, mine: tf.Tensor, theirs: tf.Tensor, letter: tf.Tensor
    ) -> tuple[Boards, Checks]:
        """The boards of some marks and the letter after the player, and the game's checks."""

    def parse(self, text: tf.Tensor) -> Parsed:
        size = self.game.move_count
        too_long = tf.strings.length(text) > MAX_BYTES
        text = tf.where(too_long, "start", text)
        has_cells = tf.strings.regex_full_match(text, self._notation.grammar)
        malformed = ~has_cells & ~tf.strings.regex_full_match(text, START)
        text = tf.where(has_cells, text, "." * size)
        text = tf.strings.lower(tf.strings.regex_replace(text, f"{SEPARATOR}+", ""))
        letters = tf.cast(tf.io.decode_raw(text, tf.uint8, fixed_length=size + 2), tf.int32)
        letters = tf.reshape(letters, [-1, size + 2])

        x_cells, o_cells = (letters[:, :size] == ord(mark) for mark in "xo")
        xs, os, lead = self.to_sets(x_cells), self.to_sets(o_cells), count(x_cells) - count(o_cells)
        x_by_default = (lead < 0) | ((lead == 0) & ~self.has_won(xs))
        x_to_move = tf.where(letters[:, size] == 0, x_by_default, letters[:, size] == ord("x"))
        mine, theirs = (tf.where(x_to_move[:, None], *pair) for pair in ((xs, os), (os, xs)))
        boards, own_checks = self.set_up(mine, theirs, letters[:, size + 1])

        deficit = tf.where(x_to_move, -lead, lead)
        misfit = (lead == 0) != x_to_move if self.rules.x_starts else False
        fault = first_fault(
            (too_long, "longer than 64 KB"),
            (malformed, "not a position"),
            ((deficit < 0) | (deficit > 1) | misfit, MARKS_DO_NOT_FIT),
            *own_checks,
            (self.has_won(mine), "the player to move has already won"),
        )
        return Parsed(boards, x_to_move, fault)

    def write(self, boards: Boards, x_to_move: tf.Tensor) -> tf.Tensor:
        my_mark, their_mark = (tf.where(x_to_move, *marks)[:, None] for marks in ("XO", "OX"))
        cells = tf.where(self.to_flags(boards.theirs), their_mark, ".")
        cells = tf.where(self.to_flags(boards.mine), my_mark, cells)
        grid = tf.reshape(cells, [-1, self.rules.rows, self.rules.columns])
        rows = tf.strings.reduce_join(tf.strings.reduce_join(grid, axis=2), axis=1, separator="/")
        return tf.strings.join([rows, tf.where(x_to_move, "x", "o")], " ")

    def plies(self, boards: Boards) -> tf.Tensor:
        return count(self.to_flags(boards.mine + boards.theirs))

    def plane_flags(self, boards: Boards) -> list[tf.Tensor]:
        """Each plane, as `[batch, cells]`."""
        return [self.to_flags(boards.mine), self.to_flags(boards.theirs), self.legal(boards)]

    def planes(self, boards: Boards) -> tf.Tensor:
        stacked = tf.cast(tf.stack(self.plane_flags(boards), axis=-1), tf.float32)
        return tf.reshape(stacked, [-1, *self.game.plane_shape])


class KInARowTensors(MarkTensors):
    """A line of `k` marks wins. Each cell is a group of its own."""

    def __init__(self, game: Game) -> None:
        super().__init__(game)
        self.group_count = game.move_count

    def available(self, taken: tf.Tensor) -> tf.Tensor:
        """The cells that a mark can go in, given those that have one."""
        return ~taken

    def to_sets(self, flags: tf.Tensor) -> tf.Tensor:
        return tf.cast(flags, tf.int32)

    def to_flags(self, sets: tf.Tensor) -> tf.Tensor:
        return sets > 0

    def has_won(self, marks: tf.Tensor) -> tf.Tensor:
        runs = windows(self.rules.rows, self.rules.columns, self.rules.k)
        members = tf.reduce_sum(tf.one_hot(runs, self.game.move_count), axis=1)
        lengths = tf.matmul(tf.cast(marks, tf.float32), members, transpose_b=True)
        return tf.reduce_max(lengths, axis=1) == self.rules.k

    def set_up(
        self, mine: tf.Tensor, theirs: tf.Tensor, letter: tf.Tensor
    ) -> tuple[Boards, Checks]:
        boards = self._settle(mine, theirs)
        return boards, [(self.has_won(mine) & (boards.result < 0), BOTH_HAVE_A_LINE)]

    def legal(self, boards: Boards) -> tf.Tensor:
        return boards.playable

    def play(self, boards: Boards, moves: tf.Tensor) -> Boards:
        mark = tf.one_hot(moves, self.group_count, dtype=tf.int32)
        return self._settle(boards.theirs, boards.mine + mark)

    def _settle(self, mine: tf.Tensor, theirs: tf.Tensor) -> Boards:
        lost = self.has_won(theirs)
        playable = self.available(mine + theirs > 0) & ~lost[:, None]
        return Boards(
            mine, theirs, tf.zeros_like(lost, tf.int32), playable, 0 - tf.cast(lost, tf.float32)
        )
