"""From game results to Elo, with 95% intervals that respect the rounds in which games are played.

In a round A has each seat once, with the same opening and the same rolls. So the rounds, and not
the games, are the independent trials.
"""

import math
from collections.abc import Sequence
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

RISK = 0.05
"""How often an interval misses the truth."""
_ELO_PER_NAT = 400 / math.log(10)
SPRT_BOUND = math.log(0.95 / 0.05)
"""The log-likelihood ratio at which the SPRT stops, for a risk of 5% either way."""


class Estimate(NamedTuple):
    """A share of the wins, or a mean return, with its 95% interval."""

    score: float
    low: float
    high: float


def elo(score: float, seats: int = 2) -> float:
    """The rating difference that would earn this share of the wins; infinite at 0 and 1.

    The other seats are all the opponent's, and each wins in proportion to its strength (Luce).
    """
    if score <= 0 or score >= 1:
        return math.copysign(math.inf, score - 0.5)
    return _ELO_PER_NAT * math.log((seats - 1) * score / (1 - score))


def expected_score(difference: float, seats: int = 2) -> float:
    """The inverse of `elo`."""
    return 1 / (1 + (seats - 1) * math.exp(-difference / _ELO_PER_NAT))


def round_counts(points: Sequence[float] | np.ndarray, seats: int = 2) -> np.ndarray:
    """How many rounds had each score that a round can have, in even steps from 0 to 1.

    With two seats these five counts are the pentanomial model. A last round that lacks some games
    counts as a part of one.
    """
    steps = seats * math.lcm(*range(1, max(seats, 2) + 1))
    counts = np.zeros(steps + 1)
    for start in range(0, len(points), seats):
        games = points[start : start + seats]
        counts[round(steps * sum(games) / len(games))] += len(games) / seats
    return counts


def of_rounds(points: np.ndarray) -> Estimate:
    """The score of A's shares of the win, which have the shape [rounds, games in a round]."""
    seats = np.shape(points)[1]
    return estimate(round_counts(np.ravel(points), seats), max(seats, 2))


def estimate(
    rounds: np.ndarray, seats: int = 2, scores: np.ndarray | None = None, risk: float = RISK
) -> Estimate:
    """The score of some `round_counts`, or of counts of other `scores` that run from 0 to 1.

    The interval is Wilson's, for the number of coin flips that would have the same variance as the
    rounds. So it stays inside [0, 1], and never shrinks to nothing.
    """
    if not rounds.any():
        return Estimate(math.nan, 0.0, 1.0)
    scores = np.linspace(0, 1, len(rounds)) if scores is None else scores
    score = float(np.average(scores, weights=rounds).clip(0, 1))
    mean, variance = _moments(rounds, seats, scores)
    flips = float(rounds.sum()) * mean * (1 - mean) / variance
    spread = NormalDist().inv_cdf(risk / 2) ** 2 / flips
    centre = (score + spread / 2) / (1 + spread)
    reach = math.sqrt(spread * score * (1 - score) + spread**2 / 4) / (1 + spread)
    return Estimate(
        score, centre - reach if score > 0 else 0.0, centre + reach if score < 1 else 1.0
    )


def estimate_mean(mean: float, variance: float, trials: float, risk: float = RISK) -> Estimate:
    """Student's interval, from the variance of the trials around their own mean."""
    if trials < 2:
        return Estimate(mean, -math.inf, math.inf)
    reach = _student(trials - 1, risk) * math.sqrt(variance / (trials - 1))
    return Estimate(mean, mean - reach, mean + reach)


def plausible_scores(
    rounds: np.ndarray, seats: int, count: int, rng: np.random.Generator
) -> np.ndarray:
    """Scores that these `round_counts` could have had: a Bayesian bootstrap."""
    return rng.dirichlet(_with_prior(rounds, seats), count) @ np.linspace(0, 1, len(rounds))


def log_likelihood_ratio(rounds: np.ndarray, seats: int, elo0: float, elo1: float) -> float:
    """The evidence that the difference is `elo1` and not `elo0`, by the normal approximation."""
    mean, variance = _moments(rounds, seats, np.linspace(0, 1, len(rounds)))
    low, high = expected_score(elo0, seats), expected_score(elo1, seats)
    return float(rounds.sum()) * (high - low) * (2 * mean - low - high) / (2 * variance)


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


def _with_prior(rounds: np.ndarray, seats: int) -> np.ndarray:
    """Adds one imaginary round, part all won and part all lost, so that no variance is 0."""
    return rounds + np.r_[1 - 1 / seats, np.zeros(len(rounds) - 2), 1 / seats]


def _moments(rounds: np.ndarray, seats: int, scores: np.ndarray) -> tuple[float, float]:
    """The mean and the variance of a round's score."""
    weights = _with_prior(rounds, seats)
    mean = float(np.average(scores, weights=weights))
    return mean, float(np.average((scores - mean) ** 2, weights=weights))


def _student(freedom: float, risk: float) -> float:
    """The two-sided critical value of Student's t, by numerical integration.

    With t = sqrt(freedom) * tan(angle), the angle's density is cos(angle) ** (freedom - 1).
    """
    angles = np.linspace(0, min(math.pi / 2, 10 / math.sqrt(freedom)), 2001)
    areas = np.r_[0, np.cumsum(np.cos((angles[:-1] + angles[1:]) / 2) ** (freedom - 1))]
    return math.sqrt(freedom) * math.tan(np.interp(1 - risk, areas / areas[-1], angles))
