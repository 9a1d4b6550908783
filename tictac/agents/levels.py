"""Five levels, around any agent that scores its moves."""

import math
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from tictac.agents.base import (
    Agent,
    Analysis,
    Habits,
    Limits,
    ScoringAgent,
    best_moves,
    shares,
    winning_moves,
)
from tictac.core.game import Position
from tictac.core.scoring import FORESIGHT, OPENING_MARGIN, OPENING_PLIES, TIE, TOP_LEVEL


class LevelledAgent(Agent):
    """Below the top level, a move's chance falls smoothly with how much worse it scores.

    So the mistakes are mostly moves that look nearly as good. No level misses a win in one.
    """

    def __init__(self, inner: ScoringAgent, level: int) -> None:
        super().__init__(inner.name, inner.game)
        self._inner, self._level = inner, level
        self._locks = inner._locks
        self._dice.seed(inner._dice.getrandbits(63))

    def _new_game(self) -> None:
        self._inner.new_game(self._dice.getrandbits(63))

    def _close(self) -> None:
        self._inner.close()

    def _prepare(self) -> object:
        return self._inner._prepare()

    @contextmanager
    def _limited(self, limits: Limits | None, stop: threading.Event) -> Iterator[None]:
        with self._inner._limited(limits, stop):
            yield

    def _move(self, position: Position) -> int:
        if self._level == TOP_LEVEL and position.plies >= OPENING_PLIES:
            return (winning_moves(position) or [self._inner.move(position)])[0]
        [chances] = self._habits([position]).chances
        return self._dice.choices(list(chances), list(chances.values()))[0]

    def _analyze(self, position: Position) -> Analysis:
        return self._inner.analyze(position)

    def _habits(self, positions: Sequence[Position]) -> Habits:
        inner, depth = self._inner, FORESIGHT[self._level].depth
        scores = inner._score_to_depth(positions, depth) if depth else inner._score(positions)
        return Habits(list(map(self._chances, positions, scores)), exact=True)

    def _chances(self, position: Position, scores: dict[int, float]) -> dict[int, float]:
        if wins := winning_moves(position):
            return shares(wins)
        if self._level == TOP_LEVEL:
            in_opening = position.plies < OPENING_PLIES
            return shares(best_moves(scores, OPENING_MARGIN if in_opening else TIE))
        temperature = self.game.temperatures[self._level - 1]
        weights = {move: math.exp(score / temperature) for move, score in scores.items()}
        total = sum(weights.values())
        return {move: weight / total for move, weight in weights.items()}
