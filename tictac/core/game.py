"""`Game` and `Position`, which wrap any `Rules` for the rest of tictac and for its users."""

from __future__ import annotations

import numbers
import re
import weakref
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property, reduce
from typing import Any, Self, TypeVar

import numpy as np

from tictac.core.fingerprint import Fingerprint
from tictac.core.notation import MAX_BYTES
from tictac.core.parts import Parts
from tictac.core.rules import Rules, State, cells_of
from tictac.core.svg import Picture
from tictac.errors import MoveError, PositionError, RulesError, TictacError, quoted, summary

MAX_MOVE_COUNT = MAX_PLIES = 100_000

T = TypeVar("T")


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
    """How many moves have been made."""
    history: tuple[int, ...] | None = field(compare=False)
    """The moves since the start, where they are known."""

    @property
    def turn(self) -> str:
        """The player to move: "x" or "o"."""
        turn = self.ask(self.game.rules.turn)
        if not isinstance(turn, str) or turn not in ("x", "o"):
            raise self.broken(f'`turn` returns {quoted(turn)}, not "x" or "o"')
        return turn

    @property
    def outcome(self) -> str | None:
        """How the game has ended: "x", "o", "draw", or None while it goes on."""
        rules = self.game.rules
        outcome = self.ask(rules.outcome)
        if not isinstance(outcome, str | None) or outcome not in (None, "x", "o", "draw"):
            raise self.broken(f'`outcome` returns {quoted(outcome)}, not "x", "o", "draw" or None')
        return outcome or ("draw" if self.plies >= rules.max_plies else None)

    @property
    def is_cut_off(self) -> bool:
        """Whether the game is a draw only because it has reached `max_plies`."""
        return self.outcome == "draw" and not self.ask(self.game.rules.outcome)

    @property
    def cells(self) -> str:
        """The board's cells in reading order; empty in a game that has no board."""
        return self.ask(lambda state: cells_of(self.game.rules, state))

    def legal_moves(self) -> list[int]:
        """The legal moves in ascending order; none once the game is over."""
        if self.outcome:
            return []
        moves = self.ask(lambda state: list(self.game.rules.legal_moves(state)))
        if not self.game.is_built_in and (fault := _fault_in(moves, self.game.move_count)):
            raise self.broken(fault)
        return sorted(map(int, moves))

    def move_name(self, move: int) -> str:
        """A move's text here. Some of OpenSpiel's games name a move by where it is made."""
        return self.ask(self.game.notation.name, self.game.move_index(move))

    def play(self, move: int | str) -> Self:
        """The position after a move, given as a name or an int."""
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
        history = None if self.history is None else (*self.history, move)
        return type(self)(self.game, self.ask(self.game.rules.play, move), self.plies + 1, history)

    def retrace(self) -> tuple[int, ...]:
        """Moves that lead here: those that were made, if they are known."""
        return self.game.notation.retrace(self.state) if self.history is None else self.history

    def caption(self) -> str:
        """A sentence on who is to play, or on how the game has ended."""
        if outcome := self.outcome:
            return "A draw." if outcome == "draw" else f"{outcome.upper()} has won."
        return self.game.notation.caption(self.state)

    def draw(self) -> str:
        """The position as lines of text. `Game.parse` reads those of a built-in game back."""
        return "\n".join([*self.ask(self.game.notation.draw, self.history), self.caption()])

    def picture(self) -> Picture:
        """The position as something that can draw itself in SVG."""
        game = self.game
        outcomes = game.guide.group_outcomes(self.state)
        legal = {move: self.move_name(move) for move in self.legal_moves()}
        board = game.guide.layout, self.cells, legal, outcomes
        return Picture(str(self), *board, self.caption())

    def ask(self, method: Callable[..., T], *arguments: Any) -> T:
        """Calls one of the rules on the state. An exception names their line, and the moves."""
        try:
            return method(self.state, *arguments)
        except TictacError:
            raise
        except Exception as error:
            raise RulesError(f"{self.game} raised {summary(error)} {self.where}.") from error

    def broken(self, fault: str) -> RulesError:
        """The error for a promise of `Rules` that does not hold here."""
        return RulesError(f"in {self.game}, {self.where}, {fault}.")

    @property
    def where(self) -> str:
        """The position as an error names it."""
        return f"after the moves {quoted(str(self), 300)}" if self.plies else "at the start"

    def __reduce__(self) -> tuple[Any, ...]:
        if self.history is None or self.game.is_built_in:
            return type(self), (self.game, self.state, self.plies, self.history)
        return Game.replay, (self.game, self.history)  # a user's state may not survive a pickle

    def __str__(self) -> str:
        return self.game.notation.write(self.state, self.history)

    def __repr__(self) -> str:
        return f"<{self.game.name} {self}>"

    def _repr_svg_(self) -> str:
        return self.picture().svg()


