"""Tic-tac-toe, explained to a player."""

from tictac.core.guide import Lesson
from tictac.games.shared.guide import MarkGuide


class TicTacToeGuide(MarkGuide):
    """The guide to `ttt`."""

    title = "Tic-tac-toe"
    lessons = (
        Lesson("Take turns to put your mark in an empty cell.", "b2 a1"),
        Lesson("Three of your marks in a row win: across, down or diagonally.", "b2 b1 a1 c1 c3"),
        Lesson("A full board with no such row is a draw.", "b2 a1 c1 a3 a2 c2 b1 b3 c3"),
    )
