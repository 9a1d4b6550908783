"""Sure bounds on each move's result, from a search of every line to a small depth."""

import math
from typing import NamedTuple

import numpy as np

from tictac.core.game import Game, Position
from tictac.core.rules import State
from tictac.core.searcher import Stop

_MOST_MOVES = 20_000  # enough for all of tic-tac-toe
_MOST_REPLIES = 60_000  # enough for two plies on 15 by 15 cells, which show a loss at once


class Bounds(NamedTuple):
    """The least and the most that a player can expect in the end, with perfect play."""

    low: float
    high: float


def widest_bounds(game: Game) -> Bounds:
    """What is certain without looking ahead."""
    return Bounds(-math.inf, math.inf) if game.has_returns else Bounds(game.dynamics.loss, 1)


def result_bounds(position: Position, stop: Stop = None) -> dict[int, Bounds]:
    """The bounds of each legal move, for its player. Expectimax backs up both ends at once."""
    game, me = position.game, position.seat
    with game.blamed():
        layers = _layers(position, stop)
        known: dict[State, Bounds] = {}
        for depth in range(len(layers) - 1, 0, -1):
            deeper, known = known, {}
            for state, moves in layers[depth].items():
                if moves:
                    known[state] = _back_up(game, state, [deeper[at] for at in moves.values()], me)
                elif ending := game.dynamics.ending(state, position.plies + depth):
                    known[state] = Bounds(ending.returns[me], ending.returns[me])
                else:
                    known[state] = widest_bounds(game)
    return {move: known[state] for move, state in layers[0][position.state].items()}


def _back_up(game: Game, state: State, children: list[Bounds], me: int) -> Bounds:
    """A state's bounds for the seat `me`, from those of its children.

    With a third player or a score, another's best move need not be the worst one for `me`.
    """
    if chances := game.dynamics.chances(state):
        return Bounds(*np.average(children, axis=0, weights=list(chances.values())).tolist())
    lows, highs = zip(*children, strict=True)
    if game.dynamics.seat(state) == me:
        return Bounds(max(lows), max(highs))
    return Bounds(min(lows), min(highs) if game.value_count == 1 else max(highs))


def _layers(root: Position, stop: Stop) -> list[dict[State, dict[int, State]]]:
    """The states at each depth, with where each move leads. Those of the last have no moves."""
    dynamics, play, effort = root.game.dynamics, root.game.rules.play, 0
    layers: list[dict[State, dict[int, State]]] = [{root.state: {}}]
    while True:
        depth = len(layers) - 1
        going = (at for at in layers[-1] if not dynamics.ending(at, root.plies + depth))
        legal = {at: list(dynamics.chances(at) or dynamics.legal_moves(at)) for at in going}
        effort += sum(map(len, legal.values()))
        if not legal or (depth and effort > (_MOST_MOVES if depth > 1 else _MOST_REPLIES)):
            return layers
        layer = {}
        for state, moves in legal.items():
            if depth and stop and stop.is_set():
                return layers
            layer[state] = {move: play(state, move) for move in moves}
        layers[-1] |= layer
        layers.append({after: {} for moves in layer.values() for after in moves.values()})
