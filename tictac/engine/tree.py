"""The engine's best-first search, which plays whole games and batches of boards."""

from typing import NamedTuple

import numpy as np

from tictac.engine import native
from tictac.engine.kernel import Kernel

TURN = np.dtype(
    [
        ("estimate", np.float32),  # the network's value of the position
        ("best", np.float32),  # the search's
        ("result", np.int8),  # ONGOING, but in a game's last turn
        ("is_explored", np.bool_),  # whether another move than the best was made
    ],
    align=True,
)
_ROOM_FOR_REUSE = 2**22


class Style(NamedTuple):
    """How self-play chooses its moves, and values its wins."""

    nodes: int
    fewest_opening_plies: int
    most_opening_plies: int
    epsilon: float
    length_scaling: float


class Tree:
    """The memory of one search at a time, with room to follow much of a game at `nodes` a move."""

    def __init__(self, kernel: Kernel, nodes: int) -> None:
        self._kernel, room = kernel, nodes + 256
        capacity = max(2 * room, min(kernel.game.move_count * room, _ROOM_FOR_REUSE))
        self._memory = native.allocate(kernel.library.tt_tree_size(capacity))
        kernel.library.tt_set_tree(self._memory, capacity)

    def move_each(self, network: np.ndarray, boards: np.ndarray, nodes: int) -> np.ndarray:
        """The boards after the best move on each."""
        boards = np.array(boards, self._kernel.board_dtype)
        self._kernel.library.tt_move_each(self._memory, network, boards, len(boards), nodes)
        return boards

    def self_play(
        self, network: np.ndarray, games: int, style: Style, seed: int
    ) -> tuple[np.ndarray, np.ndarray]:
        """The board and the `TURN` of every ply of some games, one game after the other."""
        kernel, room = self._kernel, games * self._kernel.game.move_count
        start = kernel.pack([kernel.game.start()])
        packed = np.array([tuple(style)], "i4,i4,i4,f4,f4")
        boards, turns = np.empty(room, kernel.board_dtype), np.zeros(room, TURN)
        count = kernel.library.tt_self_play(
            self._memory, network, start, packed, seed, games, boards, turns
        )
        return boards[:count], turns[:count]
