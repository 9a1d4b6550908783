"""The opponents that CMA-ES's candidates face, each as the chance of every move in the tree."""

import numpy as np

from tictac.core import solver
from tictac.core.enumeration import FINISHED
from tictac.games.ttt.tree import Tree, evenly

_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(5)  # exact for polynomials up to degree 9


def minimax(tree: Tree) -> np.ndarray:
    """Any optimal move. This is the only place where a self-play learner meets the solver."""
    return evenly(tree.table_of(solver.optimal_moves))


def omniscient(tree: Tree, favourite: np.ndarray, sims: int) -> np.ndarray:
    """An opponent that holds a copy of `favourite`, and tries each move against it.

    It follows each move with `sims` playouts of its own random moves against the copy, and takes
    a move with the best total. Nothing is sampled: this works out how often it takes each one.
    """
    totals = _playout_results(tree, favourite)
    single = totals
    for _ in range(sims - 1):
        padded = np.pad(totals, ((2, 2), (0, 0), (0, 0)))
        totals = sum(single[2 - at] * padded[at : len(padded) - 2 + at] for at in range(3))  # type: ignore[assignment]
    totals = totals * tree.legal
    below = np.where(tree.legal, totals.cumsum(axis=0) - totals, 1.0)
    # Ties go to the move with the highest of some uniform lots; integrate over that move's lot.
    chances = np.zeros(favourite.shape)
    for lot, weight in zip((_NODES + 1) / 2, _WEIGHTS / 2, strict=True):
        beaten = np.maximum(below + lot * totals, 1e-30)
        chances += weight * (totals * beaten.prod(axis=-1, keepdims=True) / beaten).sum(axis=0)
    return chances / chances.sum(axis=1, keepdims=True)


def _playout_results(tree: Tree, favourite: np.ndarray) -> np.ndarray:
    """The chance that a playout after each move is lost, drawn or won: `[3, positions, 9]`."""
    at_random = evenly(tree.legal)
    results = []
    for result in (-1, 1):
        by_seat = [tree.chances_of(result, at_random, favourite, seat) for seat in (0, 1)]
        after = np.array(by_seat)[tree.plies[:, None] % 2, tree.successors]
        results.append(np.where(tree.successors == FINISHED, tree.wins & (result == 1), after))
    lost, won = results
    return np.array([lost, (1 - lost - won).clip(0), won])
