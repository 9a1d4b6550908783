"""A match's games in several processes, since some opponents hold the GIL as they think."""

import logging
import queue
import threading
from collections import deque
from collections.abc import Generator, Iterable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

from tictac.arena.referee import Played
from tictac.errors import RunError
from tictac.workers import Worker, WorkerDied

_TRIES = 3

_log = logging.getLogger(__name__)


class Referees:
    """A `Referee` in each of `jobs` processes. One that dies is replaced, and its game replayed."""

    def __init__(self, jobs: int, *arguments: Any) -> None:
        self._arguments, self._jobs = arguments, jobs
        self._workers: list[Worker] = []
        self._hiring, self._is_closed = threading.Lock(), False
        self._idle: queue.Queue[Worker | None] = queue.Queue()
        for _ in range(jobs):
            self._idle.put(None)  # a job that has no process yet
        self._threads = ThreadPoolExecutor(jobs)

    def play_all(self, games: Iterable[tuple[int, Sequence[int]]]) -> Generator[Played, None, None]:
        """`Referee.play` of each number and opening, in their order."""
        pending: deque[Future[Played]] = deque()
        for number, opening in games:
            pending.append(self._threads.submit(self._play, number, opening))
            if len(pending) > 2 * self._jobs:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()

    def close(self) -> None:
        """Ends the processes, even in the middle of a game."""
        self._threads.shutdown(wait=False, cancel_futures=True)
        with self._hiring:
            self._is_closed = True
        for worker in self._workers:
            worker.close()
        self._threads.shutdown()

    def _play(self, number: int, opening: Sequence[int]) -> Played:
        worker = self._idle.get()
        try:
            for _ in range(_TRIES):
                try:
                    worker = worker or self._hire()
                    return worker.call("play", number, opening)
                except WorkerDied as error:
                    if self._is_closed:
                        raise
                    _log.warning("Game %d is played again: %s", number + 1, error)
                    worker = None
            raise RunError(f"game {number + 1} took its process down {_TRIES} times.")
        finally:
            self._idle.put(worker)

    def _hire(self) -> Worker:
        with self._hiring:
            if self._is_closed:
                raise RunError("the match has ended.")
            self._workers.append(Worker("tictac.arena.referee:Referee", *self._arguments))
            return self._workers[-1]
