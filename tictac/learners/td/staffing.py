"""Which kind of `SelfPlay` suits a run, and where its workers live."""

from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from typing import Any, NamedTuple

import keras

from tictac.core.game import Game
from tictac.learners.td import in_engine, in_python
from tictac.learners.td.cluster import remote_players
from tictac.learners.td.crew import Crew
from tictac.learners.td.self_play import Format, Pace, SelfPlay
from tictac.learners.td.settings import TD
from tictac.networks.graph import ValueGraph
from tictac.networks.pattern import is_pattern_network
from tictac.runs.checkpoint import Arrays
from tictac.support.machine import ONE_CORE, core_count
from tictac.support.workers import Worker


class Staffing(NamedTuple):
    """A kind of `SelfPlay`, with all that is needed to build one and to learn from it."""

    kind: type
    arguments: tuple[Any, ...]
    format: Format
    pace: Pace

    @classmethod
    def choose(
        cls, settings: TD, game: Game, network: keras.Model, has_policy: bool, saved: Arrays
    ) -> "Staffing":
        """The engine where it can run the network. A run goes on with the rows that it has."""
        if is_pattern_network(network):
            boards = in_engine.Boards(game, as_patterns=True)
            return cls(in_engine.EngineSelfPlay, (settings, game), boards, in_engine.PACE)
        arguments = settings, game, ValueGraph(network, game)
        looks_one_ahead = game.parts.kernel and settings.nodes == 1 and not has_policy
        if looks_one_ahead or f"replay.{in_engine.Boards.name}" in saved:
            boards = in_engine.Boards(game, as_patterns=False)
            return cls(in_engine.OnePlySelfPlay, arguments, boards, in_engine.PACE)
        planes = in_python.Planes(game, has_policy)
        return cls(
            in_python.TreeSelfPlay, (*arguments, planes.dtype), planes, in_python.pace_of(game)
        )

    @contextmanager
    def crew(self, settings: TD) -> Iterator[Crew]:
        """Rules in Python hold the GIL, so their workers are processes. The others are threads."""
        count = max(1, core_count() if settings.workers is None else settings.workers)
        with ExitStack() as stack:
            players: list[SelfPlay]
            if settings.ray:
                players = stack.enter_context(remote_players(settings, self.kind, self.arguments))
            elif self.kind is in_python.TreeSelfPlay and settings.workers != 0:
                players = [stack.enter_context(closing(_InProcess(self))) for _ in range(count)]
            else:
                players = [self.kind(*self.arguments) for _ in range(count)]
            yield stack.enter_context(closing(Crew(players, threaded=settings.workers != 0)))


class _InProcess:
    """Stands in for a `SelfPlay` that lives in a child process."""

    def __init__(self, staffing: Staffing) -> None:
        factory = f"{staffing.kind.__module__}:{staffing.kind.__name__}"
        self._worker = Worker(factory, *staffing.arguments, env=ONE_CORE, gives_way=True)

    def self_play(self, *arguments: Any) -> Any:
        return self._worker.call("self_play", *arguments)

    def duel(self, *arguments: Any) -> Any:
        return self._worker.call("duel", *arguments)

    def close(self) -> None:
        self._worker.close()
