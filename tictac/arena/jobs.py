"""A match's games in several processes, since some opponents hold the GIL as they think."""

import logging
from collections import deque
from collections.abc import Generator, Iterable, Sequence
from concurrent.futures import Future
from typing import Any

from tictac.arena.referee import Played
from tictac.support.errors import RunError
from tictac.support.pool import Pool
from tictac.support.workers import WorkerDied

_TRIES = 3

_log = logging.getLogger(__name__)


class Referees:
    """A `Referee` in each of `jobs` processes. One that dies is replaced, and its game replayed."""

    def __init__(self, jobs: int, *arguments: Any) -> None:
        self._jobs, self._pool = jobs, Pool(jobs, "tictac.arena.referee:Referee", *arguments)

    def play_all(self, games: Iterable[tuple[int, Sequence[int]]]) -> Generator[Played, None, None]:
        """`Referee.play` of each number and opening, in their order."""
        pending: deque[Future[Played]] = deque()
        for number, opening in games:
            pending.append(self._pool.threads.submit(self._play, number, opening))
            if len(pending) > 2 * self._jobs:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()

    def close(self) -> None:
        """Ends the processes, even in the middle of a game."""
        self._pool.close()

    def _play(self, number: int, opening: Sequence[int]) -> Played:
        for _ in range(_TRIES):
            try:
                return self._pool.call("play", number, opening)
            except WorkerDied as error:
                if self._pool.is_closed:
                    raise
                _log.warning("Game %d is played again: %s", number + 1, error)
        raise RunError(f"game {number + 1} took its process down {_TRIES} times.")
