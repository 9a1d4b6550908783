"""A tournament, in which every agent plays a match against every other."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from tictac.agents.loading import AgentLike
from tictac.arena import ratings
from tictac.arena.match import Match, figure, play_match
from tictac.arena.plan import Plan
from tictac.arena.resuming import pairings
from tictac.core.registry import GameLike
from tictac.support import tables
from tictac.support.errors import SettingError

_RESAMPLES = 1000


@dataclass(frozen=True)
class Standing:
    """One agent's result. Ratings have a mean of 0, and each `_low` and `_high` is at 95%.

    With more than two seats, `games`, `score` and `mean_return` are of the games in which it had
    one seat and its opponent had the others.

    >>> best = tictac.tournament(["random", "minimax"], games=20, seed=0)[0]
    >>> best.name, best.elo > 0
    ('minimax', True)
    """

    name: str
    games: int
    score: float
    elo: float | None
    """None in a game for one, where the mean return decides the ranking."""
    elo_low: float | None
    elo_high: float | None
    mean_return: float
    mean_return_low: float
    mean_return_high: float
    forfeits: int
    against: list[float | None]
    """Its share of the wins against each agent, in the order of the standings."""


class Tournament(list[Standing]):
    """The standings, best first. It prints, and draws itself in a notebook, as a cross table.

    >>> [each.games for each in tictac.tournament(["random", "greedy", "greedy"], games=4)]
    [8, 8, 8]
    """

    _has_returns = False

    def _rows(self) -> list[list[str]]:
        places = [str(place) for place in range(1, len(self) + 1)]
        has_elo = all(each.elo is not None for each in self)
        has_returns = self._has_returns or not has_elo
        measures = ["Elo", "95% interval"] * has_elo + ["mean return", "95% interval"] * has_returns
        rows = [["", "agent", *measures, "score", "forfeits", *places]]
        for place, each in zip(places, self, strict=True):
            row = [place, each.name]
            if has_elo:
                row += [f"{each.elo:+.0f}", f"{each.elo_low:+.0f} to {each.elo_high:+.0f}"]
            if has_returns:
                interval = f"{figure(each.mean_return_low)} to {figure(each.mean_return_high)}"
                row += [figure(each.mean_return), interval]
            shares = ["-" if share is None else f"{share:.0%}" for share in each.against]
            rows.append([*row, f"{each.score:.1%}", str(each.forfeits), *shares])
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

    With more than two seats they play two, so that each has the single seat once.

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
        for a, b in pairings(range(len(agents)), plan.game):
            result = play_match(plan, a, b, None, progress)
            if result.games:
                matches[a, b] = result
            if result.interrupted:
                break
    standings = Tournament(_standings(plan.labels, matches, len(plan.game.players)))
    standings._has_returns = plan.game.has_returns
    return standings


def _standings(
    names: Sequence[str], matches: dict[tuple[int, int], Match], seats: int
) -> Iterator[Standing]:
    count = len(names)
    games, scores, forfeits = np.zeros((3, count, count))
    returns = np.zeros((count, count, 3))  # the mean, and the ends of its interval
    for (a, b), result in matches.items():
        forfeits[a, b] += result.forfeits[0]
        forfeits[b, a] += result.forfeits[1]
        means = np.array([result.mean_returns, result.mean_returns_low, result.mean_returns_high])
        games[a, b], scores[a, b], returns[a, b] = result.games, result.score, means[:, 0]
        if seats <= 2:
            games[b, a], scores[b, a], returns[b, a] = result.games, 1 - result.score, means[:, 1]
    mean_returns = {
        me: np.average(returns[me, met], axis=0, weights=games[me, met]).tolist()
        for me, met in enumerate(games > 0)
        if met.any()
    }
    elos: list[Any] = _ratings(count, matches, seats) if seats > 1 else [[None] * 3] * count
    order = sorted(mean_returns, key=lambda me: -(elos[me] if seats > 1 else mean_returns[me])[0])
    total = np.sum if seats > 1 else np.max  # alone, it plays the same games in every match
    for me in order:
        score = float(np.average(scores[me], weights=games[me]))
        against = [float(scores[me, b]) if games[me, b] else None for b in order]
        figures: Any = score, *elos[me], *mean_returns[me], int(total(forfeits[me])), against
        yield Standing(names[me], int(total(games[me])), *figures)


def _ratings(count: int, matches: dict[tuple[int, int], Match], seats: int) -> list[Any]:
    """Each agent's Elo and its interval. The Luce model turns each match into one of two seats."""
    rng, games = np.random.default_rng(0), np.zeros((count, count))
    points = np.zeros((1 + _RESAMPLES, count, count))  # the real points, then the resampled ones
    for (a, b), result in matches.items():
        plausible = ratings.plausible_scores(result._evidence, seats, _RESAMPLES, rng)
        shares, played = np.append(result.score, plausible), seats * result._evidence.sum()
        scores = shares * (seats - 1) / (shares * (seats - 1) + 1 - shares)
        points[:, a, b] += scores * played
        points[:, b, a] += (1 - scores) * played
        games[[a, b], [b, a]] += played
    elos = ratings.fit_ratings(points, games)
    low, high = np.percentile(elos[1:], [2.5, 97.5], axis=0)
    return np.transpose([elos[0], np.minimum(low, elos[0]), np.maximum(high, elos[0])]).tolist()
