"""Running jobs on workers, which may be threads, processes or Ray actors."""

import logging
import queue
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

from tictac.learners.td.self_play import SelfPlay
from tictac.support.errors import RunError, TictacError, summary
from tictac.support.machine import give_way

_log = logging.getLogger(__name__)


class WorkerLost(Exception):
    """A remote worker has gone, and its job with it."""


class Crew:
    """Gives each job to a free player: on a thread, or at once if `threaded` is false."""

    def __init__(self, players: Sequence[SelfPlay], threaded: bool) -> None:
        self._players, self._free = list(players), queue.Queue[SelfPlay | None]()
        for player in players:
            self._free.put(player)
        # There are many players and one learner, which all of them wait for if it loses its core.
        self._threads = (
            ThreadPoolExecutor(len(players), "tictac-player", give_way) if threaded else None
        )
        self.is_threaded = threaded
        self.most_jobs = len(players) + 1 if threaded else 1
        """One more than can run, so that no worker waits for the learner to hand one out."""

    def submit(self, job: Callable[[SelfPlay], Any]) -> Future[Any]:
        """Starts a job. If its worker is lost, another does it again."""
        if self._threads:
            return self._threads.submit(self._run, job)
        future: Future[Any] = Future()
        future.set_result(self._run(job))
        return future

    def close(self) -> None:
        """Drops the jobs that have not started. The others end by themselves within seconds."""
        if self._threads:
            self._threads.shutdown(wait=False, cancel_futures=True)

    def _run(self, job: Callable[[SelfPlay], Any]) -> Any:
        while player := self._free.get():
            try:
                return job(player)
            except WorkerLost:
                self._players.remove(player)
                _log.warning("Lost a worker and its unfinished games; %d left.", len(self._players))
                player = None
            except TictacError:
                raise
            except Exception as error:
                raise RunError(f"a worker crashed: {summary(error)}.") from error
            finally:
                if player or not self._players:
                    self._free.put(player)
        self._free.put(None)  # passes the news on to the next thread that waits
        raise RunError("every worker was lost. The same command goes on from the checkpoint.")
