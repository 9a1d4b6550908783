"""The engine's speed, with OpenSpiel's in the same run."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from importlib.util import find_spec
from typing import Any

from tictac.agents.openspiel import OpenSpielAgent
from tictac.agents.searcher import SearchAgent
from tictac.engine.board import perft
from tictac.errors import ModelError
from tictac.games import UT3
from tictac.runs.settings import TD
from tictac.learners.td.players import SearchingPlayer
from tictac.store import pattern_weights
from tictac.store.models import find_model

PERFT_DEPTH = 7
_OPENINGS = ("e5", "e5 d4 b2", "a1 b2 e5 f4", "d3 b9 e9 d7 c1", "h3 d7 a1 b3 f7 h2")
_NODES, _PLAYOUTS, _GAMES = 2_000_000, 10_000, 500


@dataclass(frozen=True)
class Bench:
    """Speeds on one core."""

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
    model = find_model(source)
    if model.card["architecture"] != pattern_weights.ARCHITECTURE:
        raise ModelError(f"{source} is not a pattern network, which is all that the engine runs.")
    weights = pattern_weights.read(model)
    perft(UT3.start(), 1)
    sequences, perft_seconds = _timed(perft, UT3.start(), PERFT_DEPTH)

    engine = SearchAgent(source, UT3, weights, nodes=_NODES)
    peer = OpenSpielAgent("openspiel", UT3, _PLAYOUTS) if find_spec("pyspiel") else None
    nodes, signature, seconds, peer_seconds = 0, 0, 0.0, 0.0
    for position in map(UT3.parse, _OPENINGS):  # in turns, so that both meet the same disturbances
        engine.new_game()
        seconds += _timed(engine.move, position)[1]
        nodes += int(engine._search["nodes"][0])
        signature += int(engine._search["depth_nodes"][0])
        peer_seconds += _timed(peer.move, position)[1] if peer else 0
    playout_rate = len(_OPENINGS) * _PLAYOUTS / peer_seconds if peer else None

    settings = TD(game=model.game.name)
    player = SearchingPlayer(settings)
    player.self_play(weights, 1, settings.nodes, 0)
    played, play_seconds = _timed(player.self_play, weights, _GAMES, settings.nodes, 0)
    return Bench(
        perft=sequences,
        perft_per_second=sequences / perft_seconds,
        nodes_per_second=nodes / seconds,
        signature=signature,
        positions_per_second=len(played.boards) / play_seconds,
        openspiel_playouts_per_second=playout_rate,
        nodes_per_playout=playout_rate and nodes / seconds / playout_rate,
    )


def _timed(work: Callable[..., Any], *arguments: Any) -> tuple[Any, float]:
    began = time.perf_counter()
    return work(*arguments), time.perf_counter() - began
