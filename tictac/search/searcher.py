"""The best-first search with any network, as a `Searcher`."""

import math
import time
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from tictac.core.game import Position
from tictac.core.scoring import LONGEST_WAIT, MAX_ESTIMATE, PLY_COST, proved_score
from tictac.core.searcher import Analysis, Limits, Stop
from tictac.engine.tree import Tuning
from tictac.search.forest import NetworkForest, forest_for
from tictac.search.mates import MateFinder
from tictac.search.scores import Evaluator

_TREES_AT_ONCE = 64
_LEAVES_AT_ONCE = 32
_LEAST_MATE_EFFORT = 20_000


class TreeSearcher:
    """With a `depth` it is plain minimax over every move. Without one it is best-first."""

    def __init__(self, evaluator: Evaluator) -> None:
        self._evaluator, self._game = evaluator, evaluator.game

    def search(self, position: Position, limits: Limits, stop: Stop) -> int:
        forest = self._grown([position], limits, _clock(limits, stop))
        return int(forest.nodes["move"][forest.choose(np.zeros(1))[0]])

    def analyze(self, positions: Sequence[Position], limits: Limits, stop: Stop) -> list[Analysis]:
        # A clock, or a tree of any size, leaves room for only one position at a time.
        is_small = limits.nodes and limits.nodes * _TREES_AT_ONCE < NetworkForest.most_nodes
        size = _TREES_AT_ONCE if is_small and not (limits.ms or limits.depth) else 1
        analyses = []
        for start in range(0, len(positions), size):
            batch, has_time = positions[start : start + size], _clock(limits, stop)
            forest = self._grown(batch, limits, has_time)
            for root, position in enumerate(batch):
                analyses.append(self._analysis(position, forest, root))
                if self._game.is_combinatorial and not limits.depth:
                    effort = max(limits.nodes or math.inf, _LEAST_MATE_EFFORT)
                    analyses[-1] = _with_exact_lengths(analyses[-1], MateFinder(effort, has_time))
        return analyses

    def forget(self) -> None:
        """It keeps nothing between searches."""

    def _grown(
        self, positions: Sequence[Position], limits: Limits, has_time: Callable[[], bool]
    ) -> NetworkForest:
        tuning, nodes = Tuning.of(self._game), limits.nodes or math.inf
        forest = forest_for(self._evaluator, tuning.greedy() if limits.depth else tuning)
        forest.plant(forest.simulator.batch(positions))

        def may_go_on() -> bool:
            return has_time() and len(forest.nodes) < forest.most_nodes

        if limits.depth:
            _deepen(forest, limits.depth, nodes, may_go_on)
        else:
            forest.grow(nodes, may_go_on)
        return forest

    def _analysis(self, position: Position, forest: NetworkForest, root: int) -> Analysis:
        nodes, seat = forest.nodes, position.seat
        children, _ = forest.children(np.array([root]))
        scores = {int(nodes["move"][at]): self._score(nodes[at], seat) for at in children}
        line = [best := forest.choose(np.array([root]), greedily=True)]
        while nodes["count"][line[-1]] and not nodes["rolls"][line[-1]]:
            line.append(forest.choose(line[-1], greedily=True))
        moves, proved = nodes["move"][np.ravel(line)].tolist(), bool(nodes["is_proved"][root])
        found = Analysis(position, moves[0], None, proved, dict(sorted(scores.items())), moves)
        if not (proved or self._evaluator.output.has_value):
            return found
        if self._game.value_count == 1:
            return replace(found, value=scores[found.move])
        values = forest.values(np.array([root]) if nodes["is_solved"][root] else best)[0]
        values[seat] = scores[found.move]
        return replace(found, value=scores[found.move], values=tuple(values.tolist()))

    def _score(self, child: np.void, seat: int) -> float:
        value = float(child["values"][seat]) + 0.0
        if self._game.has_returns:
            return value
        if child["is_proved"] and abs(value) == 1:
            return proved_score(int(value), int(child["plies"]) + 1)
        return max(-MAX_ESTIMATE, min(MAX_ESTIMATE, value))


def _clock(limits: Limits, stop: Stop) -> Callable[[], bool]:
    """A function that says whether there is still time."""
    deadline = time.perf_counter() + (limits.ms or math.inf) / 1000
    return lambda: time.perf_counter() < deadline and not (stop and stop.is_set())


def _deepen(forest: NetworkForest, depth: int, nodes: float, may_go_on: Callable[[], bool]) -> None:
    """Iterative deepening of one tree, a whole ply at a time. One that is cut short is dropped."""
    nodes -= forest.expand(np.zeros(1, np.int32))[0].sum()
    for _ in range(depth - 1):
        leaves, whole = forest.open_leaves(), forest.nodes.copy()
        for start in range(0, len(leaves), _LEAVES_AT_ONCE):
            if nodes <= 0 or not may_go_on():
                forest.nodes[: len(whole)] = whole
                return
            nodes -= forest.expand(leaves[start : start + _LEAVES_AT_ONCE])[0].sum()
        if not len(leaves):
            return


def _with_exact_lengths(found: Analysis, finder: MateFinder) -> Analysis:
    """Makes each proved score tell the shortest way, or else no length at all.

    Where a win is proved, a move that the search has not proved may win sooner still.
    """
    position, scores, lengths = found.position, dict(found.scores), {}
    me, other = position.turn, position.game.players[1 - position.seat]
    for move, score in sorted(found.scores.items(), key=lambda pair: -pair[1]):
        result = round(score) if abs(score) > MAX_ESTIMATE else 0
        rival = score if result else max(scores.values())
        if not result and rival <= MAX_ESTIMATE:
            continue
        longest = round((1 - abs(rival)) / PLY_COST)
        length = finder.length(position.after(move), other if result < 0 else me, longest)
        if length is None:
            scores[move] = proved_score(result, LONGEST_WAIT) if result else score
        elif result or length < longest:
            scores[move], lengths[move] = proved_score(result or 1, length + 1), length
    best = max(scores, key=lambda move: (scores[move], move == found.move))
    if not (found.proved and best in lengths) or scores[best] == found.scores[found.move]:
        return replace(found, scores=scores, value=found.value and scores[found.move], values=None)
    line = finder.line(position.after(best), me if scores[best] > 0 else other, lengths[best])
    return Analysis(position, best, scores[best], True, scores, [best, *line])
