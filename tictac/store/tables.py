"""A CSV table as people save it: any common separator, any capitals, and names of their own."""

import csv
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import chain
from typing import NamedTuple, TypeAlias

from tictac.errors import DataError

Lines: TypeAlias = Iterator[tuple[int, str]]
"""Lines of text with their numbers."""

DELIMITERS = ",;\t|"
_NAMES = {
    "position": ("position", "board", "state", "fen", "column"),
    "move": ("move", "best move", "action"),
    "share": ("share",),
}
"""What a header may call each column, in the singular or the plural. The first name found wins."""


class Header(NamedTuple):
    """A line that names a `position` column."""

    line: int
    delimiter: str
    names: list[str]

    @classmethod
    def read(cls, number: int, line: str) -> "Header | None":
        """The header that a line is, if it is one."""
        if not line.lstrip().startswith(("{", "[")):
            for delimiter in DELIMITERS:
                names = _names(split(line, delimiter))
                if not set(names).isdisjoint(_NAMES["position"]):
                    return cls(number, delimiter, names)
        return None

    def column(self, kind: str, path: object) -> int | None:
        """Where the `position`, `move` or `share` column is, if there is one."""
        for name in _NAMES[kind]:
            if self.names.count(name) > 1:
                raise DataError(
                    f"{path}, line {self.line}: the header has more than one {name} column."
                )
            if name in self.names:
                return self.names.index(name)
        return None

    def rows(
        self, lines: Lines, is_row: Callable[[Sequence[str]], bool], path: object
    ) -> Iterator[tuple[int, list[str]]]:
        """The fields of each row, with its line. `lines` begin with this header."""
        width = len(self.names)
        for number, fields in self._records(lines, is_row, path):
            if not "".join(fields).strip() or _names(fields) == self.names:
                continue
            if width == 1:  # no columns to tell apart, so the commas are the position's own
                fields = [self.delimiter.join(fields).rstrip(self.delimiter)]
            if "".join(fields[width:]).strip():
                raise DataError(
                    f"{path}, line {number}: it has {len(fields)} fields and the header has "
                    f"{width}. Put quotation marks around a field that holds {self.delimiter!r}."
                )
            yield number, [field.strip() for field in fields] + [""] * (width - len(fields))

    def _records(
        self, lines: Lines, is_row: Callable[[Sequence[str]], bool], path: object
    ) -> Iterator[tuple[int, list[str]]]:
        """Each CSV record. A field of several lines must not have run on over further rows."""
        texts = (line for _, line in lines)
        reader = csv.reader(texts, delimiter=self.delimiter, skipinitialspace=True)
        number = self.line
        with suppress(csv.Error):  # for a field that has grown too long
            for fields in reader:
                later_lines = chain.from_iterable(field.split("\n")[1:] for field in fields)
                if any(is_row(line.split(self.delimiter)) for line in later_lines):
                    break
                yield number, fields
                number = self.line + reader.line_num
            else:
                return
        raise DataError(f"{path}, line {number}: a quotation mark is never closed.")


def split(line: str, delimiter: str) -> list[str]:
    """The fields of one line."""
    fields = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
    return [field.strip() for field in fields]


def _names(fields: list[str]) -> list[str]:
    return [re.sub(r"[\s_-]+", " ", field).strip().lower().removesuffix("s") for field in fields]
