"""From a network's outputs to values and scores, with no search."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Self, TypeAlias

import numpy as np

from tictac.core.game import Game, Position
from tictac.core.scoring import MAX_ESTIMATE, POLICY_TEMPERATURE, Output
from tictac.core.survey import scale_of
from tictac.engine.simulator import GOES_ON, Batch, Simulator, Successors, simulator_of
from tictac.support.errors import ModelError

Predict: TypeAlias = Callable[[np.ndarray], np.ndarray]
"""From a batch of planes to a network's outputs, joined."""

_BATCH = 4096
_NO_DICE = np.random.default_rng(0)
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
    """A network for a game, and what its outputs mean.

    A network's values are what the players have still to win, from the player to move on. If it
    has only one, the others share its negative.
    """

    simulator: Simulator
    predict: Predict
    output: Output
    name: str = "in training"

    @classmethod
    def of(cls, game: Game, predict: Predict, output: Output, name: str = "in training") -> Self:
        """With the game's fastest rules."""
        return cls(simulator_of(game), predict, output, name)

    @property
    def game(self) -> Game:
        """The game that it evaluates."""
        return self.simulator.game

    @property
    def bounds(self) -> tuple[float, float]:
        """The lowest and the highest estimate."""
        if self.game.has_returns:
            return -np.inf, np.inf
        return MAX_ESTIMATE * self.game.dynamics.loss, MAX_ESTIMATE

    def __call__(self, planes: np.ndarray) -> np.ndarray:
        """The network's outputs, checked."""
        outputs = self.predict(planes).astype(float)
        if not np.isfinite(outputs).all():
            raise ModelError(f"the network {self.name} returns NaN or infinity.")
        return outputs

    def estimates(self, positions: Batch) -> np.ndarray:
        """The final return that a value network expects for each seat: `[positions, players]`."""
        values = self(self.simulator.planes(positions.states)).clip(*self.bounds)
        return self._by_seat(values, positions)

    def values(self, before: Batch, successors: Successors) -> tuple[np.ndarray, np.ndarray]:
        """The final returns after each move or roll, and whether they are known.

        The network is not asked about a move that ends the game, so none misses a win in one. Nor
        is it asked about a choice that follows a roll, which it has not been taught.
        """
        after, origins = successors.after, successors.origins
        values, is_over = after.returns.copy(), after.ends != GOES_ON
        is_asked = ~is_over & (before.rolls[origins] == 0)
        if not self.output.is_per_move:
            is_asked |= ~is_over & (after.rolls > 0)
        if len(rows := np.flatnonzero(is_asked)):
            if self.output.is_per_move:
                values[rows] = self._by_move(before, origins[rows], successors.moves[rows])
            else:
                values[rows] = self.estimates(after if is_asked.all() else after.take(rows))
        return values, is_asked | is_over

    def scores(self, positions: Sequence[Position]) -> list[dict[int, float]]:
        """Each position's scores by legal move: the network's own, or its value of what follows."""
        rows = max(1, 2**20 // self.game.move_count)
        if len(positions) > rows:
            return self.scores(positions[:rows]) + self.scores(positions[rows:])
        before = self.simulator.batch(positions)
        after, origins, moves, *_ = successors = self.simulator.successors(before, 1, _NO_DICE)
        own = np.arange(len(moves)), before.seats[origins]
        if self.output.is_policy:
            legal = np.zeros((len(positions), self.game.move_count), bool)
            results = np.zeros(legal.shape)
            legal[origins, moves] = True
            results[origins, moves] = 0 if self.game.has_returns else after.returns[own]
            outputs = self(self.simulator.planes(before.states))
            scores = move_scores(self.output, outputs, legal, results)[origins, moves]
        else:
            scores = self.values(before, successors)[0][own] + 0.0
        found: list[dict[int, float]] = [{} for _ in positions]
        for origin, move, score in sorted(
            zip(*map(np.ndarray.tolist, (origins, moves, scores)), strict=True)
        ):
            found[origin][move] = score
        return found

    def _by_move(self, before: Batch, origins: np.ndarray, moves: np.ndarray) -> np.ndarray:
        """A network with a number for each move is asked once, about the position before them."""
        asked, rows = np.unique(origins, return_inverse=True)
        goes_on = np.zeros((len(asked), self.game.move_count), bool)
        goes_on[rows, moves] = True
        outputs = self(self.simulator.planes(before.states[asked]))
        scale = scale_of(self.game) if self.game.has_returns else None
        own = move_values(self.output, outputs, goes_on, scale)[rows, moves]
        values = np.column_stack([own, outputs[rows, 1 : -self.game.move_count]])
        return self._by_seat(values, before.take(origins))

    def _by_seat(self, values: np.ndarray, positions: Batch) -> np.ndarray:
        players = len(self.game.players)
        if values.shape[1] < players:
            values = values * [1, *[self.game.dynamics.loss] * (players - 1)]
        places = (np.arange(players) - positions.seats[:, None]) % players
        return positions.returns + values[np.arange(len(values))[:, None], places]


def move_scores(
    output: Output, estimates: np.ndarray, legal: np.ndarray, results: np.ndarray
) -> np.ndarray:
    """Scores in [-1, 1] from a network's `estimates` of the moves. All are `[positions, moves]`.

    `results` is the mover's return for a move that ends the game, and NaN for any other.
    """
    if output.is_policy:
        wins = results == 1
        odds = np.exp(
            _log_odds(output, estimates, np.where(wins.any(1, keepdims=True), wins, legal))
        )
        return odds / odds.sum(axis=1, keepdims=True)
    goes_on = legal & np.isnan(results)
    return np.where(goes_on, move_values(output, estimates, goes_on), results)


def move_values(
    output: Output, estimates: np.ndarray, goes_on: np.ndarray, scale: float | None = None
) -> np.ndarray:
    """What a network thinks that the moves are worth, among those after which the game `goes_on`.

    A policy is taken as a softmax of the values, of which the best is the value of the position.
    They lie in [-1, 1], unless the game has returns of its own `scale`.
    """
    top, temperature = np.inf if scale else MAX_ESTIMATE, POLICY_TEMPERATURE * (scale or 1)
    if output == Output.Q_VALUES:
        # Q-values may overshoot. Clipping would tie the best of them, so they are shifted.
        best = estimates.max(axis=1, keepdims=True, where=goes_on, initial=-1e30)
        shifted = estimates - (best - best.clip(-top, top))
        return shifted if scale else shifted.clip(-1, 1)
    if policy := output.policy_head:
        log_odds = _log_odds(policy, estimates[:, -goes_on.shape[1] :], goes_on)
        estimates = estimates[:, :1].clip(0.01 - top, top) + temperature * log_odds
    elif output.is_policy:
        estimates = temperature * _log_odds(output, estimates, goes_on)
    return estimates.clip(-top, top)


def _log_odds(output: Output, policy: np.ndarray, allowed: np.ndarray) -> np.ndarray:
    """Each move's odds against the best of those allowed."""
    if output == Output.PROBABILITIES:
        policy = np.log(np.maximum(policy, np.exp(_LEAST_LOGIT)))
    best = policy.max(axis=1, keepdims=True, where=allowed, initial=-1e30)
    return np.where(allowed, policy - best, -np.inf)
