"""A user's file of positions: a table, a plain list, or recorded games.

A file with a header is read by that header, and a field that is not understood is never a move.
"""

import logging
import os
import re
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain, islice
from typing import NamedTuple

from tictac.core.game import Game
from tictac.core.rules import titled
from tictac.store.fields import Fields, tidy
from tictac.store.tables import UNCLOSED, Header, Lines, as_names, delimiters, split
from tictac.store.text_files import NOT_UTF_8, read_lines
from tictac.support.errors import DataError, TictacError, quoted

_TOP_LINES = 100
_MISPLACED = "the header has rows above it. Give the file one header, at its top."
_ONE_DOCUMENT = (
    "this is one JSON document. Recorded games are JSON Lines: each game on a line of its own, "
    "with no brackets around them."
)

_log = logging.getLogger(__name__)


class Row(NamedTuple):
    """One entry of a file."""

    line: int
    position: str
    """A position's text, which may be invalid, or the JSON of a recorded game."""
    move: str = ""
    share: str | None = None
    """None unless the table has such a column."""
    is_record: bool = False


def read_rows(path: str | os.PathLike[str], game: Game, with_moves: bool = False) -> Iterator[Row]:
    """Streams a file's entries. `with_moves` demands a table that has a `move` column too."""
    return _File(path, game).rows(with_moves)


