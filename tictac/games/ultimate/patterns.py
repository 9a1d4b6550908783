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


def _prospects(own: np.ndarray, other: np.ndarray) -> np.ndarray:
    """What one player can hope for on open boards, given both players' cells as `[boards, 9]`.

    These are the cells that would complete a line, and whether there are any; the same for the
    cells that would threaten to; and whether every line is blocked.
    """
    lines = np.eye(9, dtype=int)[list(LINES)].sum(axis=1)
    is_live = other @ lines.T == 0
    columns = []
    for marks in (2, 1):
        cells = (is_live & (own @ lines.T == marks)) @ lines.astype(bool) & ~own
        columns += [cells, cells.any(axis=1)]
    return np.column_stack([*columns, ~is_live.any(axis=1)])


_MINE, _THEIRS = _DIGITS[_OPEN] == 1, _DIGITS[_OPEN] == 2

FEATURES = np.zeros((PATTERN_COUNT, 63), np.float32)
"""What the network is told of each pattern.

The plain features are my cells, their cells, and won, lost or drawn. Each player's prospects
follow: a network can work them out for itself, but is slow to.
"""
FEATURES[:WON, :18] = np.hstack([_MINE, _THEIRS])
FEATURES[WON:, 18:21] = np.eye(3)
FEATURES[:WON, 21:] = np.hstack([_prospects(_MINE, _THEIRS), _prospects(_THEIRS, _MINE)])
