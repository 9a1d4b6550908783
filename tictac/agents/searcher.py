"""The pattern network with search. Importing this loads numba, and not TensorFlow."""

import math
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np

from tictac.agents.base import Analysis, Limits, ScoringAgent
from tictac.agents.per_process import PerProcess, nothing
from tictac.engine import deepening, evaluator
from tictac.engine.board import MAX_PLIES, from_move, to_board, to_move
from tictac.engine.line import DECIDED, MATE
from tictac.errors import AgentError
from tictac.core.game import Game, Position
from tictac.core.scoring import MAX_ESTIMATE, proved_score
from tictac.games.ultimate.rules import Ultimate
from tictac.store.books import Book
from tictac.store.pattern_weights import Weights

_DEFAULT_LIMITS = Limits(ms=100)
_UNLIMITED_NODES = 2**62
_NODES_PER_MS = 10_000  # roughly: to size the table, and to tell if the book has looked further


class SearchAgent(ScoringAgent):
    """With a `depth` it looks at every move that deep. Without one it is selective.

    With only a clock to limit it, it plays from its `book` where that has looked further.
    """

    def __init__(
        self, name: str, game: Game, weights: Weights, book: Book | None = None, **limits: Any
    ) -> None:
        super().__init__(name, game)
        if not isinstance(game, Ultimate):
            raise AgentError(f"{name} plays ut3 and ut3-count, not {game}.")
        self._book, self._own_limits = book, Limits(**limits) if limits else _DEFAULT_LIMITS
        self._lent_limits: PerProcess[Limits | None] = PerProcess(nothing)
        self._tables, self._search = evaluator.fold(weights), self._new_search()
        self._moves, self._line = np.zeros(81, deepening.ROOT_MOVE), np.zeros(MAX_PLIES, np.int8)
        self._warm_up()

    @property
    def _limits(self) -> Limits:
        return self._lent_limits.get() or self._own_limits

    def _warm_up(self) -> None:
        """Loads the compiled code. That takes a moment, which no move's clock should see."""
        start = self.game.start()
        self._run(deepening.find_move, start, Limits(depth=2))
        self._analyze_within(start, Limits(depth=2))
        self._book_moves(start)

    def _new_search(self) -> np.ndarray:
        ms, nodes, _ = self._limits
        budgets = [budget for budget in (ms and ms * _NODES_PER_MS, nodes) if budget]
        return deepening.new_search(min(budgets, default=0))

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_search": None}  # it holds an address, so a copy needs its own

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._search = self._new_search()
        self._warm_up()
        self._new_game()

    def _new_game(self) -> None:
        deepening.forget(self._search)

    def _move(self, position: Position) -> int:
        if moves := self._book_moves(position):
            return self._dice.choice(moves)
        return from_move(self._run(deepening.find_move, position, self._limits))

    def _book_moves(self, position: Position) -> list[int]:
        ms, nodes, depth = self._limits
        if self._book is None or ms is None or nodes or depth:
            return []
        return self._book.moves_in(position, ms * _NODES_PER_MS)

    @contextmanager
    def _limited(self, limits: Limits | None, stop: threading.Event) -> Iterator[None]:
        with self._lock, self._stopping_at(stop):
            before = self._lent_limits.get()
            self._lent_limits.set(limits or before)
            try:
                yield
            finally:
                self._lent_limits.set(before)

    @contextmanager
    def _stopping_at(self, stop: threading.Event) -> Iterator[None]:
        done = threading.Event()

        def pass_on_stop() -> None:
            while not done.wait(0.005):
                if stop.is_set():
                    self._search["stopped"] = True

        watcher = threading.Thread(target=pass_on_stop, daemon=True)
        watcher.start()
        try:
            yield
        finally:
            done.set()
            watcher.join()

    def _score(self, positions: Sequence[Position]) -> list[dict[int, float]]:
        return [self._analyze(position).scores for position in positions]

    def _score_to_depth(self, positions: Sequence[Position], depth: int) -> list[dict[int, float]]:
        limits = self._limits._replace(depth=min(depth, self._limits.depth or depth))
        return [self._analyze_within(position, limits).scores for position in positions]

    def _analyze(self, position: Position) -> Analysis:
        return self._analyze_within(position, self._limits)

    def _analyze_within(self, position: Position, limits: Limits) -> Analysis:
        entries = self._moves[: self._run(deepening.score_moves, position, limits)]
        raw = dict(sorted((from_move(each["move"]), int(each["score"])) for each in entries))
        scores = {move: _value(score) for move, score in raw.items()}
        move = max(raw, key=raw.__getitem__)
        proved = abs(raw[move]) >= DECIDED or deepening.is_exhaustive(self._search)
        length = deepening.expected_line(self._tables, self._search, to_move(move), self._line)
        line = [from_move(each) for each in self._line[:length]]
        return Analysis(position, move, scores[move], proved, scores, line)

    def _run(self, routine: Callable[..., int], position: Any, limits: Limits) -> int:
        search = self._search
        search["deadline"] = time.perf_counter() + (limits.ms or math.inf) / 1000
        search["max_nodes"] = limits.nodes or _UNLIMITED_NODES
        search["selective"], search["stopped"] = limits.depth is None, False
        return routine(
            self._tables, search, to_board(position), limits.depth or MAX_PLIES, self._moves
        )


def _value(score: int) -> float:
    """An engine's score as a value in [-1, 1]."""
    if abs(score) >= DECIDED:
        return proved_score(1 if score > 0 else -1, MATE - abs(score))
    return max(-MAX_ESTIMATE, min(MAX_ESTIMATE, math.tanh(score / evaluator.UNIT)))
