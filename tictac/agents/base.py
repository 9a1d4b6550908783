"""The one interface that matches, the audit, the terminal and the web page know."""

import random
import threading
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Sequence
from contextlib import AbstractContextManager
from typing import Any, NamedTuple, Self

from tictac.agents.per_process import PerProcess
from tictac.agents.spec import shown
from tictac.core.game import Game, Position
from tictac.core.scoring import TIE
from tictac.core.searcher import Analysis, Limits
from tictac.core.survey import survey
from tictac.errors import AgentError, PositionError, quoted

SAMPLES = 20
"""How often an agent is asked in one position, when its habits can only be observed."""
_PROBES = 64


class Orders(NamedTuple):
    """What one call asks of an agent that searches. Any other agent ignores it."""

    limits: Limits | None = None
    """In place of the agent's own."""
    stop: threading.Event | None = None
    max_depth: int | None = None


class Habits(NamedTuple):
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
    """The time for a move that it has been told to keep by itself, which a referee checks."""

    def __init__(self, name: str, game: Game) -> None:
        self.name, self.game = shown(name), game
        self.seed: int | None = None
        self.dice = random.Random()
        """The source of all its randomness."""
        self._locks = PerProcess(threading.RLock)

    def move(
        self, position: Position, limits: Limits | None = None, stop: threading.Event | None = None
    ) -> int:
        """The agent's move. A search obeys any `limits` in place of its own, and ends at `stop`."""
        with self.lock:
            return self.choose(self._playable(position), Orders(limits, stop))

    def analyze(
        self, position: Position, limits: Limits | None = None, stop: threading.Event | None = None
    ) -> Analysis:
        """The best move and, if the agent scores moves, a score for every legal one."""
        with self.lock:
            return self.examine(self._playable(position), Orders(limits, stop))

    def new_game(self, seed: int | None = None) -> None:
        """Forgets earlier games. What follows depends only on `seed` and the agent's own seed."""
        with self.lock:
            if seed is not None or self.seed is not None:
                self.dice.seed(f"{self.seed} {seed}")
            self.forget()

    def close(self) -> None:
        """Ends any program that the agent has started. A later move starts it again."""
        with self.lock:
            self.release()

    @property
    def all_dice(self) -> list[random.Random]:
        """Its own `dice`, and those of any agent inside it."""
        return [self.dice]

    @property
    def lock(self) -> AbstractContextManager[object]:
        """The methods above hold this. So must any other caller of those below."""
        return self._locks.get()

    # What a subclass defines.

    @abstractmethod
    def choose(self, position: Position, orders: Orders) -> int:
        """`move`, in a position that is known to need one."""

    def examine(self, position: Position, orders: Orders) -> Analysis:
        """`analyze`, in such a position."""
        move = self.choose(position, orders)
        return Analysis(position, move, None, False, {}, [move])

    def habits(self, positions: Sequence[Position], orders: Orders) -> Habits:
        """How it plays in each position, for the audit."""
        samples = ([self.choose(each, orders) for _ in range(SAMPLES)] for each in positions)
        return Habits([shares(moves) for moves in samples], exact=False)

    def makeup(self) -> object:
        """All that decides its moves. A record knows the agent by a digest of this."""
        return {key: each for key, each in vars(self).items() if key not in ("dice", "_locks")}

    def prepare(self) -> object:
        """Does any slow start-up, so that it stays off the clock of the next move."""
        return None

    def forget(self) -> None:  # noqa: B027
        """Forgets whatever the agent remembers of earlier games."""

    def release(self) -> None:  # noqa: B027
        """Ends whatever the agent has started."""

    def _playable(self, position: Position) -> Position:
        if not isinstance(position, Position):
            raise PositionError(f"{quoted(position)} is not a position. Make one with game.parse.")
        if position.game != self.game:
            other = (
                "other rules of that name"
                if position.game.name == self.game.name
                else position.game
            )
            raise AgentError(f"{self.name} plays {self.game}, not {other}.")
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

    estimates_value = True
    """Whether the best score is the value of the position."""

    @abstractmethod
    def score(self, positions: Sequence[Position], orders: Orders) -> list[dict[int, float]]:
        """Each position's scores, by legal move."""

    def choose(self, position: Position, orders: Orders) -> int:
        return self.dice.choice(best_moves(self.score([position], orders)[0]))

    def examine(self, position: Position, orders: Orders) -> Analysis:
        [scores] = self.score([position], orders)
        move = best_moves(scores)[0]
        value = scores[move] if self.estimates_value else None
        wins = position.after(move).outcome == position.turn
        return Analysis(position, move, value, wins and value == 1, scores, [move])

    def habits(self, positions: Sequence[Position], orders: Orders) -> Habits:
        if not self.is_repeatable:
            return super().habits(positions, orders)
        return Habits([shares(best_moves(each)) for each in self.score(positions, orders)], True)


def best_moves(scores: dict[int, float], margin: float = TIE) -> list[int]:
    """The moves that score within `margin` of the best, in ascending order."""
    best = max(scores.values())
    return sorted(move for move, score in scores.items() if score >= best - margin)


def winning_moves(position: Position) -> list[int]:
    """The moves that win the game at once."""
    return [
        move for move in position.legal_moves() if position.after(move).outcome == position.turn
    ]


def probes(game: Game) -> list[Position]:
    """Some positions from all stages of a game, in which two networks would answer differently."""
    positions = survey(game).positions
    return positions[:: 1 + len(positions) // _PROBES]


def shares(moves: Sequence[int]) -> dict[int, float]:
    """How large a part of a list each move makes up."""
    return {move: count / len(moves) for move, count in Counter(moves).items()}
