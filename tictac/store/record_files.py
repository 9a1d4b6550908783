"""A file of recorded games, which one match at a time reads and adds to."""

import json
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

from filelock import lock_descriptor, unlock_descriptor

from tictac.store.formats import FORMAT, MAX_JSON_BYTES, parse_versioned
from tictac.store.records import KEYS, GameRecord
from tictac.support import checks
from tictac.support.errors import DataError, first_line

_OPENING = f'{{"format": {FORMAT}, "game": "'.encode()
_TEXT = re.compile(rb'("(?:[^"\\]|\\.)*+"?)(:?)')


class RecordFile:
    """An open record file. Nothing in it changes until a game is appended."""

    def __init__(self, path: Path, file: IO[bytes]) -> None:
        self.path, self._file = path, file
        self._cut_off_at: int | None = None
        self._lacks_newline = False
        if path.is_file() and file.seek(0, os.SEEK_END):
            file.seek(-1, os.SEEK_END)
            self._lacks_newline = file.read(1) != b"\n"
            next(self.lines(), None)

    def lines(self) -> Iterator[tuple[str, dict[str, Any]]]:
        """Each game's line and fields. Any line that no match wrote is a `DataError`."""
        if not self.path.is_file():
            return
        with open(self._file.fileno(), "rb", closefd=False) as file:
            file.seek(0)
            has_games = False
            for number, line in enumerate(iter(lambda: file.readline(MAX_JSON_BYTES), b""), 1):
                content = line.removeprefix(b"\xef\xbb\xbf").strip()
                if len(line) == MAX_JSON_BYTES:
                    raise self._refusal(f"line {number} is far too long")
                is_ended = line.endswith(b"\n")
                if _is_game(content):
                    text, where = content.decode(), f"{self.path}, line {number},"
                    yield text, parse_versioned(text, where, DataError)
                    has_games = True
                elif content and not (_is_cut_off(content) and (has_games or not is_ended)):
                    encoding = json.detect_encoding(line).upper()
                    if number == 1 and not encoding.startswith("UTF-8"):
                        raise self._refusal(f"it is in {encoding[:6]}, and records are in UTF-8")
                    raise self._refusal(f"line {number} is no recorded game in UTF-8")
                elif content and not is_ended:
                    self._cut_off_at = file.tell() - len(line)

    def append(self, record: GameRecord) -> None:
        """Adds a game at once. It takes the place of a last line that was found to be cut off."""
        with _writing(self.path):
            if self._cut_off_at is not None:
                self._file.truncate(self._cut_off_at)
            elif self._lacks_newline:
                self._file.write(b"\n")
            self._cut_off_at, self._lacks_newline = None, False
            line = record.to_line().encode()
            while line:
                line = line[self._file.write(line) :]

    def _refusal(self, reason: str) -> DataError:
        return DataError(
            f"{self.path} holds something other than recorded games, so it was left alone: "
            f"{reason}."
        )


@contextmanager
def claimed(path: str | os.PathLike[str]) -> Iterator[RecordFile]:
    """Locks a file that is new, blank or a record. The lock also holds under its other names."""
    path = checks.path("record", path)
    is_stream = os.path.exists(path) and not os.path.isfile(path)
    with _writing(path):
        file = open(path, "ab" if is_stream else "a+b", buffering=0)  # noqa: SIM115
    with file:
        with suppress(OSError):  # some file systems have no locks
            if not is_stream and not lock_descriptor(file.fileno(), blocking=False):
                raise DataError(
                    f"another match is recording in {path}. Wait for it, or name another file."
                )
        try:
            yield RecordFile(path, file)
        finally:
            with suppress(OSError):  # a process that an agent has forked would keep the lock
                unlock_descriptor(file.fileno())


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise DataError(f"cannot write {path}: {first_line(error)}.") from None


def _is_game(line: bytes) -> bool:
    with suppress(ValueError, RecursionError, AttributeError):
        return json.loads(line.decode()).keys() >= {"format", "game", "start", "moves"}
    return False


def _is_cut_off(line: bytes) -> bool:
    """Whether a line is the beginning of a recorded game, whose writing was cut off.

    Such a line is overwritten, so the test is strict: it must have our keys in our order, no more
    brackets than a game has, and a brace that is still open.
    """
    keys = [json.dumps(key).encode() for key in KEYS]
    found = [text for text, colon in _TEXT.findall(line) if colon]
    outside = _TEXT.sub(b"", line)
    return (
        _OPENING.startswith(line[: len(_OPENING)])
        and line.isascii()
        and found == [key for key in keys if key in found or key in keys[:4]][: len(found)]
        and outside.count(b"[") <= 5
        and outside.count(b"}") < outside.count(b"{") <= 2
    )
