"""Where a run's actors live: in its own threads, in processes, or on a Ray cluster."""

from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from typing import Any

from tictac.learners.td.actor import Actor
from tictac.learners.td.cluster import remote_actors
from tictac.learners.td.rows import Boards, Rows
from tictac.learners.td.settings import TD
from tictac.support.machine import ONE_CORE, core_count
from tictac.support.pool import Local, Pool
from tictac.support.workers import Worker


@contextmanager
def actors(settings: TD, rows: Rows, graph: Any) -> Iterator[Pool]:
    """A kernel's are threads. Rules in Python hold the GIL, and a user's C may crash."""
    count = core_count() if settings.workers is None else settings.workers
    hire: Any = partial(Local, Actor, settings, rows, graph)
    with ExitStack() as stack:
        if settings.ray:
            remote = stack.enter_context(remote_actors(settings, Actor, (settings, rows, graph)))
            count, hire = len(remote), remote.pop
        elif count and not isinstance(rows, Boards):
            factory = f"{Actor.__module__}:{Actor.__name__}"
            hire = partial(Worker, factory, settings, rows, graph, env=ONE_CORE, gives_way=True)
        # There are many actors and one learner, which all of them wait for if it loses its core.
        pool = stack.enter_context(closing(Pool(count, hire, replaces=False, gives_way=True)))
        pool.hire_all()
        yield pool
