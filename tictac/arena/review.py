"""Going through a game to see what each move cost."""

import threading
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice, pairwise
from typing import NamedTuple

import numpy as np

from tictac.agents.base import Agent, ScoringAgent
from tictac.arena.bounds import Bounds, result_bounds, widest_bounds
from tictac.core.dynamics import Returns
from tictac.core.game import Position
from tictac.core.scoring import TIE, VERDICTS
from tictac.core.searcher import Analysis, Limits, Stop
from tictac.core.survey import scale_of
from tictac.support.errors import AgentError

_MOST_ROLLS, _SECONDS_FOR_ROLLS = 300, 1.5


class ReviewedMove(NamedTuple):
    """A move that was played, beside the analysis of the position before it."""

    analysis: Analysis
    played: int
    sure_costs: dict[int, float] | None = None
    """If the scores come from sampling, what each move is certain to cost."""

    @property
    def cost(self) -> float:
        """How far its score is below the best, in the game's own units."""
        return max(self.analysis.scores.values()) - self.analysis.scores[self.played]

    @property
    def verdict(self) -> str | None:
        """`blunder`, `mistake`, `inaccuracy`, or None for a fair move."""
        if self.analysis.value is None:  # the scores are only preferences, so nothing has a cost
            return None
        cost = self.cost if self.sure_costs is None else self.sure_costs[self.played]
        scale = scale_of(self.analysis.position.game)
        return next((word for word, least in VERDICTS if cost >= least * scale), None)


def judge(
    agent: Agent, position: Position, stop: Stop = None
) -> tuple[Analysis, dict[int, float] | None]:
    """An agent's analysis, and the `sure_costs` that go with it.

    Noise would sometimes carry a sampled score past the threshold of a verdict. So for an agent
    that samples, the costs come from `result_bounds`, which does not. A move that is sure to lose
    is charged the best result that another move may still reach.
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


def roll_values(agent: Agent, position: Position) -> dict[int, Returns]:
    """What each player can expect after each roll on offer; nothing if the agent cannot say.

    As in GNU Backgammon, the luck of a roll is how far it lies above their mean, and each roll
    gets only a quick look.
    """
    branches = {roll: _after_luck(position.after(roll)) for roll in position.legal_moves()}
    leaves = {roll: list(islice(each, _MOST_ROLLS + 1)) for roll, each in branches.items()}
    if (count := sum(map(len, leaves.values()))) > _MOST_ROLLS:
        return {}
    limits = Limits(depth=1) if isinstance(agent, ScoringAgent) and any(agent.limits) else None
    values = {}
    for roll, outcomes in leaves.items():
        total = np.zeros(len(position.game.players))
        for leaf, chance in outcomes:
            stop = None if agent.is_repeatable else _Deadline(_SECONDS_FOR_ROLLS / count)
            found = leaf.returns if leaf.outcome else agent.analyze(leaf, limits, stop).values
            if found is None:
                return {}
            total += chance * np.array(found)
        values[roll] = tuple(total.tolist())
    return values


def _after_luck(position: Position, chance: float = 1) -> Iterator[tuple[Position, float]]:
    """Where a run of rolls may end, with the chance of each."""
    if not (chances := position.chances()):
        yield position, chance
    for roll, odds in (chances or {}).items():
        yield from _after_luck(position.after(roll), chance * odds)


class _Deadline(threading.Event):
    """A `Stop` that is set once some seconds have passed."""

    def __init__(self, seconds: float) -> None:
        super().__init__()
        self._end = time.monotonic() + seconds

    def is_set(self) -> bool:
        return time.monotonic() > self._end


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
