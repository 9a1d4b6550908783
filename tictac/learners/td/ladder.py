"""Rating each snapshot of a run, and knowing its best.

The anchors `random` and `greedy` are soon beaten every time, and then measure nothing. So a
snapshot is rated against a *rung*: an earlier, frozen snapshot, which gives way to the first that
beats it soundly. The first rung is `greedy`, at 0, and each rung passes its error on to the next.

`greedy` cannot rate a network that is strong from the start. Such a run goes on from its parent's
`rating`. If there is none, it reports the `gain` in Elo over its start.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from tictac.arena import ratings
from tictac.engine.kernel import Weights
from tictac.learners.td.self_play import SelfPlay, Side
from tictac.runs.checkpoint import Arrays, Saved

_OUTGROWN = 0.8
_BEYOND_MEASURE = 0.95


class Comparison(NamedTuple):
    """A snapshot's points in each game, by opponent."""

    weights: Weights
    cost: dict[str, float]
    """The run's counters when the snapshot was taken."""
    points: dict[str, np.ndarray]


class Ladder:
    """The current rung, and the best snapshot so far."""

    def __init__(
        self, saved: Arrays, pairs: int, inherits: bool, parent: dict[str, Any] | None
    ) -> None:
        """`inherits` if the run began from a model.

        `parent` is what is known of its first network's strength, and None if that is untrained.
        """
        self._pairs, self._inherits, self._parent = pairs, inherits, parent
        self.best, self._rung = (_group(saved, name) for name in ("best.", "rung."))
        self.best_measures, self.best_cost = (
            {name: value.item() for name, value in _group(saved, prefix).items()}
            for prefix in ("best_measures.", "best_cost.")
        )
        self._rung_rating, self._rung_error = map(float, saved.get("rung_rating", np.zeros(2)))
        self._scale = str(saved.get("scale", "rating"))
        if saved and inherits and "scale" not in saved:  # version 1.0 rated such a run too low
            self._start_from(self.best, "gain")
            self.best_measures = {k: v for k, v in self.best_measures.items() if "rating" not in k}

    def compare(
        self, player: SelfPlay, weights: Weights, cost: dict[str, float], seed: int
    ) -> Comparison:
        """Plays a snapshot's games. A worker runs this, one comparison at a time."""
        plain, searching = Side(weights), Side(weights, searches=True)
        duels = {"random": (plain, Side("random")), "greedy": (plain, Side("greedy"))}
        duels["rung"] = searching, Side(self._rung or "greedy", searches=True)
        if self.best:
            duels["best"] = searching, Side(self.best, searches=True)
        points = {name: player.duel(*sides, self._pairs, seed) for name, sides in duels.items()}
        return Comparison(weights, cost, points)

    def judge(self, comparison: Comparison, is_last: bool = False) -> dict[str, Any]:
        """Takes a comparison in, and returns its measures."""
        scores = {
            name: ratings.estimate(ratings.pair_counts(points))
            for name, points in comparison.points.items()
        }
        rating, error = self._rate(comparison.weights, scores.pop("rung"))
        figures = {self._scale: (rating, rating - error, rating + error)}
        figures |= {f"score_vs_{name}": score for name, score in scores.items()}
        measures = {
            key + end: figure
            for key, interval in figures.items()
            for end, figure in zip(("", "_low", "_high"), interval, strict=True)
        }
        if self._is_best(scores.get("best"), is_last):
            self.best, self.best_cost = comparison.weights, comparison.cost
            self.best_measures = {
                key: round(float(value), 3) for key, value in measures.items() if "best" not in key
            }
        return measures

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

    def _rate(self, weights: Weights, rung: ratings.Estimate) -> tuple[float, float]:
        """A snapshot's rating and its error, from its score against the rung."""
        if not self.best and self._parent is not None and rung.score >= _BEYOND_MEASURE:
            rating, high = (self._parent.get(key) for key in ("rating", "rating_high"))
            if isinstance(rating, float) and isinstance(high, float):
                return self._start_from(weights, "rating", rating, high - rating)
            return self._start_from(weights, "gain")
        games = 2 * self._pairs
        tempered = (rung.score * games + 1) / (games + 2)  # so that 0% and 100% have a rating
        own_error = max(
            abs(ratings.elo(end) - ratings.elo(tempered)) for end in rung[1:] if 0 < end < 1
        )
        rating = self._rung_rating + ratings.elo(tempered)
        error = math.hypot(self._rung_error, own_error)
        if rung.score >= _OUTGROWN:
            self._start_from(weights, self._scale, rating, error)
        return rating, error

    def _start_from(
        self, rung: Weights, scale: str, rating: float = 0.0, error: float = 0.0
    ) -> tuple[float, float]:
        self._rung, self._scale, self._rung_rating, self._rung_error = rung, scale, rating, error
        return rating, error

    def _is_best(self, against_best: ratings.Estimate | None, is_last: bool) -> bool:
        """A snapshot becomes the best by outscoring it.

        The last one has had the most training, and need only not be clearly worse. An untrained
        one always gives way.
        """
        if against_best is None or (self.best_cost.get("step") == 0 and not self._inherits):
            return True
        return (against_best.high if is_last else against_best.score) > 0.5


def _group(saved: Arrays, prefix: str) -> Weights:
    return Saved(
        (name.removeprefix(prefix), array)
        for name, array in saved.items()
        if name.startswith(prefix)
    )
