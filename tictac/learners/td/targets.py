"""From played games to what the network should have said."""

import numpy as np


def lambda_returns(
    values: np.ndarray,
    baselines: np.ndarray,
    rewards: np.ndarray,
    traces: np.ndarray,
    discounts: np.ndarray,
) -> np.ndarray:
    """The TD(λ) targets of some games (Sutton and Barto, 12.1 and 12.9).

    Each is the searched value of a position, corrected by λ times the surprise that followed: how
    much more came of the move that was made than its `baseline` promised. For a player's move the
    baseline is the value itself, which gives the familiar `(1 - λ) * value + λ * return`. For a
    roll it is the value of that roll, which takes the luck out of the target.

    A `trace` is λ. It is 0 at the end of a game, and after a random move whose results are not to
    be learned. The first three are `[plies, games, players]`, in what is still to be won, and the
    last two are `[plies, games, 1]`.
    """
    returns, following = np.zeros_like(values), np.zeros_like(values[0])
    for ply in reversed(range(len(values))):
        surprise = rewards[ply] + following - baselines[ply]
        returns[ply] = following = discounts[ply] * (values[ply] + traces[ply] * surprise)
    return returns
