"""What a worker does: play games against itself, and play two sides against each other.

A worker keeps nothing between jobs but caches, so losing one loses only the job in hand.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import NamedTuple, TypeAlias

import numpy as np

from tictac.engine import batch, evaluator, selfplay
from tictac.engine.board import ONGOING, WIN, to_board
from tictac.engine.jit import Record
from tictac.engine.tree import new_tree
from tictac.games import GAMES
from tictac.runs.settings import TD
from tictac.learners.td.targets import Experience, experience
from tictac.store.pattern_weights import Weights

Mover: TypeAlias = Callable[[np.ndarray], np.ndarray]
"""From unfinished boards to the boards after a move in each."""

DUEL_NODES = 100
_OPENING_PLIES = 4


class Side(NamedTuple):
    """One side of a duel."""

    player: Weights | str
    """A network's weights, `random` or `greedy`."""
    nodes: int = 1
    """1 is the plain network, which is all that any but the pattern network can play."""


class Player(ABC):
    """One worker. Its results depend only on the arguments of each call."""

    def __init__(self, settings: TD) -> None:
        self._settings = settings
        self._start = np.array([to_board(GAMES[settings.game].start())])  # type: ignore[arg-type]

    def self_play(self, weights: Weights, games: int, nodes: int, seed: int) -> Experience:
        """Plays games, and works out their targets."""
        settings = self._settings
        style = selfplay.Style(
            nodes, settings.epsilon, settings.length_scaling, settings.opening_plies
        )
        turns = selfplay.new_turns(self._start[0], games)
        self._fill(turns, weights, style, seed)
        return experience(turns, settings.alpha, settings.lam)

    def duel(self, a: Side, b: Side, pairs: int, seed: int) -> np.ndarray:
        """A's points in each game. Neighbours share a random opening, with the seats swapped."""
        rng = np.random.default_rng(seed)
        boards = self._start.repeat(pairs)
        for _ in range(_OPENING_PLIES):
            boards = _simple_mover(rng, greedy=False)(boards)
        boards, a_seat = boards.repeat(2), np.arange(2 * pairs) % 2
        movers = [
            _simple_mover(rng, side.player == "greedy")
            if isinstance(side.player, str)
            else self._mover(side.player, side.nodes, slot)
            for slot, side in enumerate((a, b))
        ]
        while (going := boards["result"] == ONGOING).any():
            a_to_move = boards["plies"] % 2 == a_seat
            for move, rows in zip(movers, (going & a_to_move, going & ~a_to_move), strict=True):
                if rows.any():
                    boards[rows] = move(boards[rows])
        a_moved_last = boards["plies"] % 2 != a_seat
        return (1 + np.where(a_moved_last, boards["result"], -boards["result"])) / 2

    @abstractmethod
    def _fill(self, turns: np.ndarray, weights: Weights, style: selfplay.Style, seed: int) -> None:
        """Plays out the games that `turns` has the first boards of."""

    @abstractmethod
    def _mover(self, weights: Weights, nodes: int, slot: int) -> Mover:
        """A network as a mover, until `slot` (0 or 1) is used for another."""


class SearchingPlayer(Player):
    """Runs the pattern network in the engine. It never imports TensorFlow."""

    def __init__(self, settings: TD) -> None:
        super().__init__(settings)
        self._tree = new_tree(max(settings.nodes, DUEL_NODES))
        self._folded: dict[int, tuple[Weights, Record]] = {}

    def _tables(self, weights: Weights, slot: int) -> Record:
        held, tables = self._folded.get(slot, (None, None))
        if held is not weights:
            self._folded[slot] = weights, evaluator.fold(weights, tables)
        return self._folded[slot][1]

    def _fill(self, turns: np.ndarray, weights: Weights, style: selfplay.Style, seed: int) -> None:
        selfplay.play_games(self._tables(weights, 0), self._tree, turns, style, seed)

    def _mover(self, weights: Weights, nodes: int, slot: int) -> Mover:
        tables = self._tables(weights, slot)

        def move(boards: np.ndarray) -> np.ndarray:
            selfplay.move_each(tables, self._tree, boards, nodes)
            return boards

        return move


def _simple_mover(rng: np.random.Generator, greedy: bool) -> Mover:
    """The agents `random` and `greedy`, for many boards at once."""

    def move(boards: np.ndarray) -> np.ndarray:
        after, starts = batch.successors(boards)
        scores = rng.random(len(after))
        if greedy:
            before = boards["won"].repeat(np.diff(starts, append=len(after)), axis=0)
            scores += (after["won"] != before).any(axis=1) + 2 * (after["result"] == WIN)
        return after.take(batch.best_of_each(scores, starts))

    return move
