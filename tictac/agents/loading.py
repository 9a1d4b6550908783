"""From a text, a path, a function or a Keras model to an agent."""

import os
import pkgutil
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeAlias

from tictac.agents.base import Agent, ScoringAgent
from tictac.agents.function import FunctionAgent
from tictac.agents.levels import LevelledAgent
from tictac.agents.mcts import MctsAgent
from tictac.agents.openspiel import OpenSpielAgent
from tictac.agents.protocols import UgiAgent
from tictac.agents.searcher import EngineAgent
from tictac.agents.served import ServedAgent, ServedNetwork, ServedOpponent
from tictac.agents.simple import GreedyAgent, MinimaxAgent, RandomAgent
from tictac.agents.spec import check_options, join_options, shown, split_options
from tictac.agents.tf_serving import Server
from tictac.core import registry
from tictac.core.game import Game
from tictac.core.imports import Copied, Imported
from tictac.core.registry import GameLike
from tictac.core.searcher import Limits
from tictac.engine.kernel import Weights, kernel_of
from tictac.store import books
from tictac.store.models import (
    check_source,
    find_model,
    installed_names,
    is_keras_model,
    network_file,
)
from tictac.support.errors import AgentError, SettingError, did_you_mean, quoted

AgentLike: TypeAlias = Any
"""A text, a path, a loaded agent, a function from position to move, or a Keras model."""

_TENSOR_PACKAGES = {"keras", "tf_keras", "tf_agents", "tensorflow", "torch"}


@dataclass(frozen=True)
class _Kind:
    """How to build one kind of agent, given its name, its game and its own options."""

    build: Callable[..., Agent]
    game: GameLike | None = None
    options: tuple[str, ...] = ()
    usual_game: GameLike | None = None
    """The game that it suggests, if it has none of its own."""


_BUILT_IN = {
    "random": _Kind(RandomAgent),
    "greedy": _Kind(GreedyAgent),
    "minimax": _Kind(MinimaxAgent, usual_game=registry.USUAL_SMALL),
    "mcts": _Kind(MctsAgent, options=("sims",)),
    "openspiel": _Kind(OpenSpielAgent, options=("sims",)),
}


def load(agent: AgentLike, game: GameLike | None = None, **options: Any) -> Agent:
    """Loads an agent. Keywords are the options of its text, such as `ms=20` or `level=2`.

    `game` is needed for a model of your own game, and for an agent that has no game of its own,
    where it defaults to `ut3`. `output` says what a network of your own returns: `value`, `logits`,
    `probabilities` or `q_values`.

    >>> tictac.load("ut3-td", level=2)
    <agent ut3-td,level=2 for ut3>
    """
    return loader(agent, game, **options)()


def loader(agent: AgentLike, game: GameLike | None = None, **options: Any) -> Callable[[], Agent]:
    """Identifies an agent at once, and returns the function that does the slow part of `load`."""
    rules = None if game is None else registry.game(game)
    request = _Request(agent, options, rules)
    return partial(request.build, rules or _shared_game([request], registry.USUAL))


def load_all(
    agents: Sequence[AgentLike], game: GameLike | None = None, usual: str = registry.USUAL
) -> list[Agent]:
    """Loads agents for one game: `game`, else that of the first that has one, else the `usual`."""
    rules = None if game is None else registry.game(game)
    requests = [_Request(agent, {}, rules) for agent in agents]
    rules = rules or _shared_game(requests, usual)
    return [request.build(rules) for request in requests]


def games_of(agent: AgentLike) -> list[Game]:
    """The game that an agent has or suggests; or else all the named games that it loads for."""
    request, playable = _Request(agent, {}, None), []
    own = request.kind.game or request.kind.usual_game
    for game in map(registry.game, [own] if own else registry.names()):
        with suppress(AgentError):
            request.build(game).close()
            playable.append(game)
    return playable or [load(agent).game]  # which raises the reason


def best_player(game: Game) -> str:
    """The installed model that plays a game best, or else `mcts`."""
    return game.parts.model or "mcts"


def best_analyst(game: Game) -> str:
    """The agent to ask for hints and scores: the solver where it is quick."""
    return "minimax" if game.parts.is_solved else best_player(game)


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

    def build(self, game: Game) -> Agent:
        kind, options = self.kind, self.options
        if kind.game and game != registry.game(kind.game):
            raise AgentError(f"{self.name} plays {kind.game}, not {game}.")
        if isinstance(self.source, Agent):
            if options:
                raise SettingError(f"{self.name} is already loaded, so it takes no options.")
            return self.source
        for key in options.keys() - {*kind.options, "seed", "level"}:
            takes = f"it takes {', '.join([*kind.options, 'seed'])}"
            reason = "it does not search" if key in Limits._fields and not kind.options else takes
            raise SettingError(f"{self.name} has no option {key}: {reason}.")

        own = {key: options[key] for key in kind.options if key in options}
        agent = kind.build(join_options(self.name, options), game, **own)
        if "level" in options.keys() - own.keys():
            if not isinstance(agent, ScoringAgent):
                raise SettingError(f"{self.name} has no option level: it does not score its moves.")
            agent = LevelledAgent(agent, options["level"])
        agent.seed = options.get("seed")
        agent.new_game()
        return agent


