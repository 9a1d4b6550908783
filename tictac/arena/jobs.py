"""A match's games in several processes, since some opponents hold the GIL as they think."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import closing
from functools import partial
from operator import methodcaller
from typing import Any

from tictac.arena.referee import Played
from tictac.support.errors import RunError
from tictac.support.pool import Pool
from tictac.support.workers import Worker, WorkerDied

_TRIES = 3


def play_in_processes(
    games: Iterable[tuple[int, Sequence[int]]], jobs: int, *arguments: Any
) -> Iterator[Played]:
    """Plays each number and opening, with a `Referee(*arguments)` in each of `jobs` processes.

    The games come back in their order. A process that dies is replaced, and its game replayed.
    """
    pending: deque[tuple[int, Future[Played]]] = deque()
    with closing(Pool(jobs, partial(Worker, "tictac.arena.referee:Referee", *arguments))) as pool:
        for number, opening in games:
            job = methodcaller("call", "play", number, opening)
            pending.append((number, pool.submit(job, _TRIES)))
            if len(pending) > 2 * jobs:
                yield _result(*pending.popleft())
        while pending:
            yield _result(*pending.popleft())


def _result(number: int, played: Future[Played]) -> Played:
    try:
        return played.result()
    except WorkerDied:
        raise RunError(f"game {number + 1} took its process down {_TRIES} times.") from None
