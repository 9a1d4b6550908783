"""A match between two agents."""

import logging
import os
import random
from collections.abc import Container, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, nullcontext
from dataclasses import dataclass, field, replace
from itertools import starmap

import numpy as np

from tictac.agents.base import Agent
from tictac.agents.loading import AgentLike, load_all
from tictac.agents.spec import free_label
from tictac.arena import ratings
from tictac.arena.fingerprints import fingerprint
from tictac.arena.jobs import Referees
from tictac.arena.openings import opening_plies, varied_openings
from tictac.arena.referee import Played, Referee, round_size
from tictac.arena.resuming import Earlier, read_earlier
from tictac.arena.tally import Tally, mean_share, wins_draws_losses
from tictac.core.game import Game
from tictac.core.registry import GameLike
from tictac.core.rules import titled
from tictac.store.record_files import RecordFile, claimed
from tictac.store.records import GameRecord, Terms
from tictac.support import checks
from tictac.support.errors import SettingError, quoted
from tictac.support.machine import MAX_JOBS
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
    """Of the wins. Those who draw a game share it."""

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
    """With `score_low`, the 95% interval, as every `_low` and `_high` are."""
    fair_share: float
    """The score of an agent that is as strong as B: a third, if there are three seats."""
    elo: float | None
    """Infinite if one side took every point, and None in a game for one."""
    elo_low: float | None
    elo_high: float | None
    mean_returns: tuple[float, ...]
    """In the game's own units, for one seat."""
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
        return plan.play(0, 1, bounds, progress)


