"""The finished searches of a book, kept on disk so that a stopped study can go on."""

import json
import time
import zlib
from contextlib import suppress
from pathlib import Path

from tictac.core.game import Position
from tictac.support.errors import ModelError, first_line

Chances = dict[int, float]
"""The moves that continue a line, with the chance of each."""


class Notes:
    """A file with a checksummed row for each search. A damaged row is only searched again."""

    def __init__(self, path: Path) -> None:
        self.path, self._began = path, time.monotonic()
        self._found: dict[tuple[str, tuple[int, ...] | None], Chances] = {}
        self._earlier_seconds = 0.0
        with suppress(FileNotFoundError):
            for row in path.read_bytes().splitlines():
                text = row.partition(b" ")[2]
                if row == _signed(text):
                    seat, history, chances, self._earlier_seconds = json.loads(text)
                    self._found[seat, tuple(history)] = dict(chances)

    @property
    def seconds(self) -> float:
        """The time that the study has taken, over all of its sittings."""
        return round(self._earlier_seconds + time.monotonic() - self._began, 1)

    def recall(self, seat: str, position: Position) -> Chances | None:
        """What was found in this position of a seat's repertoire, if it has been searched."""
        return self._found.get((seat, position.history))

    def add(self, seat: str, position: Position, chances: Chances) -> None:
        """Saves a search, unless it is here already."""
        if self.recall(seat, position):
            return
        text = json.dumps([seat, position.history, list(chances.items()), self.seconds])
        try:
            with self.path.open("ab") as file:
                file.write(b"\n" + _signed(text.encode()))  # the last row may have been cut short
        except OSError as cause:
            raise ModelError(f"cannot write {self.path}: {first_line(cause)}.") from None


def _signed(text: bytes) -> bytes:
    return b"%08x %s" % (zlib.crc32(text + b"\n"), text)
