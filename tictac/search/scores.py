"""From a network's outputs to a score for each legal move."""

from collections.abc import Sequence

import keras
import numpy as np

from tictac.errors import ModelError
from tictac.core.game import Game, Position
from tictac.core.scoring import MAX_ESTIMATE, Output, result_for
from tictac.networks.interface import logits_of, output_of, predictor


class NetworkScores:
    """Scores moves by a network's number for each, or by its value of where each leads.

    The network is not asked about a move that ends the game, so none misses a win in one.
    """

    def __init__(self, game: Game, network: keras.Model, output: str | None = None) -> None:
        self._game, self._name = game, network.name
        self.output = output_of(network, game, output)
        self._network = predictor(network, game)

    def __call__(self, positions: Sequence[Position]) -> list[dict[int, float]]:
        """Each position's scores, by legal move."""
        successors = [{move: each.play(move) for move in each.legal_moves()} for each in positions]
        estimates = np.zeros((len(positions), self._game.cell_count))
        legal, results = np.zeros(estimates.shape, bool), np.full(estimates.shape, np.nan)
        for row, (position, moves) in enumerate(zip(positions, successors, strict=True)):
            for move, after in moves.items():
                legal[row, move] = True
                if after.outcome:
                    results[row, move] = result_for(position.turn, after.outcome)
        if self.output.is_per_move:
            estimates = self._predict(positions)
        else:
            ongoing = [
                after for moves in successors for after in moves.values() if not after.outcome
            ]
            estimates[legal & np.isnan(results)] = 0.0 - self._predict(ongoing)[:, 0]
        scores = move_scores(self.output, estimates, legal, results).tolist()
        return [
            {move: row[move] for move in moves}
            for row, moves in zip(scores, successors, strict=True)
        ]

    def _predict(self, positions: Sequence[Position]) -> np.ndarray:
        places = {position: place for place, position in enumerate(dict.fromkeys(positions))}
        outputs = self._network(self._game.planes(places)).astype(float)
        if not np.isfinite(outputs).all():
            raise ModelError(f"the network {self._name} returns NaN or infinity.")
        return outputs[[places[position] for position in positions]]


def move_scores(
    output: Output, estimates: np.ndarray, legal: np.ndarray, results: np.ndarray
) -> np.ndarray:
    """Scores in [-1, 1] from a network's `estimates` of the moves. All are `[positions, moves]`.

    `results` is 1, 0 or -1 for a move that ends the game, and NaN for any other.
    """
    if output.is_policy:
        wins = results == 1
        allowed = np.where(wins.any(axis=1, keepdims=True), wins, legal)
        logits = np.where(allowed, np.asarray(logits_of(estimates, output), float), -np.inf)
        odds = np.exp(logits - logits.max(axis=1, keepdims=True))
        return odds / odds.sum(axis=1, keepdims=True)
    goes_on = legal & np.isnan(results)
    if output == Output.Q_VALUES:
        # Q-values may overshoot. Clipping would tie the best of them, so they are shifted.
        best = estimates.max(axis=1, keepdims=True, where=goes_on, initial=-1e30)
        estimates = (estimates - (best - best.clip(-MAX_ESTIMATE, MAX_ESTIMATE))).clip(-1, 1)
    else:
        estimates = estimates.clip(-MAX_ESTIMATE, MAX_ESTIMATE)
    return np.where(goes_on, estimates, results)
