"""What a game tells a person who is learning it: its board, its rules, and why things happen.

In every sentence, `you` is the name of the player whom the reader plays, if there is just one.
"""

import inspect
import re
from functools import cached_property
from typing import NamedTuple

from tictac.core.layout import Layout, layout_of
from tictac.core.looks import Looks
from tictac.core.rules import Rules, State, titled


class Lesson(NamedTuple):
    """One rule, and the moves of a game that shows it."""

    text: str
    example: str


class Preview(NamedTuple):
    """What a move would lead to, and the cells to point out."""

    text: str
    cells: list[int]


class Guide:
    """Explains a game with only its `Rules` to go by. A built-in game has more to say."""

    def __init__(self, rules: Rules) -> None:
        self.rules = rules

    @property
    def title(self) -> str:
        """The game's name for a menu."""
        return self.rules.name

    @property
    def sides(self) -> tuple[str, ...]:
        """What a picture calls the players. One who is named after a colour has that colour."""
        return self.looks.player_colours() or tuple(self.rules.players)

    @cached_property
    def looks(self) -> Looks:
        """What the rules say of their looks."""
        return Looks(self.rules)

    @cached_property
    def layout(self) -> Layout:
        """Where the cells lie, and what they are called."""
        return layout_of(self.rules, self.looks)

    @property
    def lessons(self) -> tuple[Lesson, ...]:
        """The rules in order. By default they are the docstring of the `Rules` class."""
        text = inspect.cleandoc(type(self.rules).__doc__ or "Take turns to choose a move.")
        paragraphs = (" ".join(each.split()) for each in re.split(r"\n\s*\n", text))
        return tuple(Lesson(each, "start") for each in paragraphs if not each.startswith(">>>"))

    def ending(self, state: State, you: str) -> str | None:
        """Why a finished game ended as it did."""
        return None

    def prompt(self, state: State, last: int | None, you: str) -> str | None:
        """Where the next move may be made, and why. `last` is the move before, if it is known."""
        return None

    def refusal(self, state: State, move: int, you: str) -> str | None:
        """Why a cell cannot be played in an unfinished game."""
        return None

    def redirect(self, state: State, cell: int) -> int:
        """The move that a person means by pointing at a cell."""
        return cell

    def preview(self, state: State, move: int, you: str) -> Preview | None:
        """What a legal move would do to the next player's choice, if anything."""
        return None

    def winning_lines(self, state: State) -> list[tuple[int, int]]:
        """The first and last cell of each line that has won the game."""
        return []

    def group_outcomes(self, state: State) -> list[str | None]:
        """For each group of the layout: its winner or "draw" once it is decided, else None."""
        return [None] * len(self.layout.groups)

    def tally(self, state: State) -> str | None:
        """A few words on what the board does not show, such as the score."""
        return self.looks.caption(state)

    def sketch(self, state: State) -> str | None:
        """Lines of text that show a state, in a game that has no board."""
        return None


def who(player: str, you: str) -> str:
    """A player at the start of a sentence: "You", or their name."""
    return "You" if player == you else titled(player)


def whom(player: str, you: str) -> str:
    """A player within a sentence: "you", or their name."""
    return "you" if player == you else titled(player)
