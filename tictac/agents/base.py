"""The one interface that matches, the audit, the terminal and the web page know."""

import random
import threading
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

from tictac.agents.per_process import PerProcess
from tictac.agents.spec import shown
from tictac.errors import AgentError, PositionError, quoted
from tictac.core.game import Game, Position
from tictac.core.scoring import TIE
from tictac.core.svg import draw_svg

SAMPLES = 20
"""How often an agent is asked in one position, when its habits can only be observed."""


@dataclass(frozen=True)
class Analysis:
    """What an agent makes of a position. Values lie in [-1, 1], for the player to move."""

    position: Position
    move: int
    value: float | None
    """None if the agent does not estimate one."""
    proved: bool
    """Whether `value` is certain."""
    scores: dict[int, float]
    """By legal move; empty if the agent does not score moves."""
    line: list[int]
    """The expected play, from `move` on."""

    def svg(self) -> str:
        """The board with its scores, as an SVG picture."""
        return draw_svg(self.position, self.scores, self.move)

    def _repr_svg_(self) -> str:
        return self.svg()


class Limits(NamedTuple):
    """A search ends at the first of these that it reaches."""

    ms: float | None = None
    nodes: int | None = None
    depth: int | None = None


class Habits(NamedTuple):
    """The chance of each move in each of some positions."""

    chances: list[dict[int, float]]
    exact: bool


class Agent(ABC):
    """Anything that picks a move. Get one from `tictac.load`.

    Threads may share an agent, and it answers them one at a time. It may also be pickled.
    """

    _needs_empty_board = False
    """Whether it can only play games that it has seen from the first move."""
    _promised_ms: float | None = None
    """The time for a move that it has been told to keep by itself, which a referee checks."""

    def __init__(self, name: str, game: Game) -> None:
        self.name = shown(name)
        self.game = game
        self._seed: int | None = None
        self._dice = random.Random()
        self._locks = PerProcess(threading.RLock)

    def move(self, position: Position) -> int:
        """The agent's move."""
        with self._lock:
            return self._move(self._playable(position))

    def analyze(self, position: Position) -> Analysis:
        """The best move and, if the agent scores moves, a score for every legal one."""
        with self._lock:
            return self._analyze(self._playable(position))

    def new_game(self, seed: int | None = None) -> None:
        """Forgets earlier games. What follows depends only on `seed` and the agent's own seed."""
        with self._lock:
            if seed is not None or self._seed is not None:
                self._dice.seed(f"{self._seed} {seed}")
            self._new_game()

    def close(self) -> None:
        """Ends any program that the agent has started. A later move starts it again."""
        with self._lock:
            self._close()

    @property
    def _lock(self) -> AbstractContextManager[object]:
        """The public methods hold this. So must any other caller of the private ones."""
        return self._locks.get()

    def _new_game(self) -> None:  # noqa: B027
        """Forgets whatever the agent remembers of earlier games."""

    def _close(self) -> None:  # noqa: B027
        """Ends whatever the agent has started."""

    def _prepare(self) -> object:
        """Does any slow start-up, so that it stays off the clock of the next move."""
        return None

    @abstractmethod
    def _move(self, position: Position) -> int:
        """`move`, in a position that is known to need one."""

    @contextmanager
    def _limited(self, limits: Limits | None, stop: threading.Event) -> Iterator[None]:
        """Within this, a search ends at `stop`, and obeys any `limits` in place of its own.

        Other threads wait meanwhile, so the limits are the calling thread's alone.
        """
        with self._lock:
            yield

    def _analyze(self, position: Position) -> Analysis:
        move = self._move(position)
        return Analysis(position, move, None, False, {}, [move])

    def _habits(self, positions: Sequence[Position]) -> Habits:
        samples = ([self._move(position) for _ in range(SAMPLES)] for position in positions)
        return Habits([shares(moves) for moves in samples], exact=False)

    def _playable(self, position: Position) -> Position:
        if not isinstance(position, Position):
            raise PositionError(f"{quoted(position)} is not a position. Make one with game.parse.")
        if position.game != self.game:
            raise AgentError(f"{self.name} plays {self.game}, not {position.game}.")
        if position.outcome:
            raise PositionError(f"there is no move to make in {position}: the game is over.")
        return position

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: Any) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<agent {self.name} for {self.game}>"


class ScoringAgent(Agent):
    """An agent that scores every legal move, and plays one of the best."""

    _estimates_value = True
    """Whether the best score is the value of the position."""

    @abstractmethod
    def _score(self, positions: Sequence[Position]) -> list[dict[int, float]]:
        """Each position's scores, by legal move."""

    def _score_to_depth(self, positions: Sequence[Position], depth: int) -> list[dict[int, float]]:
        """Like `_score`, but an agent that searches goes no deeper than `depth`."""
        return self._score(positions)

    def _move(self, position: Position) -> int:
        return self._dice.choice(best_moves(self._score([position])[0]))

    def _analyze(self, position: Position) -> Analysis:
        [scores] = self._score([position])
        move = best_moves(scores)[0]
        value = scores[move] if self._estimates_value else None
        wins = position.play(move).outcome == position.turn
        return Analysis(position, move, value, wins and value == 1, scores, [move])

    def _habits(self, positions: Sequence[Position]) -> Habits:
        return Habits([shares(best_moves(scores)) for scores in self._score(positions)], exact=True)


def best_moves(scores: dict[int, float], margin: float = TIE) -> list[int]:
    """The moves that score within `margin` of the best, in ascending order."""
    best = max(scores.values())
    return sorted(move for move, score in scores.items() if score >= best - margin)


def winning_moves(position: Position) -> list[int]:
    """The moves that win the game at once."""
    return [move for move in position.legal_moves() if position.play(move).outcome == position.turn]


def shares(moves: Sequence[int]) -> dict[int, float]:
    """How large a part of a list each move makes up."""
    return {move: count / len(moves) for move, count in Counter(moves).items()}
