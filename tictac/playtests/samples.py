"""Means over the games of several players, with intervals that allow for both."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from tictac.arena import ratings
from tictac.arena.ratings import RISK, Estimate

FEWEST_TO_FIT = 20  # trials, for each number that is fitted


@dataclass(frozen=True)
class Sample:
    """A figure for each trial, which is a game or a round, of players that were trained apart."""

    values: np.ndarray
    players: np.ndarray
    """The index of the player of each trial."""
    is_share: bool = True
    """Whether its mean lies between 0 and 1."""
    novelty: float = 1
    """How much of a trial each one is worth, which is less where games repeat."""

    def means(self) -> np.ndarray:
        """The mean of each player's trials."""
        return np.array([self.values[self.players == p].mean() for p in np.unique(self.players)])

    def estimate(self, risk: float = RISK) -> Estimate:
        """The mean of the players, with the wider of two intervals.

        The interval over the games misses a player's own bias, such as a liking for one seat.
        Student's t interval over the players allows for that, but a few may agree by chance.
        """
        score, low, high = self.of_these_players(risk)
        if not len(means := self.means()):
            return Estimate(score, low, high)
        _, lower, higher = ratings.estimate_mean(score, means.var(), len(means), risk)
        least, most = (0.0, 1.0) if self.is_share else (-np.inf, np.inf)
        return Estimate(score, max(min(low, lower), least), min(max(high, higher), most))

    def of_these_players(self, risk: float = RISK) -> Estimate:
        """The mean with the interval over the games, which holds only for these players."""
        if not len(self.values):
            return Estimate(np.nan, np.nan, np.nan)
        weights = self._weights()
        trials = self.novelty / (weights**2).sum()  # Kish's effective number
        if self.is_share:
            counts, scores = np.r_[0, trials * weights, 0], np.r_[0, self.values, 1]
            return ratings.estimate(counts, scores=scores, risk=risk)
        mean = float(weights @ self.values)
        return ratings.estimate_mean(mean, weights @ (self.values - mean) ** 2, trials, risk)

    def less_luck(self, luck: np.ndarray) -> Self:
        """The same mean with less variance, by the `luck` as a control variate: `[trials, n]`.

        Its coefficients are fitted, so a poor judge of luck does no harm. Each half of the trials
        is corrected by the other half's fit, so there is no bias.
        """
        values, deviations = self.values.astype(float), self.deviations()
        is_even = np.arange(len(values)) % 2 == 0
        for half in (is_even, ~is_even) * (len(values) >= FEWEST_TO_FIT * luck.shape[1]):
            fit = np.linalg.lstsq(luck[~half], deviations[~half], rcond=1e-2)[0]
            values[half] -= luck[half] @ fit
        return type(self)(values, self.players, self.is_share, self.novelty)

    def per(self, amounts: np.ndarray, is_share: bool = False) -> Self:
        """A sample whose mean is this one's over that of the `amounts`, by the delta method."""
        weights = self._weights()
        if not (amount := weights @ amounts):
            return type(self)(np.zeros(0), np.zeros(0, int))
        ratio = weights @ self.values / amount
        values = ratio + (self.values - ratio * amounts) / amount
        return type(self)(values, self.players, is_share, self.novelty)

    def deviations(self) -> np.ndarray:
        """How far each trial lies from its player's mean."""
        return self.values - self.means()[np.unique(self.players, return_inverse=True)[1]]

    def _weights(self) -> np.ndarray:
        """The weight of each trial. Each player counts the same, however many games it played."""
        _, owners, counts = np.unique(self.players, return_inverse=True, return_counts=True)
        return 1 / (len(counts) * counts[owners])


def over_players(figures: Sequence[float] | np.ndarray, risk: float = RISK) -> Estimate:
    """The mean of one figure from each player."""
    return ratings.estimate_mean(
        float(np.mean(figures)), float(np.var(figures)), len(figures), risk
    )
