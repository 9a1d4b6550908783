"""Checking an agent against the whole tree of a small game."""

from contextlib import closing
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from tictac.agents.loading import AgentLike, load_all
from tictac.core import registry, solver
from tictac.core.enumeration import FINISHED, Graph, enumerate_from

_PRECISION = 1e-14


@dataclass(frozen=True)
class Audit:
    """What holds for every game that an agent can play.

    >>> result = tictac.audit("minimax")
    >>> result.unbeatable, result.vs_minimax["x"]["loss"]
    (True, 0.0)
    """

    positions: int
    """How many positions in which a player chooses can be reached from the start."""
    optimal: int
    """In how many of them every move that it might make keeps the game's value."""
    unbeatable: bool | None
    """Whether no line beats it, from any start, in any seat that perfect play does not lose.

    It is None where there is luck, a score, or other than two players.
    """
    exact: bool
    """False if its moves were only sampled: it gives no scores, or they rest on luck or a clock."""
    losing_line: list[str] | None
    """The moves of a shortest game that beats it."""
    losing_start: str | None
    """The position that this game starts from."""
    vs_random: dict[str, dict[str, float]]
    """Its chances to `win`, `draw` and `loss`, by its seat, with `random` in all the others."""
    vs_minimax: dict[str, dict[str, float]]
    """The same against `minimax`, which plays perfectly."""
    returns_vs_minimax: dict[str, float]
    """The final return that it can expect against perfect play, by its seat."""
    perfect_returns: dict[str, float]
    """What perfect play itself can expect there."""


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
            policy = player.policy([graph.positions[at] for at in graph.decisions])
            by_position = dict(zip(graph.decisions.tolist(), policy.chances, strict=True))
            moves = zip(graph.origin.tolist(), graph.move.tolist(), strict=True)
            chances = [by_position.get(at, {}).get(move, 0.0) for at, move in moves]
            ways.append((graph, graph.chance + chances))
            exact &= policy.exact
    return audit_chances(ways, exact)


def audit_chances(ways: list[tuple[Graph, np.ndarray]], exact: bool = True) -> Audit:
    """Audits an agent, given each start's graph with the chance of each of its moves and rolls."""
    graph, chances = ways[0]
    game = graph.game
    defeats = [
        (each.positions[0], line)
        for each, its_chances in ways
        for seat in range(len(game.players))
        if game.is_combinatorial and (line := _shortest_defeat(each, its_chances > 0, seat))
    ]
    start, line = min(defeats, key=lambda defeat: len(defeat[1]), default=(None, []))
    errors = np.bincount(graph.origin, (chances > 0) & ~solver.optimal(graph))
    perfect, perfect_returns = perfect_play(graph)
    return Audit(
        positions=len(graph.decisions),
        optimal=int((errors[graph.decisions] == 0).sum()),
        unbeatable=not defeats if game.is_combinatorial else None,
        exact=exact,
        losing_line=game.notation.names_along(line) if start else None,
        losing_start=str(start) if start else None,
        vs_random=results_of(graph, chances, graph.evenly(np.ones(len(chances)))),
        vs_minimax=results_of(graph, chances, perfect),
        returns_vs_minimax=_returns(graph, chances, perfect),
        perfect_returns=dict(perfect_returns),
    )


@lru_cache(maxsize=8)
def perfect_play(graph: Graph) -> tuple[np.ndarray, dict[str, float]]:
    """The chance that `minimax` gives each move, and what it can expect against itself."""
    chances = graph.evenly(solver.best(graph))
    return chances, _returns(graph, chances, chances)


def expected_shares(graph: Graph, mine: np.ndarray, theirs: np.ndarray) -> list[float]:
    """Each seat's expected share of the win, if it plays by `mine` and the others by `theirs`.

    Both give a chance for each move of the graph. A game that goes round until `max_plies` is
    shared evenly.
    """
    even, is_end = 1 / len(graph.game.players), graph.target == FINISHED
    return [
        even + _expected(graph, np.where(graph.seat == seat, mine, theirs), is_end * (wins - even))
        for seat, wins in enumerate(graph.shares.T)
    ]


def results_of(graph: Graph, mine: np.ndarray, theirs: np.ndarray) -> dict[str, dict[str, float]]:
    """Each player's chances to win, draw and lose, with `mine` against `theirs`."""
    results, is_end = {}, graph.target == FINISHED
    for seat, player in enumerate(graph.game.players):
        chances, shares = np.where(graph.seat == seat, mine, theirs), graph.shares[:, seat]
        win, loss = (_expected(graph, chances, is_end & (shares == share)) for share in (1, 0))
        draw = 1 - win - loss
        results[player] = {"win": win, "draw": draw if draw > 1e-10 else 0.0, "loss": loss}
    return results


def _returns(graph: Graph, mine: np.ndarray, theirs: np.ndarray) -> dict[str, float]:
    return {
        player: graph.positions[0].returns[seat]
        + _expected(graph, np.where(graph.seat == seat, mine, theirs), graph.rewards[:, seat])
        for seat, player in enumerate(graph.game.players)
    }


def _expected(graph: Graph, chances: np.ndarray, gains: np.ndarray) -> float:
    """The expected sum of the `gains` of a game's moves, by iterative policy evaluation.

    Each sweep looks one ply further, so a game that goes round for ever ends at `max_plies`.
    """
    origin, target, chances, gains = (
        each[chances > 0] for each in (graph.origin, graph.target, chances, gains)
    )
    values: np.ndarray = np.zeros(len(graph.positions) + 1)  # the last one is for `FINISHED`
    for _ in range(graph.game.rules.max_plies):
        before = values
        values = np.bincount(origin, chances * (gains + before[target]), len(before))
        if np.abs(values - before).max() <= _PRECISION * np.abs(values).max():
            break
    return float(values[0])


def _shortest_defeat(graph: Graph, possible: np.ndarray, seat: int) -> list[int] | None:
    """A breadth-first search through the agent's possible moves and all of its opponent's."""
    if perfect_play(graph)[1][graph.game.players[seat]] < 0:
        return None
    is_open, loses = possible | (graph.seat != seat), graph.rewards[:, seat] < 0
    reached_by, frontier = np.full(len(graph.positions), -1), np.zeros(1, int)
    for _ in range(graph.game.rules.max_plies):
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
