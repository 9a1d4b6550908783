"""Five levels, around any agent that scores its moves."""

import math
import random
from collections.abc import Sequence
from contextlib import AbstractContextManager

from tictac.agents.base import (
    Agent,
    Habits,
    Orders,
    ScoringAgent,
    best_moves,
    shares,
    winning_moves,
)
from tictac.core.game import Position
from tictac.core.scoring import FORESIGHT, OPENING_MARGIN, OPENING_PLIES, TIE, TOP_LEVEL
from tictac.core.searcher import Analysis


class LevelledAgent(Agent):
    """Below the top level, a move's chance falls smoothly with how much worse it scores.

    So the mistakes are mostly moves that look nearly as good. No level misses a win in one.
    """

    def __init__(self, inner: ScoringAgent, level: int) -> None:
        super().__init__(inner.name, inner.game)
        self._inner, self._level = inner, level
        self.is_repeatable = inner.is_repeatable
        self.dice.seed(inner.dice.getrandbits(63))

    @property
    def all_dice(self) -> list[random.Random]:
        return [self.dice, *self._inner.all_dice]

    @property
    def lock(self) -> AbstractContextManager[object]:
        return self._inner.lock

    def forget(self) -> None:
        self._inner.new_game(self.dice.getrandbits(63))

    def release(self) -> None:
        self._inner.close()

    def prepare(self) -> object:
        return self._inner.prepare()

    def choose(self, position: Position, orders: Orders) -> int:
        if self._level == TOP_LEVEL and position.plies >= OPENING_PLIES:
            return (winning_moves(position) or [self._inner.choose(position, orders)])[0]
        [chances] = self.habits([position], orders).chances
        return self.dice.choices(list(chances), list(chances.values()))[0]

    def examine(self, position: Position, orders: Orders) -> Analysis:
        return self._inner.examine(position, orders)

    def habits(self, positions: Sequence[Position], orders: Orders) -> Habits:
        scores = self._inner.score(
            positions, orders._replace(max_depth=FORESIGHT[self._level].depth)
        )
        return Habits(list(map(self._chances, positions, scores)), self.is_repeatable)

    def _chances(self, position: Position, scores: dict[int, float]) -> dict[int, float]:
        if wins := winning_moves(position):
            return shares(wins)
        if self._level == TOP_LEVEL:
            in_opening = position.plies < OPENING_PLIES
            return shares(best_moves(scores, OPENING_MARGIN if in_opening else TIE))
        temperature = self.game.parts.temperatures[self._level - 1]
        weights = {move: math.exp(score / temperature) for move, score in scores.items()}
        total = sum(weights.values())
        return {move: weight / total for move, weight in weights.items()}
