"""From played games to what the network should have said."""

from typing import NamedTuple

import numpy as np

from tictac.engine.board import DRAW, MAX_PLIES


class Experience(NamedTuple):
    """Some games of self-play, ready to learn from."""

    boards: np.ndarray
    targets: np.ndarray
    games: int
    draws: int


def experience(turns: np.ndarray, alpha: float, lam: float) -> Experience:
    """Gives each turn of `[games, plies]` the target `V + alpha * (G - V)`.

    G is the lambda-return: a blend of the turn's own best value and the return of the next turn.
    What follows a random move says nothing about good play, so there G is the best value alone.
    """
    played = turns["played"]
    returns = turns["best"].copy()
    for ply in reversed(range(MAX_PLIES - 1)):
        follows = played[:, ply + 1] & ~turns["explored"][:, ply]
        blend = (1 - lam) * returns[:, ply] - lam * returns[:, ply + 1]
        returns[:, ply] = np.where(follows, blend, returns[:, ply])
    targets = turns["estimate"] + alpha * (returns - turns["estimate"])
    ends = turns["board"]["result"][np.arange(len(turns)), played.sum(axis=1)]
    boards = turns.ravel().take(np.flatnonzero(played))["board"].copy()
    return Experience(boards, targets[played], len(turns), int((ends == DRAW).sum()))
