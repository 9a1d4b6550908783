"""The one interface that matches, the audit, the terminal and the web page know."""

import random
import threading
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from functools import wraps
from typing import Any, NamedTuple, Self

from tictac.agents.per_process import PerProcess
from tictac.agents.spec import shown
from tictac.core.game import Game, Position
from tictac.core.scoring import TIE
from tictac.core.searcher import Analysis, Limits, Stop
from tictac.core.survey import survey
from tictac.support.errors import AgentError, PositionError, quoted

SAMPLES = 20
"""How often the audit asks an agent about one position, if its moves can only be sampled."""
_PROBES = 64


class Policy(NamedTuple):
    """The chance of each move in each of some positions."""

    chances: list[dict[int, float]]
    exact: bool


class Agent(ABC):
    """Anything that picks a move. Get one from `tictac.load`.

    Threads may share an agent, and it answers them one at a time. It may also be pickled.

    >>> agent = tictac.load("ut3-td", nodes=10_000)
    >>> agent.game.move_name(agent.move(agent.game.start()))
    'e5'
    """

    needs_whole_games = False
    """Whether it can only play games that it has seen from the first move."""
    is_repeatable = True
    """False if its scores come from sampling, and so differ each time."""
    promised_ms: float | None = None
    """The time for a move that a program was told to keep to. A referee holds it to that."""

    def __init__(self, name: str, game: Game) -> None:
        self.name, self.game = shown(name), game
        self.seed: int | None = None
        self.rng = random.Random()
        """The source of all its randomness."""
        self._locks = PerProcess(threading.RLock)

    def __init_subclass__(cls) -> None:
        """Wraps a subclass's methods, so that they hold the lock and check their position."""
        for name in vars(cls).keys() & {"move", "analyze"}:
            setattr(cls, name, _guarded(vars(cls)[name]))
        for name in vars(cls).keys() & {"new_game", "close"}:
            setattr(cls, name, _locked(vars(cls)[name]))

    @abstractmethod
    def move(self, position: Position, limits: Limits | None = None, stop: Stop = None) -> int:
        """The agent's move. A search obeys any `limits` in place of its own, and ends at `stop`."""

    def analyze(
        self, position: Position, limits: Limits | None = None, stop: Stop = None
    ) -> Analysis:
        """The best move and, if the agent scores moves, a score for every legal one."""
        move = self.move(position, limits, stop)
        return Analysis(position, move, None, False, {}, [move])

    def policy(self, positions: Sequence[Position]) -> Policy:
        """How it plays in each position, for the audit."""
        samples = ([self.move(each) for _ in range(SAMPLES)] for each in positions)
        return Policy([shares(moves) for moves in samples], exact=False)

    def new_game(self, seed: int | None = None) -> None:
        """Forgets earlier games. What follows depends only on `seed` and the agent's own seed."""
        with self.lock:
            if seed is not None or self.seed is not None:
                self.rng.seed(f"{self.seed} {seed}")

    def close(self) -> None:  # noqa: B027
        """Ends any program that the agent has started. A later move starts it again."""

    @property
    def all_rngs(self) -> list[random.Random]:
        """Its own `rng`, and those of any agent inside it."""
        return [self.rng]

    @property
    def lock(self) -> AbstractContextManager[object]:
        """Callers of `policy` and `score` must hold this. The other methods take it themselves."""
        return self._locks.get()

    def makeup(self) -> object:
        """All that decides its moves. A record knows the agent by a digest of this."""
        return {key: each for key, each in vars(self).items() if key not in ("rng", "_locks")}

    def prepare(self) -> object:
        """Does any slow start-up, so that it stays off the clock of the next move."""
        return None

    def _check(self, position: Position) -> None:
        if not isinstance(position, Position):
            raise PositionError(f"{quoted(position)} is not a position. Make one with game.parse.")
        if position.game != self.game:
            is_namesake = position.game.name == self.game.name
            other = "other rules of that name" if is_namesake else position.game
            raise AgentError(f"{self.name} plays {self.game}, not {other}.")
        if position.outcome:
            raise PositionError(f"there is no move to make in {position}: the game is over.")
        if position.chances():
            raise PositionError(
                f"there is no move to choose in {quoted(str(position))}: a roll comes next. Add "
                f"one, such as {quoted(position.move_name(position.legal_moves()[0]))}."
            )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: Any) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<agent {self.name} for {self.game}>"


def _locked(method: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(method)
    def locked(self: Agent, *arguments: Any, **options: Any) -> Any:
        with self.lock:
            return method(self, *arguments, **options)

    return locked


def _guarded(method: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(method)
    def guarded(self: Agent, position: Position, *arguments: Any, **options: Any) -> Any:
        self._check(position)
        return method(self, position, *arguments, **options)

    return _locked(guarded)


class ScoringAgent(Agent):
    """An agent that scores every legal move, and plays one of the best."""

    estimates_value = True
    """Whether the best score is the value of the position."""
    limits = Limits()
    """The limits of its search, if it searches."""

    @property
    def races(self) -> bool:
        """Whether its scores depend on how fast it runs."""
        return bool(self.limits.ms)

    @abstractmethod
    def score(
        self, positions: Sequence[Position], limits: Limits | None = None, stop: Stop = None
    ) -> list[dict[int, float]]:
        """Each position's scores, by legal move."""

    def move(self, position: Position, limits: Limits | None = None, stop: Stop = None) -> int:
        return self.rng.choice(best_moves(self.score([position], limits, stop)[0]))

    def analyze(
        self, position: Position, limits: Limits | None = None, stop: Stop = None
    ) -> Analysis:
        [scores] = self.score([position], limits, stop)
        move = best_moves(scores)[0]
        value = scores[move] if self.estimates_value else None
        proved = value == 1 and move in winning_moves(position)
        return Analysis(position, move, value, proved, scores, [move])

    def policy(self, positions: Sequence[Position]) -> Policy:
        if not self.is_repeatable:
            return super().policy(positions)
        return Policy([shares(best_moves(each)) for each in self.score(positions)], exact=True)


def best_moves(scores: dict[int, float], margin: float = TIE) -> list[int]:
    """The moves that score within `margin` of the best, in ascending order."""
    best = max(scores.values())
    return sorted(move for move, score in scores.items() if score >= best - margin)


def winning_moves(position: Position) -> list[int]:
    """The moves that win at once. A game with a score has none: there the aim is the score."""
    moves = [] if position.game.has_returns else position.legal_moves()
    return [move for move in moves if position.after(move).outcome == position.turn]


def probes(game: Game) -> list[Position]:
    """Positions from all stages of a game, whose answers tell one network from another."""
    positions = survey(game).decisions
    return positions[:: 1 + len(positions) // _PROBES]


def shares(moves: Sequence[int]) -> dict[int, float]:
    """The share of a list of moves that each move makes up."""
    return {move: count / len(moves) for move, count in Counter(moves).items()}
