"""Rating each snapshot of a run, and knowing its best.

The anchors `random` and `greedy` are soon beaten every time, and then measure nothing. So a
snapshot is rated against a *rung*: an earlier, frozen snapshot, which gives way to the first that
beats it soundly. The first rung is `greedy`, at 0, and each rung passes its error on to the next.

`greedy` cannot rate a network that is strong from the start. Such a run goes on from its parent's
`rating`. If there is none, it reports the `gain` in Elo over its start.

A game for one has no opponent, and so no rating. Its measure is the `mean_return`.
"""

import math
import time
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from tictac.arena import ratings
from tictac.core.game import Game
from tictac.engine.kernel import Weights
from tictac.learners.td.actor import Side
from tictac.learners.td.pacing import Pacing
from tictac.runs.checkpoint import Arrays, Saved
from tictac.support.pool import Callee

_OUTGROWN, _BEYOND_MEASURE = ratings.elo(0.8), ratings.elo(0.95)
_UNKNOWN = ratings.Estimate(math.nan, math.nan, math.nan)


class Comparison(NamedTuple):
    """What a snapshot has won in each game, by opponent: `[rounds, players]`."""

    weights: Weights
    cost: dict[str, float]
    """The run's counters when the snapshot was taken."""
    points: dict[str, np.ndarray]
    seconds: float


