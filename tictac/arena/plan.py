"""What a match and a tournament share: the agents, their terms, and the games between any two."""

import logging
import os
import random
from collections.abc import Container, Generator, Iterator, Sequence
from contextlib import closing, contextmanager, nullcontext
from dataclasses import dataclass, field, replace
from itertools import starmap

from tictac.agents.base import Agent
from tictac.agents.loading import AgentLike, load_all
from tictac.agents.spec import free_label
from tictac.arena.fingerprints import fingerprint
from tictac.arena.jobs import play_in_processes
from tictac.arena.openings import opening_plies, varied_openings
from tictac.arena.referee import Played, Referee, round_size
from tictac.arena.resuming import Earlier, read_earlier
from tictac.core.game import Game
from tictac.core.registry import GameLike
from tictac.store.record_files import RecordFile, claimed
from tictac.store.records import GameRecord, Terms
from tictac.support import checks
from tictac.support.errors import SettingError
from tictac.support.machine import MAX_JOBS

_log = logging.getLogger(__name__)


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
    """Each agent's fingerprint, if the games are recorded."""
    earlier: dict[tuple[str, str], Earlier]
    _deals: dict[tuple[int, int], Played] = field(default_factory=dict)
    """In a game for one, each agent's play of each deal, which a tournament uses again."""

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
        """Checks the options, loads the agents, fills in the defaults, and locks the record."""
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

    def games_between(self, a: int, b: int) -> Generator[Played, None, None]:
        """A match's games in their order. Those that are not known yet are played and recorded."""
        earlier = self.earlier.get((self.labels[a], self.labels[b]), Earlier())
        is_solo = len(self.game.players) == 1
        deals = [(agent, deal) for deal in range(self.games) for agent in (a, b)] if is_solo else []
        numbers, known = range(len(deals) or self.games), dict(earlier.proved)
        known |= {at: self._deals[deal] for at, deal in enumerate(deals) if deal in self._deals}
        with closing(self._play(a, b, numbers, known)) as new_games:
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

    def _play(
        self, a: int, b: int, numbers: range, done: Container[int]
    ) -> Generator[Played, None, None]:
        """Plays the games that are not `done`, in their order."""
        game, sources = self.game, [self.sources[a], self.sources[b]]
        terms = [self.labels[a], self.labels[b]], game, self.terms
        rounds = varied_openings(game, self.terms.openings, self.terms.seed, self.terms.fair)
        openings = (each for each in rounds for _ in range(round_size(game)))
        games = (each for each in zip(numbers, openings, strict=False) if each[0] not in done)
        if self.jobs > 1 and all(isinstance(source, str | os.PathLike) for source in sources):
            yield from play_in_processes(games, self.jobs, sources, *terms)
            return
        if self.jobs > 1:
            _log.warning("Playing one game at a time: other jobs can load only texts and paths.")
        with closing(Referee([self.agents[a], self.agents[b]], *terms)) as referee:
            yield from starmap(referee.play, games)
