"""From game results to Elo, with 95% intervals that respect the pairing of games."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

Z_95 = 1.959964
_ELO_PER_NAT = 400 / math.log(10)
PAIR_SCORES = np.linspace(0, 1, 5)
_PRIOR = np.array([0.5, 0, 0, 0, 0.5])  # half a won and half a lost pair, for small samples
SPRT_BOUND = math.log(0.95 / 0.05)
"""Either verdict is then wrong at most 5% of the time."""


class Estimate(NamedTuple):
    """A share of the points, with its 95% interval."""

    score: float
    low: float
    high: float


def elo(score: float, seats: int = 2) -> float:
    """The rating difference that would earn this share of the wins; infinite at 0 and 1.

    The other seats are all the opponent's, and each wins in proportion to its strength (Luce).
    """
    if not 0 < score < 1:
        return math.copysign(math.inf, score - 0.5)
    return _ELO_PER_NAT * math.log((seats - 1) * score / (1 - score))


def expected_score(difference: float) -> float:
    """The inverse of `elo`."""
    return 1 / (1 + math.exp(-difference / _ELO_PER_NAT))


def pair_counts(points: Sequence[float] | np.ndarray) -> np.ndarray:
    """How many pairs had each of `PAIR_SCORES`, where games 0 and 1, 2 and 3 ... are the pairs.

    These five counts are the pentanomial model. A last game without a partner is half a pair.
    """
    counts = np.zeros(len(PAIR_SCORES))
    for start in range(0, len(points), 2):
        pair = points[start : start + 2]
        counts[round(4 * sum(pair) / len(pair))] += len(pair) / 2
    return counts


def of_rounds(points: np.ndarray) -> Estimate:
    """The score of A's shares of the win, which have the shape [rounds, games in a round]."""
    return estimate(np.ones(len(points)), np.mean(points, axis=1))


def estimate(pairs: np.ndarray, scores: np.ndarray = PAIR_SCORES) -> Estimate:
    """The score of some `pair_counts`. The pairs are the independent trials.

    Wilson's interval is given as many coin flips as would have their variance, so it stays inside
    [0, 1] and never shrinks to nothing.
    """
    if not pairs.any():
        return Estimate(math.nan, 0.0, 1.0)
    score = float(np.average(scores, weights=pairs))
    mean, variance = _moments(pairs, scores)
    flips = float(pairs.sum()) * mean * (1 - mean) / variance
    spread = Z_95**2 / flips
    centre = (score + spread / 2) / (1 + spread)
    reach = math.sqrt(spread * score * (1 - score) + spread**2 / 4) / (1 + spread)
    return Estimate(
        score, centre - reach if score > 0 else 0.0, centre + reach if score < 1 else 1.0
    )


def plausible_scores(pairs: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    """Scores that these `pair_counts` could have had: a Bayesian bootstrap."""
    return rng.dirichlet(pairs + _PRIOR, count) @ PAIR_SCORES


def log_likelihood_ratio(pairs: np.ndarray, elo0: float, elo1: float) -> float:
    """The evidence that the difference is `elo1` and not `elo0`, by the normal approximation."""
    mean, variance = _moments(pairs)
    low, high = expected_score(elo0), expected_score(elo1)
    return float(pairs.sum()) * (high - low) * (2 * mean - low - high) / (2 * variance)


def fit_ratings(points: np.ndarray, games: np.ndarray) -> np.ndarray:
    """Bradley-Terry ratings in Elo, with a mean of 0, from `[..., players, players]` totals.

    Each pairing is given one extra drawn game, which keeps a perfect score finite.
    """
    played = games > 0
    points, games = (points + 0.5 * played).sum(axis=-1), games + played
    ratings = np.zeros(points.shape)
    for _ in range(50):  # Newton's method
        expected = 1 / (1 + np.exp(ratings[..., None, :] - ratings[..., :, None]))
        weights = games * expected * (1 - expected)
        curvature = np.eye(games.shape[-1]) * (weights.sum(axis=-1)[..., None] + 1e-6) - weights
        surplus = points - (games * expected).sum(axis=-1)
        ratings += np.linalg.solve(curvature, surplus[..., None])[..., 0].clip(-1, 1)
    return _ELO_PER_NAT * (ratings - ratings.mean(axis=-1, keepdims=True))


def _moments(pairs: np.ndarray, scores: np.ndarray = PAIR_SCORES) -> tuple[float, float]:
    """The mean and the variance of a pair's score."""
    scores, weights = np.append(scores, [0, 1]), np.append(pairs, [0.5, 0.5])
    mean = float(np.average(scores, weights=weights))
    return mean, float(np.average((scores - mean) ** 2, weights=weights))