class Game:
    """The rules and notation of one game. Get one from `tictac.game`.

    >>> game = tictac.game("ttt")
    >>> game.parse("b2 a1"), game.move_name(0), game.plane_shape
    (<ttt O../.X./... x>, 'a1', (3, 3, 3))
    """

    recipe: Callable[[], Game]
    """Makes the same game in another process. The registry sets it."""

    def __init__(
        self,
        rules: Rules,
        parts: Parts | None = None,
        position: type[Position] = Position,
        is_built_in: bool = False,
    ) -> None:
        self.rules, self.parts, self._position = rules, parts or Parts(), position
        self.is_built_in = is_built_in
        """Whether the name alone says what the rules are."""
        self.name, self.move_count = _checked_header(rules)
        self.text = self.name
        """What `--game` takes to give this game. The registry sets it for a user's rules."""
        self._probed_plies = self.parts.fingerprint_plies or rules.max_plies
        self._differences: dict[str, str | None] = {"": None} if is_built_in else {}
        self.guide = self.parts.guide(rules)
        self.notation = self.parts.notation(rules, self.guide)

    @cached_property
    def plane_shape(self) -> tuple[int, ...]:
        """The shape of a network's input, without the batch."""
        with self.blamed():
            return np.shape(self.rules.planes(self.rules.start()))

    @cached_property
    def fingerprint(self) -> str:
        """What a saved file keeps of the rules, for `fits`; empty for a built-in game."""
        if self.is_built_in:
            return ""
        self.start().legal_moves()  # explains the commonest faults
        with self.blamed():
            text = str(Fingerprint.of(self.rules, self._probed_plies))
        self._differences[text] = None
        return text

    def fits(self, fingerprint: str) -> bool:
        """Whether these are the rules that a fingerprint was taken of."""
        return self.difference_from(fingerprint) is None

    def difference_from(self, fingerprint: str) -> str | None:
        """How these rules differ from those of a fingerprint, if they do."""
        if fingerprint not in self._differences:
            saved = Fingerprint.parse(fingerprint)
            self.start().legal_moves()
            with self.blamed():
                self._differences[fingerprint] = saved.difference(self.rules, self._probed_plies)
        return self._differences[fingerprint]

    def start(self) -> Position:
        """The position in which a game begins."""
        with self.blamed():
            return self.set_up(self.rules.start(), 0)

    def set_up(self, state: State, plies: int) -> Position:
        """The position of a state, which has a history only if it is a start."""
        return self._position(self, state, plies, None if plies else ())

    def replay(self, moves: Iterable[int]) -> Position:
        """The position after some moves."""
        return reduce(Position.play, moves, self.start())

    def parse(self, text: str) -> Position:
        """Reads `start` or a list of moves; in a built-in game, also a board."""
        return self.parse_all(text)[-1]

    def parse_all(self, text: str) -> list[Position]:
        """Every position that a text passes through: where it starts, then one after each move."""
        if not isinstance(text, str):
            raise PositionError(f"a position is given as text, not as {quoted(text)}.")
        try:
            if len(text) > MAX_BYTES or len(text.encode(errors="replace")) > MAX_BYTES:
                raise PositionError("it is longer than 64 KB")
            with self.blamed():
                state, plies, moves = self.notation.read(text)
        except PositionError as error:
            stop = "" if str(error).endswith("?") else "."
            raise PositionError(f"{quoted(text)} is no {self} position: {error}{stop}") from None
        positions = [self.set_up(state, plies)]
        for number, name in enumerate(moves, start=1):
            try:
                positions.append(positions[-1].play(name))
            except MoveError as error:
                raise MoveError(f"at move {number}, {error}") from None
        return positions

    def move_name(self, move: int) -> str:
        """A move's text. On a built-in board it is a column and a row, from `a1`."""
        return self.notation.names[self.move_index(move)]

    def move_index(self, move: int | str) -> int:
        """A move as an int, given its name or the int itself."""
        if isinstance(move, str):
            return self.notation.move_index(move)
        if _is_whole(move) and 0 <= move < self.move_count:
            return int(move)
        raise MoveError(
            f"{quoted(move)} is no move in {self}: the moves are 0 to {self.move_count - 1}."
        )

    def planes(self, positions: Iterable[Position]) -> np.ndarray:
        """A network's input, from the mover's side: float32 `[batch, *plane_shape]`."""
        if not isinstance(positions, Iterable) or isinstance(positions, str):
            raise PositionError(f"planes takes a list of positions, not {quoted(positions)}.")
        return self.planes_of([self._own(position).state for position in positions])

    def planes_of(self, states: Iterable[State]) -> np.ndarray:
        """Like `planes`, for bare states."""
        with self.blamed():
            rows = list(map(self.rules.planes, states))
            return np.array(rows, np.float32).reshape(len(rows), *self.plane_shape)

    @contextmanager
    def blamed(self) -> Iterator[None]:
        """Turns an exception in the rules into an error that shows their own line."""
        try:
            yield
        except (TictacError, MemoryError):
            raise
        except Exception as error:
            raise RulesError(f"{self} raised {summary(error)}.") from error

    def _own(self, position: object) -> Position:
        if not isinstance(position, Position) or position.game != self:
            raise PositionError(f"{quoted(position)} is not a position of {self.name}.")
        return position

    def __eq__(self, other: object) -> bool:
        if self is other or not isinstance(other, Game) or self.name != other.name:
            return self is other
        return self.text == other.text == self.name or other.fits(self.fingerprint)

    def __hash__(self) -> int:
        return hash(self.name)

    def __reduce__(self) -> tuple[Any, ...]:
        _known.setdefault((self.name, self.fingerprint), self)
        return _unpickle, (self.name, self.fingerprint, self.recipe)

    def __str__(self) -> str:
        return self.name

    def __repr__(self) -> str:
        return f"tictac.game({self.name!r})"


