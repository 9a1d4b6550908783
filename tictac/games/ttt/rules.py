"""Tic-tac-toe. Either player may start."""

from typing import NamedTuple

from tictac.games.shared.grid import has_line, result
from tictac.games.shared.marks import MarkRules, check_counts, marked, opponent
from tictac.support.errors import PositionError


class State(NamedTuple):
    """A position of `ttt`."""

    cells: str
    turn: str
    outcome: str | None


class TicTacToe(MarkRules):
    """Three in a row on one 3x3 board."""

    def __init__(self) -> None:
        super().__init__("ttt", rows=3, columns=3)

    def legal_moves(self, state: State) -> list[int]:
        return [move for move, cell in enumerate(state.cells) if cell == "."]

    def play(self, state: State, move: int) -> State:
        cells = marked(state.cells, move, state.turn)
        return State(cells, opponent(state.turn), result(cells))

    def set_up(self, cells: str, turn: str | None, detail: str | None) -> State:
        if turn is None:
            lead = cells.count("X") - cells.count("O")
            turn = "o" if lead > 0 or (lead == 0 and has_line(cells, "X")) else "x"
        check_counts(cells, turn, x_starts=False)
        if has_line(cells, "X") and has_line(cells, "O"):
            raise PositionError("both players have a line")
        if has_line(cells, turn.upper()):
            raise PositionError(f"{turn.upper()} is to move but has already won")
        return State(cells, turn, result(cells))
