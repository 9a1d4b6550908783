"""Going through a game to see what each move cost."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from tictac.agents.base import Agent
from tictac.arena.bounds import Bounds, result_bounds, widest_bounds
from tictac.core.game import Position
from tictac.core.scoring import TIE, VERDICTS
from tictac.core.searcher import Analysis, Stop
from tictac.core.survey import scale_of
from tictac.support.errors import AgentError


class ReviewedMove(NamedTuple):
    """A move that was played, beside the analysis of the position before it."""

    analysis: Analysis
    played: int
    sure_costs: dict[int, float] | None = None
    """Where the scores come from sampling, what each move is shown to cost without them."""

    @property
    def cost(self) -> float:
        """How far its score is below the best, in the game's own units."""
        return max(self.analysis.scores.values()) - self.analysis.scores[self.played]

    @property
    def verdict(self) -> str | None:
        """`blunder`, `mistake`, `inaccuracy`, or None for a fair move."""
        if self.analysis.value is None:  # such scores are preferences, which lose no game
            return None
        cost = self.cost if self.sure_costs is None else self.sure_costs[self.played]
        scale = scale_of(self.analysis.position.game)
        return next((word for word, least in VERDICTS if cost >= least * scale), None)


def judge(
    agent: Agent, position: Position, stop: Stop = None
) -> tuple[Analysis, dict[int, float] | None]:
    """An agent's analysis, and the `sure_costs` that go with it.

    Whatever cost a verdict needed, the noise of a sampled score would sometimes cross it. So such
    scores give no verdicts, and a search of every line, which samples nothing, gives them instead.
    A move that is sure to lose costs all that another may still reach.
    """
    if agent.is_repeatable:
        return agent.analyze(position, stop=stop), None
    bounds, lost = result_bounds(position, stop), widest_bounds(position.game).low + TIE
    assured, hoped = map(max, zip(*bounds.values(), strict=True))
    costs = {move: (hoped if high < lost else assured) - high for move, (_, high) in bounds.items()}
    return _within(agent.analyze(position, stop=stop), bounds), costs


def _within(analysis: Analysis, bounds: dict[int, Bounds]) -> Analysis:
    """Corrects sampled scores by what is certain, so that no blunder is called the best move."""
    scores = {move: float(np.clip(each, *bounds[move])) for move, each in analysis.scores.items()}
    best = max(scores, key=lambda move: (scores[move], bounds[move]))
    if (best, scores[best]) == (analysis.move, analysis.value):
        return replace(analysis, scores=scores)
    return replace(analysis, move=best, value=scores[best], scores=scores, line=[best], values=None)


def review(agent: Agent, positions: Sequence[Position]) -> Iterator[ReviewedMove]:
    """Reviews the players' moves that lead through `positions`. No one is judged for a roll."""
    for before, after in pairwise(positions):
        if before.chances():
            continue
        analysis, sure_costs = judge(agent, before)
        if not analysis.scores:
            raise AgentError(f"{agent.name} cannot review a game: it does not score its moves.")
        yield ReviewedMove(analysis, _move_between(before, after), sure_costs)


def _move_between(before: Position, after: Position) -> int:
    if after.last_move is not None:
        return after.last_move
    return next(move for move in before.legal_moves() if before.after(move) == after)
