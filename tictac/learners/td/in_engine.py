"""Self-play in a game that has a kernel. Its rows are the kernel's boards."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import partial
from typing import Any, TypeAlias

import numpy as np

from tictac.core.game import Game
from tictac.core.scoring import MAX_ESTIMATE
from tictac.engine.kernel import DRAW, ONGOING, WIN, Weights, kernel_of
from tictac.engine.tree import TURN, Style, Tree
from tictac.learners.td.self_play import (
    DUEL_OPENING_PLIES,
    FEWEST_OPENING_PLIES,
    Experience,
    Format,
    Pace,
    Side,
)
from tictac.learners.td.settings import TD
from tictac.learners.td.targets import td_targets
from tictac.support.errors import ModelError

Mover: TypeAlias = Callable[[np.ndarray], np.ndarray]
"""From unfinished boards to the boards after a move on each."""

PACE = Pace(job_nodes=100_000, fewest_games=16, most_games=512, rated_games=1000, pairs=100)
DUEL_NODES = 100


class Boards(Format):
    """For the pattern network's body, which takes patterns, or for any network on planes."""

    name = "boards"

    def __init__(self, game: Game, as_patterns: bool) -> None:
        self._kernel = kernel_of(game)
        self._inputs = self._kernel.inputs if as_patterns else self._kernel.planes
        self.dtype = self._kernel.board_dtype

    def examples(self, rows: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        images = self._kernel.transformed(rows, rng.integers(8, size=len(rows)))
        return self._inputs(images), np.zeros((len(rows), 0), np.float32)


class _OnBoards(ABC):
    def __init__(self, settings: TD, game: Game) -> None:
        self._settings, self._kernel = settings, kernel_of(game)
        self._start = self._kernel.pack([game.start()])

    def self_play(
        self, weights: Weights, games: int, nodes: int, epsilon: float, seed: int
    ) -> Experience:
        settings = self._settings
        openings = min(FEWEST_OPENING_PLIES, settings.opening_plies), settings.opening_plies
        style = Style(nodes, *openings, epsilon, settings.length_scaling)
        boards, turns = self._play(weights, games, style, seed)
        carries = np.where((turns["result"] != ONGOING) | turns["is_explored"], 0, -1)
        targets = td_targets(turns["estimate"], turns["best"], carries, settings)
        return Experience(boards, targets, games, len(boards), int((turns["result"] == DRAW).sum()))

    def duel(self, a: Side, b: Side, pairs: int, seed: int) -> np.ndarray:
        rng = np.random.default_rng(seed)
        boards = self._start.repeat(pairs)
        for _ in range(DUEL_OPENING_PLIES):
            boards = self._simple_move(rng, False, boards)
        boards, a_seat = boards.repeat(2), np.arange(2 * pairs) % 2
        movers = [
            partial(self._simple_move, rng, side.player == "greedy")
            if isinstance(side.player, str)
            else self._mover(side.player, side.searches, slot)
            for slot, side in enumerate((a, b))
        ]
        while (going := boards["result"] == ONGOING).any():
            a_to_move = boards["plies"] % 2 == a_seat
            for move, rows in zip(movers, (going & a_to_move, going & ~a_to_move), strict=True):
                if rows.any():
                    boards[rows] = move(boards[rows])
        a_moved_last = boards["plies"] % 2 != a_seat
        return (1 + np.where(a_moved_last, boards["result"], -boards["result"])) / 2

    def close(self) -> None:  # noqa: B027
        """It holds nothing but memory."""

    def _simple_move(
        self, rng: np.random.Generator, greedy: bool, boards: np.ndarray
    ) -> np.ndarray:
        """The agents `random` and `greedy`, on many boards at once."""
        after = self._kernel.successors(boards)
        scores = rng.random(len(after.boards))
        if greedy:
            scores += (after.gains > 0) + 2 * (after.boards["result"] == WIN)
        return after.boards.take(after.best(scores))

    @abstractmethod
    def _play(
        self, weights: Weights, games: int, style: Style, seed: int
    ) -> tuple[np.ndarray, np.ndarray]:
        """What `Tree.self_play` returns."""

    @abstractmethod
    def _mover(self, weights: Weights, searches: bool, slot: int) -> Mover:
        """A network as a mover, until `slot` (0 or 1) is used for another."""


class EngineSelfPlay(_OnBoards):
    """Runs the pattern network in the engine. It never imports TensorFlow."""

    def __init__(self, settings: TD, game: Game) -> None:
        super().__init__(settings, game)
        self._tree = Tree(self._kernel, max(settings.nodes, DUEL_NODES))
        self._folded: dict[int, tuple[Weights, np.ndarray]] = {}

    def _fold(self, weights: Weights, slot: int) -> np.ndarray:
        held, network = self._folded.get(slot, (None, None))
        if held is not weights:
            self._folded[slot] = weights, self._kernel.fold(weights, network)
        return self._folded[slot][1]

    def _play(
        self, weights: Weights, games: int, style: Style, seed: int
    ) -> tuple[np.ndarray, np.ndarray]:
        return self._tree.self_play(self._fold(weights, 0), games, style, seed)

    def _mover(self, weights: Weights, searches: bool, slot: int) -> Mover:
        network, nodes = self._fold(weights, slot), DUEL_NODES if searches else 1
        return lambda boards: self._tree.move_each(network, boards, nodes)


class OnePlySelfPlay(_OnBoards):
    """Any value network, one move ahead: many games in step, with all their moves in one batch."""

    def __init__(self, settings: TD, game: Game, graph: Any) -> None:
        super().__init__(settings, game)
        self._graph = graph

    def _values(self, weights: Weights, boards: np.ndarray) -> np.ndarray:
        values = self._graph.with_weights(list(weights.values()))(self._kernel.planes(boards))[:, 0]
        if not np.isfinite(values).all():
            raise ModelError(
                "the network returns NaN or infinity. Start a new run with a lower lr."
            )
        return values.clip(-MAX_ESTIMATE, MAX_ESTIMATE)

    def _play(
        self, weights: Weights, games: int, style: Style, seed: int
    ) -> tuple[np.ndarray, np.ndarray]:
        rng, longest = np.random.default_rng(seed), self._kernel.game.move_count
        seen = np.zeros((games, longest), self._start.dtype)
        turns = np.zeros((games, longest), TURN)
        is_played = np.zeros(turns.shape, bool)
        going, boards = np.arange(games), self._start.repeat(games)
        estimates = self._values(weights, boards)
        opening = rng.integers(style.fewest_opening_plies, style.most_opening_plies + 1, games)
        for ply in range(longest):
            after = self._kernel.successors(boards)
            values, results = self._values(weights, after.boards), after.boards["result"]
            worth = results * (1 - style.length_scaling * (ply + 1) / longest)
            best = after.best(np.where(results == ONGOING, -values, results))
            at_random = (ply < opening[going]) | (rng.random(len(going)) < style.epsilon)
            chosen = np.where(at_random, after.best(rng.random(len(values))), best)

            seen[going, ply], is_played[going, ply] = boards, True
            turns["estimate"][going, ply] = estimates
            turns["best"][going, ply] = np.where(results == ONGOING, -values, worth)[best]
            turns["result"][going, ply] = results[chosen]
            turns["is_explored"][going, ply] = chosen != best

            going, chosen = going[results[chosen] == ONGOING], chosen[results[chosen] == ONGOING]
            boards, estimates = after.boards.take(chosen), values[chosen]
            if not len(going):
                break
        return seen[is_played], turns[is_played]

    def _mover(self, weights: Weights, searches: bool, slot: int) -> Mover:
        def move(boards: np.ndarray) -> np.ndarray:
            after = self._kernel.successors(boards)
            values, results = self._values(weights, after.boards), after.boards["result"]
            return after.boards.take(after.best(np.where(results == ONGOING, -values, results)))

        return move
