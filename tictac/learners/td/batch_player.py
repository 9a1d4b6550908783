"""The worker for any Keras value network: many games in step, all their moves in one batch."""

from collections.abc import Callable

import keras
import numpy as np

from tictac.engine import batch
from tictac.engine.board import MAX_PLIES, ONGOING
from tictac.engine.selfplay import FEWEST_OPENING_PLIES, Style
from tictac.games import GAMES
from tictac.core.scoring import MAX_ESTIMATE
from tictac.runs.settings import TD
from tictac.learners.td.players import Mover, Player
from tictac.networks.files import reloaded
from tictac.networks.interface import predictor
from tictac.store.pattern_weights import Weights

_Values = Callable[[np.ndarray], np.ndarray]


class BatchPlayer(Player):
    """Looks one move ahead, with its own copies of the network."""

    def __init__(self, settings: TD, network: keras.Model) -> None:
        super().__init__(settings)
        self._copies = [reloaded(network) for _ in range(2)]
        self._predictors = [predictor(copy, GAMES[settings.game]) for copy in self._copies]

    def _values(self, weights: Weights, slot: int) -> _Values:
        """A function from boards to their values, for the player to move."""
        self._copies[slot].set_weights(list(weights.values()))

        def values(boards: np.ndarray) -> np.ndarray:
            estimates = self._predictors[slot](batch.planes(boards))[:, 0]
            if not np.isfinite(estimates).all():
                raise FloatingPointError("the network returns NaN or infinity")
            return estimates.clip(-MAX_ESTIMATE, MAX_ESTIMATE)

        return values

    def _fill(self, turns: np.ndarray, weights: Weights, style: Style, seed: int) -> None:
        values, rng = self._values(weights, 0), np.random.default_rng(seed)
        games, boards = np.arange(len(turns)), turns["board"][:, 0].copy()
        estimates, longest = values(boards), style.opening_plies
        opening = rng.integers(min(FEWEST_OPENING_PLIES, longest), longest + 1, len(games))
        for ply in range(MAX_PLIES):
            after, starts = batch.successors(boards)
            guesses, over = values(after), after["result"] != ONGOING
            best = batch.best_of_each(np.where(over, after["result"], -guesses), starts)
            at_random = (ply < opening[games]) | (rng.random(len(games)) < style.epsilon)
            chosen = np.where(at_random, batch.best_of_each(rng.random(len(after)), starts), best)

            worth = after["result"][best] * (1 - style.length_scaling * (ply + 1) / MAX_PLIES)
            turns["best"][games, ply] = np.where(over[best], worth, -guesses[best])
            turns["estimate"][games, ply] = estimates
            turns["explored"][games, ply] = chosen != best
            turns["played"][games, ply] = True
            turns["board"][games, ply + 1] = after.take(chosen)

            games, chosen = games[~over[chosen]], chosen[~over[chosen]]
            boards, estimates = after.take(chosen), guesses[chosen]
            if not len(games):
                return

    def _mover(self, weights: Weights, nodes: int, slot: int) -> Mover:
        values = self._values(weights, slot)

        def move(boards: np.ndarray) -> np.ndarray:
            after, starts = batch.successors(boards)
            scores = np.where(after["result"] == ONGOING, -values(after), after["result"])
            return after.take(batch.best_of_each(scores, starts))

        return move
