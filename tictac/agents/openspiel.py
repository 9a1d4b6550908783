"""OpenSpiel's Monte Carlo tree search, the usual baseline."""

import pkgutil
import re
from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import cache
from importlib import import_module, metadata
from typing import Any

from tictac.agents.base import Agent
from tictac.core.game import Game, Position
from tictac.core.searcher import Limits, Stop
from tictac.core.survey import scale_of
from tictac.support.errors import AgentError, SettingError

_OLDEST_VERSION = (2, 0, 1)
_INSTALL = '`pip install "open-spiel>=2.0.1"`'
_MAX_MEGABYTES = 1000


class Bridge(ABC):
    """What a game declares to be played by OpenSpiel. By default its moves are the actions."""

    def __init__(self, game: Game) -> None:
        self.game = game

    @property
    @abstractmethod
    def name(self) -> str:
        """What OpenSpiel calls the game."""

    def apply(self, state: Any, move: int) -> None:
        """Makes one of our moves in one of OpenSpiel's states."""
        state.apply_action(move)

    def choose(self, position: Position, state: Any, search: Callable[[Any], int]) -> int:
        """Our move, given the same `state` in OpenSpiel and a `search` for its next action."""
        return search(state)

    def state_of(self, position: Position) -> Any:
        """OpenSpiel's state for a position, reached by playing the moves."""
        state = _load(self.name).new_initial_state()
        for move in position.retrace():
            self.apply(state, move)
        return state


def bridge_of(game: Game) -> Bridge:
    """The bridge that a game declares."""
    if game.parts.open_spiel is None:
        raise AgentError(f"openspiel plays OpenSpiel's own games, not {game}. Try mcts.")
    return pkgutil.resolve_name(game.parts.open_spiel)(game)


class OpenSpielAgent(Agent):
    """The C++ `MCTSBot`, with one random playout per simulation and its solver on."""

    def __init__(self, name: str, game: Game, sims: int = 1000) -> None:
        super().__init__(name, game)
        self._bridge, self._sims = bridge_of(game), sims
        if _load(self._bridge.name).get_type().reward_model.name != "TERMINAL":
            raise AgentError(
                f"openspiel cannot play {game}: its search takes only games that pay nothing "
                "before their end. Try mcts."
            )

    def move(self, position: Position, limits: Limits | None = None, stop: Stop = None) -> int:
        pyspiel, seed = import_module("pyspiel"), self.rng.getrandbits(31)
        rules, playouts = _load(self._bridge.name), pyspiel.RandomRolloutEvaluator(1, seed)
        exploration = 2 * scale_of(self.game)
        bot = pyspiel.MCTSBot(
            rules, playouts, exploration, self._sims, _MAX_MEGABYTES, True, seed, False
        )
        return int(self._bridge.choose(position, self._bridge.state_of(position), bot.step))


def import_pyspiel() -> Any:
    """OpenSpiel's module, if a version with the right rules is installed."""
    try:
        pyspiel, version = import_module("pyspiel"), metadata.version("open-spiel")
    except ImportError:
        raise SettingError(f"this needs the openspiel extra. Get it with {_INSTALL}.") from None
    if tuple(map(int, re.findall(r"\d+", version))) < _OLDEST_VERSION:
        raise SettingError(
            f"open-spiel {version} has the wrong rules: a free move can place the wrong player's "
            f"mark. Upgrade it with {_INSTALL}."
        )
    return pyspiel


@cache
def _load(name: str) -> Any:
    return import_pyspiel().load_game(name)