@dataclass(frozen=True)
class Plan:
    """Some agents, and the terms on which any two of them meet."""

    sources: Sequence[AgentLike]
    agents: Sequence[Agent]
    labels: Sequence[str]
    games: int
    terms: Terms
    jobs: int
    record: RecordFile | None
    fingerprints: Sequence[str]
    """The agents', if their games are recorded."""
    earlier: dict[tuple[str, str], Earlier]
    _deals: dict[tuple[int, int], Played] = field(default_factory=dict)
    """In a game for one, by agent and deal. An agent plays a deal once, whoever it meets."""

    @property
    def game(self) -> Game:
        """What they all play."""
        return self.agents[0].game

    @classmethod
    @contextmanager
    def settle(
        cls,
        sources: Sequence[AgentLike],
        games: int,
        game: GameLike | None,
        openings: int | None,
        seed: int | None,
        jobs: int,
        record: str | os.PathLike[str] | None,
        resume: bool,
    ) -> Iterator["Plan"]:
        """Checks the terms, loads the agents, fills in what was left open, and holds the record."""
        games = checks.whole_number("games", games, 1)
        jobs = min(checks.whole_number("jobs", jobs, 1, MAX_JOBS), games)
        seed = None if seed is None else checks.whole_number("seed", seed, 0)
        if resume and record is None:
            raise SettingError("resume needs the record file that holds the games so far.")
        agents = load_all(sources, game)
        rules, labels = agents[0].game, list[str]()
        for agent in agents:
            labels.append(free_label(agent.name, labels))
        bits = 53 if rules.has_chance else 31  # too many for an agent to find the rolls by trial
        terms = Terms(
            random.SystemRandom().getrandbits(bits) if seed is None else seed,
            opening_plies(agents, openings, games),
            fair=openings is None and rules.parts.is_solved,
        )
        with nullcontext() if record is None else claimed(record) as file:
            known = [fingerprint(agent, file.path) for agent in agents] if file else []
            old_terms, earlier = (
                read_earlier(file, rules, dict(zip(labels, known, strict=True)), seed, openings)
                if file and resume
                else (None, {})
            )
            yield cls(
                sources, agents, labels, games, old_terms or terms, jobs, file, known, earlier
            )

    def play(self, a: int, b: int, sprt: tuple[float, float] | None, progress: bool) -> Match:
        """Plays the match between two of the agents."""
        labels = self.labels[a], self.labels[b]
        tally, verdict, interrupted = Tally(self.game), sprt and "undecided", False
        size = round_size(self.game)
        with ExitStack() as stack:
            bar = stack.enter_context(progress_bar(" v ".join(labels), progress))
            try:
                games = self._all_games(a, b, stack)
                for plays in zip(*[games] * (size // len(self.game.players)), strict=True):
                    tally.add(*plays)
                    for complaint in filter(None, (played.complaint for played in plays)):
                        _log.warning("Game %d: %s", tally.games, complaint)
                    bar(tally.games / self.games, tally.__str__)
                    if sprt and tally.is_round_over:
                        ratio = ratings.log_likelihood_ratio(tally.evidence(), size, *sprt)
                        if abs(ratio) >= ratings.SPRT_BOUND:
                            verdict = "elo1" if ratio > 0 else "elo0"
                            break
            except KeyboardInterrupt:
                interrupted = True
        return self._summarise(labels, tally, verdict, interrupted)

    def _all_games(self, a: int, b: int, stack: ExitStack) -> Iterator[Played]:
        """A match's games in their order. Those that are not known yet are played and recorded."""
        earlier = self.earlier.get((self.labels[a], self.labels[b]), Earlier())
        is_solo = len(self.game.players) == 1
        numbers, known = range(self.games * (1 + is_solo)), dict(earlier.proved)
        deals = [(agent, deal) for deal in range(self.games * is_solo) for agent in (a, b)]
        known |= {at: self._deals[deal] for at, deal in enumerate(deals) if deal in self._deals}
        new_games = self._play_games(a, b, numbers, known, stack)
        for number in numbers:
            if not (played := known.get(number)):
                played = next(new_games)
                self._write(a, b, earlier.to_record(played.record))
            if is_solo:
                self._deals[deals[number]] = played
            yield played

    def _write(self, a: int, b: int, games: list[GameRecord]) -> None:
        if self.record:
            players = self.fingerprints[a], self.fingerprints[b]
            for game in games:
                self.record.append(replace(game, place=game.place._replace(fingerprints=players)))

    def _play_games(
        self, a: int, b: int, numbers: range, done: Container[int], stack: ExitStack
    ) -> Iterator[Played]:
        """The games that are not `done`, in their order. `stack` ends their processes."""
        game, sources = self.game, [self.sources[a], self.sources[b]]
        terms = [self.labels[a], self.labels[b]], game, self.terms
        rounds = varied_openings(game, self.terms.openings, self.terms.seed, self.terms.fair)
        openings = (each for each in rounds for _ in range(round_size(game)))
        games = (each for each in zip(numbers, openings, strict=False) if each[0] not in done)
        if self.jobs > 1:
            if all(isinstance(source, str | os.PathLike) for source in sources):
                referees = Referees(self.jobs, sources, *terms)
                return stack.enter_context(closing(referees)).play_all(games)
            _log.warning("Playing one game at a time: other jobs can load only texts and paths.")
        referee = Referee([self.agents[a], self.agents[b]], *terms)
        return starmap(stack.enter_context(closing(referee)).play, games)

    def _summarise(
        self, labels: tuple[str, str], tally: Tally, verdict: str | None, interrupted: bool
    ) -> Match:
        def pace(agent: int) -> float | None:
            moves = tally.moves[agent]
            return float(1000 * tally.seconds[agent] / moves) if moves else None

        size, evidence = round_size(self.game), tally.evidence()
        scores = tally.score, *ratings.estimate(evidence, size)[1:]
        has_elo = len(self.game.players) > 1
        elo, elo_low, elo_high = (ratings.elo(each, size) if has_elo else None for each in scores)
        means, means_low, means_high = zip(*tally.mean_returns(), strict=True)
        wins, draws, losses = wins_draws_losses(tally.results)
        return Match(
            *labels,
            game=self.game.name,
            seed=self.terms.seed,
            games=tally.games,
            distinct_games=len(tally.distinct),
            wins=wins,
            draws=draws,
            losses=losses,
            seats=[
                Seat(player, *wins_draws_losses(results), mean_share(results))
                for player, results in zip(self.game.players, tally.seats, strict=True)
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
            _has_returns=self.game.has_returns,
        )


def _check_sprt(sprt: Sequence[float]) -> tuple[float, float]:
    if not isinstance(sprt, Sequence) or len(sprt) != 2:
        raise SettingError(f"sprt takes two Elo differences, not {quoted(sprt)}.")
    low, high = (checks.number("sprt", bound, -2000, 2000) for bound in sprt)
    if low >= high:
        raise SettingError(f"sprt's first Elo must be below its second, not {low:g} and {high:g}.")
    return low, high
