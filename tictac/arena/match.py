"""A match between two agents."""

import logging
import os
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, field

import numpy as np

from tictac.agents.loading import AgentLike
from tictac.arena import ratings
from tictac.arena.plan import Plan
from tictac.arena.referee import round_size
from tictac.arena.tally import Tally, mean_share, wins_draws_losses
from tictac.core.registry import GameLike
from tictac.core.rules import titled
from tictac.support import checks
from tictac.support.errors import SettingError, quoted
from tictac.support.progress import progress_bar

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Seat:
    """The results of one seat of a match, whichever agent sat there."""

    player: str
    wins: int
    draws: int
    losses: int
    share: float
    """Its share of the wins. Those who draw a game share it."""

    def __str__(self) -> str:
        return f"{titled(self.player)} won {self.wins}, drew {self.draws} and lost {self.losses}"


@dataclass(frozen=True)
class Match:
    """The result of a match, for A. Where there are two figures, they are A's and B's.

    In a game for one, both play each of the `games`, and the higher return wins it.

    >>> result = tictac.match("minimax", "minimax", games=10, seed=0)
    >>> result.draws, result.score
    (10, 0.5)
    """

    a: str
    b: str
    game: str
    seed: int
    games: int
    distinct_games: int
    wins: int
    draws: int
    losses: int
    seats: list[Seat] = field(hash=False)
    """Each seat's `player`, `wins`, `draws`, `losses` and `share`: whom the game favours."""
    cut_off: int
    """The games that `max_plies` ended."""
    score: float
    """The share of the wins, from 0 to 1. Those who draw a game share it."""
    score_low: float
    score_high: float
    """Each `_low` and `_high` are the ends of a 95% interval."""
    fair_share: float
    """The score of an agent that is as strong as B: a third, if there are three seats."""
    elo: float | None
    """Infinite if one side took every point, and None in a game for one."""
    elo_low: float | None
    elo_high: float | None
    mean_returns: tuple[float, ...]
    """A's and B's mean final return in one seat, in the game's own units."""
    mean_returns_low: tuple[float, ...]
    mean_returns_high: tuple[float, ...]
    forfeits: tuple[int, int]
    ms_per_move: tuple[float | None, float | None]
    sprt: str | None
    """`elo0`, `elo1` or `undecided`, if a sequential test was asked for."""
    interrupted: bool
    _evidence: np.ndarray = field(repr=False, compare=False)
    _has_returns: bool = field(repr=False)

    def __str__(self) -> str:
        seats = len(self.seats)
        how = {1: " on the same deals", 2: ""}.get(seats, f" in the other {seats - 1} seats")
        cut_off = f"; {self.cut_off} cut off at max_plies" * bool(self.cut_off)
        score = f"score {self.score:.1%} ({self.score_low:.1%} to {self.score_high:.1%})"
        if seats != 2:
            score += f" where equal players would get {self.fair_share:.1%}"
        if seats > 1:
            score += f", Elo {self.elo:+.0f} ({self.elo_low:+.0f} to {self.elo_high:+.0f})"
        lines = [
            f"{self.a} against {self.b}{how}: {self.wins} won, {self.draws} drawn, "
            f"{self.losses} lost{cut_off}",
            f"{score}, at 95% confidence",
        ]
        if self._has_returns or seats == 1:
            means = np.transpose([self.mean_returns, self.mean_returns_low, self.mean_returns_high])
            a, b = ("{} ({} to {})".format(*map(figure, each)) for each in means)
            lines.append(f"mean return {a} against {b}")
        if seats > 1:
            lines.append(f"by seat: {'; '.join(map(str, self.seats))}")
        return "\n".join(lines)


def figure(number: float) -> str:
    """A return as text, with about four digits."""
    return f"{number:,.0f}" if abs(number) >= 1000 else f"{round(number, 4) + 0.0:.4g}"


