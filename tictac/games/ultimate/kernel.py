"""What Python must know of `kernel.c`."""

from itertools import pairwise
from typing import Any

import numpy as np

from tictac.core.game import Position
from tictac.engine.kernel import HEAD_SHAPES, LANES, Kernel, Weights
from tictac.games.ultimate.patterns import CENTRE

FEATURES, EMBEDDING, MOST_WIDTH = 103, 32, 500
FIRST_ENCODER = (63, 64, 64)
"""The encoder of the networks that were saved before it had a width."""


def encoder_of(weights: Weights) -> tuple[int, ...]:
    """How many features a network's encoder takes, and how many units each of its layers has."""
    if "encoder_2.bias" in weights:
        return FIRST_ENCODER
    return FEATURES, int(np.clip(np.size(weights.get("encoder_1.bias", ())), 1, MOST_WIDTH))


def centre_for(encoder: tuple[int, ...]) -> np.ndarray:
    """What an encoder takes off its features."""
    return np.zeros(encoder[0], np.float32) if encoder == FIRST_ENCODER else CENTRE


def layers_with(encoder: tuple[int, ...]) -> dict[str, tuple[int, int]]:
    """The dense layers before the head."""
    return {
        **{f"encoder_{number}": shape for number, shape in enumerate(pairwise(encoder), 1)},
        "embedding": (encoder[-1], EMBEDDING),
        "lanes": (10 * EMBEDDING + 10, LANES),  # ten embeddings, and which board is to be played in
    }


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
    perft_depth, most_width = 7, MOST_WIDTH

    @property
    def parameters(self) -> list[int]:
        rules: Any = self.game.rules
        return [rules.counts_boards]

    def weight_shapes(self, weights: Weights) -> dict[str, tuple[int, ...]]:
        shapes: dict[str, tuple[int, ...]] = {}
        for layer, shape in layers_with(encoder_of(weights)).items():
            shapes |= {f"{layer}.kernel": shape, f"{layer}.bias": shape[1:]}
        return shapes | HEAD_SHAPES

    def tensors(self, weights: Weights) -> list[np.ndarray]:
        """The encoder's sizes come first. Its bias takes the centre off the features."""
        encoder = encoder_of(weights)
        kernel, bias, *rest = super().tensors(weights)
        with np.errstate(invalid="ignore"):  # the engine refuses what is not a number
            bias = bias - centre_for(encoder).astype(float) @ weights["encoder_1.kernel"]
        return [np.array([*encoder, 0][:3]), kernel, bias, *rest]

    def bench_positions(self) -> list[Position]:
        openings = ("e5", "e5 d4 b2", "a1 b2 e5 f4", "d3 b9 e9 d7 c1", "h3 d7 a1 b3 f7 h2")
        return list(map(self.game.parse, openings))

    def detail(self, position: Position) -> int:
        return -1 if position.state.forced_board is None else position.state.forced_board
