"""What is certain of each move's result, from every line as far ahead as a fixed effort reaches."""

import threading
from typing import NamedTuple

from tictac.core.game import Position
from tictac.core.rules import State
from tictac.core.scoring import result_for

_MOST_MOVES = 20_000  # all of tic-tac-toe
_MOST_REPLIES = 60_000  # the second ply shows a loss at once, so it is worth more: 15 by 15 cells


class Bounds(NamedTuple):
    """The worst and the best that a result can be with perfect play, each -1, 0 or 1."""

    low: int
    high: int


def result_bounds(position: Position, stop: threading.Event | None = None) -> dict[int, Bounds]:
    """The bounds of each legal move, for its player. Minimax backs up both ends at once."""
    rules, me = position.game.rules, position.turn
    with position.game.blamed():
        layers = _layers(position, stop)
        known: dict[State, Bounds] = {}
        for depth in range(len(layers) - 1, 0, -1):
            deeper, known = known, {}
            is_last_ply = position.plies + depth >= rules.max_plies
            for state, moves in layers[depth].items():
                if outcome := rules.outcome(state) or ("draw" if is_last_ply else None):
                    known[state] = Bounds(result_for(me, outcome), result_for(me, outcome))
                elif moves:
                    pick = max if rules.turn(state) == me else min
                    ends = zip(*map(deeper.__getitem__, moves.values()), strict=True)
                    known[state] = Bounds(*map(pick, ends))
                else:
                    known[state] = Bounds(-1, 1)
    return {move: known[state] for move, state in layers[0][position.state].items()}


def _layers(root: Position, stop: threading.Event | None) -> list[dict[State, dict[int, State]]]:
    """The states at each depth, with where each move leads. Those of the last have no moves."""
    rules, effort = root.game.rules, 0
    layers: list[dict[State, dict[int, State]]] = [{root.state: {}}]
    for depth in range(rules.max_plies - root.plies):
        legal = {at: list(rules.legal_moves(at)) for at in layers[-1] if not rules.outcome(at)}
        effort += sum(map(len, legal.values()))
        if not legal or (depth and effort > (_MOST_MOVES if depth > 1 else _MOST_REPLIES)):
            break
        layer = {}
        for state, moves in legal.items():
            if depth and stop and stop.is_set():
                return layers
            layer[state] = {int(move): rules.play(state, int(move)) for move in moves}
        layers[-1] |= layer
        layers.append({after: {} for moves in layer.values() for after in moves.values()})
    return layers
