"""Perfect play in a game that is small enough to enumerate. No self-play learner uses it."""

from functools import lru_cache

import numpy as np

from tictac.core.enumeration import FINISHED, Graph, enumerate_from
from tictac.core.game import Game, Position

MATE = 2**30


@lru_cache(maxsize=8)
def solve(graph: Graph) -> np.ndarray:
    """Each move's score for its player: `MATE - n` if it wins in `n` plies, 0 if it draws.

    This is negamax by value iteration, so play that can go round for ever stays a draw. A sign
    changes only where the turn does.
    """
    signs = np.where(graph.x_to_move[graph.origin] == graph.x_to_move[graph.target], 1, -1)
    values = np.zeros(len(graph.positions), int)
    while True:
        later = signs * values[graph.target]
        scores = np.where(graph.target == FINISHED, graph.result * MATE, later)
        scores -= np.sign(scores)
        if np.array_equal(best := np.maximum.reduceat(scores, graph.firsts), values):
            return scores
        values = best


def optimal(graph: Graph) -> np.ndarray:
    """Whether each move keeps the game's value."""
    plies = np.array([position.plies for position in graph.positions])[graph.origin]
    results = _results(solve(graph), graph.positions[0].game.rules.max_plies - plies)
    return results == np.maximum.reduceat(results, graph.firsts)[graph.origin]


def best(graph: Graph) -> np.ndarray:
    """Like `optimal`, but only the quickest wins and the slowest losses."""
    scores = solve(graph)
    return scores == np.maximum.reduceat(scores, graph.firsts)[graph.origin]


def starts_of(game: Game) -> list[Position]:
    """Every position that a game may begin in."""
    return [game.start(), *(game.set_up(state, 0) for state in game.parts.other_starts)]


def solve_moves(position: Position) -> dict[int, tuple[int, int]]:
    """For each legal move: 1, 0 or -1 with best play, and the plies until a win or a loss."""
    graphs = (enumerate_from(start) for start in [*starts_of(position.game), position])
    graph = next(graph for graph in graphs if position in graph.index)
    entries = graph.moves_of(graph.index[position])
    scores = solve(graph)[entries]
    results = _results(scores, position.game.rules.max_plies - position.plies)
    ends = zip(results.tolist(), (MATE - abs(scores)).tolist(), strict=True)
    return dict(zip(graph.move[entries].tolist(), ends, strict=True))


def value(position: Position) -> int:
    """The result for the player to move in an unfinished game, with best play."""
    return max(result for result, _ in solve_moves(position).values())


def optimal_moves(position: Position) -> list[int]:
    """The moves that keep the game's value."""
    top = value(position)
    return [move for move, (result, _) in solve_moves(position).items() if result == top]


def _results(scores: np.ndarray, plies_left: np.ndarray | int) -> np.ndarray:
    """A win that `max_plies` would cut off is a draw."""
    return np.sign(scores) * (MATE - abs(scores) <= plies_left)
