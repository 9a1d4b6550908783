"""From a text, a path, a function or a Keras model to an agent."""

import os
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeAlias

from tictac import games
from tictac.agents.base import Agent, ScoringAgent
from tictac.agents.function import FunctionAgent, Imported, import_player
from tictac.agents.levels import LevelledAgent
from tictac.agents.openspiel import OpenSpielAgent
from tictac.agents.protocols import CodinGameAgent, UgiAgent
from tictac.agents.served import ServedAgent, ServedOpponent, Server
from tictac.agents.simple import GreedyAgent, MinimaxAgent, RandomAgent, RulesAgent
from tictac.agents.spec import check_options, join_options, shown, split_options
from tictac.errors import AgentError, SettingError, did_you_mean, quoted
from tictac.games import TTT, UT3, UT3_COUNT, Game
from tictac.store import books, pattern_weights
from tictac.store.models import find_model, installed_names

AgentLike: TypeAlias = Any
"""A text, a path, a loaded agent, a function from position to move, or a Keras model."""

SEARCH_LIMITS = ("ms", "nodes", "depth")
_TENSOR_PACKAGES = {"keras", "tf_keras", "tf_agents", "tensorflow", "torch"}


@dataclass(frozen=True)
class _Kind:
    """How to build one kind of agent, given its name, its game and its own options."""

    build: Callable[..., Agent]
    game: Game | None = None
    options: tuple[str, ...] = ()
    usual_game: Game = UT3
    """Its game when it has none of its own, and nothing else names one."""


_BUILT_IN = {
    "random": _Kind(RandomAgent),
    "greedy": _Kind(GreedyAgent),
    "minimax": _Kind(MinimaxAgent, TTT),
    "rules": _Kind(RulesAgent, TTT),
    "openspiel": _Kind(OpenSpielAgent, options=("sims",)),
}


def load(agent: AgentLike, game: str | Game | None = None, **options: Any) -> Agent:
    """Loads an agent. Keywords are the options of its text, such as `ms=20` or `level=2`.

    `game` is needed only for an agent that has none of its own, and defaults to `ut3`. `output`
    says what a network of your own returns: `value`, `logits`, `probabilities` or `q_values`.
    """
    return loader(agent, game, **options)()


def loader(agent: AgentLike, game: str | Game | None = None, **options: Any) -> Callable[[], Agent]:
    """Identifies an agent at once, and returns the function that does the slow part of `load`."""
    rules = None if game is None else games.game(game)
    return partial(_Request(agent, options, rules).build, rules)


def load_all(agents: Sequence[AgentLike], game: str | Game | None = None) -> list[Agent]:
    """Loads agents for one game: `game`, else that of the first that has one."""
    game = None if game is None else games.game(game)
    requests = [_Request(agent, {}, game) for agent in agents]
    if game is None:
        owned = [request.kind.game for request in requests if request.kind.game]
        game = (
            owned[0] if owned else min((r.kind.usual_game for r in requests), key=lambda g: g.side)
        )
    return [request.build(game) for request in requests]


def games_of(agent: AgentLike) -> list[Game]:
    """An agent's own game; or, if it has none, all that it loads for."""
    request, playable = _Request(agent, {}, None), []
    for game in [request.kind.game] if request.kind.game else games.GAMES.values():
        with suppress(AgentError):
            request.build(game).close()
            playable.append(game)
    return playable or [request.build(None).game]  # which raises the reason


def best_model(game: Game) -> str:
    """The name of the installed model that plays a game best."""
    return "ttt-dqn" if game == TTT else f"{game}-td"


def best_analyst(game: Game) -> str:
    """The agent to ask for hints and scores: the solver where there is one."""
    return "minimax" if game == TTT else best_model(game)


def is_keras_model(thing: object) -> bool:
    """Whether something is a Keras model, without importing Keras to find out."""
    return "keras" in sys.modules and isinstance(thing, sys.modules["keras"].Model)


class _Request:
    """An agent that has been identified, and whose game may still be open."""

    def __init__(self, source: AgentLike, options: dict[str, Any], game: Game | None) -> None:
        source = getattr(source, "model_dir", source)  # a run
        written: dict[str, Any] = {}
        if isinstance(source, str):
            source, written = split_options(source)
        self.source, self.options = source, check_options(written) | check_options(options)
        self.name = shown(_label(source))
        self.kind = _identify(source, self.options, game)

    def build(self, game: Game | None) -> Agent:
        kind, options = self.kind, self.options
        if game and kind.game and game != kind.game:
            raise AgentError(f"{self.name} plays {kind.game}, not {game}.")
        if isinstance(self.source, Agent):
            if options:
                raise SettingError(f"{self.name} is already loaded, so it takes no options.")
            return self.source
        for key in options.keys() - {*kind.options, "seed", "level"}:
            reason = (
                "it does not search"
                if key in SEARCH_LIMITS
                else f"it takes {', '.join([*kind.options, 'seed'])}"
            )
            raise SettingError(f"{self.name} has no option {key}: {reason}.")
        own = {key: options[key] for key in kind.options if key in options}
        agent = kind.build(
            join_options(self.name, options), game or kind.game or kind.usual_game, **own
        )
        if "level" in options.keys() - own.keys():
            if not isinstance(agent, ScoringAgent):
                raise SettingError(f"{self.name} has no option level: it does not score its moves.")
            agent = LevelledAgent(agent, options["level"])
        agent._seed = options.get("seed")
        agent.new_game()
        return agent


