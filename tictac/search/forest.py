"""Any rules and any network as the host of the best-first search.

Each round takes leaves from every tree, makes their moves, and has the network evaluate the
results in one batch. A position is valued before its roll, so one move ahead costs a node for each
move. Looking further costs that much for each way in which the dice can fall.
"""

import time
from collections.abc import Callable
from typing import cast

import numpy as np

from tictac.core.game import MAX_PLAYERS
from tictac.engine import build, native
from tictac.engine.program import CNetwork
from tictac.engine.simulator import GOES_ON, Batch, CSimulator
from tictac.engine.tree import Forest, Tuning
from tictac.search.scores import Evaluator

MOST_ROLLS = 36
"""Of more rolls than this, the search takes a sample."""

_MOST_LEAVES, _ROWS_PER_CALL = 64, 256
_FIRST_NODES, _MOST_NODES = 32, 1000  # in one call of the C, for each tree
_BRIEF_SECONDS = 0.0004  # for such a call, between two looks at the clock
_SHARE_AT_ONCE = 0.25  # of the nodes that a tree has had so far
_OVERDRAFT = 0.25  # of its budget, to finish a roll


def forest_for(evaluator: Evaluator, tuning: Tuning | None = None) -> "NetworkForest":
    """The fastest host for some rules and a network."""
    is_c = isinstance(evaluator.simulator, CSimulator) and isinstance(evaluator.predict, CNetwork)
    return (CForest if is_c else NetworkForest)(evaluator, tuning)


class NetworkForest(Forest):
    """It keeps the position of every node. Its `evaluator` may be exchanged for one of its kind."""

    most_nodes = 2_000_000
    """A search ends when its trees hold this many, which take about a gigabyte."""

    def __init__(self, evaluator: Evaluator, tuning: Tuning | None = None) -> None:
        library, tuning = native.library(build.ANY_GAME), tuning or Tuning.of(evaluator.game)
        super().__init__(evaluator.simulator, library, MAX_PLAYERS, tuning)
        self.evaluator, self.rng = evaluator, np.random.default_rng(0)
        self._positions = self.roots

    def follow(self, children: np.ndarray, theirs: Batch, new: Batch) -> np.ndarray:
        origins = super().follow(children, theirs, new)
        self._positions.put(slice(len(origins)), self._positions.take(origins))
        return origins

    def grow(self, nodes: float, may_go_on: Callable[[], bool] = lambda: True) -> None:
        roots = np.arange(len(self.roots.plies), dtype=np.int32)
        (spent, leaves_had), usual = self._head_start()
        leaves, trees = np.empty((2, _MOST_LEAVES * len(roots)), np.int32)
        while True:
            # Many leaves at once make fewer calls of the network, but a worse choice of leaves.
            at_once = np.minimum(_SHARE_AT_ONCE * spent, _ROWS_PER_CALL / len(roots))
            batch = np.minimum(at_once + 1, nodes - spent, dtype=np.float32)
            room = np.subtract((1 + _OVERDRAFT) * nodes, spent, dtype=np.float32)
            branching = np.where(leaves_had, spent / leaves_had.clip(1), usual).astype(np.float32)
            limits = batch, room, branching, MOST_ROLLS, _MOST_LEAVES
            count = self._library.tt_select(
                self._tuning, self._nodes, roots, len(roots), *limits, leaves, trees
            )
            if count:
                costs, expansions = self.expand(leaves[:count])
                spent += np.bincount(trees[:count], costs, len(roots))
                leaves_had += np.bincount(trees[:count], expansions, len(roots))
            if not (count and may_go_on() and (spent < nodes).any()):
                break
        if len(bare := roots[self.nodes["count"][roots] == 0]):  # a roll that would cost too much
            self.expand(bare, most_rolls=1)

    def expand(self, leaves: np.ndarray, most_rolls: int = MOST_ROLLS) -> np.ndarray:
        """Gives leaves their children, and backs the news up.

        Returns, for each, the nodes that it has cost and the choices that it has expanded.
        """
        totals, owners, done = np.zeros((2, len(leaves))), np.arange(len(leaves)), []
        while len(leaves):
            before = self._positions.take(leaves)
            successors = self.simulator.successors(before, most_rolls, self.rng)
            values, is_valued = self.evaluator.values(before, successors)
            counts = np.bincount(successors.origins).astype(np.int32)
            children = self._add(successors.after)
            new = self.nodes[children[0] :]
            new["values"][:, : values.shape[1]] = values
            new["move"], new["prior"] = successors.moves, successors.chances
            new["is_solved"] = new["is_proved"] = successors.after.ends != GOES_ON
            self._library.tt_adopt(
                self._tuning, self._nodes, leaves, len(leaves), counts, children[0]
            )
            costs = (
                np.where(before.rolls, counts, 1) if self.evaluator.output.is_per_move else counts
            )
            totals[0] += np.bincount(owners, costs, totals.shape[1])
            totals[1] += np.bincount(owners, before.rolls == 0, totals.shape[1])
            done.append(leaves)
            # What a roll leads to has its value only from its own children.
            leaves, owners = children[~is_valued], owners[successors.origins[~is_valued]]
            most_rolls = 1
        for leaves in reversed(done):
            self._library.tt_back_up(self._tuning, self._nodes, leaves, len(leaves))
        return totals

    def open_leaves(self) -> np.ndarray:
        """The leaves that are not solved, and lie below no node that is."""
        level, leaves = np.arange(len(self.roots.plies)), []
        while len(level := level[~self.nodes["is_solved"][level]]):
            leaves.append(level[self.nodes["count"][level] == 0])
            level = self.children(level)[0]
        return np.concatenate([level, *leaves]).astype(np.int32)

    def after(self, children: np.ndarray) -> Batch:
        return self._positions.take(children)

    def estimates(self, positions: Batch) -> np.ndarray:
        return self.evaluator.estimates(positions)

    def side_lines(self, children: np.ndarray) -> tuple[np.ndarray, Batch]:
        is_left = self.nodes["count"] > 0
        is_left[: len(children)] = False
        while len(children):
            is_left[children] = False
            children = self.children(children)[0]
        nodes = np.flatnonzero(is_left)
        return nodes, self._positions.take(nodes)

    def _head_start(self) -> tuple[np.ndarray, float]:
        """The nodes and the choices that each tree has had, and a guess at their ratio.

        A root that was expanded along with its roll counts as the first work of its own search.
        """
        roots = self._nodes[: len(self.roots.plies)]
        counts, is_new = roots["count"], roots["visits"] == 0
        usual = 1 if self.evaluator.output.is_per_move else max(counts.mean(), 2)
        return np.array([counts * is_new, (counts > 0) * is_new], np.float32), usual

    def _add(self, positions: Batch) -> np.ndarray:
        first, leaves = self._used, super()._add(positions)
        self._positions.put(slice(first, self._used), positions)
        return leaves

    def _make_room(self, count: int) -> None:
        super()._make_room(count)
        if len(self._nodes) > len(self._positions.plies):
            kept, rows = Batch(*(c[: self._used] for c in self._positions)), len(self._nodes)
            self._positions = Batch(*(np.empty((rows, *c.shape[1:]), c.dtype) for c in kept))
            self._positions.put(slice(self._used), kept)


