"""The patterns of a window, which is a straight run of k cells, numbered as the kernel has them.

A window's code has two bits for each cell: 0 if it is empty, 1 if it is mine, 2 if it is theirs
and, with gravity, 3 if a mark would fall there now. A window that both players have a mark in can
never be a line, so all of those are one pattern, 0.
"""

from functools import cache

import numpy as np


@cache
def patterns(k: int, has_gravity: bool) -> np.ndarray:
    """The pattern of each code."""
    digits = np.arange(4**k)[:, None] >> 2 * np.arange(k) & 3
    mine, theirs, playable = ((digits == digit).any(axis=1) for digit in (1, 2, 3))
    is_live = ~(mine & theirs) & (has_gravity | ~playable)
    return (is_live.cumsum() * is_live).astype(np.int32)