def _shared_game(requests: Sequence[_Request], usual: str) -> Game:
    kinds = [request.kind for request in requests]
    games = [*(kind.game for kind in kinds), *(kind.usual_game for kind in kinds), usual]
    return registry.game(next(game for game in games if game))


def _label(source: AgentLike) -> str:
    if isinstance(source, str | os.PathLike):
        return os.fspath(source)
    return str(getattr(source, "name", None) or getattr(source, "__name__", type(source).__name__))


def _identify(source: AgentLike, options: dict[str, Any], game: Game | None) -> _Kind:
    if isinstance(source, str):
        return _identify_text(source, options, game)
    if isinstance(source, os.PathLike):
        return _model(source, game)
    return _identify_object(Copied(source), game)


def _identify_object(holder: Copied | Imported, game: Game | None) -> _Kind:
    source = holder.value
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
    if callable(source) or hasattr(source, "move"):
        return _Kind(partial(FunctionAgent, player=holder))
    raise AgentError(
        f"{quoted(source)} is no agent: it is neither a function nor a text, a path or a model."
    )


def _identify_text(text: str, options: dict[str, Any], game: Game | None) -> _Kind:
    scheme, colon, rest = text.partition(":")
    own_agents = {
        name: each for family in registry.families() for name, each in family.agents.items()
    }
    if text in _BUILT_IN:
        return _BUILT_IN[text]
    if own := own_agents.get(scheme + colon):
        command = {"command": rest} if colon else {}
        return _Kind(partial(pkgutil.resolve_name(own.build), **command), own.game, own.options)
    match scheme + colon:
        case "py:":
            return _identify_object(Imported(rest), game)
        case "ugi:":
            return _Kind(partial(UgiAgent, command=rest), None, (*Limits._fields, "timeout"))
        case "http:" | "https:":
            return _served(Server(text, options.get("timeout", 10)), game)
    names = [*_BUILT_IN, *own_agents, *installed_names()]
    if text not in names and not os.path.exists(os.path.expanduser(text)):
        raise AgentError(
            f"no agent or model named {quoted(shown(text))}.{did_you_mean(text, names)} "
            "`tictac models` lists the models."
        )
    return _model(text, game)


def _served(server: Server, given: Game | None) -> _Kind:
    game, output = server.find_game(given)

    def on_planes(name: str, game: Game, timeout: float = 0, **limits: Any) -> Agent:
        return ServedNetwork(name, game, server, output, Limits(**limits))

    def on_text(name: str, game: Game, timeout: float = 0, level: int | None = None) -> Agent:
        if level is None:
            return ServedAgent(name, game, server)
        return ServedOpponent(name, game, server, level)

    if game.parts.tensor_rules:
        return _Kind(on_text, game, ("level", "timeout"))
    return _Kind(on_planes, game, (*Limits._fields, "timeout"))


def _model(source: str | os.PathLike[str], given: Game | None) -> _Kind:
    if network_file(source):
        check_source(source)
        from tictac.networks.files import keras_model

        return _network(keras_model(source), given)
    model = find_model(source)
    game = model.game_given(given)
    if model.is_pattern:
        return _in_engine(kernel_of(game).read_weights(model), game, books.read(model))
    model.check_network()

    def read() -> Any:
        from tictac.networks.files import read_network

        return read_network(model)

    return _in_keras(read, game, game, is_shared=False)


def _network(network: Any, given: Game | None) -> _Kind:
    """A network plays the game that is named, else the one that it learned."""
    from tictac.networks import interface, pattern

    game = interface.game_of(network, given)
    if pattern.is_pattern_network(network):
        return _in_engine(pattern.plain_weights(network), game, None)
    own_game = game if interface.is_labelled(network) else None
    return _in_keras(lambda: network, own_game, game, is_shared=True)


def _in_keras(
    read: Callable[[], Any], own_game: Game | None, usual_game: Game, is_shared: bool
) -> _Kind:
    def build(name: str, game: Game, output: str | None = None, **limits: Any) -> Agent:
        from tictac.agents.network import NetworkAgent

        return NetworkAgent(name, own_game or game, read(), Limits(**limits), output, is_shared)

    return _Kind(build, own_game, (*Limits._fields, "output"), usual_game)


def _in_engine(weights: Weights, game: Game, own_book: books.Book | None) -> _Kind:
    def build(
        name: str, game: Game, book: int = 1, threads: int = 1, output: str = "value", **limits: Any
    ) -> Agent:
        if output != "value":
            raise SettingError(f"{name} returns a value, not {output}.")
        return EngineAgent(
            name, game, weights, Limits(**limits), own_book if book else None, threads
        )

    return _Kind(build, game, (*Limits._fields, "threads", "book", "output"))
