"""Going on with a match or a tournament, from the games that its record file holds."""

import logging
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import combinations, permutations
from typing import TypeVar

from tictac.agents.spec import free_label, shown
from tictac.arena.referee import Played
from tictac.core.game import Game
from tictac.store.record_files import RecordFile
from tictac.store.records import GameRecord, Place, Terms, has_rules_of
from tictac.support.errors import DataError

T = TypeVar("T")
_log = logging.getLogger(__name__)


@dataclass
class Earlier:
    """The recorded games between two labels, by their number."""

    proved: dict[int, Played] = field(default_factory=dict)
    """The games whose fingerprints show that today's agents played them. They are not replayed."""
    unproved: dict[int, GameRecord | None] = field(default_factory=dict)
    """The other games, which are replayed. None stands for one that today's rules do not allow."""
    _repeated: list[GameRecord] = field(default_factory=list)

    def to_record(self, game: GameRecord) -> list[GameRecord]:
        """The games to append to the file, now that `game` has been played.

        While the games repeat the unproved ones, nothing is appended. Once one differs, the old
        ones must have been another player's, so all of today's are appended.
        """
        if game.place.number not in self.unproved:
            return [game]
        self._repeated.append(game)
        old = self.unproved[game.place.number]
        if old and (old.start, old.moves, old.outcome) == (game.start, game.moves, game.outcome):
            return []
        _log.warning(
            "Game %d went another way than in the record, so the match is played anew.",
            game.place.number + 1,
        )
        self.unproved.clear()
        return self._repeated


def pairings(agents: Sequence[T], game: Game) -> Iterator[tuple[T, T]]:
    """Each pair of A and B. With more than two seats, their parts differ, so both orders play."""
    return (permutations if len(game.players) > 2 else combinations)(agents, 2)


def read_earlier(
    file: RecordFile,
    game: Game,
    players: dict[str, str],
    seed: int | None,
    openings: int | None,
) -> tuple[Terms | None, dict[tuple[str, str], Earlier]]:
    """The latest match between some `players`, with this `seed` and `openings` if they are given.

    `players` has the fingerprint for each label. The games are by the labels of A and B.
    """
    meetings = set(pairings(list(players), game))
    found: dict[Terms, dict[tuple[str, str], Earlier]] = defaultdict(lambda: defaultdict(Earlier))
    latest, other = None, None
    for line, (terms, number, (a, b), fingerprints) in _games_in(file, game):
        fits = terms and seed in (None, terms.seed) and openings in (None, terms.openings)
        if not (terms and fits and (a, b) in meetings):
            how = f"seed {terms.seed} and openings {terms.openings}" if terms else "no seed"
            other = f"{a} against {b}, recorded with {how}"
            continue
        latest, earlier = terms, found[terms][a, b]
        if fingerprints == (players[a], players[b]) and all(fingerprints):
            earlier.proved[number] = Played.recorded(GameRecord.from_line(line, game))
        else:
            earlier.unproved[number] = None
            with suppress(DataError):
                earlier.unproved[number] = GameRecord.from_line(line, game)
    if not latest:
        if other:
            raise DataError(f"cannot resume: {file.path} holds other games, such as {other}.")
        return None, {}
    for (a, b), earlier in found[latest].items():
        if earlier.unproved.keys() - earlier.proved.keys():
            _log.warning(
                "The record does not show that %s and %s, and the files that they name, are the "
                "same as then. So their games are played again.",
                *(a, b),
            )
    return latest, found[latest]


def _games_in(file: RecordFile, game: Game) -> Iterator[tuple[str, Place]]:
    """Each line that records this game, with its place in its match.

    Records without fingerprints are from releases that showed more of a command. Their labels are
    changed to those that the same agents have today.
    """
    renamed: dict[Terms | None, dict[str, str]] = defaultdict(dict)
    for line, fields in file.lines():
        if fields["game"] != game.name or not has_rules_of(fields, game):
            continue
        place = Place.of(fields)
        today = renamed[place.terms]
        for label in place.labels:
            name = re.sub(r"#\d+\Z", "", label)
            if place.fingerprints:
                today[label] = label
            elif label not in today:
                is_same = shown(name) == name and label not in today.values()
                today[label] = label if is_same else free_label(shown(name), today.values())
        yield line, place._replace(labels=tuple(map(today.__getitem__, place.labels)))
