"""What perfect play makes of a game that is small enough to solve."""

from typing import NamedTuple

import numpy as np

from tictac.arena.audit import expected_shares, perfect_play, results_of
from tictac.core import solver
from tictac.core.enumeration import enumerate_from
from tictac.core.game import Game
from tictac.support.errors import SettingError


class Exact(NamedTuple):
    """The results of perfect play. Each list has a figure for each seat."""

    shares: list[float]
    returns: list[float]
    draw_rate: float
    vs_random: float
    """Perfect play's share of the points, with random play in all the other seats."""
    first_moves: dict[int, float]
    """Maps each first move to the final return that its player can then expect."""
    moves: set[int]
    """All the moves and rolls that can ever be made."""


def solve(game: Game) -> Exact | None:
    """The results of perfect play, or None if the game is too large to solve."""
    enumerate_from.cache_clear()  # it would confuse variants that differ only in a rare rule
    try:
        graph = enumerate_from(start := game.start())
    except SettingError:
        return None
    perfect, returns = perfect_play(graph)
    at_random = graph.evenly(np.ones(len(perfect)))
    wins = sum(seat["win"] for seat in results_of(graph, perfect, perfect).values())
    return Exact(
        shares=[round(share, 7) for share in expected_shares(graph, perfect, perfect)],
        returns=[round(each, 7) + 0.0 for each in returns.values()],
        draw_rate=round(1 - wins, 7) + 0.0,
        vs_random=round(float(np.mean(expected_shares(graph, perfect, at_random))), 7),
        first_moves={m: each.returns[start.seat] for m, each in solver.solve_moves(start).items()},
        moves=set(graph.move.tolist()),
    )
