"""Every position of tic-tac-toe, as arrays. This knows the rules, and nothing of good play."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, cached_property

import numpy as np

from tictac.core import registry
from tictac.core.enumeration import FINISHED, Graph, enumerate_from
from tictac.core.game import Position
from tictac.core.scoring import TIE
from tictac.games.shared.marks import opponent, symmetries

TTT = registry.game("ttt")
_SWAP_MARKS = str.maketrans("XO", "OX")


@dataclass(frozen=True)
class Tree:
    """The positions with a move to make when X starts, by number of marks; the first is empty.

    From the mover's side these are also all the positions when O starts.
    """

    positions: list[Position]
    planes: np.ndarray
    """`[positions, 3, 3, 3]`"""
    legal: np.ndarray
    """`[positions, 9]`, like the next two."""
    successors: np.ndarray
    """The index of the position that a move leads to; `FINISHED` if it ends the game."""
    wins: np.ndarray
    """Whether a move wins at once."""

    @cached_property
    def plies(self) -> np.ndarray:
        """The number of marks in each position."""
        return 9 - self.legal.sum(axis=1)

    @cached_property
    def layers(self) -> list[slice]:
        """The positions with 0, 1, ... 8 marks."""
        edges = np.searchsorted(self.plies, range(10))
        return [slice(edges[plies], edges[plies + 1]) for plies in range(9)]

    @cached_property
    def codes(self) -> np.ndarray:
        """Each position's eight images as base-3 numbers: `[positions, 8]`, itself first."""
        digits = (self.planes[..., 0] + 2 * self.planes[..., 1]).reshape(-1, 9).astype(int)
        return digits[:, symmetries(3, 3)] @ 3 ** np.arange(9)

    @cached_property
    def classes(self) -> np.ndarray:
        """Each position's symmetry class, numbered by the lowest code in it."""
        return np.unique(self.codes.min(axis=1), return_inverse=True)[1]

    def spread(self, by_move: np.ndarray) -> np.ndarray:
        """From an entry for each move of the `graph` to `[positions, 9]`."""
        table = np.zeros(self.legal.shape, by_move.dtype)
        table[self.legal] = by_move
        return table

    def table_of(self, choose: Callable[[Position], list[int]]) -> np.ndarray:
        """Marks the moves that `choose` returns in each position: `[positions, 9]`."""
        table = np.zeros_like(self.legal)
        for row, position in zip(table, self.positions, strict=True):
            row[choose(position)] = True
        return table

    def move_scores(self, values: np.ndarray) -> np.ndarray:
        """Each move's score, `[..., positions, 9]`, from each position's value for its mover."""
        return np.where(self.successors == FINISHED, self.wins, -values[..., self.successors])

    def best_chances(self, scores: np.ndarray, margin: float = TIE) -> np.ndarray:
        """Equal chances for the legal moves within `margin` of the best: `[..., positions, 9]`."""
        scores = np.where(self.legal, scores, -np.inf)
        return evenly(scores >= scores.max(axis=-1, keepdims=True) - margin)

    def by_class(self) -> "Tree":
        """The tree with one position for each symmetry class: all that a symmetric player needs."""
        kept = np.sort(np.unique(self.classes, return_index=True)[1])
        new_index = self.classes[kept].argsort()[self.classes]
        after = self.successors[kept]
        successors = np.where(after == FINISHED, FINISHED, new_index[after])
        positions = [self.positions[index] for index in kept]
        return Tree(positions, self.planes[kept], self.legal[kept], successors, self.wins[kept])

    def chances_of(
        self, result: int, mine: np.ndarray, theirs: np.ndarray, seat: int
    ) -> np.ndarray:
        """From each position, my chance of a win (1) or a loss (-1): `[..., positions]`.

        `mine` and `theirs` give the chance of each move, `[..., positions, 9]`. I move first if
        `seat` is 0 and second if it is 1.
        """
        batch = np.broadcast_shapes(mine.shape, theirs.shape)[:-2]
        chances = np.zeros((*batch, len(self.positions) + 1))  # the last is for `FINISHED`
        for plies, layer in reversed(list(enumerate(self.layers))):
            my_turn = plies % 2 == seat
            after = chances[..., self.successors[layer]]
            if my_turn == (result == 1):
                after += self.wins[layer]
            chances[..., layer] = ((mine if my_turn else theirs)[..., layer, :] * after).sum(-1)
        return chances[..., :-1]


def graph() -> Graph:
    """The same positions and moves, in the same order, as the solver and the audit have them."""
    return enumerate_from(TTT.start())


@cache
def tree() -> Tree:
    """The one tree, built on first use."""
    moves = graph()
    successors = np.full((len(moves.positions), 9), FINISHED)
    legal, wins = np.zeros((2, *successors.shape), bool)
    at = moves.origin, moves.move
    successors[at], legal[at], wins[at] = moves.target, True, moves.rewards.any(axis=1)
    return Tree(moves.positions, TTT.planes(moves.positions), legal, successors, wins)


def swap_sides(position: Position) -> Position:
    """The same position in a game that the other player started."""
    cells, turn = position.cells.translate(_SWAP_MARKS), opponent(position.turn)
    return replace(position, state=position.state._replace(cells=cells, turn=turn))


def evenly(allowed: np.ndarray) -> np.ndarray:
    """Equal chances for the allowed moves in each row."""
    return allowed / allowed.sum(axis=-1, keepdims=True)
