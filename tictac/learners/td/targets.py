"""From played games to what the network should have said."""

import numpy as np

from tictac.learners.td.settings import TD


def td_targets(
    estimates: np.ndarray, best: np.ndarray, carries: np.ndarray, settings: TD
) -> np.ndarray:
    """Gives each turn of some games the target `V + alpha * (G - V)`, where V is its estimate.

    G is the lambda-return: a blend of the turn's own `best` value and the return of the next turn.
    `carries` says how that next return counts: -1 if the turn passes to the opponent, and 1 if the
    same player moves again. It is 0 at the end of a game, and after a random move, since what
    follows one says nothing about good play.
    """
    alpha, lam, discount = settings.alpha, settings.lam, settings.discount
    returns = discount * best.astype(np.float32)
    turns = np.flatnonzero(carries == 0)
    while len(turns := turns[(turns > 0) & (carries[turns - 1] != 0)] - 1):
        following = carries[turns] * returns[turns + 1]
        returns[turns] = discount * ((1 - lam) * best[turns] + lam * following)
    return (estimates + alpha * (returns - estimates)).astype(np.float32)
