"""Writing an opening book, from nothing but a model's own search.

The book is a repertoire for each seat, grown a ply at a time. Where the seat moves, a line goes on
with the one move that a long search finds. Where the opponent moves, it splits among the moves that
a good player might choose. The likelier a line, the longer its searches, and the later it ends.
"""

import hashlib
import math
import queue
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NamedTuple

from tictac.core.game import Position
from tictac.core.searcher import Limits
from tictac.engine.kernel import kernel_of
from tictac.engine.searcher import EngineSearcher
from tictac.exports.source import Source
from tictac.learners.book_notes import Chances, Notes
from tictac.store.books import Entry, images
from tictac.support import checks
from tictac.support.errors import ModelError
from tictac.support.machine import MAX_JOBS
from tictac.support.progress import Report

_SEAT_WEIGHTS = {"o": 1.0, "x": 0.03}  # X starts far ahead, and has less need of a book
_EFFORT_POWER = 2 / 3  # below 1, since each doubling of a search helps less than the last
_TEMPERATURE_PER_PLY = 0.004  # fitted to another network's moves: later on, players disagree more


class _Line(NamedTuple):
    seat: str
    position: Position
    weight: float
    """The seat's weight, times the chance that an opponent goes this way."""


@dataclass(frozen=True)
class Study:
    """The plan for a book. Its searches range from `nodes` down to `min_nodes`."""

    model: Source
    nodes: int
    min_nodes: int
    jobs: int

    def __post_init__(self) -> None:
        checks.whole_number("min_nodes", self.min_nodes, low=100, high=10**15)
        checks.whole_number("nodes", self.nodes, low=2 * self.min_nodes, high=10**16)
        checks.whole_number("jobs", self.jobs, low=1, high=MAX_JOBS)
        if not self.model.is_pattern:
            raise ModelError(
                f"{self.model.name} cannot have a book: only the pattern network searches."
            )

    def notes_in(self, folder: Path) -> Notes:
        """This study's notes. Another network, game or size of search has a file of its own."""
        mark = hashlib.sha256(f"{self.model.game} {self.nodes} {self.min_nodes}".encode())
        for _, array in sorted(self.model.weights.items()):
            mark.update(array.tobytes())
        return Notes(folder / f"book-{mark.hexdigest()[:12]}.notes")

    def entries(self, notes: Notes, report: Report) -> Iterator[Entry]:
        """The book, earliest plies first. It depends neither on `jobs` nor on `notes`."""
        start = self.model.game.start()
        lines = self._worth_study(_Line(seat, start, w) for seat, w in _SEAT_WEIGHTS.items())
        with self._searchers(notes) as continuations:
            while lines:
                done, longer = self._fraction_done(lines), []
                details = partial(
                    "ply {}, lines: {:,}".format, lines[0].position.plies + 1, len(lines)
                )
                for line, moves in zip(lines, continuations(lines), strict=True):
                    seat, position, weight = line
                    notes.add(seat, position, moves)
                    for move, chance in moves.items():
                        longer.append(_Line(seat, position.play(move), weight * chance))
                        if position.turn == seat:
                            yield Entry(images(position)[0], move, self._effort(line))
                    report(done, details)
                lines = self._worth_study(longer)
        report(1, lambda: "every line has ended")

    @contextmanager
    def _searchers(self, notes: Notes) -> Iterator[Callable[[list[_Line]], Iterator[Chances]]]:
        """Yields a function that gives `_moves_in` of many lines, from `jobs` threads."""
        weights, stop = self.model.weights, threading.Event()
        idle: queue.SimpleQueue[EngineSearcher] = queue.SimpleQueue()
        for _ in range(self.jobs):
            idle.put(EngineSearcher(kernel_of(self.model.game), weights, Limits(nodes=self.nodes)))

        def moves_in(line: _Line) -> Chances:
            engine = idle.get()
            try:
                return notes.recall(line.seat, line.position) or self._moves_in(line, engine, stop)
            finally:
                idle.put(engine)

        pool = ThreadPoolExecutor(self.jobs)
        try:
            yield partial(pool.map, moves_in)
        finally:
            stop.set()
            pool.shutdown(cancel_futures=True)

    def _moves_in(self, line: _Line, engine: EngineSearcher, stop: threading.Event) -> Chances:
        engine.forget()
        if line.position.turn == line.seat:
            return {engine.search(line.position, Limits(nodes=self._effort(line)), stop): 1.0}
        [analysis] = engine.analyze([line.position], Limits(nodes=self.min_nodes // 4), stop)
        return _chances(line.position, analysis.scores)

    def _effort(self, line: _Line) -> int:
        return round(self.nodes * line.weight**_EFFORT_POWER)

    def _worth_study(self, lines: Iterable[_Line]) -> list[_Line]:
        """Joins the lines that have met, and drops the unlikely. The likeliest come first."""
        joined: dict[tuple[str, bytes], _Line] = {}
        for line in lines:
            key = line.seat, min(images(line.position))
            met = joined.get(key, line._replace(weight=0))
            joined[key] = met._replace(weight=met.weight + line.weight)
        open_lines = (line for line in joined.values() if not line.position.outcome)
        kept = [line for line in open_lines if self._effort(line) >= self.min_nodes]
        return sorted(kept, key=lambda line: -line.weight)

    def _fraction_done(self, lines: list[_Line]) -> float:
        """A rough measure: how far the searches have shrunk on their way to `min_nodes`."""
        left = sum(line.weight * math.log(self._effort(line) / self.min_nodes) for line in lines)
        return max(0, 1 - left / math.log(self.nodes / self.min_nodes))


def _chances(position: Position, scores: dict[int, float]) -> Chances:
    """How likely a good player is to choose each move. One of symmetric twins stands for all."""
    moves = {
        min(images(position.play(move))): move for move in sorted(scores, key=scores.__getitem__)
    }
    temperature = _TEMPERATURE_PER_PLY * (position.plies + 2)
    best = max(scores.values())
    odds = {move: math.exp((scores[move] - best) / temperature) for move in moves.values()}
    return {move: each / sum(odds.values()) for move, each in odds.items()}
