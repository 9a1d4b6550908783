"""What a line or a field of a user's file is to one game: a position, a comment or a title."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from itertools import chain, groupby

from tictac.core.game import Game, Position
from tictac.store.tables import DELIMITERS, delimiters, split
from tictac.support.errors import TictacError

_COMMENT = re.compile(r"\s*#(?![A-Z/0]+[?!])")  # a spreadsheet's `#NAME?` is a row, not a comment
_WORD = re.compile(r"(?i)\b(?!start|[xob]+\b)([^\W\d_]{3,}|[^\W\d_xo]{2})\b|\ufffd{3}")
"""A word that no position holds, not even a mistyped one."""


class Fields:
    """Tries a text as a position first, since moves may look like comments, quotes or numbers."""

    def __init__(self, game: Game) -> None:
        self._game, self._cell_count = game, len(game.start().cells)
        self._has_hash_moves = any(name.startswith("#") for name in game.notation.names)
        self.parse = lru_cache(maxsize=16)(self._parse)
        """The position that a text is, if it is one."""

    def _parse(self, text: str) -> Position | None:
        try:
            return self._game.parse(text) if text.strip(", ") else None
        except TictacError:
            return None

    def meant(self, field: str) -> str:
        """The position's text in a field, less any apostrophe, quotes or separators around it."""
        text = field.strip()
        boards = (self.cells(split(text, each)) for each in DELIMITERS)
        readings = chain([text, text.removeprefix("'"), tidy(text)], boards)
        return next(filter(self.parse, readings), tidy(text))

    def cells(self, fields: Sequence[str]) -> str:
        """The board that some of a row's fields spell with a cell each, or nothing."""
        runs = groupby(fields, lambda field: len(field) == 1 and not field.isdecimal())
        boards = (list(run) for is_cell, run in runs if is_cell)
        return next((" ".join(each) for each in boards if len(each) >= self._cell_count > 0), "")

    def is_entry(self, field: str) -> bool:
        """Whether it is a position or a recorded game."""
        return field.lstrip().startswith("{") or bool(self.parse(self.meant(field)))

    def is_comment(self, text: str) -> bool:
        """Whether a text is a comment. In a game whose moves begin with `#`, that needs a space."""
        may_be_moves = self._has_hash_moves and (text.strip()[1:2].strip() or self.is_entry(text))
        return bool(_COMMENT.match(text)) and not may_be_moves

    def is_title(self, line: str) -> bool:
        """Whether a line is prose or the names of columns, and not a row with a fault."""
        words = re.split(rf"[\s{DELIMITERS}]+", tidy(line))
        if self.is_entry(line) or self.has_others(line) or self.cells(words):
            return False
        names_cells = len(set(words)) == len(words) >= self._cell_count > 0 and " " not in line
        moves = [bool((position := self.parse(word)) and position.plies) for word in words]
        is_mostly_moves = moves[0] and 2 * sum(moves) >= len(moves)
        return names_cells or bool(_WORD.search(line) and not is_mostly_moves)

    def has_others(self, line: str) -> bool:
        """Whether a line has a board or several moves in one field, and more in another."""
        for fields in (list(filter(None, split(line, each))) for each in delimiters(line)):
            parts = filter(None, map(self.parse, set(fields) if len(fields) > 1 else ()))
            if plies := {part.plies for part in parts if part.plies > 1 or part.history is None}:
                whole = self.parse(self.meant(line))
                return not whole or whole.plies not in {*plies, len(fields)}
        return False


def tidy(field: str) -> str:
    """A field without the spaces, quotes and `.0` that AutoCorrect or a spreadsheet may add."""
    text = field.strip()
    if text.startswith("{"):
        return text.rstrip(",")
    text = unicodedata.normalize("NFKC", text).rstrip(",;\t ")  # which spells out an ellipsis
    text = text.strip("\"'`\u2018\u2019\u201c\u201d ")
    return re.sub(r"\A([0-9]+)\.0+\Z", r"\1", text)  # digits that were saved as a number
