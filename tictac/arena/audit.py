"""Checking an agent against the whole tree of a small game."""

from contextlib import closing
from dataclasses import dataclass

import numpy as np

from tictac.agents.loading import AgentLike, load_all
from tictac.core import registry, solver
from tictac.core.enumeration import FINISHED, Graph, enumerate_from


@dataclass(frozen=True)
class Audit:
    """What holds for every game that an agent can play.

    >>> result = tictac.audit("minimax")
    >>> result.unbeatable, result.vs_minimax["x"]["loss"]
    (True, 0.0)
    """

    positions: int
    """Those with a move to make that can follow the start."""
    optimal: int
    """In how many of them every move that it might make keeps the game's value."""
    unbeatable: bool
    """Whether no line beats it, from any start, in any seat that perfect play does not lose."""
    exact: bool
    """False if it gives no scores, so that its moves could only be sampled."""
    losing_line: list[str] | None
    """The moves of a shortest game that beats it."""
    losing_start: str | None
    """The position that this game starts from."""
    vs_random: dict[str, dict[str, float]]
    """Its chances to `win`, `draw` and `loss` against `random`, as `x` and as `o`."""
    vs_minimax: dict[str, dict[str, float]]
    """The same against `minimax`."""


def audit(agent: AgentLike, game: registry.GameLike | None = None) -> Audit:
    """Checks an agent in every position. Each of its top-scored moves counts as possible.

    The game must be small enough to solve. It is the agent's own, or else `ttt`.

    >>> tictac.audit("rules").optimal
    4472
    """
    [player] = load_all([agent], game, usual=registry.USUAL_SMALL)
    ways, exact = [], True
    with closing(player), player.lock:
        for graph in map(enumerate_from, solver.starts_of(player.game)):
            policy = player.policy(graph.positions)
            moves = zip(graph.origin.tolist(), graph.move.tolist(), strict=True)
            ways.append((graph, np.array([policy.chances[at].get(move, 0) for at, move in moves])))
            exact &= policy.exact
    return audit_chances(ways, exact)


def audit_chances(ways: list[tuple[Graph, np.ndarray]], exact: bool = True) -> Audit:
    """Audits the chance that an agent gives each move, in the graph of each start."""
    defeats = [
        (graph.positions[0], line)
        for graph, chances in ways
        for seat in "xo"
        if (line := _shortest_defeat(graph, chances > 0, seat))
    ]
    start, line = min(defeats, key=lambda defeat: len(defeat[1]), default=(None, []))
    graph, chances = ways[0]
    errors = np.bincount(graph.origin, (chances > 0) & ~solver.optimal(graph))
    return Audit(
        positions=len(graph.positions),
        optimal=int((errors == 0).sum()),
        unbeatable=not defeats,
        exact=exact,
        losing_line=start.game.notation.names_along(line) if start else None,
        losing_start=str(start) if start else None,
        vs_random=_results(graph, chances, graph.evenly(np.ones(len(chances)))),
        vs_minimax=_results(graph, chances, graph.evenly(solver.best(graph))),
    )


def _results(graph: Graph, mine: np.ndarray, theirs: np.ndarray) -> dict[str, dict[str, float]]:
    results = {}
    for seat in "xo":
        is_mine = graph.seat == "xo".index(seat)
        chances, ends = np.where(is_mine, mine, theirs), graph.rewards[:, "xo".index(seat)]
        win, loss = (_chance_of(graph, chances, ends == end) for end in (1, -1))
        results[seat] = {"win": win, "draw": max(0.0, 1 - win - loss), "loss": loss}
    return results


def _chance_of(graph: Graph, chances: np.ndarray, is_wanted: np.ndarray) -> float:
    """The chance that a game ends with one of the wanted moves, by value iteration."""
    values: np.ndarray = np.zeros(len(graph.positions))
    for _ in range(graph.positions[0].game.rules.max_plies):
        after = np.where(graph.target == FINISHED, is_wanted, values[graph.target])
        values, before = np.bincount(graph.origin, chances * after), values
        if np.array_equal(values, before):
            break
    return float(values[0])


def _shortest_defeat(graph: Graph, possible: np.ndarray, seat: str) -> list[int] | None:
    """A breadth-first search through the agent's possible moves and all of its opponent's."""
    start = graph.positions[0]
    if solver.value(start) * (1 if start.turn == seat else -1) < 0:
        return None
    is_mine = graph.seat == "xo".index(seat)
    is_open, loses = possible | ~is_mine, graph.rewards[:, "xo".index(seat)] < 0
    reached_by, frontier = np.full(len(graph.positions), -1), np.zeros(1, int)
    for _ in range(start.game.rules.max_plies):
        entries = np.flatnonzero(is_open & np.isin(graph.origin, frontier))
        for entry in entries[loses[entries]][:1]:
            line = [entry]
            while graph.origin[line[-1]]:
                line.append(reached_by[graph.origin[line[-1]]])
            return graph.move[line[::-1]].tolist()
        entries = entries[(graph.target[entries] > 0) & (reached_by[graph.target[entries]] < 0)]
        if not len(entries):
            break
        frontier = graph.target[entries]
        reached_by[frontier] = entries
    return None
