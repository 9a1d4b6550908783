"""Going through a game to see what each move cost."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from tictac.agents.base import Agent
from tictac.core.game import Position
from tictac.core.scoring import VERDICTS
from tictac.core.searcher import Analysis
from tictac.errors import AgentError


class ReviewedMove(NamedTuple):
    """A move that was played, beside the analysis of the position before it."""

    analysis: Analysis
    played: int

    @property
    def cost(self) -> float:
        """How far its score is below the best."""
        return max(self.analysis.scores.values()) - self.analysis.scores[self.played]

    @property
    def verdict(self) -> str | None:
        """`blunder`, `mistake`, `inaccuracy`, or None for a fair move."""
        if self.analysis.value is None:  # such scores are preferences, which lose no game
            return None
        return next((word for word, least in VERDICTS if self.cost >= least), None)


def review(agent: Agent, positions: Sequence[Position]) -> Iterator[ReviewedMove]:
    """Reviews the moves that lead through `positions`."""
    for before, after in pairwise(positions):
        analysis = agent.analyze(before)
        if not analysis.scores:
            raise AgentError(f"{agent.name} cannot review a game: it does not score its moves.")
        yield ReviewedMove(analysis, _move_between(before, after))


def _move_between(before: Position, after: Position) -> int:
    if after.history:
        return after.history[-1]
    return next(move for move in before.legal_moves() if before.after(move) == after)