class _File:
    """A file is a title, which may be missing, and then a table or a list."""

    def __init__(self, path: str | os.PathLike[str], game: Game) -> None:
        self._path, self._game, self._fields = path, game, Fields(game)
        lines = enumerate(read_lines(path), start=1)
        self._lines: Lines = ((n, "\n" if text.startswith("```") else text) for n, text in lines)

    def rows(self, with_moves: bool) -> Iterator[Row]:
        top, header = self._read_top()
        if header:
            for _, line in top[: header.line - 1]:
                is_row = self._is_row(header, split(line, header.delimiter))
                if is_row and tidy(line).lower() != "start":
                    raise self._error(header.line, _MISPLACED)
            return self._table(header, chain(top[header.line - 1 :], self._lines), with_moves)
        if with_moves:
            raise self._headerless(len(top) or 1, "the columns position and move")
        return self._list(chain(top, self._lines))

    def _read_top(self) -> tuple[list[tuple[int, str]], Header | None]:
        """The lines up to the first entry, and their last header, as a title may look like one."""
        top, header = [], None
        for number, line in islice(self._lines, _TOP_LINES):
            top.append((number, line))
            # A single word, such as `Start`, may be a title, so we read on. We do not on stdin,
            # whose writer may be waiting for the answer to that word.
            may_be_title = not header and self._path != "-" and tidy(line).isalnum()
            fields: list[str] = split(line, header.delimiter) if header else []
            if found := Header.read(number, line):
                header = header if header and header.names == found.names else found
            elif not may_be_title and any(map(self._fields.is_entry, [line, *fields])):
                break
        return top, header

    def _list(self, lines: Lines) -> Iterator[Row]:
        """The entries of a file in which no header names the position."""
        title = (0, "")
        for number, line in self._filled(lines):
            if re.match(r"\s*(\{\s*$|\[\s*(\{|$))", line):
                raise self._error(number, _ONE_DOCUMENT)
            if number > _TOP_LINES or not self._fields.is_title(line):
                break
            _log.info("%s, line %d: took %s for a title.", self._path, number, quoted(tidy(line)))
            title = number, line
        else:
            return iter(())
        lines = chain([(number, line)], lines)
        for delimiter in delimiters(line):
            names, fields = as_names(split(title[1], delimiter)), split(line, delimiter)
            if 1 < sum(map(bool, fields)) <= sum(map(bool, names)):  # the title is a header
                if not self._fields.cells(fields):
                    raise self._headerless(number, "the column position", line)
                return self._table(Header(title[0], delimiter, names), chain([title], lines))
        return (self._row(number, [line], line) for number, line in self._filled(lines))

    def _filled(self, lines: Lines) -> Lines:
        """The lines that are neither blank nor comments."""
        for number, line in lines:
            if self._fields.is_comment(line):
                continue
            if line.count('"') % 2 and split(line, ",")[-1].endswith("\n") and line[0] != "{":
                raise self._error(number, UNCLOSED)
            if tidy(line):
                yield number, line

    def _table(self, header: Header, lines: Lines, with_moves: bool = False) -> Iterator[Row]:
        kinds = ("position", "move", "share") if with_moves else ("position",)
        columns = {kind: at for kind in kinds if (at := header.column(kind)) is not None}
        for name in (header.names[at] for at in columns.values()):
            if header.names.count(name) > 1:
                raise self._error(header.line, f"the header has more than one {name} column.")
        if with_moves and "move" not in columns:
            raise self._error(header.line, "the header has no move column.")
        is_unproved = True  # all its fields so far are so short that they may be moves or counts
        for number, fields in header.rows(lines, partial(self._is_row, header), self._path):
            text = self._position(header, fields)
            if self._fields.is_comment(fields[0]) and not self._fields.is_entry(text):
                continue
            row = self._row(number, fields, text)
            is_unproved &= len(row.position) < 3
            for field in header.rivals(fields) if is_unproved else ():
                if len(field) >= 3 and self._fields.parse(field):
                    cause = f"{quoted(field)} may be the position too. Rename the wrong column."
                    raise self._error(number, cause)
            found = {kind: tidy(fields[at]) for kind, at in columns.items()}
            text = self._with_player(row, header, fields)
            yield Row(number, text, found.get("move", ""), found.get("share"), row.is_record)

    def _position(self, header: Header, fields: Sequence[str]) -> str:
        """The text of a row's position, from its one column or from a column for each cell."""
        if (at := header.column("position")) is not None:
            return fields[at] if at < len(fields) else ""
        named = dict(zip(header.names, fields, strict=False))
        cells = [named.get(name, "") for name in self._game.notation.names]
        others = header.column("player"), header.column("outcome")
        rest = [field for at, field in enumerate(fields) if at not in others]
        board = self._fields.cells(cells) or self._fields.cells(rest)
        if len(board.split()) > len(cells) and self._fields.parse(board[: 2 * len(cells) - 1]):
            raise self._error(header.line, "name the column beside the cells turn or outcome.")
        return board if self._fields.is_entry(board) else " ".join(fields)

    def _row(self, number: int, fields: Sequence[str], field: str) -> Row:
        """The entry in one of a line's fields."""
        text = self._fields.meant(field)
        position = self._fields.parse(text)
        if text.startswith("{") and not position:
            return Row(number, text, is_record=True)
        if len(fields) == 1 and self._fields.has_others(field):
            raise self._headerless(number, "the column position", field)
        if not (position and position.plies):  # the header `moves` would pass for the start
            if "\ufffd" in text:
                raise self._error(number, NOT_UTF_8)
            if any(Header.read(number, each) for each in ([field] if position else fields)):
                raise self._error(number, _MISPLACED)
        return Row(number, text)

    def _with_player(self, row: Row, header: Header, fields: Sequence[str]) -> str:
        """A row's position, with the player to move that its other fields name."""
        text, parse = row.position, self._fields.parse
        if not (position := parse(text)):
            return text
        at = header.column("player")
        player = "" if at is None else tidy(fields[at]).lower()
        if position.outcome or player == position.turn.lower():
            return text
        for other in (each for each in self._game.players if each != position.turn):
            turned = parse(f"{text} {other}")
            is_open = turned is not None and turned.plies == position.plies
            if player == other.lower() and is_open:
                return f"{text} {other}"
            if player == other.lower():
                mover = titled(position.turn)
                cause = f"its player is {titled(other)}, but {mover} is to move there."
                raise self._error(row.line, cause)
            if is_open and (player or other in map(str.lower, header.unknown(fields))):
                names = " or ".join(self._game.players)
                cause = f"either player may be to move. Write {names} in a column named turn."
                raise self._error(row.line, cause)
        return text

    def _is_row(self, header: Header, fields: Sequence[str]) -> bool:
        """Whether some fields would make a row under a header."""
        is_wide_enough = sum(map(bool, fields)) >= min(2, sum(map(bool, header.names)))
        return is_wide_enough and self._fields.is_entry(self._position(header, fields))

    def _headerless(self, number: int, columns: str, line: str = "") -> DataError:
        for later in islice(self._lines, _TOP_LINES):
            if Header.read(*later):
                return self._error(later[0], _MISPLACED)
        cause = f"needs a header row, above line {number}, that names {columns}."
        try:
            self._game.parse(tidy(line) or "start")
        except TictacError as error:
            return self._error(number, f"{error} A table {cause}")
        return DataError(f"{self._path} {cause}")

    def _error(self, number: int, cause: str) -> DataError:
        return DataError(f"{self._path}, line {number}: {cause}")
