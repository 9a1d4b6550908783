"""Several workers of one kind, which may be objects, processes or Ray actors."""

import logging
import queue
import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from typing import Any, Protocol, TypeVar

from tictac.support.errors import RunError, TictacError, summary
from tictac.support.machine import give_way
from tictac.support.workers import WorkerDied

T = TypeVar("T")

_log = logging.getLogger(__name__)


class Callee(Protocol):
    """A worker."""

    def call(self, method: str, *arguments: Any) -> Any:
        """Runs one of its methods."""

    def close(self) -> None:
        """Ends it, even in the middle of a call."""


class Local:
    """A worker in this process."""

    def __init__(self, factory: Callable[..., Any], *arguments: Any) -> None:
        self._object = factory(*arguments)

    def call(self, method: str, *arguments: Any) -> Any:
        try:
            return getattr(self._object, method)(*arguments)
        except TictacError:
            raise
        except Exception as error:
            raise RunError(f"a worker crashed: {summary(error)}.") from error

    def close(self) -> None:
        """Does nothing, since a call that is running ends by itself within seconds."""


class Pool:
    """Runs each job on a thread, with a worker to itself. With a `size` of 0 it uses no thread.

    `hire` makes a worker when one is needed. A worker whose job fails is closed, and if the pool
    `replaces` it, a later job hires another. `gives_way` lowers the threads' priority.
    """

    def __init__(
        self, size: int, hire: Callable[[], Callee], replaces: bool = True, gives_way: bool = False
    ) -> None:
        self.size, self._hire, self._replaces = size, hire, replaces
        self.workers: list[Callee] = []
        self._vacancies, self._is_closed, self._lock = max(size, 1), False, threading.Lock()
        self._fault: Exception = RunError("every worker was lost.")  # for a job that finds none
        self._idle = queue.Queue[Callee | None]()  # None stands for a vacancy
        for _ in range(self._vacancies):
            self._idle.put(None)
        start = give_way if gives_way else None
        self._threads = ThreadPoolExecutor(size, "tictac-worker", start) if size else None

    def hire_all(self) -> None:
        """Starts the workers now, and not as they are needed."""
        for _ in range(self._vacancies):
            self._idle.put(self._take())

    def submit(self, job: Callable[[Callee], T], tries: int = 1) -> Future[T]:
        """Starts a job. If its worker dies, it goes to another, up to `tries` times in all."""
        if self._threads:
            return self._threads.submit(self._run, job, tries)
        future: Future[T] = Future()
        future.set_result(self._run(job, tries))
        return future

    def close(self) -> None:
        """Drops the jobs that have not started, and ends the workers."""
        if self._threads:
            self._threads.shutdown(wait=False, cancel_futures=True)
        with self._lock:
            self._is_closed = True
        with ThreadPoolExecutor() as closers:
            list(closers.map(lambda worker: worker.close(), list(self.workers)))

    def _run(self, job: Callable[[Callee], T], tries: int) -> T:
        worker = self._take()
        try:
            result = job(worker)
        except Exception as error:
            is_final = not isinstance(error, WorkerDied) or tries == 1 or self._is_closed
            self._fault = error if is_final else self._fault
            self._dismiss(worker)
            if is_final:
                raise
            _log.warning("A job is done again: %s", error)
            return self._run(job, tries - 1)
        self._idle.put(worker)
        return result

    def _take(self) -> Callee:
        if worker := self._idle.get():
            return worker
        with self._lock:
            if self._is_closed or not self._vacancies:
                self._idle.put(None)  # passes the news on to the next thread that waits
                raise self._fault
            self._vacancies -= 1
            self.workers.append(worker := self._hire())
        return worker

    def _dismiss(self, worker: Callee) -> None:
        with self._lock, suppress(ValueError):
            self.workers.remove(worker)
            self._vacancies += self._replaces
            if self._replaces or not self.workers:
                self._idle.put(None)
        worker.close()
