"""From a network's outputs to a score for each legal move, with no search."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from tictac.core.game import Game, Position
from tictac.core.scoring import MAX_ESTIMATE, POLICY_TEMPERATURE, Output, result_for
from tictac.support.errors import ModelError

Predict: TypeAlias = Callable[[np.ndarray], np.ndarray]
"""From a batch of planes to a network's outputs, joined."""

_BATCH = 4096
_LEAST_LOGIT = float(np.log(np.finfo(np.float32).tiny))


def in_batches(predict: Predict) -> Predict:
    """Keeps a network's batches small, and of few sizes: oneDNN keeps code for each size."""

    def predict_padded(planes: np.ndarray) -> np.ndarray:
        step = 1 << max(len(planes).bit_length() - 3, 2)
        padding = np.zeros((-len(planes) % step, *planes.shape[1:]), np.float32)
        return predict(np.concatenate([planes, padding]))[: len(planes)]

    def predict_all(planes: np.ndarray) -> np.ndarray:
        starts = range(0, len(planes), _BATCH)
        return np.concatenate([predict_padded(planes[at : at + _BATCH]) for at in starts])

    return predict_all


@dataclass(frozen=True)
class Evaluator:
    """A network for a game, and what its outputs mean."""

    game: Game
    predict: Predict
    output: Output
    name: str = "in training"

    def __call__(self, states: Sequence[object]) -> np.ndarray:
        """The outputs for some states."""
        if not states:
            return np.zeros((0, 1))
        outputs = self.predict(self.game.planes_of(states)).astype(float)
        if not np.isfinite(outputs).all():
            raise ModelError(f"the network {self.name} returns NaN or infinity.")
        return outputs

    def scores(self, positions: Sequence[Position]) -> list[dict[int, float]]:
        """Each position's scores by legal move: the network's own, or its value of what follows.

        The network is not asked about a move that ends the game, so none misses a win in one.
        """
        rows = max(1, 2**20 // self.game.move_count)
        if len(positions) > rows:
            return self.scores(positions[:rows]) + self.scores(positions[rows:])
        successors = [{move: each.after(move) for move in each.legal_moves()} for each in positions]
        estimates = np.zeros((len(positions), self.game.move_count))
        legal, results = np.zeros(estimates.shape, bool), np.full(estimates.shape, np.nan)
        ongoing: dict[object, int] = {}
        places, signs = [], []
        for row, (position, moves) in enumerate(zip(positions, successors, strict=True)):
            for move, after in moves.items():
                legal[row, move] = True
                if outcome := after.outcome:
                    results[row, move] = result_for(position.turn, outcome)
                elif not self.output.is_per_move:
                    places.append(ongoing.setdefault(after.state, len(ongoing)))
                    signs.append(1 if after.turn == position.turn else -1)
        if self.output.is_per_move:
            estimates = self([position.state for position in positions])
        else:
            estimates[legal & np.isnan(results)] = self(list(ongoing))[places, 0] * signs + 0.0
        scores = move_scores(self.output, estimates, legal, results).tolist()
        return [
            {move: row[move] for move in moves}
            for row, moves in zip(scores, successors, strict=True)
        ]


def move_scores(
    output: Output, estimates: np.ndarray, legal: np.ndarray, results: np.ndarray
) -> np.ndarray:
    """Scores in [-1, 1] from a network's `estimates` of the moves. All are `[positions, moves]`.

    `results` is 1, 0 or -1 for a move that ends the game, and NaN for any other.
    """
    if output.is_policy:
        wins = results == 1
        odds = np.exp(
            _log_odds(output, estimates, np.where(wins.any(1, keepdims=True), wins, legal))
        )
        return odds / odds.sum(axis=1, keepdims=True)
    goes_on = legal & np.isnan(results)
    return np.where(goes_on, move_values(output, estimates, goes_on), results)


def move_values(output: Output, estimates: np.ndarray, goes_on: np.ndarray) -> np.ndarray:
    """What a network thinks that the moves are worth, among those after which the game `goes_on`.

    A policy is taken as a softmax of the values, of which the best is the value of the position.
    """
    if output == Output.Q_VALUES:
        # Q-values may overshoot. Clipping would tie the best of them, so they are shifted.
        best = estimates.max(axis=1, keepdims=True, where=goes_on, initial=-1e30)
        return (estimates - (best - best.clip(-MAX_ESTIMATE, MAX_ESTIMATE))).clip(-1, 1)
    if policy := output.policy_head:
        value = estimates[:, :1].clip(-MAX_ESTIMATE + 0.01, MAX_ESTIMATE)
        estimates = value + POLICY_TEMPERATURE * _log_odds(policy, estimates[:, 1:], goes_on)
    elif output.is_policy:
        estimates = POLICY_TEMPERATURE * _log_odds(output, estimates, goes_on)
    return estimates.clip(-MAX_ESTIMATE, MAX_ESTIMATE)


def _log_odds(output: Output, policy: np.ndarray, allowed: np.ndarray) -> np.ndarray:
    """Each move's odds against the best of those allowed."""
    if output == Output.PROBABILITIES:
        policy = np.log(np.maximum(policy, np.exp(_LEAST_LOGIT)))
    best = policy.max(axis=1, keepdims=True, where=allowed, initial=-1e30)
    return np.where(allowed, policy - best, -np.inf)
