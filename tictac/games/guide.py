"""What a game tells a person who is learning it: its board, its rules, and why things happen.

In every sentence, `you` is the side that the reader plays: "x" or "o".
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING, Generic, NamedTuple, TypeVar

if TYPE_CHECKING:
    from tictac.games.base import Position

P = TypeVar("P", bound="Position")


class Layout(NamedTuple):
    """The shape of a board. Its cells are numbered in reading order, and each is a move.

    A game with no board has no rows, columns or groups.
    """

    rows: list[str]
    """The label of each row."""
    columns: list[str]
    groups: list[list[int]]
    """Rectangles of cells that are drawn together. Each cell is in exactly one."""
    other_moves: tuple[int, ...] = ()
    """The moves that are no cell, such as a pass. Each is offered as a button while it is legal."""


class Lesson(NamedTuple):
    """One rule, and the moves of a game that shows it."""

    text: str
    example: str


class Preview(NamedTuple):
    """What a move would lead to, and the cells to point out."""

    text: str
    cells: list[int]


class Guide(ABC, Generic[P]):
    """Explains one game. Get it from `Game.guide`."""

    title: str
    layout: Layout
    lessons: tuple[Lesson, ...]

    @abstractmethod
    def ending(self, position: P, you: str) -> str:
        """Why a finished game ended as it did."""

    def prompt(self, position: P, you: str) -> str:
        """Where the next move may be made, and why."""
        return f"{who(position.turn, you)} may take any empty cell."

    def refusal(self, position: P, move: int, you: str) -> str:
        """Why an illegal move cannot be made in an unfinished game."""
        return "That cell is taken. Choose an empty one."

    def preview(self, position: P, move: int, you: str) -> Preview | None:
        """What a legal move would do to the next player's choice, if anything."""
        return None

    def winning_lines(self, position: P) -> list[tuple[int, int]]:
        """The first and last cell of each line that has won the game."""
        return []

    def group_outcomes(self, position: P) -> list[str | None]:
        """For each group of the layout: "x", "o" or "draw" once it is decided, else None."""
        return [None] * len(self.layout.groups)

    def tally(self, position: P) -> str | None:
        """A few words on what the board does not show, such as the score."""
        return None


def who(player: str, you: str) -> str:
    """A player at the start of a sentence: "You", "X" or "O"."""
    return "You" if player == you else player.upper()


def whom(player: str, you: str) -> str:
    """A player within a sentence: "you", "X" or "O"."""
    return "you" if player == you else player.upper()
