"""Going through a game to see what each move cost."""

import threading
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from tictac.agents.base import Agent
from tictac.arena.bounds import Bounds, result_bounds
from tictac.core.game import Position
from tictac.core.scoring import VERDICTS
from tictac.core.searcher import Analysis
from tictac.support.errors import AgentError


class ReviewedMove(NamedTuple):
    """A move that was played, beside the analysis of the position before it."""

    analysis: Analysis
    played: int
    blunders: frozenset[int] | None = None
    """Where the scores come from sampling, the moves that are shown to be bad without them."""

    @property
    def cost(self) -> float:
        """How far its score is below the best."""
        return max(self.analysis.scores.values()) - self.analysis.scores[self.played]

    @property
    def verdict(self) -> str | None:
        """`blunder`, `mistake`, `inaccuracy`, or None for a fair move."""
        if self.blunders is not None:
            return "blunder" if self.played in self.blunders else None
        if self.analysis.value is None:  # such scores are preferences, which lose no game
            return None
        return next((word for word, least in VERDICTS if self.cost >= least), None)


def judge(
    agent: Agent, position: Position, stop: threading.Event | None = None
) -> tuple[Analysis, frozenset[int] | None]:
    """An agent's analysis, and the `blunders` that go with it.

    Whatever cost a verdict needed, the noise of a sampled score would sometimes cross it. So such
    scores give no verdicts, and a search of every line, which uses no chance, gives them instead.
    """
    if agent.is_repeatable:
        return agent.analyze(position, stop=stop), None
    bounds = result_bounds(position, stop)
    assured, hoped = map(max, zip(*bounds.values(), strict=True))
    blunders = (move for move, (_, high) in bounds.items() if high < assured or high == -1 < hoped)
    return _within(agent.analyze(position, stop=stop), bounds), frozenset(blunders)


def _within(analysis: Analysis, bounds: dict[int, Bounds]) -> Analysis:
    """Corrects sampled scores by what is certain, so that no blunder is called the best move."""
    scores = {move: float(np.clip(each, *bounds[move])) for move, each in analysis.scores.items()}
    best = max(scores, key=lambda move: (scores[move], sum(bounds[move])))
    return replace(analysis, move=best, value=scores[best], scores=scores, line=[best])


def review(agent: Agent, positions: Sequence[Position]) -> Iterator[ReviewedMove]:
    """Reviews the moves that lead through `positions`."""
    for before, after in pairwise(positions):
        analysis, blunders = judge(agent, before)
        if not analysis.scores:
            raise AgentError(f"{agent.name} cannot review a game: it does not score its moves.")
        yield ReviewedMove(analysis, _move_between(before, after), blunders)


def _move_between(before: Position, after: Position) -> int:
    if after.history:
        return after.history[-1]
    return next(move for move in before.legal_moves() if before.after(move) == after)