def _label(source: AgentLike) -> str:
    if isinstance(source, str | os.PathLike):
        return os.fspath(source)
    return str(getattr(source, "name", None) or getattr(source, "__name__", type(source).__name__))


def _identify(source: AgentLike, options: dict[str, Any], game: Game | None) -> _Kind:
    if isinstance(source, str):
        return _identify_text(source, options, game)
    if isinstance(source, os.PathLike):
        return _model(source)
    return _identify_object(source, game)


def _identify_object(source: Any, game: Game | None) -> _Kind:
    if isinstance(source, Agent):
        return _Kind(lambda *_: source, source.game)
    if is_keras_model(source):
        return _network(source, game)
    packages = {kind.__module__.partition(".")[0] for kind in type(source).__mro__}
    if packages & _TENSOR_PACKAGES and not hasattr(source, "move"):
        raise AgentError(
            f"{_label(source)} takes tensors, but is no model of Keras 3. Rebuild it as a "
            "keras.Model, or wrap it in a function from a position to a move."
        )
    if callable(source) or hasattr(source, "move") or isinstance(source, Imported):
        return _Kind(partial(FunctionAgent, player=source))
    raise AgentError(
        f"{quoted(source)} is no agent: it is neither a function nor a text, a path or a model."
    )


def _identify_text(text: str, options: dict[str, Any], game: Game | None) -> _Kind:
    scheme, colon, rest = text.partition(":")
    if text in _BUILT_IN:
        return _BUILT_IN[text]
    match scheme + colon:
        case "py:":
            return _identify_object(import_player(rest), game)
        case "ugi:":
            return _Kind(partial(UgiAgent, command=rest), None, (*SEARCH_LIMITS, "timeout"))
        case "codingame:":
            return _Kind(partial(CodinGameAgent, command=rest), UT3_COUNT, ("timeout",))
        case "http:" | "https:":
            return _served(Server(text, options.get("timeout", 10)))
    names = [*_BUILT_IN, *installed_names()]
    if text not in names and not os.path.exists(os.path.expanduser(text)):
        raise AgentError(
            f"no agent or model named {quoted(shown(text))}.{did_you_mean(text, names)} "
            "`tictac models` lists the models."
        )
    return _model(text)


def _served(server: Server) -> _Kind:
    def build(name: str, game: Game, level: int | None = None, **_: Any) -> Agent:
        if level is None:
            return ServedAgent(name, game, server)
        return ServedOpponent(name, game, server, level)

    return _Kind(build, server.find_game(), ("level", "timeout"))


def _model(source: str | os.PathLike[str]) -> _Kind:
    model = find_model(source)
    if model.card["architecture"] == pattern_weights.ARCHITECTURE:
        return _searcher(pattern_weights.read(model), model.game, books.read(model))

    model.check_network()

    def build(name: str, game: Game, output: str | None = None) -> Agent:
        from tictac.agents.network import NetworkAgent
        from tictac.networks.files import read_network

        return NetworkAgent(name, game, read_network(model), output)

    return _Kind(build, model.game, ("output",))


def _network(network: Any, game: Game | None) -> _Kind:
    """A network plays the game that is named, else the one that it learned."""
    from tictac.agents.network import NetworkAgent
    from tictac.networks import interface, pattern

    usual_game, own_game = (
        game or interface.usual_game(network),
        game or interface.own_game(network),
    )
    if pattern.is_pattern_network(network):
        return _searcher(pattern.plain_weights(network), usual_game, None)
    return _Kind(partial(NetworkAgent, network=network), own_game, ("output",), usual_game)


def _searcher(weights: pattern_weights.Weights, game: Game, own_book: books.Book | None) -> _Kind:
    def build(name: str, game: Game, book: int = 1, output: str = "value", **limits: Any) -> Agent:
        from tictac.agents.searcher import SearchAgent

        if output != "value":
            raise SettingError(f"{name} returns a value, not {output}.")
        return SearchAgent(name, game, weights, own_book if book else None, **limits)

    return _Kind(build, game, (*SEARCH_LIMITS, "book", "output"))
