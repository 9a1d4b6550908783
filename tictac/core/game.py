"""`Game`, which wraps any `Rules` for the rest of tictac and for its users."""

from __future__ import annotations

import weakref
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property, reduce, wraps
from typing import Any, TypeVar

import numpy as np

from tictac.core.dynamics import DRAW, OVER, BrokenPromise, Dynamics, is_whole
from tictac.core.fingerprint import Fingerprint
from tictac.core.notation import MAX_BYTES
from tictac.core.parts import Parts
from tictac.core.position import Position
from tictac.core.rules import Rules, State
from tictac.support.errors import MoveError, PositionError, RulesError, TictacError, quoted, summary

MAX_MOVE_COUNT, MAX_PLIES, MAX_PLAYERS = 250_000, 100_000, 8

T = TypeVar("T")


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
        self.dynamics = Dynamics(rules)
        self.players = self.dynamics.players
        """The names of the seats, in order."""
        self.has_chance, self.has_returns = self.dynamics.has_chance, self.dynamics.has_returns
        self.text = self.name
        """What `--game` takes to give this game. The registry sets it for a user's rules."""
        self.probed_plies = self.parts.fingerprint_plies or rules.max_plies
        """The length at which the random games of its fingerprint are cut off."""
        self._differences: dict[str, str | None] = {"": None} if is_built_in else {}
        self.findings: dict[Any, Any] = {}
        """What functions have found out about it, by function. `per_game` fills it."""
        self.guide = self.parts.guide(rules)
        self.notation = self.parts.notation(rules, self.guide)

    @property
    def value_count(self) -> int:
        """How many values a network needs. Of two players who win or lose, one value tells both."""
        return 1 if len(self.players) == 2 and not self.has_returns else len(self.players)

    @property
    def is_combinatorial(self) -> bool:
        """Whether two players win, draw or lose, with no luck. Perfect play then has one result."""
        return len(self.players) == 2 and not (self.has_chance or self.has_returns)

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
        with self.blamed():
            text = str(Fingerprint.of(self.rules, self.probed_plies))
        self._differences[text] = None
        return text

    def fits(self, fingerprint: str) -> bool:
        """Whether these are the rules that a fingerprint was taken of."""
        return self.difference_from(fingerprint) is None

    def answers_to(self, name: str, fingerprint: str) -> bool:
        """Whether a saved name means this game. A port to another language may be renamed."""
        if name == self.name or not fingerprint:
            return name == self.name
        languages = {Fingerprint.parse(each).language for each in (fingerprint, self.fingerprint)}
        return len(languages) > 1 and self.fits(fingerprint)

    def is_saved_as(self, name: str, fingerprint: str) -> bool:
        """Whether a saved name and fingerprint mean this game, with these very rules."""
        return self.answers_to(name, fingerprint) and self.fits(fingerprint)

    def difference_from(self, fingerprint: str) -> str | None:
        """How these rules differ from those of a fingerprint, if they do."""
        if fingerprint not in self._differences:
            saved = Fingerprint.parse(fingerprint)
            with self.blamed():
                self._differences[fingerprint] = saved.difference(self.rules, self.probed_plies)
        return self._differences[fingerprint]

    def start(self) -> Position:
        """The position in which a game begins."""
        with self.blamed():
            return self.set_up(self.rules.start(), 0)

    def set_up(self, state: State, plies: int) -> Position:
        """The position of a state after so many plies. Unless that is 0, its moves are unknown."""
        with self.blamed():
            ending = self.dynamics.ending(state, plies)
        return self._position(self, state, plies, ending, None if plies else ())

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
        if is_whole(move) and 0 <= move < self.move_count:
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
        except BrokenPromise as error:
            raise RulesError(f"in {self}, {error}.") from None
        except Exception as error:
            raise RulesError(f"{self} raised {summary(error)}.") from error

    def _own(self, position: object) -> Position:
        if not isinstance(position, Position) or position.game != self:
            raise PositionError(f"{quoted(position)} is not a position of {self.name}.")
        return position

    def __eq__(self, other: object) -> bool:
        if self is other or not isinstance(other, Game) or self.name != other.name:
            return self is other
        if self.text == other.text == self.name:
            return True
        one, another = Fingerprint.parse(self.fingerprint), Fingerprint.parse(other.fingerprint)
        if "C" in (one.language, another.language) and one.code != another.code:
            return False  # C can read no states but its own
        return other.fits(self.fingerprint)

    def __hash__(self) -> int:
        return hash(self.name)

    def __reduce__(self) -> tuple[Any, ...]:
        _known.setdefault((self.name, self.fingerprint), self)
        return _unpickle, (self.name, self.fingerprint, self.recipe)

    def __str__(self) -> str:
        return self.name

    def __repr__(self) -> str:
        return f"tictac.game({self.name!r})"


def per_game(find: Callable[[Game], T]) -> Callable[[Game], T]:
    """Caches a function's result on each `Game` object, since equal games may look different."""

    @wraps(find)
    def cached(game: Game) -> T:
        if find not in game.findings:
            game.findings[find] = find(game)
        return game.findings[find]

    return cached


_known: weakref.WeakValueDictionary[tuple[str, str], Game] = weakref.WeakValueDictionary()


def _unpickle(name: str, digest: str, recipe: Callable[[], Game]) -> Game:
    """Builds a game only once in each process, however many pickled positions refer to it."""
    if (game := _known.get((name, digest))) is None:
        game = _known[name, digest] = recipe()
        if not game.fits(digest):
            raise RulesError(f"the rules of {name} behave differently in another process.")
    return game


def _checked_header(rules: Rules) -> tuple[str, int]:
    name, count = (getattr(rules, key, None) for key in ("name", "move_count"))
    kind = type(rules).__name__
    if not _is_a_name(name, 200):
        raise RulesError(f"{kind} needs a `name` that is a short text, not {quoted(name)}.")
    for key, number, most in (
        ("move_count", count, MAX_MOVE_COUNT),
        ("max_plies", rules.max_plies, MAX_PLIES),
    ):
        if not is_whole(number) or not 1 <= number <= most:  # type: ignore[operator]
            raise RulesError(f"{kind} needs a `{key}` from 1 to {most:,}, not {quoted(number)}.")
    players: Any = rules.players
    if not (
        isinstance(players, tuple | list)
        and all(_is_a_name(each, 40) and each not in (DRAW, OVER) for each in players)
        and 1 <= len({each.lower() for each in players}) == len(players) <= MAX_PLAYERS
    ):
        raise RulesError(
            f"{kind} needs `players` to be a tuple of 1 to {MAX_PLAYERS} different names, none of "
            f'them "{DRAW}" or "{OVER}", not {quoted(players)}.'
        )
    return rules.name, int(rules.move_count)


def _is_a_name(name: object, longest: int) -> bool:
    return isinstance(name, str) and name.isprintable() and 0 < len(name.strip()) <= longest
