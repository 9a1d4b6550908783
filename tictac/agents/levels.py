"""Five levels, around any agent that scores its moves."""

import math
import random
from collections.abc import Sequence
from contextlib import AbstractContextManager

from tictac.agents.base import Agent, Policy, ScoringAgent, best_moves, shares, winning_moves
from tictac.core.game import Position
from tictac.core.scoring import LEVEL_DEPTHS, OPENING_MARGIN, OPENING_PLIES, TIE, TOP_LEVEL
from tictac.core.searcher import Analysis, Limits, Stop
from tictac.core.survey import scale_of, temperatures_of


class LevelledAgent(Agent):
    """Below the top level, a move's chance falls smoothly with how much worse it scores.

    So the mistakes are mostly moves that look nearly as good. No level misses a win in one.
    """

    def __init__(self, inner: ScoringAgent, level: int) -> None:
        super().__init__(inner.name, inner.game)
        self._inner, self._level = inner, level
        self.is_repeatable = inner.is_repeatable
        self.rng.seed(inner.rng.getrandbits(63))

    @property
    def all_rngs(self) -> list[random.Random]:
        return [self.rng, *self._inner.all_rngs]

    @property
    def lock(self) -> AbstractContextManager[object]:
        return self._inner.lock

    def new_game(self, seed: int | None = None) -> None:
        super().new_game(seed)
        self._inner.new_game(self.rng.getrandbits(63))

    def close(self) -> None:
        self._inner.close()

    def prepare(self) -> object:
        return self._inner.prepare()

    def move(self, position: Position, limits: Limits | None = None, stop: Stop = None) -> int:
        if self._level == TOP_LEVEL and position.plies >= OPENING_PLIES:
            return (winning_moves(position) or [self._inner.move(position, limits, stop)])[0]
        [scores] = self._inner.score([position], self._capped(limits), stop)
        chances = self._chances(position, scores)
        return self.rng.choices(list(chances), list(chances.values()))[0]

    def analyze(
        self, position: Position, limits: Limits | None = None, stop: Stop = None
    ) -> Analysis:
        return self._inner.analyze(position, limits, stop)

    def policy(self, positions: Sequence[Position]) -> Policy:
        scores = self._inner.score(positions, self._capped(None))
        exact = self.is_repeatable and not self._inner.races
        return Policy(list(map(self._chances, positions, scores)), exact)

    def _capped(self, limits: Limits | None) -> Limits | None:
        """The limits, cut to this level's depth. An agent that does not search still does not."""
        if limits is None and not any(self._inner.limits):
            return None
        return (limits or self._inner.limits).no_deeper_than(LEVEL_DEPTHS[self._level])

    def _chances(self, position: Position, scores: dict[int, float]) -> dict[int, float]:
        if wins := winning_moves(position):
            return shares(wins)
        scale = scale_of(self.game) if self._inner.estimates_value else 1
        if self._level == TOP_LEVEL:
            # The top level varies its openings, unless luck already makes the games differ.
            varies = position.plies < OPENING_PLIES and not self.game.has_chance
            return shares(best_moves(scores, OPENING_MARGIN * scale if varies else TIE))
        temperature = temperatures_of(self.game)[self._level - 1] * scale
        best = max(scores.values())
        weights = {move: math.exp((score - best) / temperature) for move, score in scores.items()}
        total = sum(weights.values())
        return {move: weight / total for move, weight in weights.items()}
