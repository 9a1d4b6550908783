"""How a run portions its work: the size of a job, and how much it spends on comparisons."""

import math
from typing import NamedTuple, Self

import numpy as np

from tictac.core.survey import survey
from tictac.engine.program import Program
from tictac.learners.td.actor import ENGINE_DUEL_NODES
from tictac.learners.td.rows import Boards, Rows, States
from tictac.learners.td.settings import TD

_FEWEST_PLIES, _MOST_PLIES = 48, 64  # in a job, at whose end the λ-returns are cut short
_ROWS_PER_CALL, _PLIES_AT_ONCE = 4000, 60_000
_EXAMPLES_AT_ONCE, _MOST_STEPS = 2**15, 8
_SHARE_FOR_A_COMPARISON = 0.05  # of the minutes of a run, at most


class Pacing(NamedTuple):
    """It goes by counts of nodes, so that a seeded run repeats. Only `minutes` bring in a clock."""

    job_nodes: int
    """In a job that takes a second or so."""
    widths: tuple[int, int]
    """The fewest and the most games in step."""
    branching: float
    length: float
    """Of a random game."""
    rounds: int
    duel_nodes: int
    """For a move, in the duels that rate a snapshot."""
    rated_positions: int
    """The fewest between two comparisons."""
    comparison_seconds: float
    steps_at_once: int
    """Of training. Between two calls the learner may have to wait for Python's lock."""

    @classmethod
    def of(cls, settings: TD, rows: Rows, graph: object) -> Self:
        """The rules or the network take most of the time, so it follows the size of a game."""
        game = rows.simulator.game
        sample, seconds = survey(game), math.inf
        game_nodes = (
            len(game.players) * len(sample.decisions) / len(sample.games) * sample.branching
        )
        shape = sample.branching, sample.length
        if settings.minutes:
            seconds = max(1, _SHARE_FOR_A_COMPARISON * 60 * settings.minutes)
        rated, is_quick = int(1000 * sample.length), graph is None or isinstance(graph, Program)
        steps = int(np.clip(_EXAMPLES_AT_ONCE // settings.batch, 1, _MOST_STEPS)) if is_quick else 1
        if isinstance(rows, States) and isinstance(graph, Program):
            return cls(1_500_000, (16, 1024), *shape, 200, 1, rated, seconds, steps)
        if isinstance(rows, Boards):
            job_nodes, duel_nodes = (300_000, 1) if graph else (5_000_000, ENGINE_DUEL_NODES)
            return cls(job_nodes, (16, 512), *shape, 100, duel_nodes, rated, math.inf, steps)
        width = min(_ROWS_PER_CALL / sample.branching, _PLIES_AT_ONCE / sample.length, 1024)
        duel_nodes = 30_000
        if settings.minutes:  # with slow rules, a ply of all the games must still be brief
            width = min(width, sample.affordable(4 * max(settings.nodes, sample.branching)))
            duel_nodes = min(duel_nodes, sample.affordable(6 / seconds))
        rounds = int(np.clip(duel_nodes / max(game_nodes, 1), 1 if settings.minutes else 5, 100))
        rated = int(4 * rounds * game_nodes / max(settings.nodes, sample.branching))
        fewest = min(
            width / 6, max((settings.games or math.inf) / 64, 8)
        )  # so as to have many jobs
        widths = math.ceil(fewest), math.ceil(width)
        return cls(100_000, widths, *shape, rounds, 1, rated, seconds, steps)

    def job_size(self, positions: int, nodes: int) -> tuple[int, int]:
        """The width and the plies of a job.

        Jobs are small at first, when every update makes the network much better.
        """
        size = min(positions / 32, self.job_nodes / max(nodes, self.branching))
        width = int(np.clip(size / _FEWEST_PLIES, *self.widths))
        return width, int(np.clip(size / width, _FEWEST_PLIES, _MOST_PLIES))

    def rounds_for(self, length: float) -> int:
        """The rounds of a duel, now that games last this long. Good ones may last far longer."""
        return min(self.rounds, max(10, int(2 * self.rounds * self.length / max(length, 1))))

    def next_comparison(self, positions: int) -> int:
        """When the one after this is due."""
        fewest = max(self.rated_positions, 500)
        return positions + min(max(positions // 2, fewest), 20 * fewest)
