"""Tic-tac-toe, explained to a player."""

from tictac.core.game import Position
from tictac.games.shared.grid import complete_lines
from tictac.core.guide import Guide, Layout, Lesson, who


class TicTacToeGuide(Guide[Position]):
    """The guide to `ttt`."""

    title = "Tic-tac-toe"
    layout = Layout(rows=list("123"), columns=list("abc"), groups=[list(range(9))])
    lessons = (
        Lesson("Take turns to put your mark in an empty cell.", "b2 a1"),
        Lesson("Three of your marks in a row win: across, down or diagonally.", "b2 b1 a1 c1 c3"),
        Lesson("A full board with no such row is a draw.", "b2 a1 c1 a3 a2 c2 b1 b3 c3"),
    )

    def ending(self, position: Position, you: str) -> str:
        if position.outcome in ("x", "o"):
            return f"{who(position.outcome, you)} made three in a row."
        return "The board is full, and nobody has three in a row."

    def winning_lines(self, position: Position) -> list[tuple[int, int]]:
        return [(first, last) for first, _, last in complete_lines(position.cells, ("X", "O"))]
