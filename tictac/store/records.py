"""Recorded games: one line of JSON each."""

import json
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Self

from tictac import checks
from tictac.core import registry
from tictac.core.game import Game, Position
from tictac.core.notation import MAX_BYTES
from tictac.errors import DataError, TictacError, first_line, quoted
from tictac.store.formats import FORMAT, parse_versioned

_LABELS = ("x", "o", "outcome", "termination")
_OPENING = b'{"format": '


class Terms(NamedTuple):
    """What fixes the games of a match, beside its agents."""

    seed: int
    openings: int
    fair: bool
    """Whether the openings keep the game's value."""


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

    def to_line(self) -> str:
        """The game as a line of a record file."""
        rules = self.start.game
        fields = {"format": FORMAT, "game": rules.name, "start": str(self.start)}
        fields |= {"moves": [rules.move_name(move) for move in self.moves]}
        fields |= {name: getattr(self, name) for name in _LABELS}
        if self.terms:
            fields["match"] = self.terms._asdict() | {"number": self.number}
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
                rules.parse(fields["start"]), moves, x, o, outcome, termination, *_place(fields)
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


def _place(fields: dict) -> tuple[Terms | None, int]:
    match fields.get("match"):
        case {"seed": int(seed), "openings": int(plies), "fair": bool(fair), "number": int(number)}:
            return Terms(seed, plies, fair), number
    return None, 0


def read_match_games(path: str | os.PathLike[str], game: Game) -> Iterator[GameRecord]:
    """The games of one game in a record file, which loses a last line that a kill has cut off."""
    path = checks.path("record", path)
    if not path.is_file():
        return
    with open(path, "r+b") as file:
        for number, line in enumerate(file, start=1):
            try:
                text = line.decode("utf-8-sig")
                is_wanted = text.strip() and json.loads(text)["game"] == game.name
            except (ValueError, KeyError, TypeError):
                if not _OPENING.startswith(line[: len(_OPENING)].rstrip(b"\n")):
                    raise DataError(f"{path}, line {number}, is no recorded game.") from None
                if not line.endswith(b"\n"):
                    file.truncate(file.tell() - len(line))
            else:
                yield from [GameRecord.from_line(text, game)] if is_wanted else []


def _is_another_name(name: str, game: Game) -> bool:
    return name.lower() in (game.name.lower(), *game.parts.aliases)


@contextmanager
def record_writer(path: str | os.PathLike[str] | None) -> Iterator[Callable[[GameRecord], None]]:
    """Yields a function that appends a game to a file at once; with no path, it does nothing."""
    if path is None:
        yield lambda _: None
        return

    path = checks.path("record", path)

    def append(text: str) -> None:
        try:
            with open(path, "a", encoding="utf-8") as file:
                file.write(text)
        except OSError as error:
            raise DataError(f"cannot write {path}: {first_line(error)}.") from None

    is_cut_off = False
    if path.is_file() and path.stat().st_size:
        _check_holds_games(path)
        with open(path, "rb") as file:
            file.seek(-1, os.SEEK_END)
            is_cut_off = file.read() != b"\n"
    append("\n" if is_cut_off else "")
    yield lambda record: append(record.to_line())


def _check_holds_games(path: Path) -> None:
    """Refuses a file that is not blank, unless it begins with a recorded game in UTF-8."""
    with open(path, encoding="utf-8-sig", errors="replace") as file:
        first = file.read(16 * MAX_BYTES).lstrip().partition("\n")[0]
    with suppress(ValueError, RecursionError, AttributeError):
        if not first or json.loads(first).keys() >= {"format", "game", "start", "moves"}:
            return
    raise DataError(f"{path} holds something other than recorded games in UTF-8.")
