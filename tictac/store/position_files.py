"""A user's file of positions: a plain list, a table with a `position` column, or recorded games."""

import logging
import os
import re
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import chain, groupby
from typing import NamedTuple

from tictac.core.game import Game
from tictac.errors import DataError, TictacError, quoted
from tictac.store.tables import DELIMITERS, Header, Lines, split
from tictac.store.text_files import read_lines

_MAX_TITLE_LINES = 50
_COMMENT = re.compile(r"\s*#(?![A-Z/0]+[?!])")  # but `#NAME?` is what a spreadsheet left of a row
_WORD = re.compile(r"(?!moves|start)\b(?![xob]+\b)[^\W\d_]{3,}\b", re.IGNORECASE)
"""A word that no position holds, not even a mistyped one."""

_log = logging.getLogger(__name__)


class Row(NamedTuple):
    """One entry of a file."""

    line: int
    position: str
    """A position's text, or the JSON of a recorded game."""
    move: str = ""
    share: str | None = None
    """None unless the table has such a column."""

    @property
    def is_record(self) -> bool:
        """Whether it is a recorded game."""
        return self.position.startswith("{")


def read_rows(path: str | os.PathLike[str], game: Game, with_moves: bool = False) -> Iterator[Row]:
    """Streams a file's entries. `with_moves` demands a table that has a `move` column too."""
    return _File(path, game).rows(with_moves)


class _File:
    """A file is a title, which may be missing, and then a table or a list."""

    def __init__(self, path: str | os.PathLike[str], game: Game) -> None:
        self._path, self._game = path, game
        lines = enumerate(read_lines(path), start=1)
        self._lines: Lines = ((n, "\n" if text.startswith("```") else text) for n, text in lines)

    def rows(self, with_moves: bool) -> Iterator[Row]:
        top, header = self._read_top()
        if header:
            self._check_title(top[: header.line - 1], header)
            yield from self._table(header, chain(top[header.line - 1 :], self._lines), with_moves)
        elif with_moves:
            raise self._headerless(top[-1][0] if top else 1, "the columns position and move")
        else:
            yield from self._list(chain(top, self._lines))

    def _read_top(self) -> tuple[list[tuple[int, str]], Header | None]:
        """The lines up to the first entry, and the last header among them: titles can mislead."""
        top, header = [], None
        for number, line in self._lines:
            top.append((number, line))
            header = Header.read(number, line) or header
            fields = split(line, header.delimiter) if header else []
            # One word, such as `Start`, may be a title. A pipe's writer may be awaiting an answer.
            may_be_title = not header and self._path != "-" and _tidy(line).isalnum()
            if not may_be_title and any(map(self._entry, [line, *fields])):
                break
            if len(top) > _MAX_TITLE_LINES:
                break
        return top, header

    def _check_title(self, title: list[tuple[int, str]], header: Header) -> None:
        """Refuses rows above the header."""
        rows = [n for n, line in title if self._is_row(split(line, header.delimiter), header)]
        filled = [_tidy(line).lower() for _, line in title if _tidy(line)]
        is_set_apart = len(filled) == 1 and (filled == ["start"] or not _tidy(title[-1][1]))
        if rows and not (len(header.names) == 1 and is_set_apart):
            raise self._misplaced(header)

    def _table(self, header: Header, lines: Lines, with_moves: bool) -> Iterator[Row]:
        kinds = ("position", "move", "share") if with_moves else ("position",)
        columns = {kind: header.column(kind, self._path) for kind in kinds}
        if with_moves and columns["move"] is None:
            raise DataError(f"{self._path}, line {header.line}: the header has no move column.")
        for number, fields in header.rows(lines, lambda row: self._is_row(row, header), self._path):
            found = {kind: _tidy(fields[at]) for kind, at in columns.items() if at is not None}
            if not (_COMMENT.match(fields[0]) and not self._entry(found["position"])):
                yield Row(number, **found)

    def _list(self, lines: Lines) -> Iterator[Row]:
        in_title = True
        for number, line in lines:
            text = _tidy(line)
            if not text or _COMMENT.match(text):
                continue
            if in_title and (text == "{" or re.match(r"\[\s*(\{|$)", text)):
                raise DataError(
                    f"{self._path}, line {number}: this is one JSON document. Recorded games are "
                    "JSON Lines: each game on a line of its own, with no brackets around them."
                )
            if entry := self._entry(line):
                text = entry
            elif header := Header.read(number, line):
                raise self._misplaced(header)
            elif in_title and any(self._is_headerless_row(line, each) for each in DELIMITERS):
                raise self._headerless(number, "the column position")
            elif in_title and number <= _MAX_TITLE_LINES and self._is_title(text):
                _log.info("%s, line %d: skipped the title %s.", self._path, number, quoted(text))
                continue
            in_title = False
            yield Row(number, text)

    def _entry(self, line: str) -> str | None:
        """The position or the record on a line. A position may have a column for each cell."""
        text = _tidy(line)
        if text.startswith("{") or self._parses(text):
            return text
        for delimiter in DELIMITERS:
            for is_cell, run in groupby(split(line, delimiter), _is_cell):
                cells = list(run)
                if is_cell and len(cells) > 1 and self._parses(" ".join(cells)):
                    return " ".join(cells)
        return None

    def _parses(self, text: str) -> bool:
        try:
            self._game.parse(text)
        except TictacError:
            return False
        return True

    def _is_title(self, text: str) -> bool:
        """Whether a line that is no entry has words, or the names of columns."""
        return bool(_WORD.search(text)) or _is_cell_header(text)

    def _is_row(self, fields: Sequence[str], header: Header) -> bool:
        """Whether some fields would make a row under a header."""
        at = header.column("position", self._path) or 0
        is_wide_enough = sum(map(bool, fields)) >= min(2, sum(map(bool, header.names)))
        return is_wide_enough and at < len(fields) and bool(self._entry(fields[at]))

    def _is_headerless_row(self, line: str, delimiter: str) -> bool:
        """Whether a line is a whole position beside other fields, and no list of moves."""
        fields = [_tidy(field) for field in split(line, delimiter)]
        return len(fields) > 1 and any(len(each) > 5 and self._parses(each) for each in fields)

    def _headerless(self, number: int, columns: str) -> DataError:
        for later in self._lines:
            if header := Header.read(*later):
                return self._misplaced(header)
        return DataError(
            f"{self._path} needs a header row, above line {number}, that names {columns}."
        )

    def _misplaced(self, header: Header) -> DataError:
        return DataError(
            f"{self._path}, line {header.line}: the header has rows above it, as if it had been "
            "sorted with them. Move it to the top."
        )


def _is_cell(field: str) -> bool:
    return len(field) == 1 and not field.isdecimal()


def _is_cell_header(text: str) -> bool:
    """Whether a line names many columns, each by a name of its own, such as `TL,TM,TR...`."""
    names = re.split(f"[{DELIMITERS}]", text)
    return len(set(names)) == len(names) > 8


def _tidy(field: str) -> str:
    """A field as it was meant, before AutoCorrect or a spreadsheet had their way with it."""
    text = field.strip()
    if text.startswith("{"):
        return text.rstrip(",")
    text = unicodedata.normalize("NFKC", text).rstrip(",;\t ")  # which spells out an ellipsis
    text = text.strip("\"'\u2018\u2019\u201c\u201d ")
    return re.sub(r"\A([0-9]+)\.0+\Z", r"\1", text)  # digits that were saved as a number
