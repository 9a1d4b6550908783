"""The geometry of a 3x3 board, and of nine of them."""

from collections.abc import Sequence
from functools import cache

import numpy as np

LINES = ((0, 1, 2), (3, 4, 5), (6, 7, 8), (0, 3, 6), (1, 4, 7), (2, 5, 8), (0, 4, 8), (2, 4, 6))
BOARD_NAMES = (
    *("top-left", "top", "top-right"),
    *("left", "centre", "right"),
    *("bottom-left", "bottom", "bottom-right"),
)

MOVE_AT = np.arange(81).reshape(3, 3, 3, 3).swapaxes(1, 2).reshape(9, 9)
"""`MOVE_AT[board, cell]` is that cell's move on the 9x9 grid."""

PLACE_OF: tuple[tuple[int, int], ...] = tuple(divmod(int(at), 9) for at in MOVE_AT.argsort(None))
"""`PLACE_OF[move]` is its small board, and its cell on that board."""

CELLS_OF = np.arange(512)[:, None] >> np.arange(9) & 1
"""`CELLS_OF[bits]` spreads a 9-bit set of cells into nine zeros and ones."""

HAS_LINE = np.array([any(cells[list(line)].all() for line in LINES) for cells in CELLS_OF])
"""`HAS_LINE[bits]` is whether a 9-bit set of cells holds three in a row."""


def has_line(cells: Sequence[str | None], mark: str) -> bool:
    """Whether `mark` has three in a row among nine cells, or among nine small boards."""
    return any(cells[a] == cells[b] == cells[c] == mark for a, b, c in LINES)


@cache
def result(cells: str) -> str | None:
    """How a 3x3 board has ended: "x", "o", "draw", or None while it is open."""
    for mark in "XO":
        if has_line(cells, mark):
            return mark.lower()
    return None if "." in cells else "draw"
