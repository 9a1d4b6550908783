"""`Position`: a state of a game, with the moves that led to it."""

from __future__ import annotations

import random
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self, TypeAlias, TypeVar

from tictac.core.dynamics import DRAW, BrokenPromise, Ending, Returns
from tictac.core.rules import State, titled
from tictac.core.svg import Picture
from tictac.support.errors import MoveError, RulesError, TictacError, quoted, summary

if TYPE_CHECKING:
    from tictac.core.game import Game

T = TypeVar("T")
Trail: TypeAlias = tuple[Any, ...]
"""A linked list of moves: the last one and the trail before it, or nothing at the start."""


@dataclass(frozen=True, repr=False)
class Position:
    """An immutable, hashable state of play. Get one from `Game.start` or `Game.parse`.

    >>> position = tictac.game("ttt").start().play("b2").play("a1")
    >>> position.turn, position.legal_moves(), position.outcome
    ('x', [1, 2, 3, 5, 6, 7, 8], None)
    """

    game: Game
    state: State
    """What the game's `Rules` know of the position. Equal states are equal positions."""
    plies: int = field(compare=False)
    """How many moves have been made, with the rolls."""
    ending: Ending | None = field(compare=False)
    trail: Trail | None = field(compare=False)

    @cached_property
    def seat(self) -> int:
        """The index in `Game.players` of the player to move, or to roll."""
        return self.ask(self.game.dynamics.seat)

    @property
    def turn(self) -> str:
        """The name of that player."""
        return self.game.players[self.seat]

    @property
    def outcome(self) -> str | None:
        """The winner's name, or "draw"; or None while the game goes on."""
        return self.ending.outcome if self.ending else None

    @property
    def is_cut_off(self) -> bool:
        """Whether the game is a draw only because it has reached `max_plies`."""
        return bool(self.ending and self.ending.is_cut_off)

    @property
    def returns(self) -> Returns:
        """What each player has won so far, in the order of `Game.players`."""
        return self.ending.returns if self.ending else self.ask(self.game.dynamics.returns)

    @property
    def history(self) -> tuple[int, ...] | None:
        """The moves since the start, with the rolls, where they are known."""
        moves, trail = [], self.trail
        while trail:
            move, trail = trail
            moves.append(move)
        return None if self.trail is None else tuple(reversed(moves))

    @property
    def last_move(self) -> int | None:
        """The move that has led here, if it is known."""
        return self.trail[0] if self.trail else None

    @property
    def cells(self) -> str:
        """The board's cells in reading order, as one text; empty in a game that has no board."""
        board = self.ask(self.game.rules.board)
        return "" if board is None else "".join(map("".join, board))

    @property
    def marks(self) -> list[str]:
        """What each cell shows, in reading order."""
        return self.ask(lambda state: self.game.guide.looks.marks(state))

    def move_cells(self, move: int) -> list[int]:
        """The cells that a person picks to make a legal move. A roll has none."""
        if self.chances():
            return []
        return self.ask(lambda state: self.game.guide.looks.move_cells(state, move))

    def chances(self) -> dict[int, float] | None:
        """The probability of each roll, where luck decides what comes next. Elsewhere None."""
        return None if self.ending else self.ask(self.game.dynamics.chances)

    def legal_moves(self) -> list[int]:
        """The legal moves, or the rolls on offer, in ascending order; none after the end."""
        if self.ending:
            return []
        return list(self.chances() or self.ask(self.game.dynamics.legal_moves))

    def random_move(self, rng: random.Random) -> int:
        """A roll by its probability, or else any legal move."""
        return self.ask(self.game.dynamics.random_move, rng)

    def move_name(self, move: int) -> str:
        """A move's text here. Some of OpenSpiel's games name a move by where it is made."""
        return self.ask(self.game.notation.name, self.game.move_index(move))

    def play(self, move: int | str) -> Self:
        """The position after a move or a roll, given as a name or an int."""
        return self.after(self.legal_move(move))

    def legal_move(self, move: int | str) -> int:
        """A move as an int; a `MoveError` unless it is legal here."""
        game = self.game
        is_text = isinstance(move, str)
        index = game.notation.read_move(self.state, str(move)) if is_text else game.move_index(move)
        if index not in (legal := self.legal_moves()):
            reason = game.notation.objection(self.state, index) if legal else "the game is over"
            raise MoveError(f"{self.move_name(index)} is not legal here: {reason}.")
        return index

    def after(self, move: int) -> Self:
        """Like `play`, but quicker, for a move that is known to be legal."""
        state, ending = self.ask(self.game.dynamics.step, move, self.plies, then=move)
        trail = None if self.trail is None else (move, self.trail)
        return type(self)(self.game, state, self.plies + 1, ending, trail)

    def retrace(self) -> tuple[int, ...]:
        """The moves that were made or, if those are unknown, some others that lead here."""
        history = self.history
        return self.game.notation.retrace(self.state) if history is None else history

    def caption(self) -> str:
        """A sentence on who is to play, or on how the game has ended."""
        if not self.outcome:
            text = self.game.notation.caption(self.state)
        elif len(self.game.players) == 1 and self.game.has_returns:
            text = "The game is over."
        else:
            text = "A draw." if self.outcome == DRAW else f"{titled(self.outcome)} has won."
        scores = zip(self.game.players, self.returns, strict=True)
        tally = ", ".join(f"{titled(player)} {score:,g}" for player, score in scores)
        text += f" Score: {tally}." * self.game.has_returns
        own = self.ask(lambda state: self.game.guide.looks.caption(state))
        return f"{text} {own}" if own else text

    def draw(self) -> str:
        """The position as lines of text. `Game.parse` reads those of a built-in game back."""
        return "\n".join([*self.ask(self.game.notation.draw, self.history), self.caption()])

    def picture(self) -> Picture:
        """The position as something that can draw itself in SVG."""
        game, guide = self.game, self.game.guide
        return Picture(
            title=str(self),
            layout=self.ask(lambda _: guide.layout),
            marks=self.marks,
            players=game.players,
            sides=guide.sides,
            legal={
                each: (self.move_name(each), self.move_cells(each)) for each in self.legal_moves()
            },
            last=self.ask(lambda _: game.notation.last_cells(self.history)),
            group_outcomes=guide.group_outcomes(self.state),
            caption=self.caption(),
        )

    def ask(self, method: Callable[..., T], *arguments: Any, then: int | None = None) -> T:
        """Calls a function of the state. An error names the moves so far, and the move `then`."""
        try:
            return method(self.state, *arguments)
        except TictacError:
            raise
        except Exception as error:
            where = self.where
            where += "" if then is None else f" and then {quoted(self.move_name(then))}"
            if isinstance(error, BrokenPromise):
                raise RulesError(f"in {self.game}, {where}, {error}.") from None
            raise RulesError(f"{self.game} raised {summary(error)} {where}.") from error

    def broken(self, fault: str) -> RulesError:
        """The error for a promise of `Rules` that does not hold here."""
        return RulesError(f"in {self.game}, {self.where}, {fault}.")

    @property
    def where(self) -> str:
        """The words by which an error message names this position."""
        if not self.plies:
            return "at the start"
        text = str(self)
        text = text if len(text) < 290 else f"{text[:80]} ... {text[-200:]}"
        return f"after the moves {quoted(text, 300)}"

    def __reduce__(self) -> tuple[Any, ...]:
        if self.trail is None or self.game.is_built_in:
            return type(self), (self.game, self.state, self.plies, self.ending, self.trail)
        return self.game.replay, (self.history,)  # a user's state may not survive a pickle

    def __str__(self) -> str:
        return self.game.notation.write(self.state, self.history)

    def __repr__(self) -> str:
        return f"<{self.game.name} {self}>"

    def _repr_svg_(self) -> str:
        return self.picture().svg()
