"""Positions as strings, inside the graph.

A bad row must not cost the others their answers, so none may fail an op or swell a tensor. A row
is first measured and matched against the grammar, and one that fails is swapped for the empty
board before anything else reads it.
"""

from typing import NamedTuple

import numpy as np
import tensorflow as tf

from tictac.games import notation
from tictac.games.ultimate.patterns import ANY_BOARD
from tictac.exports.saved_model.rules import Boards, Rules, closed, count, has_line

OK, GAME_OVER = "ok", "game over"


class Parsed(NamedTuple):
    """A batch of positions. An invalid row holds the empty board, or marks that do no harm."""

    boards: Boards
    x_to_move: tf.Tensor
    fault: tf.Tensor
    """`invalid: CAUSE`, or empty."""


def first_fault(*checks: tuple[tf.Tensor, str], earlier: tf.Tensor = "") -> tf.Tensor:
    """For each row `earlier` if it is not empty, else the cause of the first check that failed."""
    fault = tf.constant("")
    for failed, cause in reversed(checks):
        fault = tf.where(failed, f"invalid: {cause}", fault)
    return tf.where(tf.equal(earlier, ""), fault, earlier)


def parse(rules: Rules, text: tf.Tensor) -> Parsed:
    """Reads and checks positions, with the verdicts of `Game.parse`."""
    game, size = rules.game, rules.game.cell_count
    too_long = tf.strings.length(text) > notation.MAX_BYTES
    text = tf.where(too_long, "start", text)
    has_cells = tf.strings.regex_full_match(text, notation.grammar(game))
    malformed = ~has_cells & ~tf.strings.regex_full_match(text, notation.START)
    text = tf.where(has_cells, text, "." * size)
    text = tf.strings.lower(tf.strings.regex_replace(text, f"{notation.SEPARATOR}+", ""))
    letters = tf.cast(tf.io.decode_raw(text, tf.uint8, fixed_length=size + 2), tf.int32)
    letters = tf.reshape(letters, [-1, size + 2])
    x_cells, o_cells = (letters[:, :size] == ord(mark) for mark in "xo")
    turn, board = letters[:, size], letters[:, size + 1]

    xs, os = rules.to_sets(x_cells), rules.to_sets(o_cells)
    lead, is_empty = count(x_cells) - count(o_cells), count(x_cells | o_cells) == 0
    x_by_default = (lead < 0) | ((lead == 0) & ~rules.has_won(xs))
    x_to_move = tf.where(turn == 0, x_by_default, turn == ord("x"))
    mine, theirs = (tf.where(x_to_move[:, None], *pair) for pair in ((xs, os), (os, xs)))
    named = tf.where(board > ord("0"), board - ord("1"), ANY_BOARD)
    boards = rules.settle(mine, theirs, named)

    deficit = tf.where(x_to_move, -lead, lead)
    checks = [(too_long, "longer than 64 KB"), (malformed, "not a position")]
    if rules.board_count > 1:
        checks.append(((board == 0) & ~is_empty, "the player and the board are needed"))
        checks.append(((lead == 0) != x_to_move, "the marks do not fit the player to move"))
    checks += [
        ((deficit < 0) | (deficit > 1), "the marks do not fit the player to move"),
        (count(has_line(mine) & has_line(theirs)) > 0, "both players have a line on one board"),
        (rules.has_won(mine), "the player to move has already won"),
    ]
    if rules.board_count > 1:
        checks += _sending_checks(boards, named, is_empty)
    return Parsed(boards, x_to_move, first_fault(*checks))


def _sending_checks(
    boards: Boards, named: tf.Tensor, is_empty: tf.Tensor
) -> list[tuple[tf.Tensor, str]]:
    """Whether some last move can have sent the mover to the named board."""
    their_cells = tf.bitwise.bitwise_and(
        boards.theirs[:, :, None], 1 << np.arange(9, dtype=np.int32)
    )
    targets = tf.reduce_any(their_cells > 0, axis=1)
    is_free = named == ANY_BOARD
    wanted = tf.where(is_free[:, None], closed(boards.mine, boards.theirs), boards.playable)
    unreachable = (count(targets & wanted) == 0) & ~(is_free & is_empty)
    return [
        (~boards.over & (boards.forced != named), "the board to play in is closed"),
        (~boards.over & unreachable, "no last move sends to that board"),
    ]


def write(rules: Rules, boards: Boards, x_to_move: tf.Tensor) -> tf.Tensor:
    """What `str(position)` returns."""
    side = rules.game.side
    my_mark, their_mark = (tf.where(x_to_move, *marks)[:, None] for marks in ("XO", "OX"))
    cells = tf.where(rules.to_flags(boards.theirs), their_mark, ".")
    cells = tf.where(rules.to_flags(boards.mine), my_mark, cells)
    rows = tf.strings.reduce_join(tf.reshape(cells, [-1, side, side]), axis=2)
    fields = [tf.strings.reduce_join(rows, axis=1, separator="/"), tf.where(x_to_move, "x", "o")]
    if rules.board_count > 1:
        fields.append(tf.gather(list("123456789-"), boards.forced))
    return tf.strings.join(fields, " ")


def outcome(boards: Boards, x_to_move: tf.Tensor) -> tf.Tensor:
    """`x`, `o`, `draw`, or empty."""
    winner = tf.where((boards.result > 0) == x_to_move, "x", "o")
    return tf.where(boards.over, tf.where(boards.result == 0, "draw", winner), "")
