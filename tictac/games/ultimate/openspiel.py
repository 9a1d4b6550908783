"""Ultimate tic-tac-toe in OpenSpiel, where a free move is two actions: a board, and then a cell."""

from collections.abc import Callable
from typing import Any

from tictac.agents.openspiel import Bridge
from tictac.core.game import Position
from tictac.games.shared.grid import MOVE_AT, PLACE_OF


class UltimateBridge(Bridge):
    """The `openspiel` agent searches for each of the two actions."""

    @property
    def name(self) -> str:
        return "ultimate_tic_tac_toe"

    def apply(self, state: Any, move: int) -> None:
        board, cell = PLACE_OF[move]
        # After an action that names a board, the same player moves again.
        if state.child(state.legal_actions()[0]).current_player() == state.current_player():
            state.apply_action(board)
        state.apply_action(cell)

    def choose(self, position: Position, state: Any, search: Callable[[Any], int]) -> int:
        board = position.state.forced_board
        if board is None:
            board = search(state)
            state.apply_action(board)
        return int(MOVE_AT[board, search(state)])
