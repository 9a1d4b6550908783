"""The engine's speed, with OpenSpiel's in the same run."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from importlib.util import find_spec
from typing import Any

from tictac.agents.openspiel import OpenSpielAgent
from tictac.core.searcher import Limits
from tictac.engine.kernel import kernel_of
from tictac.engine.searcher import EngineSearcher
from tictac.exports.source import Source
from tictac.learners.td.actor import Actor
from tictac.learners.td.rows import Boards
from tictac.learners.td.self_play import Assignment
from tictac.learners.td.settings import TD
from tictac.support.errors import ModelError

_LIMITS, _PLAYOUTS, _GAMES = Limits(nodes=2_000_000), 10_000, 500
_SELF_PLAY_NODES = 300


@dataclass(frozen=True)
class Bench:
    """Speeds on one core."""

    perft_depth: int
    perft: int
    perft_per_second: float
    nodes_per_second: float
    signature: int
    """The nodes in the searches' finished iterations, which changes only when play does."""
    positions_per_second: float
    """In self-play."""
    openspiel_playouts_per_second: float | None
    nodes_per_playout: float | None


def bench(source: str) -> Bench:
    """Times the engine with a pattern network."""
    model = Source(source)
    if not model.is_pattern:
        raise ModelError(f"{source} is not a pattern network, which is all that the engine runs.")
    game, kernel = model.game, kernel_of(model.game)
    weights = model.weights
    sequences, perft_seconds = _timed(kernel.perft, game.start(), kernel.perft_depth)

    engine = EngineSearcher(kernel, weights, _LIMITS)
    has_peer = game.parts.open_spiel and find_spec("pyspiel")
    peer = OpenSpielAgent("openspiel", game, _PLAYOUTS) if has_peer else None
    positions = kernel.bench_positions()
    nodes, signature, seconds, peer_seconds = 0, 0, 0.0, 0.0
    for position in positions:  # in turns, so that both meet the same disturbances
        engine.forget()
        seconds += _timed(engine.search, position, _LIMITS, None)[1]
        nodes += int(engine.report["nodes"])
        signature += int(engine.report["depth_nodes"])
        peer_seconds += _timed(peer.move, position)[1] if peer else 0
    playout_rate = len(positions) * _PLAYOUTS / peer_seconds if peer else None

    settings = TD(nodes=_SELF_PLAY_NODES)
    actor = Actor(settings, Boards(game, as_patterns=True))
    job = Assignment(_GAMES, _GAMES, game.rules.max_plies, settings.nodes, settings.epsilon, 0)
    actor.play(weights, job._replace(new_games=1))
    played, play_seconds = _timed(actor.play, weights, job)
    return Bench(
        perft_depth=kernel.perft_depth,
        perft=sequences,
        perft_per_second=sequences / perft_seconds,
        nodes_per_second=nodes / seconds,
        signature=signature,
        positions_per_second=len(played.rows) / play_seconds,
        openspiel_playouts_per_second=playout_rate,
        nodes_per_playout=playout_rate and nodes / seconds / playout_rate,
    )


def _timed(work: Callable[..., Any], *arguments: Any) -> tuple[Any, float]:
    began = time.perf_counter()
    return work(*arguments), time.perf_counter() - began