_known: weakref.WeakValueDictionary[tuple[str, str], Game] = weakref.WeakValueDictionary()


def _unpickle(name: str, digest: str, recipe: Callable[[], Game]) -> Game:
    """Builds a game once in each process, however many positions bring it along."""
    if (game := _known.get((name, digest))) is None:
        game = _known[name, digest] = recipe()
        if not game.fits(digest):
            raise RulesError(f"the rules of {name} behave differently in another process.")
    return game


def _checked_header(rules: Rules) -> tuple[str, int]:
    name, count = (getattr(rules, key, None) for key in ("name", "move_count"))
    kind = type(rules).__name__
    if not isinstance(name, str) or not re.fullmatch(r".{1,200}", name) or not name.isprintable():
        raise RulesError(f"{kind} needs a `name` that is a short text, not {quoted(name)}.")
    for key, number in (("move_count", count), ("max_plies", rules.max_plies)):
        if not _is_whole(number) or not 1 <= number <= MAX_MOVE_COUNT:  # type: ignore[operator]
            raise RulesError(
                f"{kind} needs a `{key}` from 1 to {MAX_MOVE_COUNT:,}, not {quoted(number)}."
            )
    return name, int(rules.move_count)


def _fault_in(moves: list[Any], move_count: int) -> str | None:
    """What is wrong with the legal moves of an unfinished game."""
    if not moves:
        return "there is no legal move, but the game is not over. A pass must be a move"
    strays = [move for move in moves if not _is_whole(move) or not 0 <= move < move_count]
    if not strays and len(set(moves)) == len(moves):
        return None
    if len(moves) >= move_count and all(np.isscalar(move) and move in (0, 1) for move in moves):
        return (
            f"`legal_moves` returns {len(moves)} zeros and ones, and these look like a mask. "
            "Return the numbers of the legal moves, as `numpy.flatnonzero(mask)` does"
        )
    if not strays:
        return "`legal_moves` lists a move twice"
    return (
        f"the legal move {quoted(strays[0])} is out of range: the moves are 0 to "
        f"{move_count - 1}. A pass must be a move like any other"
    )


def _is_whole(value: object) -> bool:
    return type(value) is int or (isinstance(value, numbers.Integral) and type(value) is not bool)
