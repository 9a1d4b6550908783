"""Recorded games: one line of JSON each."""

import json
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

from tictac.core import registry
from tictac.core.game import Game, Position
from tictac.store.formats import FORMAT, parse_versioned
from tictac.support.errors import DataError, TictacError, quoted

_LABELS = ("x", "o", "outcome", "termination")


class Terms(NamedTuple):
    """What fixes the games of a match, beside its agents."""

    seed: int
    openings: int
    fair: bool
    """Whether the openings keep the game's value."""


KEYS = (
    "format",
    "game",
    "start",
    "moves",
    *_LABELS,
    "match",
    *Terms._fields,
    "number",
    "fingerprints",
)
"""Those of a match's line, in the order in which they are written."""


@dataclass(frozen=True)
class GameRecord:
    """A game that was played. `x` and `o` are only labels: nothing loads them."""

    start: Position
    moves: tuple[int, ...]
    x: str
    o: str
    outcome: str
    termination: str
    """`normal`, `max_plies`, or `forfeit: ` and the reason."""
    terms: Terms | None = None
    number: int = 0
    """Its place in its match, from 0. A is X in the even ones."""
    fingerprints: tuple[str, ...] = ()
    """Those of A and B, which say who played where a label cannot."""

    def to_line(self) -> str:
        """The game as a line of a record file."""
        rules = self.start.game
        fields = {"format": FORMAT, "game": rules.name, "start": str(self.start)}
        fields |= {"moves": [rules.move_name(move) for move in self.moves]}
        fields |= {name: getattr(self, name) for name in _LABELS}
        if self.terms:
            place = {"number": self.number, "fingerprints": self.fingerprints}
            fields["match"] = self.terms._asdict() | place
        return json.dumps(fields) + "\n"

    @classmethod
    def from_line(cls, line: str, game: Game | None = None) -> Self:
        """Reads what `to_line` wrote, and checks its moves. A user's `game` must be given."""
        fields = parse_versioned(line, "the recorded game", DataError)
        name = str(fields.get("game", "")).strip()
        if game and name and name != game.name and not _is_another_name(name, game):
            raise DataError(f"it is a game of {quoted(name)}, and the agent plays {game}.")
        try:
            if not (name and (game or registry.family_of(name))):
                raise DataError(f"{quoted(fields['game'])} is no built-in game.")
            rules = game or registry.game(name)
            if not isinstance(fields["moves"], list):
                raise DataError(f"its moves are {quoted(fields['moves'])}, not a list.")
            x, o, outcome, termination = (str(fields.get(key, "")) for key in _LABELS)
            moves = tuple(map(rules.move_index, fields["moves"]))
            record = cls(
                rules.parse(fields["start"]), moves, x, o, outcome, termination, *place_of(fields)
            )
            record.positions()
        except KeyError as missing:
            raise DataError(f"the recorded game has no {missing}.") from None
        except TictacError as error:
            raise DataError(f"the recorded game is damaged: {error}") from None
        return record

    def positions(self) -> list[Position]:
        """The start, and the position after each move."""
        positions = [self.start]
        for move in self.moves:
            positions.append(positions[-1].play(move))
        return positions


def place_of(fields: dict[str, Any]) -> tuple[Terms | None, int, tuple[str, ...]]:
    """The `terms`, `number` and `fingerprints` in the fields of a line."""
    match place := fields.get("match", {}):
        case {"seed": int(seed), "openings": int(plies), "fair": bool(fair), "number": int(number)}:
            known = place.get("fingerprints")
            return Terms(seed, plies, fair), number, tuple(known if type(known) is list else ())
    return None, 0, ()


def _is_another_name(name: str, game: Game) -> bool:
    return name.lower() in (game.name.lower(), *game.parts.aliases)
