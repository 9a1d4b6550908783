"""Several workers of one kind, which start as they are needed."""

import threading
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from tictac.support.errors import RunError
from tictac.support.workers import Worker


class Pool:
    """Jobs on its `threads` each `call` a worker that they have to themselves."""

    def __init__(
        self, size: int, factory: str, *arguments: Any, env: Mapping[str, str] | None = None
    ) -> None:
        self.threads, self.is_closed = ThreadPoolExecutor(size), False
        self._hire = lambda: Worker(factory, *arguments, env=env)
        self._workers: set[Worker] = set()
        self._idle: list[Worker] = []
        self._lock = threading.Lock()

    def call(self, method: str, *arguments: Any) -> Any:
        """`Worker.call`. A failure ends that worker, and a later call starts another."""
        with self._lock:
            if self.is_closed:
                raise RunError("the workers have ended.")
            worker = self._idle.pop() if self._idle else self._hire()
            self._workers.add(worker)
        try:
            reply = worker.call(method, *arguments)
        except Exception:
            worker.close()
            raise
        self._idle.append(worker)
        return reply

    def close(self) -> None:
        """Ends the workers, even in the middle of a call."""
        self.threads.shutdown(wait=False, cancel_futures=True)
        with self._lock:
            self.is_closed = True
        with ThreadPoolExecutor() as closers:
            list(closers.map(Worker.close, self._workers))
        self.threads.shutdown()
