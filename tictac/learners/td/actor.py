"""A worker of `train td`: weights go in, and experience or the results of duels come out."""

import gc
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np

from tictac.core.scoring import Output
from tictac.engine.kernel import Weights
from tictac.engine.simulator import KernelSimulator
from tictac.engine.tree import Forest, KernelForest
from tictac.learners.td import duels
from tictac.learners.td.rows import Planes, Rows
from tictac.learners.td.self_play import Assignment, Experience, SelfPlay
from tictac.learners.td.settings import TD
from tictac.search.forest import forest_for
from tictac.search.scores import Evaluator

ENGINE_DUEL_NODES = 100


class Side(NamedTuple):
    """One side of a duel."""

    player: Weights | str
    """A network's weights, `random` or `greedy`."""
    nodes: int = 1


class Actor:
    """Its `graph` is a `Program`, a `ValueGraph`, or None for the pattern network.

    Only a `ValueGraph` makes it import TensorFlow.
    """

    def __init__(self, settings: TD, rows: Rows, graph: Any = None) -> None:
        self._settings, self._rows, self._graph = settings, rows, graph
        self._forests: dict[str, Any] = {}
        self._self_play: SelfPlay | None = None

    def play(self, weights: Weights, job: Assignment) -> Experience:
        """Goes on with its games of self-play."""
        forest = self._forest("self-play", weights, job.seed)
        self._self_play = self._self_play or SelfPlay(self._settings, forest, self._rows)
        with self._uninterrupted():
            return self._self_play.play(job)

    def duel(self, a: Side, b: Side, rounds: int, seed: int, seconds: float) -> np.ndarray:
        """What `duels.duel` returns for A."""
        simulator, rng = self._rows.simulator, np.random.default_rng(seed)
        movers = [
            duels.at_random(simulator, rng, is_greedy=player == "greedy")
            if isinstance(player, str)
            else duels.searching(self._forest(name, player, seed), nodes)
            for name, (player, nodes) in zip("AB", (a, b), strict=True)
        ]
        with self._uninterrupted():
            return duels.duel(simulator, movers, rounds, rng, time.monotonic() + seconds)

    def close(self) -> None:
        """It holds nothing but memory."""

    @contextmanager
    def _uninterrupted(self) -> Iterator[None]:
        """Python's collector would take a quarter of the time to look through a search's states."""
        pauses = gc.isenabled() and isinstance(self._rows, Planes)
        try:
            if pauses:
                gc.disable()
            yield
        finally:
            if pauses:
                gc.enable()

    def _forest(self, name: str, weights: Weights, seed: int) -> Forest:
        """The forest of that name, which keeps its trees as it takes new weights."""
        simulator, forest = self._rows.simulator, self._forests.get(name)
        if self._graph is None:
            assert isinstance(simulator, KernelSimulator)
            forest = forest or KernelForest(simulator)
            forest.use(weights)
        else:
            predict = self._graph.with_weights(list(weights.values()))
            evaluator = Evaluator(simulator, predict, Output.VALUE)
            forest = forest or forest_for(evaluator)
            forest.evaluator, forest.rng = evaluator, np.random.default_rng([seed, 1])
        self._forests[name] = forest
        return forest
