"""A game's moves and positions as text. By default a position is the list of its moves."""

import re
import textwrap
from collections.abc import Sequence
from functools import cached_property, reduce
from typing import NamedTuple

from tictac.core.drawing import draw_board
from tictac.core.guide import Guide
from tictac.core.rules import Rules, State, titled
from tictac.support.errors import MoveError, PositionError, printable, quoted

MAX_BYTES = 64 * 1024
_SEPARATORS = (" ", ", ", "; ", " | ")
LEAD_IN = re.compile(r"\s*(start(\s+|$))?(moves:?(\s+|$))?", re.IGNORECASE)


class Setup(NamedTuple):
    """What a text says: the state that it starts from, and the names of the moves that follow."""

    state: State
    plies: int
    """How many moves lie behind `state`."""
    moves: list[str]


class Notation:
    """Reads and writes the states of one game. A built-in game has a richer notation."""

    def __init__(self, rules: Rules, guide: Guide) -> None:
        self.rules, self.guide = rules, guide

    @cached_property
    def names(self) -> list[str]:
        """The name of each move, as far as it does not depend on the state."""
        return [str(self.rules.move_name(move)) for move in range(self.rules.move_count)]

    @cached_property
    def _moves(self) -> dict[str, int]:
        """Maps each name, as it is and in lower case, to its move."""
        exact = {name.strip(): move for move, name in enumerate(self.names)}
        return {name.lower(): move for name, move in exact.items()} | exact

    @cached_property
    def _separator(self) -> str:
        return separator_for(self.names)

    def name(self, state: State, move: int) -> str:
        """A move's name in the state in which it is made."""
        return self.names[move]

    def names_along(self, moves: Sequence[int]) -> list[str]:
        """The names of a game's moves, from the start."""
        return [self.names[move] for move in moves]

    def separator(self, names: Sequence[str]) -> str:
        """What stands between these names in a list."""
        return self._separator

    def move_index(self, name: str) -> int:
        """The move of a name."""
        move = self._moves.get(name.strip(), self._moves.get(name.strip().lower()))
        if move is None:
            known = printable(f"{self.names[0]} to {self.names[-1]}")
            raise MoveError(
                f"{quoted(name)} is no move in {self.rules.name}: the moves are {known}."
            )
        return move

    def read_move(self, state: State, text: str) -> int:
        """Like `move_index`, for a text whose meaning may depend on the state."""
        try:
            return self.move_index(text)
        except MoveError:
            reason = "the game is over" if self.rules.outcome(state) else self._on_offer(state)
            if self._separator.strip() and len(text.split()) > 1:
                reason += f". In a list, put {self._separator.strip()!r} between the moves"
            raise MoveError(f"{quoted(text)} is no move here: {reason}.") from None

    def typed_move(self, state: State, text: str) -> int:
        """Like `read_move`, with any shorthand that a person at a terminal may use."""
        return self.read_move(state, text)

    def typing_help(self) -> str:
        """How to type a move."""
        return "Type one of the moves that are listed."

    def objection(self, state: State, move: int) -> str:
        """Why a move is not legal in an unfinished game."""
        return self._on_offer(state)

    def join(self, moves: Sequence[int]) -> str:
        """The moves of a game, as `read` takes them."""
        names = self.names_along(moves)
        return self.separator(names).join(names)

    def write(self, state: State, history: Sequence[int] | None) -> str:
        """The text of a position, which `read` takes back even if a move is named "start"."""
        moves = self.join(history or ())
        is_mistakable = LEAD_IN.sub("", moves, count=1) != moves
        return f"start moves {moves}" if is_mistakable else moves or "start"

    def read(self, text: str) -> Setup:
        """Splits a text into a state and moves. `Game.parse` adds the text to any error."""
        if not text.strip():
            raise PositionError("it is empty")
        moves = LEAD_IN.sub("", text, count=1)
        if self._separator == " ":
            names = moves.split() if "," in "".join(self.names) else moves.replace(",", " ").split()
        else:
            names = [name for name in moves.split(self._separator.strip() or "\n") if name.strip()]
        return Setup(self.rules.start(), 0, names)

    def retrace(self, state: State) -> tuple[int, ...]:
        """Moves that lead to a state which `read` has set up."""
        return ()

    def caption(self, state: State) -> str:
        """Who is to play in an unfinished game."""
        verb = "roll" if self.rules.chances(state) else "play"
        return f"{titled(self.rules.turn(state))} to {verb}."

    def draw(self, state: State, history: Sequence[int] | None) -> list[str]:
        """The board, if there is one, the moves so far, and the moves on offer."""
        if marks := self.guide.looks.marks(state):
            lines = draw_board(self.guide.layout, marks, self.last_cells(history))
        else:
            lines = (self.guide.sketch(state) or "").splitlines()
            lines += textwrap.wrap(f"Moves so far: {self.join(history or ()) or 'none'}", 100)
        if not self.rules.outcome(state) and not self.rules.chances(state):
            offer = f"Legal moves: {self._offer(state)}"
            lines += textwrap.wrap(offer, 100, break_on_hyphens=False)
        return list(map(printable, lines))

    def last_cells(self, history: Sequence[int] | None) -> list[int]:
        """The cells of a game's last move. A roll has none."""
        if not history:
            return []
        before = reduce(self.rules.play, history[:-1], self.rules.start())
        is_roll = self.rules.chances(before)
        return [] if is_roll else self.guide.looks.move_cells(before, history[-1])

    def _on_offer(self, state: State) -> str:
        kind = "rolls on offer" if self.rules.chances(state) else "legal moves"
        return f"the {kind} are {textwrap.shorten(self._offer(state), 120, placeholder=' ...')}"

    def _offer(self, state: State) -> str:
        moves = self.rules.chances(state) or self.rules.legal_moves(state)
        names = [self.name(state, move) for move in sorted(moves)]
        return self.separator(names).join(names)


def separator_for(names: Sequence[str]) -> str:
    """The first of the usual separators that no name contains."""
    letters = set("".join(names))
    return next((each for each in _SEPARATORS if (each.strip() or each) not in letters), "\n")
