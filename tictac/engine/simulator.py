"""Rules that work on many positions at once, which is how the search and self-play want them."""

import ctypes
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
from typing import Any, NamedTuple, Self

import numpy as np

from tictac.core.dynamics import DRAW, BrokenPromise
from tictac.core.game import Game, Position
from tictac.engine import build, native
from tictac.engine.c_rules import CRules
from tictac.engine.kernel import kernel_of

GOES_ON, WON, DRAWN, CUT_OFF = range(4)
# By a kernel's result, which is DRAW, WIN, ONGOING or, from the end, LOSS; and by the seat to move.
_ENDS = np.array([DRAWN, WON, GOES_ON, WON], np.int32)
_RETURNS = np.outer([0, 1, 0, -1, 0, -1, 0, 1], [-1.0, 1.0])


class Batch(NamedTuple):
    """Some positions, as arrays with a row for each."""

    states: np.ndarray
    """Only the simulator that made them looks into these."""
    plies: np.ndarray
    seats: np.ndarray
    rolls: np.ndarray
    """How many ways the dice can fall, or 0 where a player chooses."""
    ends: np.ndarray
    """`GOES_ON`, or how the game has ended."""
    returns: np.ndarray
    """What has been won so far: `[positions, players]`."""

    def take(self, rows: np.ndarray) -> Self:
        """Some of the rows, by their indices."""
        return type(self)(*[column.take(rows, axis=0) for column in self])

    def put(self, rows: np.ndarray | slice, other: Self) -> None:
        """Overwrites some of the rows."""
        for column, values in zip(self, other, strict=True):
            column[rows] = values

    def joined(self, *others: Self) -> Self:
        """These rows, and then the others."""
        return type(self)(*map(np.concatenate, zip(self, *others, strict=True)))

    def struct(self) -> np.ndarray:
        """The C `Batch`."""
        return native.struct(**self._asdict())


class Successors(NamedTuple):
    """The moves or the rolls of some positions. Those of one position lie side by side."""

    after: Batch
    origins: np.ndarray
    """The row that each is made in."""
    moves: np.ndarray
    chances: np.ndarray | float = 0.0
    """The probability of each roll."""
    captures: np.ndarray | float = 0.0
    """The material that each wins, in a game that counts it."""

    def best(self, scores: np.ndarray) -> Batch:
        """The positions after the move with the highest score, of each origin."""
        firsts = np.flatnonzero(np.diff(self.origins, prepend=-1))
        candidates = np.flatnonzero(scores == np.maximum.reduceat(scores, firsts)[self.origins])
        return self.after.take(candidates[np.searchsorted(candidates, firsts)])


class Simulator(ABC):
    """A game's rules, for batches."""

    def __init__(self, game: Game) -> None:
        self.game = game

    @abstractmethod
    def batch(self, positions: Sequence[Position]) -> Batch:
        """Some positions in this simulator's form."""

    @abstractmethod
    def successors(self, before: Batch, most_rolls: int, rng: np.random.Generator) -> Successors:
        """What can follow some unfinished positions. Of more than `most_rolls`, it is a sample."""

    @abstractmethod
    def planes(self, states: np.ndarray) -> np.ndarray:
        """A network's input."""


def simulator_of(game: Game) -> Simulator:
    """The fastest that a game has."""
    return KernelSimulator(game) if game.parts.kernel else plain_simulator(game)


def plain_simulator(game: Game) -> Simulator:
    """One that asks the game's own `Rules`, and no kernel."""
    return CSimulator(game) if isinstance(game.rules, CRules) else RulesSimulator(game)


