"""The batched tree search, as a `Searcher`."""

import math
import threading
import time
from collections.abc import Sequence

from tictac.core.game import Position
from tictac.core.scoring import MAX_ESTIMATE, proved_score
from tictac.core.searcher import Analysis, Limits
from tictac.search.scores import Evaluator
from tictac.search.tree import PLY_VALUE, Forest, Node

MAX_STATES = 2_000_000
"""A search ends when its tree holds this many, which take about a gigabyte."""

_TREES_AT_ONCE = 64
_LEAVES_AT_ONCE = 32


class TreeSearcher:
    """With a `depth` it is plain minimax over every move. Without one it is best-first."""

    def __init__(self, evaluator: Evaluator) -> None:
        self._forest, self._has_value = Forest(evaluator), evaluator.output.has_value

    def search(self, position: Position, limits: Limits, stop: threading.Event | None) -> int:
        [root] = self._grown([position], limits, stop)
        best = _highest(root) if limits.depth else root.best()
        return int(root.moves[best])

    def analyze(
        self, positions: Sequence[Position], limits: Limits, stop: threading.Event | None
    ) -> list[Analysis]:
        # A clock, or a tree of any size, leaves room for only one position at a time.
        is_small = limits.nodes and limits.nodes * _TREES_AT_ONCE < MAX_STATES and not limits.ms
        size = _TREES_AT_ONCE if is_small else 1
        analyses: list[Analysis] = []
        for start in range(0, len(positions), size):
            batch = positions[start : start + size]
            analyses += map(self._analysis, batch, self._grown(batch, limits, stop))
        return analyses

    def forget(self) -> None:
        """It keeps nothing between searches."""

    def _grown(
        self, positions: Sequence[Position], limits: Limits, stop: threading.Event | None
    ) -> list[Node]:
        roots = [Node(each.state, each.turn, each.plies) for each in positions]
        budgets = [_Budget(limits, stop) for _ in roots]
        for root, budget, cost in zip(roots, budgets, self._forest.grow(roots), strict=True):
            budget.spend(cost, len(root.moves))
        if limits.depth:
            for root, budget in zip(roots, budgets, strict=True):
                self._deepen(root, limits.depth, budget)
            return roots
        growing = list(zip(roots, budgets, strict=True))
        while growing := [
            (root, budget) for root, budget in growing if budget and not root.is_proved
        ]:
            costs = self._forest.grow([root for root, _ in growing])
            for (root, budget), cost in zip(growing, costs, strict=True):
                budget.spend(cost, max(cost, len(root.moves)))
        return roots

    def _deepen(self, root: Node, depth: int, budget: "_Budget") -> None:
        """Iterative deepening, a whole ply at a time. A ply that is cut short is dropped."""
        plies = [[root]]
        while len(plies) < depth and not root.is_proved and plies[-1]:
            moves = [
                (node, at)
                for node in plies[-1]
                if not node.is_proved
                for at, is_proved in enumerate(node.are_proved)
                if not is_proved
            ]
            leaves = []
            for start in range(0, len(moves), _LEAVES_AT_ONCE):
                if not budget:
                    return
                batch = [
                    self._forest.child(*move) for move in moves[start : start + _LEAVES_AT_ONCE]
                ]
                budget.spend(
                    sum(self._forest.expand(batch)), sum(len(leaf.moves) for leaf in batch)
                )
                leaves += batch
            plies.append(leaves)
            for node in (node for ply in reversed(plies) for node in ply):
                for at in node.children:
                    node.hear_from(at)
                node.back_up(share_of_mean=0)

    def _analysis(self, position: Position, root: Node) -> Analysis:
        scores = dict(sorted(zip(map(int, root.moves), map(_score, root.values), strict=True)))
        line, node = [], root
        while True:
            line.append(int(node.moves[at := _highest(node)]))
            if at not in node.children or not node.children[at].visits:
                break
            node = node.children[at]
        value = scores[line[0]] if self._has_value or root.is_proved else None
        return Analysis(position, line[0], value, root.is_proved, scores, line)


class _Budget:
    """What one search may still spend. It is false once any limit is reached."""

    def __init__(self, limits: Limits, stop: threading.Event | None) -> None:
        self._deadline = time.perf_counter() + (limits.ms or math.inf) / 1000
        self._nodes, self._states, self._stop = limits.nodes or math.inf, MAX_STATES, stop

    def spend(self, nodes: int, states: int) -> None:
        self._nodes -= nodes
        self._states -= states

    def __bool__(self) -> bool:
        is_stopped = self._stop and self._stop.is_set()
        has_room = min(self._nodes, self._states) > 0
        return has_room and time.perf_counter() < self._deadline and not is_stopped


def _highest(node: Node) -> int:
    """The place of the move with the best value. Of equals, the network's favourite comes first."""
    return max(range(len(node.moves)), key=lambda at: (node.values[at], node.priors[at]))


def _score(value: float) -> float:
    if abs(value) <= 1:
        return max(-MAX_ESTIMATE, min(MAX_ESTIMATE, value))
    return proved_score(1 if value > 0 else -1, round((2 - abs(value)) / PLY_VALUE))