class Ladder:
    """The current rung, and the best snapshot so far."""

    def __init__(
        self, game: Game, saved: Arrays, pacing: Pacing, inherits: bool, parent: dict | None
    ) -> None:
        """`inherits` if the run began from a model.

        `parent` is what is known of its first network's strength, and None if that is untrained.
        """
        self._seats, self._pacing = len(game.players), pacing
        self._inherits, self._parent = inherits, parent
        self.best, self._rung = best_weights(saved), _group(saved, "rung.")
        self.best_measures, self.best_cost = (
            {name: value.item() for name, value in _group(saved, prefix).items()}
            for prefix in ("best_measures.", "best_cost.")
        )
        self._rung_rating, self._rung_error = map(float, saved.get("rung_rating", np.zeros(2)))
        self._scale = str(saved.get("scale", "rating"))

    def comparison(
        self, weights: Weights, cost: dict[str, float], seed: int, seconds: float, rounds: int
    ) -> Callable[[Callee], Comparison]:
        """The job of playing a snapshot's games. Those that find no time count for nothing."""
        nodes = self._pacing.duel_nodes
        plain, searching = Side(weights), Side(weights, nodes)
        duels = {name: (plain, Side(name)) for name in ("greedy", "random")}
        duels["rung"] = searching, Side(self._rung or "greedy", nodes)
        duels |= {"best": (searching, Side(self.best, nodes))} if self.best else {}
        duels = duels if self._seats > 1 else {"alone": (plain, plain)}

        def compare(actor: Callee) -> Comparison:
            actor.call("close")  # waits for it to start
            began, played = time.monotonic(), {}
            deadline = began + min(seconds, self._pacing.comparison_seconds)
            keys = {name: (a.nodes, id(b.player)) for name, (a, b) in duels.items()}
            for name, sides in duels.items():  # two names may stand for the same duel
                if keys[name] not in played:
                    left = deadline - time.monotonic()
                    played[keys[name]] = actor.call("duel", *sides, rounds, seed, left)
            points = {name: played[key] for name, key in keys.items()}
            return Comparison(weights, cost, points, time.monotonic() - began)

        return compare

    def judge(self, comparison: Comparison, is_last: bool = False) -> dict[str, Any]:
        """Takes a comparison in, and returns its measures.

        A snapshot becomes the best by outscoring it. The last one has had the most training, and
        need only not be clearly worse. An untrained one always gives way.
        """
        figures = self._figures(comparison)
        if self._seats > 1:
            own, bar = figures["score_vs_best"], 1 / self._seats
        else:
            own, bar = figures["mean_return"], self.best_measures.get("mean_return", -math.inf)
        is_untrained = self.best_cost.get("step") == 0 and not self._inherits
        is_better = not own.high <= bar if is_last else own.score > bar
        if not self.best or is_untrained or is_better:
            self.crown(comparison, figures)
        return _measures(figures)

    def crown(self, comparison: Comparison, figures: dict[str, Any] | None = None) -> None:
        """Makes a snapshot the best."""
        measures = _measures(figures or self._figures(comparison)).items()
        self.best, self.best_cost = comparison.weights, comparison.cost
        self.best_measures = {
            key: round(value, 3)
            for key, value in measures
            if math.isfinite(value) and "best" not in key
        }
        self.best_measures["games_per_figure"] = next(iter(comparison.points.values())).size

    def state(self) -> Arrays:
        """What `saved` must hold."""
        groups: dict[str, Any] = {"best": self.best, "rung": self._rung}
        groups |= {"best_measures": self.best_measures, "best_cost": self.best_cost}
        arrays = {
            f"{group}.{name}": np.array(value)
            for group, each in groups.items()
            for name, value in each.items()
        }
        arrays["rung_rating"] = np.array([self._rung_rating, self._rung_error])
        return arrays | {"scale": np.array(self._scale)}

    def _figures(self, comparison: Comparison) -> dict[str, ratings.Estimate]:
        points = comparison.points
        if "alone" in points:
            return {"mean_return": _mean(points["alone"])}
        scores = {
            f"score_vs_{name}": ratings.of_rounds(points[name])
            if len(points.get(name, ()))
            else _UNKNOWN
            for name in ("random", "greedy", "best")
        }
        rating, error = self._rate(comparison.weights, points["rung"])
        return {self._scale: ratings.Estimate(rating, rating - error, rating + error)} | scores

    def _rate(self, weights: Weights, points: np.ndarray) -> tuple[float, float]:
        """A snapshot's rating and its error, from its points against the rung."""
        if not points.size:
            return math.nan, math.nan
        score, *ends = (ratings.elo(each, self._seats) for each in ratings.of_rounds(points))
        if not self.best and self._parent is not None and score >= _BEYOND_MEASURE:
            rating, high = (self._parent.get(key) for key in ("rating", "rating_high"))
            if isinstance(rating, float) and isinstance(high, float):
                return self._start_from(weights, "rating", rating, high - rating)
            return self._start_from(weights, "gain")
        # With two more games that are even, 0% and 100% have a rating.
        tempered = ratings.elo((points.sum() + 2 / self._seats) / (points.size + 2), self._seats)
        own_error = max(abs(end - tempered) for end in ends if math.isfinite(end))
        rating, error = self._rung_rating + tempered, math.hypot(self._rung_error, own_error)
        if score >= _OUTGROWN:
            self._start_from(weights, self._scale, rating, error)
        return rating, error

    def _start_from(
        self, rung: Weights, scale: str, rating: float = 0.0, error: float = 0.0
    ) -> tuple[float, float]:
        self._rung, self._scale, self._rung_rating, self._rung_error = rung, scale, rating, error
        return rating, error


def best_weights(saved: Arrays) -> Weights:
    """Those of the best snapshot in a checkpoint."""
    return _group(saved, "best.")


def _mean(returns: np.ndarray) -> ratings.Estimate:
    if returns.size < 2:
        return _UNKNOWN
    return ratings.estimate_mean(returns.mean(), returns.var(), returns.size)


def _measures(figures: dict[str, ratings.Estimate]) -> dict[str, float]:
    return {
        key + end: float(figure)
        for key, interval in figures.items()
        for end, figure in zip(("", "_low", "_high"), interval, strict=True)
    }


def _group(saved: Arrays, prefix: str) -> Weights:
    return Saved(
        (name.removeprefix(prefix), array)
        for name, array in saved.items()
        if name.startswith(prefix)
    )
