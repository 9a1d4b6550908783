"""The agents that the page may play, fixed when the server starts."""

import random
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

from werkzeug.exceptions import TooManyRequests

import tictac
from tictac.agents.base import Agent, ScoringAgent
from tictac.agents.loading import best_analyst, best_player, games_of
from tictac.agents.searcher import EngineAgent
from tictac.agents.spec import free_label, shown
from tictac.core.game import Game
from tictac.exports.web.views import KERNEL_NODES
from tictac.store.models import find_model, installed_names
from tictac.support.errors import AgentError

MAX_SEARCHES = 4
MAX_THINKING_SECONDS = 2.0
_PATIENCE_SECONDS = 5
_ANALYST_NODES = 10_000


@dataclass
class Entry:
    """An agent for one game. Each request borrows a copy of it, so no two share a search."""

    text: str
    game: Game
    has_levels: bool = True
    idle: list[Agent] = field(default_factory=list)
    name: str = ""
    """What the page and its links call an opponent: its text, without any secret."""
    is_analyst: bool = False

    def load(self) -> Agent:
        """Loads a new copy. An analyst is limited by nodes and not time, so that it repeats."""
        agent = tictac.load(self.text, self.game)
        if self.is_analyst and isinstance(agent, ScoringAgent) and agent.limits.ms:
            nodes = KERNEL_NODES if isinstance(agent, EngineAgent) else _ANALYST_NODES
            agent.limits = agent.limits._replace(ms=None, nodes=nodes)
        return agent


class Roster:
    """The opponents, and an analyst for each of their games."""

    def __init__(self, texts: Sequence[str], game: str | None) -> None:
        self._searches = threading.BoundedSemaphore(MAX_SEARCHES)
        only = None if game is None else tictac.game(game)
        if texts:
            self.opponents = [
                _checked(text, each)
                for text in texts
                for each in ([only] if only else games_of(text))
            ]
        else:  # the installed models need no check, so each is loaded only when it is first used
            models = (find_model(name) for name in installed_names())
            self.opponents = [Entry(m.name, m.game) for m in models if only in (None, m.game)]
        if only and not self.opponents:
            self.opponents = [Entry(best_player(only), only)]
        for entry in self.opponents:
            taken = [each.name for each in self.opponents if each.game == entry.game]
            entry.name = free_label(shown(entry.text), taken)
        self.games = {entry.game.name: entry.game for entry in self.opponents}
        self.analysts = {name: self._analyst(each) for name, each in self.games.items()}

    def _analyst(self, game: Game) -> Entry:
        """The game's best analyst. Without an installed model, an opponent that scores moves."""
        scoring = [entry for entry in self.opponents if entry.game == game and entry.has_levels]
        text = scoring[0].text if scoring and not game.parts.model else best_analyst(game)
        return Entry(text, game, is_analyst=True)

    @contextmanager
    def borrow(self, entry: Entry) -> Iterator[tuple[Agent, threading.Event]]:
        """Yields an agent that has no memory of other games, and the `stop` for its search."""
        if not self._searches.acquire(timeout=_PATIENCE_SECONDS):
            raise TooManyRequests("The server is busy. Try again in a moment.")
        try:
            try:
                agent = entry.idle.pop()
            except IndexError:
                agent = entry.load()
            stop = threading.Event()
            timer = threading.Timer(MAX_THINKING_SECONDS, stop.set)
            timer.start()
            try:
                agent.new_game(random.SystemRandom().getrandbits(63))
                yield agent, stop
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


def _checked(text: str, game: Game) -> Entry:
    agent = tictac.load(text, game)
    if agent.needs_whole_games:
        raise AgentError(f"{agent.name} cannot play in the browser: it cannot be given a position.")
    return Entry(text, game, isinstance(agent, ScoringAgent), [agent])
