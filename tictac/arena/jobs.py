"""A match's games in several processes, since some opponents hold the GIL as they think."""

from collections import deque
from collections.abc import Generator, Iterable, Sequence
from concurrent.futures import Future
from functools import partial
from operator import methodcaller
from typing import Any

from tictac.arena.referee import Played
from tictac.support.errors import RunError
from tictac.support.pool import Pool
from tictac.support.workers import Worker, WorkerDied

_TRIES = 3


class Referees:
    """A `Referee` in each of `jobs` processes. One that dies is replaced, and its game replayed."""

    def __init__(self, jobs: int, *arguments: Any) -> None:
        self._pool = Pool(jobs, partial(Worker, "tictac.arena.referee:Referee", *arguments))

    def play_all(self, games: Iterable[tuple[int, Sequence[int]]]) -> Generator[Played, None, None]:
        """`Referee.play` of each number and opening, in their order."""
        pending: deque[tuple[int, Future[Played]]] = deque()
        for game in games:
            pending.append(
                (game[0], self._pool.submit(methodcaller("call", "play", *game), _TRIES))
            )
            if len(pending) > 2 * self._pool.size:
                yield _result(*pending.popleft())
        while pending:
            yield _result(*pending.popleft())

    def close(self) -> None:
        """Ends the processes, even in the middle of a game."""
        self._pool.close()


def _result(number: int, played: Future[Played]) -> Played:
    try:
        return played.result()
    except WorkerDied:
        raise RunError(f"game {number + 1} took its process down {_TRIES} times.") from None
