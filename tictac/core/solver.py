"""Perfect play in a game that is small enough to enumerate. No self-play learner uses it.

This is expectimax by value iteration, in which each player maximises their own return. Play that
can go round for ever is worth what has been won so far.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from tictac.core.enumeration import Graph, enumerate_from
from tictac.core.game import Game, Position
from tictac.core.scoring import TIE, proved_score

_DISCOUNT = 1 - 2**-36
"""It is too slight to change a value, but it prefers the quickest win and the slowest loss."""
_PRECISION = 2**-38


class Solved(NamedTuple):
    """What a move is worth with perfect play."""

    returns: tuple[float, ...]
    """The final return that each player can expect."""
    score: float
    """The mover's return, less a little for each ply that a certain win must wait."""
    is_best: bool


@lru_cache(maxsize=8)
def solve(graph: Graph) -> np.ndarray:
    """What each player has still to win with each move, discounted: `[moves, players]`."""
    values = np.zeros((len(graph.positions) + 1, graph.rewards.shape[1]))  # and for `FINISHED`
    for _ in range(graph.game.rules.max_plies):
        after = graph.rewards + _DISCOUNT * values[graph.target]
        policy = graph.evenly(_near_best(graph, after, _PRECISION))
        better = np.add.reduceat(policy[:, None] * after, graph.firsts)
        if np.abs(better - values[:-1]).max() <= _PRECISION * _size(after):
            break
        values[:-1] = better
    return after


def optimal(graph: Graph) -> np.ndarray:
    """Whether each move keeps the game's value for its player."""
    plies = np.array([position.plies for position in graph.positions])[graph.origin]
    return _near_best(graph, _in_time(graph.game, solve(graph), plies), TIE)


def best(graph: Graph) -> np.ndarray:
    """Like `optimal`, but only the quickest wins and the slowest losses."""
    return _near_best(graph, solve(graph), _PRECISION)


def starts_of(game: Game) -> list[Position]:
    """Every position that a game may begin in."""
    return [game.start(), *(game.set_up(state, 0) for state in game.parts.other_starts)]


def solve_moves(position: Position) -> dict[int, Solved]:
    """What each legal move, or each roll, of an unfinished game is worth."""
    graphs = (enumerate_from(start) for start in [*starts_of(position.game), position])
    graph = next(graph for graph in graphs if position in graph.index)
    entries = graph.moves_of(graph.index[position])
    worth = _in_time(position.game, solve(graph)[entries], position.plies)
    own, size = worth[:, position.seat], _size(worth)
    solved = {}
    for move, row, gain in zip(graph.move[entries].tolist(), worth, own, strict=True):
        final = tuple(round(each, 7) + 0.0 for each in (row + position.returns).tolist())
        score = final[position.seat]
        if abs(score) == 1 and not position.game.has_returns:
            score = proved_score(int(score), int(_plies(gain)))
        solved[move] = Solved(final, score, bool(gain >= own.max() - _PRECISION * size))
    return solved


def value(position: Position) -> float:
    """The final return that the player to move can expect, with best play."""
    return max(each.returns[position.seat] for each in solve_moves(position).values())


def optimal_moves(position: Position) -> list[int]:
    """The moves that keep the game's value."""
    moves, top = solve_moves(position).items(), value(position)
    return [move for move, each in moves if each.returns[position.seat] >= top - TIE]


def _near_best(graph: Graph, worth: np.ndarray, margin: float) -> np.ndarray:
    own = worth[np.arange(len(worth)), graph.seat]
    return own >= np.maximum.reduceat(own, graph.firsts)[graph.origin] - margin * _size(worth)


def _size(worth: np.ndarray) -> float:
    return max(1.0, float(np.abs(worth).max()))


def _plies(worth: np.ndarray) -> np.ndarray:
    """The plies until a certain win or loss, worked out from how much it has been discounted."""
    return np.rint((1 - np.abs(worth)) / (1 - _DISCOUNT)) + 1


def _in_time(game: Game, worth: np.ndarray, plies: np.ndarray | int) -> np.ndarray:
    """The same values, but 0 for any forced win that `max_plies` would cut off."""
    if not game.is_combinatorial:
        return worth
    return worth * (plies + _plies(worth[:, 0]) <= game.rules.max_plies)[:, None]
