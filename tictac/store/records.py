"""Recorded games: one line of JSON each."""

import hashlib
import json
import random
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import accumulate
from typing import Any, NamedTuple, Self

from tictac.core import registry
from tictac.core.game import Game, Position, per_game
from tictac.core.rules import Rules
from tictac.store.formats import FORMAT, parse_versioned
from tictac.support.errors import DataError, MoveError, TictacError, quoted

_TEXTS = ("x", "o", "outcome", "termination")
_PROBED_PLIES = 3000


class Terms(NamedTuple):
    """What decides the games of a match, apart from its agents."""

    seed: int
    openings: int
    fair: bool
    """Whether the openings keep the game's value."""


class Place(NamedTuple):
    """Where a game stands in its match."""

    terms: Terms | None = None
    number: int = 0
    """From 0. A has the first seat in game 0, the next in game 1, and so on."""
    labels: tuple[str, ...] = ()
    """The labels of A and B."""
    fingerprints: tuple[str, ...] = ()
    """The fingerprints of A and B, which tell apart agents that have the same label."""

    @classmethod
    def of(cls, fields: dict[str, Any]) -> Self:
        """Reads the fields of a line."""
        place, terms, number = fields.get("match", {}), None, 0
        match place:
            case {"seed": int(seed), "openings": int(moves), "fair": bool(fair), "number": int()}:
                terms, number = Terms(seed, moves, fair), place["number"]
        labels = _texts(place, "labels")
        if len(labels) != 2:
            labels = tuple(str(fields.get(key, "")) for key in ("xo", "ox")[number % 2])
        return cls(terms, number, labels, _texts(place, "fingerprints"))


KEYS = (
    *("format", "game", "start", "moves", *_TEXTS, "seats", "returns", "rules"),
    *("match", *Terms._fields, *Place._fields[1:]),
)
"""The keys that a recorded game may have, in the order in which they are written."""


@dataclass(frozen=True)
class GameRecord:
    """A game that was played. Its `moves` include the rolls."""

    start: Position
    moves: tuple[int, ...]
    seats: tuple[str, ...]
    """Who had each seat. These are only labels: nothing loads them."""
    outcome: str
    termination: str
    """`normal`, `max_plies`, or `forfeit: ` and the reason."""
    returns: tuple[float, ...]
    place: Place

    def to_line(self) -> str:
        """The game as a line of JSON. Where X and O only win or lose, it has fewer keys."""
        game, (terms, number, labels, fingerprints) = self.start.game, self.place
        fields = {"format": FORMAT, "game": game.name, "start": str(self.start)}
        fields["moves"] = list(self._names())
        if len(self.seats) == 2:
            fields |= zip("xo", self.seats, strict=True)
        fields |= {"outcome": self.outcome, "termination": self.termination}
        place: dict[str, Any] = {"number": number}
        if not game.is_combinatorial or game.players != Rules.players:
            fields |= {"seats": self.seats, "returns": self.returns}
            place["labels"] = labels
        if digest := rules_digest(game):
            fields["rules"] = digest
        if terms:
            fields["match"] = terms._asdict() | place | {"fingerprints": fingerprints}
        return json.dumps(fields) + "\n"

    @classmethod
    def from_line(cls, line: str, game: Game | None = None) -> Self:
        """Reads what `to_line` wrote, and checks its moves. A user's `game` must be given."""
        fields = parse_versioned(line, "the recorded game", DataError)
        name = str(fields.get("game", "")).strip()
        if game and name and name != game.name and not _is_another_name(name, game):
            raise DataError(f"it is a game of {quoted(name)}, and the agent plays {game}.")
        if game and not has_rules_of(fields, game):
            raise _other_rules(game)
        try:
            if not (name and (game or registry.family_of(name))):
                raise DataError(f"{quoted(fields['game'])} is no built-in game.")
            if not isinstance(fields["moves"], list):
                raise DataError(f"its moves are {quoted(fields['moves'])}, not a list.")
            position = start = (game or registry.game(name)).parse(fields["start"])
            moves = []
            for move in fields["moves"]:
                moves.append(position.legal_move(move))
                position = position.after(moves[-1])
        except KeyError as missing:
            raise DataError(f"the recorded game has no {missing}.") from None
        except TictacError as error:
            raise DataError(f"the recorded game is damaged: {error}") from None
        x, o, outcome, end = (str(fields.get(key, "")) for key in _TEXTS)
        if "rules" in fields and end == "normal" and outcome != position.outcome:
            raise _other_rules(start.game)  # they differ where random games do not go
        returns = tuple(each) if type(each := fields.get("returns")) is list else position.returns
        seats = _texts(fields, "seats") or (x, o)
        return cls(start, tuple(moves), seats, outcome, end, returns, Place.of(fields))

    def positions(self) -> list[Position]:
        """The start, and the position after each move."""
        return list(accumulate(self.moves, Position.after, initial=self.start))

    def _names(self) -> Iterator[str | int]:
        """Each move's name where it is made, or its number if that name would not tell it apart."""
        position = self.start
        for move in self.moves:
            name, meaning = position.move_name(move), None
            with suppress(MoveError):
                meaning = position.game.notation.read_move(position.state, name)
            yield name if meaning == move else move
            position = position.after(move)


@per_game
def rules_digest(game: Game) -> str:
    """A digest that tells a user's rules from others of the same name, such as `Pig(goal=50)`.

    It covers the moves and results of seeded random games, and so survives a change to `planes` or
    to the board. Records hold it, so the way that it is computed may never change.
    """
    if game.text == game.name:
        return ""
    digest, rng, position = hashlib.sha256(), random.Random(0), game.start()
    for _ in range(_PROBED_PLIES):
        moves, numbers = position.legal_moves(), position.returns
        numbers += tuple((position.chances() or {}).values())
        seen = position.outcome or position.turn, moves, [round(997 * each) for each in numbers]
        digest.update(json.dumps(seen).encode())
        position = position.after(moves[int(rng.random() * len(moves))]) if moves else game.start()
    return digest.hexdigest()[:16]


def has_rules_of(fields: dict[str, Any], game: Game) -> bool:
    """Whether a recorded game was played by these rules. One that does not say is taken to be."""
    return "rules" not in fields or fields["rules"] == rules_digest(game)


def _other_rules(game: Game) -> DataError:
    return DataError(
        f"it is a game of {game} by other rules. Give those that it was played by, with the same "
        "parameters."
    )


def _texts(fields: object, key: str) -> tuple[str, ...]:
    values = fields.get(key) if isinstance(fields, dict) else None
    return tuple(map(str, values)) if isinstance(values, list) else ()


def _is_another_name(name: str, game: Game) -> bool:
    return name.lower() in (game.name.lower(), *game.parts.aliases)
