"""The engine's alpha-beta search, as a `Searcher`."""

import math
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from typing import Any

import numpy as np

from tictac.core.game import Position
from tictac.core.scoring import MAX_ESTIMATE, proved_score
from tictac.core.searcher import Analysis, Limits, Stop
from tictac.engine import native
from tictac.engine.kernel import Kernel, Weights

NODES_PER_MS = 10_000
"""Roughly: to size the table, and to tell whether a book has looked further."""

_UNIT, _MATE, _DECIDED = 1024, 30_000, 29_700  # as in constants.h
_FEWEST_TABLE_BITS, _MOST_TABLE_BITS = 19, 24  # 16 to 512 MB
_NODES_PER_ENTRY = 4
_BRIEF_NODES = 200_000
_POLL_SECONDS = 0.002
_REPORT = np.dtype(
    [
        *((name, np.int64) for name in ("nodes", "depth_nodes")),
        *((name, np.int32) for name in ("best_move", "is_exhaustive", "move_count", "line_length")),
        *((name, np.int32, 256) for name in ("moves", "scores", "line")),
    ]
)


class EngineSearcher:
    """With a `depth` it looks at every move that deep. Without one it is selective.

    Its transposition table is sized for searches within the `usual` limits. All its `threads`
    share that table, and each has the limits to itself.
    """

    def __init__(self, kernel: Kernel, weights: Weights, usual: Limits, threads: int = 1) -> None:
        self._kernel, self._arguments = kernel, (kernel, weights, usual, threads)
        self._network = kernel.fold(weights)
        entries = max(1, threads * _nodes_within(usual, otherwise=0) // _NODES_PER_ENTRY)
        bits = min(max(int(math.log2(entries)), _FEWEST_TABLE_BITS), _MOST_TABLE_BITS)
        self.memory = self._new_search(bits)
        self._helpers = [self._new_search(0) for _ in range(threads - 1)]
        self._reports = np.zeros(threads, _REPORT)
        self.report = self._reports[0]
        """Of the last search."""

    def search(self, position: Position, limits: Limits, stop: Stop) -> int:
        self._run(position, limits, stop, scores_all=False)
        return int(self.report["best_move"])

    def analyze(self, positions: Sequence[Position], limits: Limits, stop: Stop) -> list[Analysis]:
        return [self._analyze(position, limits, stop) for position in positions]

    def forget(self) -> None:
        self._kernel.library.tt_forget(self.memory)

    def _analyze(self, position: Position, limits: Limits, stop: Stop) -> Analysis:
        self._run(position, limits, stop, scores_all=True)
        report, move = self.report, int(self.report["best_move"])
        count = report["move_count"]
        raw = dict(zip(report["moves"][:count].tolist(), report["scores"].tolist(), strict=False))
        scores = {move: _value(score) for move, score in sorted(raw.items())}
        proved = abs(raw[move]) >= _DECIDED or bool(report["is_exhaustive"])
        line = report["line"][: report["line_length"]].tolist()
        return Analysis(position, move, scores[move], proved, scores, line)

    def _new_search(self, table_bits: int) -> np.ndarray:
        """A C `Search`, with its table behind it."""
        memory = native.allocate(self._kernel.library.tt_search_size(table_bits))
        if table_bits <= _FEWEST_TABLE_BITS:
            memory.fill(0)  # the system hands pages over now, and not on a move's clock
        self._kernel.library.tt_set_search(memory, table_bits)
        return memory

    def _run(self, position: Position, limits: Limits, stop: Stop, scores_all: bool) -> None:
        """A long search gets a thread, so that this one can pass Ctrl-C and `stop` on to it."""
        library, searches = self._kernel.library, [self.memory, *self._helpers]
        seconds, nodes = (limits.ms or math.inf) / 1000, limits.nodes or math.inf
        board, depth = self._kernel.pack([position]), min(limits.depth or 0, 1000)

        def search(thread: int) -> None:
            arguments = board, seconds, nodes, depth, scores_all, self._reports[thread:]
            library.tt_search(searches[thread], self._network, *arguments)

        _set_stopped(searches, bool(stop and stop.is_set()))
        is_brief = _nodes_within(limits, otherwise=math.inf) <= _BRIEF_NODES
        if depth in (1, 2) or (is_brief and not self._helpers):
            search(0)
            return
        for thread, helper in enumerate(self._helpers, 1):
            library.tt_join(helper, self.memory, thread)
        with ThreadPoolExecutor(len(searches), "tictac-search") as threads:
            try:
                leader, *_ = (threads.submit(search, thread) for thread in range(len(searches)))
                while wait([leader], _POLL_SECONDS if stop else 0.05).not_done:
                    if stop and stop.is_set():
                        break
            finally:
                _set_stopped(searches, True)
        leader.result()

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), self._arguments


def _set_stopped(searches: list[np.ndarray], is_stopped: bool) -> None:
    for search in searches:
        search[:4].view(np.int32)[0] = is_stopped


def _nodes_within(limits: Limits, otherwise: float) -> float:
    budgets = (limits.ms and limits.ms * NODES_PER_MS, limits.nodes)
    return min(filter(None, budgets), default=otherwise)


def _value(score: int) -> float:
    """An engine's score as a value in [-1, 1]."""
    if abs(score) >= _DECIDED:
        return proved_score(1 if score > 0 else -1, _MATE - abs(score))
    return max(-MAX_ESTIMATE, min(MAX_ESTIMATE, math.tanh(score / _UNIT)))