class CForest(NetworkForest):
    """Both the rules and the network are in C, where `hosting.c` grows the trees by itself."""

    simulator: CSimulator

    def __init__(self, evaluator: Evaluator, tuning: Tuning | None = None) -> None:
        super().__init__(evaluator, tuning)
        self._workspace = cast(CNetwork, evaluator.predict).new_workspace()
        node_bytes = self._nodes.itemsize + self.simulator.state_dtype.itemsize + 50
        self.most_nodes = 2**30 // node_bytes

    def grow(self, nodes: float, may_go_on: Callable[[], bool] = lambda: True) -> None:
        head_start, usual = self._head_start()
        progress, tree, count = head_start.T.copy(), 0, len(self.roots.plies)
        room = _FIRST_NODES if count == 1 else int(min(nodes + usual, _MOST_NODES)) * count
        seed = new_seed(self.rng)
        while tree < count:
            self._make_room(2 * room)
            used, host, began = self._used, self._host(seed), time.perf_counter()
            with self.simulator.calling():
                tree = self._library.tt_grow_trees(
                    host, progress, tree, count, nodes, usual, used + room
                )
            self._used, seed = int(host["used"]), np.uint64(host["seed"])
            is_brief = time.perf_counter() - began < _BRIEF_SECONDS and room < _MOST_NODES
            room *= 2 if is_brief or self._used == used else 1  # one leaf may have more children
            if not may_go_on() and self._nodes["count"][:count].all():
                break

    def _host(self, seed: np.uint64) -> np.ndarray:
        """The C `Host`."""
        return native.struct(
            game=self.simulator.struct,
            network=cast(CNetwork, self.evaluator.predict).program,
            workspace=self._workspace,
            tuning=self._tuning,
            nodes=self._nodes,
            positions=self._positions.struct(),
            seed=seed,
            used=np.int32(self._used),
            capacity=np.int32(len(self._nodes)),
            **host_settings(self.evaluator),
        )


def host_settings(evaluator: Evaluator) -> dict[str, np.generic]:
    """The last fields of the C `Host`, which an exported bot has too."""
    return {
        "most_rolls": np.int32(MOST_ROLLS),
        "overdraft": np.float32(1 + _OVERDRAFT),
        "lowest": np.float32(evaluator.bounds[0]),
        "highest": np.float32(evaluator.bounds[1]),
    }


def new_seed(rng: np.random.Generator | None = None) -> np.uint64:
    """For the samples of rolls in one search. Without an `rng` it is that of a forest's first."""
    return (rng or np.random.default_rng(0)).integers(2**62, dtype=np.uint64)
