"""Reading a CSV or Markdown table, with any common separator and common names for its columns."""

import csv
import re
from collections.abc import Callable, Iterator, Sequence
from itertools import chain
from typing import Any, NamedTuple, TypeAlias

from tictac.core.notation import MAX_BYTES
from tictac.support.errors import DataError

Lines: TypeAlias = Iterator[tuple[int, str]]
"""Lines of text with their numbers."""

DELIMITERS = ",;\t|"
UNCLOSED = "a quotation mark is never closed, or its row is longer than 64 KB."
_POSITIONS, _MOVE_LISTS = ("position", "board", "state", "fen"), ("moves", "columns")
_NAMES = {
    "position": _POSITIONS + _MOVE_LISTS,
    "player": ("to move", "to play", "side to move", "turn", "mover", "player", "side"),
    "move": ("move", "moves", "best move", "action"),
    "share": ("share",),
    "outcome": ("outcome", "winner", "result"),
}
"""What a header may call each kind of column. The first name found wins."""


class Header(NamedTuple):
    """A line that names the columns."""

    line: int
    delimiter: str
    names: list[str]

    @classmethod
    def read(cls, number: int, line: str) -> "Header | None":
        """The header that a line is, if it names a position column."""
        if not line.lstrip().startswith(("{", "[")):
            for delimiter in DELIMITERS:
                names = as_names(split(line, delimiter))
                if not set(names).isdisjoint(_NAMES["position"]):
                    return cls(number, delimiter, names)
        return None

    def column(self, kind: str) -> int | None:
        """Where the column of one of the kinds in `_NAMES` is, if there is one."""
        taken = None if kind == "position" else self.column("position")
        places = (self.names.index(name) for name in _NAMES[kind] if name in self.names)
        return next((at for at in places if at != taken), None)

    def unknown(self, fields: Sequence[str]) -> list[str]:
        """The fields of a row that the header gives no meaning."""
        known = set(map(self.column, _NAMES)) if self.column("position") is not None else None
        return [field for at, field in enumerate(fields) if known and at not in known]

    def rivals(self, fields: Sequence[str]) -> list[str]:
        """The fields of a row that may as well be meant as its position."""
        named = [each for name, each in zip(self.names, fields, strict=True) if name in _POSITIONS]
        return named or self.unknown(fields)

    def rows(
        self, lines: Lines, is_row: Callable[[Sequence[str]], bool], path: object
    ) -> Iterator[tuple[int, list[str]]]:
        """The fields of each row, with its line. `lines` begin with this header."""
        width = len(self.names)
        for number, fields in self._records(lines, path):
            later_lines = chain.from_iterable(field.split("\n")[1:] for field in fields)
            if any(is_row(line.split(self.delimiter)) for line in later_lines):
                raise DataError(f"{path}, line {number}: {UNCLOSED}")
            is_rule = (number, self.delimiter) == (self.line + 1, "|")  # as Markdown has
            if not "".join(fields).strip("-: " if is_rule else None):
                continue
            if number == self.line or as_names(fields) == self.names:  # joined files repeat it
                continue
            if width == 1:  # no columns to tell apart, so the commas are the position's own
                fields = [self.delimiter.join(fields).rstrip(self.delimiter)]
            if "".join(fields[width:]).strip():
                raise DataError(
                    f"{path}, line {number}: it has {len(fields)} fields and the header has "
                    f"{width}. Put quotation marks around a field that holds {self.delimiter!r}."
                )
            yield number, [field.strip() for field in (fields + [""] * width)[:width]]

    def _records(self, lines: Lines, path: object) -> Iterator[tuple[int, list[str]]]:
        """Each CSV record, which may have several lines, and the number of its first."""
        numbers: list[int] = []

        def texts() -> Iterator[str]:
            size = 0
            for number, line in lines:
                size = len(line) + (size if numbers else 0)
                numbers.append(number)
                if size > MAX_BYTES + 1:
                    raise DataError(f"{path}, line {numbers[0]}: {UNCLOSED}")
                yield line

        for fields in csv.reader(texts(), delimiter=self.delimiter, skipinitialspace=True):
            yield numbers[0], fields
            numbers.clear()


def delimiters(line: str) -> str:
    """The separators that a line without a header may have. Between numbers, a space may be one."""
    return DELIMITERS + " " * bool(re.fullmatch(r"[-+0-9.\s]*", line))


def split(line: str, delimiter: str) -> list[str]:
    """The fields of one line. The last keeps the line's end if its quotation mark is open."""
    line = re.sub(r"\n(?!\Z)", " ", line)  # a quoted field may have several lines
    fields = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
    return [field.strip(" \t") for field in fields]


def as_names(fields: Sequence[str]) -> list[str]:
    """Fields as the names of columns: in lower case, unadorned, and mostly in the singular."""
    names = (re.sub(r"[\s_*`:'-]+", " ", field).strip().lower() for field in fields)
    return [name if name in _MOVE_LISTS else name.removesuffix("s") for name in names]


def inert(value: Any) -> Any:
    """A field to write. A text that a spreadsheet would run as a formula gets an apostrophe."""
    is_formula = isinstance(value, str) and re.match(r"(?!-[0-9.]+\Z)[-=+@\t\r]", value)
    return f"'{value}" if is_formula else value
