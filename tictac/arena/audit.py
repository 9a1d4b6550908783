"""Checking a tic-tac-toe agent against the whole game tree."""

from contextlib import closing
from dataclasses import dataclass

import numpy as np

from tictac.agents.loading import AgentLike, load
from tictac.games import TTT, Position, solver
from tictac.games.ttt.tree import FINISHED, evenly, swap_sides, tree


@dataclass(frozen=True)
class Audit:
    """What holds for every game that an agent can play."""

    positions: int
    """Those with a move to make, when X starts."""
    optimal: int
    """In how many of them every move that it might make keeps the game's value."""
    unbeatable: bool
    """Whether no line from the empty board beats it, in either seat, whoever starts."""
    exact: bool
    """False if it gives no scores, so that its moves could only be sampled."""
    losing_line: list[str] | None
    """The moves of a shortest game that beats it."""
    losing_start: str | None
    """The empty board that this game starts from, which says who moves first."""
    vs_random: dict[str, dict[str, float]]
    """Its chances to `win`, `draw` and `loss` against `random`, as `x` and as `o`; X starts."""
    vs_minimax: dict[str, dict[str, float]]
    """The same against `minimax`."""


def audit(agent: AgentLike) -> Audit:
    """Checks a `ttt` agent in every position. Each of its top-scored moves counts as possible."""
    positions = tree().positions
    with closing(load(agent, TTT)) as player, player._lock:
        habits = player._habits([*positions, *map(swap_sides, positions)])
    chances = np.zeros((len(habits.chances), 9))
    for row, moves in zip(chances, habits.chances, strict=True):
        row[list(moves)] = list(moves.values())
    return audit_chances(chances[: len(positions)], chances[len(positions) :], habits.exact)


def audit_chances(x_starts: np.ndarray, o_starts: np.ndarray, exact: bool = True) -> Audit:
    """Audits the chances `[positions, 9]` that an agent gives each move of the tree."""
    start = TTT.start()
    defeats = [
        defeat
        for first, chances in ((start, x_starts), (swap_sides(start), o_starts))
        for seat in (0, 1)
        if (defeat := _shortest_defeat(first, chances > 0, seat))
    ]
    first, line = min(defeats, key=lambda defeat: len(defeat[1]), default=(None, None))
    return Audit(
        positions=len(x_starts),
        optimal=int(((x_starts == 0) | solver.optimal_table()).all(axis=1).sum()),
        unbeatable=not defeats,
        exact=exact,
        losing_line=None if line is None else [TTT.move_name(move) for move in line],
        losing_start=None if first is None else str(first),
        vs_random=_results(x_starts, evenly(tree().legal)),
        vs_minimax=_results(x_starts, evenly(solver.best_table())),
    )


def _results(mine: np.ndarray, theirs: np.ndarray) -> dict[str, dict[str, float]]:
    results = {}
    for seat, player in enumerate("xo"):
        win, loss = (float(tree().chances_of(end, mine, theirs, seat)[0]) for end in (1, -1))
        results[player] = {"win": win, "draw": max(0.0, 1 - win - loss), "loss": loss}
    return results


def _shortest_defeat(
    start: Position, possible: np.ndarray, seat: int
) -> tuple[Position, list[int]] | None:
    """A breadth-first search through the agent's possible moves and all of its opponent's."""
    lines: dict[int, list[int]] = {0: []}
    for plies in range(9):
        my_turn, reached = plies % 2 == seat, {}
        for index, line in lines.items():
            for move in np.flatnonzero((possible if my_turn else tree().legal)[index]).tolist():
                if tree().wins[index, move] and not my_turn:
                    return start, [*line, move]
                if (after := int(tree().successors[index, move])) != FINISHED:
                    reached[after] = [*line, move]
        lines = reached
    return None
