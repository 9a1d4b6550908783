"""Tic-tac-toe, explained to a player."""

from tictac.core.guide import Lesson, who
from tictac.games.shared.grid import complete_lines
from tictac.games.shared.marks import MarkGuide
from tictac.games.ttt.rules import State


class TicTacToeGuide(MarkGuide):
    """The guide to `ttt`."""

    title = "Tic-tac-toe"
    lessons = (
        Lesson("Take turns to put your mark in an empty cell.", "b2 a1"),
        Lesson("Three of your marks in a row win: across, down or diagonally.", "b2 b1 a1 c1 c3"),
        Lesson("A full board with no such row is a draw.", "b2 a1 c1 a3 a2 c2 b1 b3 c3"),
    )

    def ending(self, state: State, you: str) -> str:
        if state.outcome in ("x", "o"):
            return f"{who(state.outcome, you)} made three in a row."
        return "The board is full, and nobody has three in a row."

    def winning_lines(self, state: State) -> list[tuple[int, int]]:
        return [(first, last) for first, _, last in complete_lines(state.cells, ("X", "O"))]
