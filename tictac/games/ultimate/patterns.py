"""The 11,096 patterns of a small board, numbered once for the network and the engine.

A pattern is seen from one player's side. Every open board has its own; a closed board is only
won, lost or drawn, since its cells no longer matter.
"""

import numpy as np

from tictac.games.shared.grid import CELLS_OF, HAS_LINE, LINES

TERNARY = (CELLS_OF @ 3 ** np.arange(9)).astype(np.int16)
"""A board's code is `TERNARY[mine] + 2 * TERNARY[theirs]`, given two 9-bit sets of cells."""

_DIGITS = np.arange(3**9)[:, None] // 3 ** np.arange(9) % 3
_WON, _LOST = (HAS_LINE[(digit == _DIGITS) @ 2 ** np.arange(9)] for digit in (1, 2))
_OPEN = ~_WON & ~_LOST & (_DIGITS == 0).any(axis=1)

EMPTY = 0
WON, LOST, DRAWN = (int(_OPEN.sum()) + offset for offset in range(3))
PATTERN_COUNT = DRAWN + 1
ANY_BOARD = 9
"""Stands for the board to play in when there is a choice of boards."""

PATTERN = np.select([_OPEN, _WON, _LOST], [_OPEN.cumsum() - 1, WON, LOST], DRAWN).astype(np.int16)
"""The pattern of each code."""

_LINES = np.eye(9, dtype=int)[list(LINES)].sum(axis=1)
_IS_EMPTY, _MINE, _THEIRS = (_DIGITS[_OPEN] == digit for digit in range(3))
_AFTER = np.flatnonzero(_OPEN)[:, None] + np.multiply.outer([1, 2], _IS_EMPTY * 3 ** np.arange(9))
"""The code of an open board once I, or they, have taken a cell: `[2, boards, 9]`."""


def _lines_with(marks: int, own: np.ndarray, other: np.ndarray) -> np.ndarray:
    """Which lines hold this many of one player's cells, and none of the other's."""
    return (own @ _LINES.T == marks) & (other @ _LINES.T == 0)


def _prospects(own: np.ndarray, other: np.ndarray) -> np.ndarray:
    """What one player can hope for on open boards, given both players' cells as `[boards, 9]`.

    These are the cells that would complete a line, and whether there are any; the same for the
    cells that would threaten to; and whether every line is blocked.
    """
    columns = []
    for marks in (2, 1):
        cells = (_lines_with(marks, own, other) @ _LINES > 0) & _IS_EMPTY
        columns += [cells, cells.any(axis=1)]
    return np.column_stack([*columns, (other @ _LINES.T > 0).all(axis=1)])


def _odds(has_won: np.ndarray) -> np.ndarray:
    """By code, a player's chance to win a board whose cells go to either player at random.

    It is in 255ths, and each step is rounded, so that C can find the same numbers.
    """
    odds, choices = 255 * has_won, 2 * _IS_EMPTY.sum(axis=1)
    for _ in range(9):
        odds[_OPEN] = (odds[_AFTER] * _IS_EMPTY).sum(axis=(0, 2)) // choices
    return odds


def _outlook(own: np.ndarray, other: np.ndarray, odds: np.ndarray) -> np.ndarray:
    """More of what one player can hope for on open boards, in the units of `FEATURES`.

    These are the cells that would make two threats; whether there are two already; the player's
    `odds`; and how far they hang on who takes each cell.
    """
    forks = _lines_with(1, own, other) @ _LINES >= 2
    has_two = ((_lines_with(2, own, other) @ _LINES > 0) & _IS_EMPTY).sum(axis=1) >= 2
    swings = abs(odds[_AFTER[0]] - odds[_AFTER[1]])
    return np.column_stack([ONE * (forks & _IS_EMPTY), ONE * has_two, odds[_OPEN], swings])


ONE = 128
FEATURES = np.zeros((PATTERN_COUNT, 103), np.uint8)
"""What the network is told of each pattern, in units of `1 / ONE`.

The plain features are my cells, their cells, and won, lost or drawn. Each player's prospects and
outlook follow: a network can work them out for itself, but is slow to.
"""
FEATURES[:WON, :18] = ONE * np.hstack([_MINE, _THEIRS])
FEATURES[WON:, 18:21] = ONE * np.eye(3)
FEATURES[:WON, 21:63] = ONE * np.hstack([_prospects(_MINE, _THEIRS), _prospects(_THEIRS, _MINE)])
FEATURES[:WON, 63:83] = _outlook(_MINE, _THEIRS, _odds(_WON))
FEATURES[:WON, 83:] = _outlook(_THEIRS, _MINE, _odds(_LOST))

_MARKS = FEATURES[:, :18].sum(axis=1, dtype=int) // ONE
SHARES = (9 - _MARKS) / 45 / np.bincount(_MARKS)[_MARKS]
"""Roughly how often a game has each pattern: the more marks, the more rarely."""
CENTRE = (SHARES @ FEATURES / ONE).astype(np.float32)
"""The mean of the features. A network learns faster if this is taken off them."""
