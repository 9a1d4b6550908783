"""What Python must know of `kernel.c`."""

from typing import Any

import numpy as np

from tictac.core.game import Position
from tictac.engine.kernel import HEAD_SHAPES, LANES, Kernel

FEATURES, ENCODER, EMBEDDING = 63, 64, 32
LAYERS = {
    "encoder_1": (FEATURES, ENCODER),
    "encoder_2": (ENCODER, ENCODER),
    "embedding": (ENCODER, EMBEDDING),
    "lanes": (10 * EMBEDDING + 10, LANES),  # ten embeddings, and which board is to be played in
}
"""The dense layers before the head."""


class UltimateKernel(Kernel):
    """For `ut3` and `ut3-count`."""

    name = "ultimate"
    board_dtype = np.dtype(
        [
            ("marks", np.uint16, (2, 9)),
            ("won", np.uint16, (2,)),
            ("closed", np.uint16),
            ("playable", np.uint16),
            ("plies", np.int8),
            ("result", np.int8),
            ("counts_boards", np.bool_),
        ],
        align=True,
    )
    perft_depth = 7

    @property
    def parameters(self) -> list[int]:
        rules: Any = self.game.rules
        return [rules.counts_boards]

    @property
    def weight_shapes(self) -> dict[str, tuple[int, ...]]:
        shapes: dict[str, tuple[int, ...]] = {}
        for layer, shape in LAYERS.items():
            shapes |= {f"{layer}.kernel": shape, f"{layer}.bias": shape[1:]}
        return shapes | HEAD_SHAPES

    def bench_positions(self) -> list[Position]:
        openings = ("e5", "e5 d4 b2", "a1 b2 e5 f4", "d3 b9 e9 d7 c1", "h3 d7 a1 b3 f7 h2")
        return list(map(self.game.parse, openings))

    def detail(self, position: Position) -> int:
        return -1 if position.state.forced_board is None else position.state.forced_board