class RulesSimulator(Simulator):
    """For any `Rules`. Its loops are all `map`, so that nearly all the time goes to the rules."""

    def batch(self, positions: Sequence[Position]) -> Batch:
        with self.game.blamed():
            plies = np.array([position.plies for position in positions], np.int32)
            return self._described([position.state for position in positions], plies)

    def successors(self, before: Batch, most_rolls: int, rng: np.random.Generator) -> Successors:
        with self.game.blamed():
            origins, moves, chances = self._offers(before, most_rolls, rng)
            states = before.states.take(origins).tolist()
            states = list(map(self.game.rules.play, states, moves.tolist()))
            after = self._described(states, before.plies.take(origins) + 1)
        return Successors(after, origins, moves, chances)

    def planes(self, states: np.ndarray) -> np.ndarray:
        return self.game.planes_of(states.tolist())

    def _offers(
        self, before: Batch, most_rolls: int, rng: np.random.Generator
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The origin, the number and the probability of each move and roll."""
        rules, is_roll = self.game.rules, before.rolls > 0
        offers = np.empty(len(is_roll), object)
        offers[~is_roll] = _each(list, list(map(rules.legal_moves, before.states[~is_roll])))
        offers[is_roll] = _each(rules.chances, before.states[is_roll])
        counts = _each(len, offers, np.intp)
        for state in before.states[counts == 0]:
            self.game.dynamics.legal_moves(state)  # which says what is wrong
        origins = np.repeat(np.arange(len(counts)), counts)
        moves, chances = np.fromiter(chain.from_iterable(offers), np.int32), np.zeros(len(origins))
        if not is_roll.any():
            return origins, moves, chances
        rolled = is_roll[origins]
        odds = chain.from_iterable([each.values() for each in offers[is_roll]])
        chances[rolled] = _thinned(np.fromiter(odds, float), counts[is_roll], most_rolls, rng)
        kept = np.flatnonzero((chances > 0) | ~rolled)
        return origins[kept], moves[kept], chances[kept]

    def _described(self, states: list, plies: np.ndarray) -> Batch:
        """All that the search must know of some states."""
        rules, dynamics, count = self.game.rules, self.game.dynamics, len(states)
        seats, rolls, ends = np.zeros((3, count), np.int32)
        returns = np.zeros((count, len(self.game.players)))
        batch = Batch(np.fromiter(states, object, count), plies, seats, rolls, ends, returns)
        for at, ending in dynamics.endings(states, plies).items():
            batch.ends[at] = (
                CUT_OFF if ending.is_cut_off else DRAWN if ending.outcome == DRAW else WON
            )
            batch.returns[at] = ending.returns
        going = np.flatnonzero(batch.ends == GOES_ON)
        states = states if len(going) == count else batch.states[going].tolist()
        if len(self.game.players) > 1:
            turns = map(dynamics.seats.get, map(rules.turn, states))
            batch.seats[going] = _checked(list(turns), dynamics.seat, states)
        if dynamics.has_returns and states:
            batch.returns[going] = _checked(
                list(map(rules.returns, states)), dynamics.returns, states
            )
        if dynamics.has_chance:
            chances = _each(rules.chances, states)
            rows = np.flatnonzero(chances)
            batch.rolls[going[rows]] = _each(len, chances[rows], np.int32)
        return batch


class CSimulator(Simulator):
    """For rules in C, through `simulator.c`. Its states are the bytes of their struct."""

    def __init__(self, game: Game) -> None:
        super().__init__(game)
        assert isinstance(game.rules, CRules)
        self._rules, self._library = game.rules, native.library(build.ANY_GAME)
        self.state_dtype = np.dtype(f"V{game.rules.table.state_size}")
        self._culprit, self._branching = np.zeros(1, self.state_dtype), 8
        self.struct = native.struct(
            rules=np.uintp(ctypes.addressof(game.rules.table)),
            moves=np.empty(game.move_count, np.int32),
            rolls=np.empty(game.move_count, np.int32),
            move_chances=np.empty(game.move_count),
            roll_chances=np.empty(game.move_count),
            culprit=self._culprit,
            players=np.int32(len(game.players)),
            max_plies=np.int32(game.rules.max_plies),
            plane_size=np.int32(np.prod(game.plane_shape)),
        )
        """The C `Simulator`."""

    @contextmanager
    def calling(self) -> Iterator[None]:
        """Holds the rules for one thread, and names any promise that they break meanwhile."""
        with self.game.blamed():
            try:
                with self._rules.lock:
                    yield
            except BrokenPromise:
                dynamics, state = self.game.dynamics, self._culprit.tobytes()
                if not dynamics.ending(state, 0):  # each of these says what is wrong
                    dynamics.seat(state), dynamics.returns(state)
                    dynamics.chances(state) or dynamics.legal_moves(state)
                raise

    def batch(self, positions: Sequence[Position]) -> Batch:
        batch = self._blank(len(positions))
        batch.states[:] = np.frombuffer(b"".join(p.state for p in positions), self.state_dtype)
        batch.plies[:] = [position.plies for position in positions]
        with self.calling():
            self._library.tt_describe(self.struct, batch.struct(), len(positions))
        return batch

    def successors(self, before: Batch, most_rolls: int, rng: np.random.Generator) -> Successors:
        count, seed = len(before.plies), int(rng.integers(2**62))
        given, room = (self.struct, before.struct(), count, most_rolls, seed), -1
        total = count * self._branching
        while total > room:  # a first try tells how much room they need
            room, after = total, self._blank(total)
            lists = np.empty(room, np.int32), np.empty(room, np.int32), np.empty(room)
            with self.calling():
                total = self._library.tt_simulate(*given, after.struct(), room, *lists)
        self._branching = max(self._branching - 1, 2 * total // max(count, 1))
        return Successors(Batch(*(c[:total] for c in after)), *(each[:total] for each in lists))

    def planes(self, states: np.ndarray) -> np.ndarray:
        planes = np.empty((len(states), *self.game.plane_shape), np.float32)
        with self.calling():
            self._library.tt_write_planes(self.struct, states, len(states), planes)
        return planes

    def _blank(self, count: int) -> Batch:
        returns = np.empty((count, len(self.game.players)))
        plies, seats, rolls, ends = np.empty((4, count), np.int32)
        return Batch(np.empty(count, self.state_dtype), plies, seats, rolls, ends, returns)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.game,)


class KernelSimulator(Simulator):
    """For a game that has a kernel. Its states are the kernel's boards.

    They are held as plain bytes, which NumPy copies far faster than it does records.
    """

    def __init__(self, game: Game) -> None:
        super().__init__(game)
        self.kernel = kernel_of(game)

    def batch(self, positions: Sequence[Position]) -> Batch:
        return self.described(self.kernel.pack(positions))

    def successors(self, before: Batch, most_rolls: int, rng: np.random.Generator) -> Successors:
        boards, origins, moves, captures = self.kernel.successors(self.boards(before.states))
        return Successors(self.described(boards), origins, moves, captures=captures)

    def planes(self, states: np.ndarray) -> np.ndarray:
        return self.kernel.planes(self.boards(states))

    def boards(self, states: np.ndarray) -> np.ndarray:
        """Some states as the kernel has them."""
        return states.view(self.kernel.board_dtype)

    def described(self, boards: np.ndarray) -> Batch:
        """A kernel's two players take turns, and a board's result is for the one who moved last."""
        plies, results = boards["plies"].astype(np.int32), boards["result"]
        seats, states = plies & 1, boards.view(f"V{boards.itemsize}")
        ends, returns = _ENDS.take(results), _RETURNS.take(4 * seats + (results & 3), axis=0)
        return Batch(states, plies, seats, np.zeros_like(plies), ends, returns)


def _each(function: object, things: Sequence | np.ndarray, kind: type = object) -> np.ndarray:
    return np.fromiter(map(function, things), kind, len(things))  # type: ignore[call-overload]


def _checked(answers: list, check: object, states: list) -> np.ndarray:
    """The rules' answers as numbers. Only if one is bad are they asked again, with checks."""
    try:
        numbers = np.array(answers, float)
    except (TypeError, ValueError):
        numbers = np.array(np.nan)
    return numbers if np.isfinite(numbers).all() else np.array(list(map(check, states)))  # type: ignore[call-overload]


def _thinned(
    chances: np.ndarray, counts: np.ndarray, most: int, rng: np.random.Generator
) -> np.ndarray:
    """Systematic sampling: of each group of rolls, at most `most` keep a probability above 0."""
    if counts.max() <= most:
        return chances
    groups, ends = np.repeat(np.arange(len(counts)), counts), counts.cumsum()
    totals = chances.cumsum()
    bases = np.concatenate([[0], totals[ends - 1]])
    shares = (totals - bases[groups]) / np.diff(bases)[groups]
    draws = np.floor(most * shares + rng.random(len(counts))[groups]) + most * groups
    return np.where(counts[groups] > most, np.diff(draws, prepend=0) / most, chances)
