"""The agents that the page may play, fixed when the server starts."""

import random
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

from werkzeug.exceptions import TooManyRequests

import tictac
from tictac.agents.base import Agent, ScoringAgent
from tictac.agents.loading import best_analyst, games_of
from tictac.agents.spec import shown
from tictac.errors import AgentError
from tictac.games import GAMES, Game
from tictac.store.models import find_model, installed_names

MAX_SEARCHES = 4
MAX_THINKING_SECONDS = 2.0
_PATIENCE_SECONDS = 5


@dataclass
class Entry:
    """An agent for one game. Each request has a copy to itself, so no two share a search."""

    text: str
    game: Game
    has_levels: bool = True
    idle: list[Agent] = field(default_factory=list)

    @property
    def name(self) -> str:
        """What the page and its links call the agent: its text, without any secret."""
        return shown(self.text)


class Roster:
    """The opponents, and an analyst for each of their games."""

    def __init__(self, texts: Sequence[str], game: str | None) -> None:
        self._searches = threading.BoundedSemaphore(MAX_SEARCHES)
        if texts:
            self.opponents = [_checked(text, each) for text in texts for each in _games(text, game)]
        else:  # known to load, so each waits until it is wanted
            models = (find_model(name) for name in installed_names())
            self.opponents = [Entry(m.name, m.game) for m in models if game in (None, m.game.name)]
        self.analysts = {each.name: Entry(best_analyst(each), each) for each in GAMES.values()}

    @contextmanager
    def borrow(self, entry: Entry) -> Iterator[Agent]:
        """Yields an agent that has no memory of other games, and cannot think for long."""
        if not self._searches.acquire(timeout=_PATIENCE_SECONDS):
            raise TooManyRequests("The server is busy. Try again in a moment.")
        try:
            try:
                agent = entry.idle.pop()
            except IndexError:
                agent = tictac.load(entry.text, entry.game)
            stop = threading.Event()
            timer = threading.Timer(MAX_THINKING_SECONDS, stop.set)
            timer.start()
            try:
                agent.new_game(random.SystemRandom().getrandbits(63))
                with agent._limited(None, stop):
                    yield agent
            finally:
                timer.cancel()
                entry.idle.append(agent)
        finally:
            self._searches.release()

    def close(self) -> None:
        """Ends the agents' programs."""
        for entry in self.opponents:
            for agent in entry.idle:
                agent.close()


def _games(text: str, game: str | None) -> list[Game]:
    return games_of(text) if game is None else [GAMES[game]]


def _checked(text: str, game: Game) -> Entry:
    agent = tictac.load(text, game)
    if agent._needs_empty_board:
        raise AgentError(f"{agent.name} cannot play in the browser: it cannot be given a position.")
    return Entry(text, game, isinstance(agent, ScoringAgent), [agent])
