"""The trees of the best-first search in `best_first.c`, and a kernel as their host."""

import math
from abc import ABC, abstractmethod
from typing import Any, NamedTuple, Self

import numpy as np

from tictac.core.game import Game
from tictac.core.scoring import POLICY_TEMPERATURE
from tictac.core.survey import scale_of
from tictac.engine import native
from tictac.engine.kernel import Weights
from tictac.engine.simulator import Batch, KernelSimulator, Simulator

_MOST_MOVES = 256  # in any kernel


def node_dtype(seats: int) -> np.dtype:
    """The C `TreeNode`."""
    counts = "visits", "parent", "first", "count", "favourite", "move", "rolls"
    flags = "is_solved", "is_proved", "is_busy", "is_rolled"
    fields = [("values", "f4", (seats,)), ("prior", "f4"), *((name, "i4") for name in counts)]
    fields += [("plies", "u2"), ("seat", "u1"), *((name, "?") for name in flags)]
    return np.dtype(fields, align=True)


class Tuning(NamedTuple):
    """The C `Tuning`. Games between variants tuned these."""

    exploration: float
    temperature: float
    visit_credit: float
    share_of_mean: float
    win: float
    loss: float

    @classmethod
    def of(cls, game: Game) -> Self:
        """Where there is luck, the mean over the rolls already tempers a hopeful evaluation."""
        scale, tempers = scale_of(game), not game.has_chance
        ends = (math.inf, -math.inf) if game.has_returns else (1, game.dynamics.loss)
        return cls(
            0.33 * scale, POLICY_TEMPERATURE * scale, 0.033 * scale * tempers, 0.36 * tempers, *ends
        )

    def greedy(self) -> Self:
        """For plain minimax."""
        return self._replace(visit_credit=0, share_of_mean=0)


class Forest(ABC):
    """Search trees that grow in step. They share one array of `nodes`, with their roots first."""

    def __init__(self, simulator: Simulator, library: Any, seats: int, tuning: Tuning) -> None:
        self.simulator, self._library, self._tuning = simulator, library, np.array(tuning, "f4")
        self._nodes = self._spare = np.zeros(0, node_dtype(seats))
        assert library.tt_node_size() == self._nodes.itemsize
        self._used, self.roots = 0, simulator.batch([])
        """The position of each tree."""

    @property
    def nodes(self) -> np.ndarray:
        """A view of them all, which holds until the forest changes."""
        return self._nodes[: self._used]

    def values(self, nodes: np.ndarray) -> np.ndarray:
        """The final return that each player can expect at some nodes: `[nodes, players]`."""
        return self._nodes["values"][nodes, : self.roots.returns.shape[1]].astype(float)

    def choose(self, parents: np.ndarray, greedily: bool = False) -> np.ndarray:
        """The child to play at each of some expanded nodes; `greedily`, by its value alone."""
        parents = parents.astype(np.int32)
        tuning = np.array(Tuning(*self._tuning).greedy(), "f4") if greedily else self._tuning
        self._library.tt_choose(tuning, self._nodes, parents, len(parents), parents)
        return parents

    def children(self, parents: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """All the children of some nodes, and the place of each one's parent among those."""
        firsts, counts = self._nodes["first"][parents], self._nodes["count"][parents]
        origins = np.repeat(np.arange(len(parents)), counts)
        return np.arange(len(origins)) + (firsts + counts - counts.cumsum())[origins], origins

    def first_moves(self) -> np.ndarray:
        """The game's number for each of the roots' `children`, once they are all expanded."""
        return self._nodes["move"][self.children(np.arange(len(self.roots.plies)))[0]]

    def plant(self, positions: Batch) -> None:
        """Starts a tree for each of some unfinished positions, in the place of all that were."""
        self.follow(np.zeros(0, np.int32), self.simulator.batch([]), positions)

    def follow(self, children: np.ndarray, theirs: Batch, new: Batch) -> np.ndarray:
        """Keeps only the trees below some nodes, whose positions are `theirs`, and plants `new`.

        Returns the old index of each node that is kept.
        """
        roots = np.concatenate([children, self._add(new)], dtype=np.int32)
        kept = self._spare if len(self._spare) == len(self._nodes) else np.empty_like(self._nodes)
        origins = np.empty(self._used, np.int32)
        self._used = self._library.tt_keep(self._nodes, roots, len(roots), kept, origins)
        self._nodes, self._spare, self.roots = kept, self._nodes, theirs.joined(new)
        return origins[: self._used]

    @abstractmethod
    def grow(self, nodes: int) -> None:
        """Searches each tree for about this many more nodes, and expands every root."""

    @abstractmethod
    def after(self, children: np.ndarray) -> Batch:
        """The positions of one child of each root."""

    @abstractmethod
    def estimates(self, positions: Batch) -> np.ndarray:
        """The network's own values, with no search: `[positions, players]`."""

    def side_lines(self, children: np.ndarray) -> tuple[np.ndarray, Batch] | None:
        """The expanded nodes that following these children leaves behind, if it has positions."""
        return None

    def _add(self, positions: Batch) -> np.ndarray:
        """Writes a new leaf for each position, and returns their indices."""
        first, count = self._used, len(positions.plies)
        self._make_room(count)
        leaves = self._nodes[first : first + count]
        leaves.view(np.uint8).fill(0)
        leaves["seat"], leaves["rolls"] = positions.seats, positions.rolls
        self._used += count
        return np.arange(first, self._used, dtype=np.int32)

    def _make_room(self, count: int) -> None:
        if (needed := self._used + count) > len(self._nodes):
            nodes = np.empty(needed + needed // 2, self._nodes.dtype)
            nodes.view(np.uint8)[: self.nodes.nbytes] = self.nodes.view(np.uint8)
            self._nodes = nodes


class KernelForest(Forest):
    """The engine has both the rules and the network, so it grows the trees by itself."""

    simulator: KernelSimulator

    def __init__(self, simulator: KernelSimulator) -> None:
        self._kernel = simulator.kernel
        super().__init__(simulator, self._kernel.library, 2, Tuning.of(simulator.game))
        self._walk = native.allocate(self._library.tt_walk_size())
        self._library.tt_set_walk(self._walk)
        self._network: Any = None

    def use(self, weights: Weights) -> None:
        """Takes the weights of a pattern network."""
        self._network = self._kernel.fold(weights, self._network)

    def grow(self, nodes: int) -> None:
        """At one node it is the plain network's choice, which foresees no mate."""
        boards = self.roots.states
        self._make_room(len(boards) * (nodes + _MOST_MOVES))
        forest = self._tuning, self._nodes, self._used, len(self._nodes)
        self._used = self._library.tt_grow(
            self._walk, self._network, *forest, boards, len(boards), nodes, nodes > 1
        )

    def first_moves(self) -> np.ndarray:
        """A kernel numbers the moves in a way of its own, but always lists them in one order."""
        return self._kernel.successors(self.simulator.boards(self.roots.states)).moves

    def after(self, children: np.ndarray) -> Batch:
        states = self.roots.states.copy()
        moves = self._nodes["move"][children]
        self._library.tt_play(self._kernel.rules, states, len(states), moves)
        return self.simulator.described(self.simulator.boards(states))

    def estimates(self, positions: Batch) -> np.ndarray:
        values = np.empty(len(positions.plies), np.float32)
        self._library.tt_evaluate(self._walk, self._network, positions.states, len(values), values)
        return np.where(positions.seats[:, None] == np.arange(2), 1, -1) * values[:, None]
