"""Tic-tac-toe. Either player may start."""

from tictac.games.shared.grid import has_line, result
from tictac.games.shared.marks import MarkRules, State, marked, opponent
from tictac.support.errors import PositionError


class TicTacToe(MarkRules):
    """Three in a row on one 3x3 board."""

    x_starts = False

    def __init__(self) -> None:
        super().__init__("ttt", rows=3, columns=3)

    def play(self, state: State, move: int) -> State:
        cells = marked(state.cells, move, state.turn)
        return State(cells, opponent(state.turn), result(cells))

    def set_up(self, cells: str, turn: str | None, detail: str | None) -> State:
        if turn is None:
            lead = cells.count("X") - cells.count("O")
            turn = "o" if lead > 0 or (lead == 0 and has_line(cells, "X")) else "x"
        self.check_counts(cells, turn)
        if has_line(cells, "X") and has_line(cells, "O"):
            raise PositionError("both players have a line")
        if has_line(cells, turn.upper()):
            raise PositionError(f"{turn.upper()} is to move but has already won")
        return State(cells, turn, result(cells))
