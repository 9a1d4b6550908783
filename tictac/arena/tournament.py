"""All play all."""

import itertools
import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from tictac.agents.loading import AgentLike
from tictac.arena import ratings
from tictac.arena.match import Match, Plan
from tictac.core.registry import GameLike
from tictac.support import tables
from tictac.support.errors import SettingError

_RESAMPLES = 1000


@dataclass(frozen=True)
class Standing:
    """One agent's result. Ratings have a mean of 0, and a 95% interval.

    >>> best = tictac.tournament(["random", "minimax"], games=20, seed=0)[0]
    >>> best.name, best.elo > 0
    ('minimax', True)
    """

    name: str
    games: int
    score: float
    elo: float
    elo_low: float
    elo_high: float
    forfeits: int
    against: list[float | None]
    """Its share of the points against each agent, in the order of the standings."""


class Tournament(list[Standing]):
    """The standings, best first. It prints, and draws itself in a notebook, as a cross table.

    >>> [each.games for each in tictac.tournament(["random", "greedy", "greedy"], games=4)]
    [8, 8, 8]
    """

    def _rows(self) -> list[list[str]]:
        places = [str(place) for place in range(1, len(self) + 1)]
        rows = [["", "agent", "Elo", "95% interval", "score", "forfeits", *places]]
        for place, each in zip(places, self, strict=True):
            interval = f"{each.elo_low:+.0f} to {each.elo_high:+.0f}"
            shares = ["-" if share is None else f"{share:.0%}" for share in each.against]
            figures = [f"{each.elo:+.0f}", interval, f"{each.score:.1%}", str(each.forfeits)]
            rows.append([place, each.name, *figures, *shares])
        return rows

    def __str__(self) -> str:
        return tables.as_text(self._rows(), left=1)

    def _repr_html_(self) -> str:
        return tables.as_html(self._rows())


def tournament(
    agents: Sequence[AgentLike],
    games: int = 100,
    *,
    game: GameLike | None = None,
    openings: int | None = None,
    seed: int | None = None,
    jobs: int = 1,
    record: str | os.PathLike[str] | None = None,
    resume: bool = False,
    progress: bool = False,
) -> Tournament:
    """Plays a `match` of `games` between every two agents. Ctrl-C ends it with the games so far.

    >>> [each.name for each in tictac.tournament(["random", "minimax", "greedy"], seed=0)]
    ['minimax', 'greedy', 'random']
    """
    if isinstance(agents, str) or not isinstance(agents, Sequence) or len(agents) < 2:
        raise SettingError("a tournament takes a list of at least two agents.")
    matches: dict[tuple[int, int], Match] = {}
    with (
        Plan.settle(agents, games, game, openings, seed, jobs, record, resume) as plan,
        suppress(KeyboardInterrupt),
    ):
        for a, b in itertools.combinations(range(len(agents)), 2):
            result = plan.play(a, b, None, progress)
            if result.games:
                matches[a, b] = result
            if result.interrupted:
                break
    return _standings(plan.labels, matches)


def _standings(names: Sequence[str], matches: dict[tuple[int, int], Match]) -> Tournament:
    count, rng = len(names), np.random.default_rng(0)
    games, distinct = np.zeros((2, count, count))
    forfeits = [0] * count
    scores = np.zeros((1 + _RESAMPLES, count, count))  # what happened, and then what might have
    for (a, b), result in matches.items():
        plausible = ratings.plausible_scores(result._evidence, _RESAMPLES, rng)
        scores[:, a, b] = np.append(result.score, plausible)
        scores[:, b, a] = 1 - scores[:, a, b]
        games[a, b] = games[b, a] = result.games
        distinct[a, b] = distinct[b, a] = result.distinct_games
        forfeits[a] += result.forfeits[0]
        forfeits[b] += result.forfeits[1]
    elos = ratings.fit_ratings(scores * distinct, distinct)
    low, high = np.percentile(elos[1:], [2.5, 97.5], axis=0)
    order = [int(agent) for agent in np.argsort(-elos[0], kind="stable") if games[agent].any()]
    return Tournament(
        Standing(
            name=names[me],
            games=int(games[me].sum()),
            score=float(np.average(scores[0, me], weights=games[me])),
            elo=float(elos[0, me]),
            elo_low=float(min(low[me], elos[0, me])),
            elo_high=float(max(high[me], elos[0, me])),
            forfeits=forfeits[me],
            against=[float(scores[0, me, b]) if games[me, b] else None for b in order],
        )
        for me in order
    )
