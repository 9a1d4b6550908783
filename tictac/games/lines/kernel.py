"""What Python must know of `kernel.c`."""

import math
from typing import Any

import numpy as np

from tictac.engine.kernel import HEAD_SHAPES, LANES, Kernel, Weights
from tictac.games.lines.patterns import patterns
from tictac.games.shared.marks import windows

EMBEDDING, POOLED = 8, 16
_PERFT_SEQUENCES = 5e7


def own_shapes(rows: int, columns: int, k: int, has_gravity: bool) -> dict[str, tuple[int, int]]:
    """The shapes of the pattern network's matrices, before its head."""
    count, heights = int(patterns(k, has_gravity).max()) + 1, has_gravity * columns * (rows + 1)
    inputs = len(windows(rows, columns, k)) * EMBEDDING + POOLED + heights + 2
    return {
        "table": (count, EMBEDDING),
        "pooled_table": (count, POOLED),
        "lanes.kernel": (inputs, LANES),
    }


class LinesKernel(Kernel):
    """The one kernel of all the line games."""

    name = "lines"
    board_dtype = np.dtype(
        [
            ("marks", np.uint64, (2, 4)),
            ("plies", np.uint8),
            ("result", np.int8),
            ("unused", "u1", 6),
        ]
    )

    @property
    def perft_depth(self) -> int:  # type: ignore[override]
        return int(math.log(_PERFT_SEQUENCES, len(self.game.start().legal_moves())))

    @property
    def parameters(self) -> list[int]:
        rules: Any = self.game.rules
        return [rules.rows, rules.columns, rules.k, rules.has_gravity]

    def weight_shapes(self, weights: Weights) -> dict[str, tuple[int, ...]]:
        rows, columns, k, gravity = self.parameters
        return {
            **own_shapes(rows, columns, k, bool(gravity)),
            "lanes.bias": (LANES,),
            **HEAD_SHAPES,
        }
