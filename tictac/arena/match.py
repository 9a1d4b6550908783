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
from tictac.arena.referee import Played, Referee
from tictac.arena.resuming import Earlier, read_earlier
from tictac.arena.tally import Tally
from tictac.core.registry import GameLike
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

    def __str__(self) -> str:
        return f"{self.player.upper()} won {self.wins}, drew {self.draws} and lost {self.losses}"


@dataclass(frozen=True)
class Match:
    """The result of a match, for A. Where there are two figures, they are A's and B's.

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
    """Each seat's `player`, `wins`, `draws` and `losses`. They show whom the game favours."""
    cut_off: int
    """The draws that the game's `max_plies` made."""
    score: float
    """The share of the points, from 0 to 1."""
    elo: float
    """Infinite if one side took every point."""
    elo_low: float
    elo_high: float
    """With `elo_low`, the 95% interval, which rests on the distinct games."""
    forfeits: tuple[int, int]
    ms_per_move: tuple[float | None, float | None]
    sprt: str | None
    """`elo0`, `elo1` or `undecided`, if a sequential test was asked for."""
    interrupted: bool
    _evidence: np.ndarray = field(repr=False, compare=False)

    def __str__(self) -> str:
        low, high = (ratings.expected_score(bound) for bound in (self.elo_low, self.elo_high))
        drawn = f"{self.draws} drawn" + (
            f" ({self.cut_off} cut off at max_plies)" * bool(self.cut_off)
        )
        return (
            f"{self.a} against {self.b}: {self.wins} won, {drawn}, {self.losses} lost\n"
            f"score {self.score:.1%} ({low:.1%} to {high:.1%}), "
            f"Elo {self.elo:+.0f} ({self.elo_low:+.0f} to {self.elo_high:+.0f}), at 95% confidence"
            f"\nby seat: {'; '.join(map(str, self.seats))}"
        )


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
    """Plays games in pairs: the same `openings` random moves twice, with the seats swapped.

    `sprt=(elo0, elo1)` stops as soon as the games favour one of the two differences. `record`
    names a file that each game is appended to, and `resume` goes on from the games in it that
    these very agents played. Ctrl-C ends the match with the games so far. `jobs` games are played
    at once, if both agents are given as texts or paths.

    >>> tictac.match("minimax", "random", games=20, seed=0).losses
    0
    """
    bounds = None if sprt is None else _check_sprt(sprt)
    with Plan.settle([a, b], games, game, openings, seed, jobs, record, resume) as plan:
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
        terms = Terms(
            random.SystemRandom().getrandbits(31) if seed is None else seed,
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
        tally, verdict, interrupted = Tally(), sprt and "undecided", False
        with ExitStack() as stack:
            bar = stack.enter_context(progress_bar(" v ".join(labels), progress))
            try:
                earlier = self.earlier.get(labels, Earlier())
                new_games = self._play_games(a, b, earlier.proved, stack)
                for number in range(self.games):
                    if not (played := earlier.proved.get(number)):
                        played = next(new_games)
                        self._write(a, b, earlier.to_record(played.record))
                    tally.add(played)
                    if played.complaint:
                        _log.warning("Game %d: %s", tally.games, played.complaint)
                    bar(tally.games / self.games, tally.__str__)
                    if sprt and tally.games % 2 == 0:
                        ratio = ratings.log_likelihood_ratio(tally.evidence(), *sprt)
                        if abs(ratio) >= ratings.SPRT_BOUND:
                            verdict = "elo1" if ratio > 0 else "elo0"
                            break
            except KeyboardInterrupt:
                interrupted = True
        return self._summarise(labels, tally, verdict, interrupted)

    def _write(self, a: int, b: int, games: list[GameRecord]) -> None:
        if self.record:
            players = self.fingerprints[a], self.fingerprints[b]
            for game in games:
                self.record.append(replace(game, fingerprints=players))

    def _play_games(
        self, a: int, b: int, done: Container[int], stack: ExitStack
    ) -> Iterator[Played]:
        """The games that are not `done`, in their order. `stack` ends their processes."""
        game, sources = self.agents[a].game, [self.sources[a], self.sources[b]]
        terms = [self.labels[a], self.labels[b]], game, self.terms
        openings = varied_openings(game, self.terms.openings, self.terms.seed, self.terms.fair)
        numbered = zip(range(self.games), (each for each in openings for _ in "xo"), strict=False)
        games = (each for each in numbered if each[0] not in done)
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

        def seat(player: str) -> Seat:
            wins, draws = tally.outcomes[player], tally.outcomes["draw"]
            return Seat(player, wins, draws, tally.games - wins - draws)

        _, low, high = ratings.estimate(tally.evidence())
        return Match(
            *labels,
            game=self.agents[0].game.name,
            seed=self.terms.seed,
            games=tally.games,
            distinct_games=len(tally.distinct),
            wins=tally.results[1],
            draws=tally.results[0.5],
            losses=tally.results[0],
            seats=list(map(seat, "xo")),
            cut_off=tally.cut_off,
            score=tally.score,
            elo=ratings.elo(tally.score) if tally.games else tally.score,
            elo_low=ratings.elo(low),
            elo_high=ratings.elo(high),
            forfeits=(int(tally.forfeits[0]), int(tally.forfeits[1])),
            ms_per_move=(pace(0), pace(1)),
            sprt=verdict,
            interrupted=interrupted,
            _evidence=tally.evidence(),
        )


def _check_sprt(sprt: Sequence[float]) -> tuple[float, float]:
    if not isinstance(sprt, Sequence) or len(sprt) != 2:
        raise SettingError(f"sprt takes two Elo differences, not {quoted(sprt)}.")
    low, high = (checks.number("sprt", bound, -2000, 2000) for bound in sprt)
    if low >= high:
        raise SettingError(f"sprt's first Elo must be below its second, not {low:g} and {high:g}.")
    return low, high