def match(
    a: AgentLike,
    b: AgentLike,
    games: int = 100,
    *,
    game: GameLike | None = None,
    openings: int | None = None,
    seed: int | None = None,
    jobs: int = 1,
    sprt: tuple[float, float] | None = None,
    record: str | os.PathLike[str] | None = None,
    resume: bool = False,
    progress: bool = False,
) -> Match:
    """Plays games in rounds, in which A has each seat once and B has the others.

    The games of a round have the same `openings` random moves, and each seat has the same rolls.
    In a game for one, A and B each play the same `games` deals.

    `sprt=(elo0, elo1)` stops as soon as the games favour one of the two differences. `record`
    names a file that each game is appended to, and `resume` goes on from the games in it that
    these very agents played. Ctrl-C ends the match with the games so far. `jobs` games are played
    at once, if both agents are given as texts or paths.

    >>> tictac.match("minimax", "random", games=20, seed=0).losses
    0
    """
    bounds = None if sprt is None else _check_sprt(sprt)
    with Plan.settle([a, b], games, game, openings, seed, jobs, record, resume) as plan:
        if bounds and len(plan.game.players) == 1:
            raise SettingError(
                f"sprt tests a difference in Elo, which a game for one, such as {plan.game}, does "
                "not have. Leave it out, and compare the mean returns."
            )
        return play_match(plan, 0, 1, bounds, progress)


def play_match(
    plan: Plan, a: int, b: int, sprt: tuple[float, float] | None, progress: bool
) -> Match:
    """Plays the match between two of a plan's agents, until it is over or Ctrl-C is pressed."""
    labels, size = (plan.labels[a], plan.labels[b]), round_size(plan.game)
    tally, verdict, interrupted = Tally(plan.game), sprt and "undecided", False
    with (
        progress_bar(" v ".join(labels), progress) as bar,
        closing(plan.games_between(a, b)) as games,
    ):
        try:
            for played in games:
                # In a game for one, B's play of the same deal belongs to the same game.
                plays = [played, next(games)] if len(plan.game.players) == 1 else [played]
                tally.add(*plays)
                for complaint in filter(None, (each.complaint for each in plays)):
                    _log.warning("Game %d: %s", tally.games, complaint)
                bar(tally.games / plan.games, tally.__str__)
                if sprt and tally.is_round_over:
                    ratio = ratings.log_likelihood_ratio(tally.evidence(), size, *sprt)
                    if abs(ratio) >= ratings.SPRT_BOUND:
                        verdict = "elo1" if ratio > 0 else "elo0"
                        break
        except KeyboardInterrupt:
            interrupted = True
    return _summarise(plan, labels, tally, verdict, interrupted)


def _summarise(
    plan: Plan, labels: tuple[str, str], tally: Tally, verdict: str | None, interrupted: bool
) -> Match:
    def pace(agent: int) -> float | None:
        moves = tally.moves[agent]
        return float(1000 * tally.seconds[agent] / moves) if moves else None

    size, evidence = round_size(plan.game), tally.evidence()
    scores = tally.score, *ratings.estimate(evidence, size)[1:]
    has_elo = len(plan.game.players) > 1
    elo, elo_low, elo_high = (ratings.elo(each, size) if has_elo else None for each in scores)
    means, means_low, means_high = zip(*tally.mean_returns(), strict=True)
    wins, draws, losses = wins_draws_losses(tally.results)
    return Match(
        *labels,
        game=plan.game.name,
        seed=plan.terms.seed,
        games=tally.games,
        distinct_games=len(tally.distinct),
        wins=wins,
        draws=draws,
        losses=losses,
        seats=[
            Seat(player, *wins_draws_losses(results), mean_share(results))
            for player, results in zip(plan.game.players, tally.seats, strict=True)
        ],
        cut_off=tally.cut_off,
        score=scores[0],
        score_low=scores[1],
        score_high=scores[2],
        fair_share=1 / size,
        elo=elo,
        elo_low=elo_low,
        elo_high=elo_high,
        mean_returns=means,
        mean_returns_low=means_low,
        mean_returns_high=means_high,
        forfeits=(int(tally.forfeits[0]), int(tally.forfeits[1])),
        ms_per_move=(pace(0), pace(1)),
        sprt=verdict,
        interrupted=interrupted,
        _evidence=evidence,
        _has_returns=plan.game.has_returns,
    )


def _check_sprt(sprt: Sequence[float]) -> tuple[float, float]:
    if not isinstance(sprt, Sequence) or len(sprt) != 2:
        raise SettingError(f"sprt takes two Elo differences, not {quoted(sprt)}.")
    low, high = (checks.number("sprt", bound, -2000, 2000) for bound in sprt)
    if low >= high:
        raise SettingError(f"sprt's first Elo must be below its second, not {low:g} and {high:g}.")
    return low, high
