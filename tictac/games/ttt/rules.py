"""Tic-tac-toe. Either player may start."""

from typing import Self

from tictac.errors import PositionError
from tictac.core.game import Game, Position, check_marks
from tictac.games.shared.grid import has_line, opponent, result
from tictac.games.ttt.guide import TicTacToeGuide


class TicTacToePosition(Position):
    """A position of `ttt`."""

    @property
    def outcome(self) -> str | None:
        return result(self.cells)

    def legal_moves(self) -> list[int]:
        return [] if self.outcome else [move for move, cell in enumerate(self.cells) if cell == "."]

    def _after(self, move: int, cells: str, history: tuple[int, ...] | None) -> Self:
        return type(self)(self.game, cells, opponent(self.turn), history=history)


class TicTacToe(Game):
    """Three in a row on one 3x3 board."""

    side = 3
    plane_count = 3
    opening_plies = 2
    temperatures = (0.45, 0.28, 0.2, 0.15)

    def start(self) -> Position:
        return self._set_up("." * 9, "x", None)

    def guide(self) -> TicTacToeGuide:
        return TicTacToeGuide()

    def _set_up(self, cells: str, turn: str | None, board: str | None) -> Position:
        if turn is None:
            lead = cells.count("X") - cells.count("O")
            turn = "o" if lead > 0 or (lead == 0 and has_line(cells, "X")) else "x"
        check_marks(cells, turn)
        if has_line(cells, "X") and has_line(cells, "O"):
            raise PositionError("both players have a line")
        if has_line(cells, turn.upper()):
            raise PositionError(f"{turn.upper()} is to move but has already won")
        return TicTacToePosition(self, cells, turn, history=None if cells.strip(".") else ())
