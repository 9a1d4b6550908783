"""A line game as text. With gravity a column is a move too, as a letter or as a digit."""

import re
from contextlib import suppress
from string import ascii_lowercase

from tictac.core.notation import Setup
from tictac.games.lines.rules import Lines
from tictac.games.shared.marks import State
from tictac.games.shared.notation import SEPARATOR, MarkNotation
from tictac.support.errors import MoveError, PositionError, quoted


class LinesNotation(MarkNotation):
    """`4453` is a game, as Connect Four players write it, with the columns counted from 1."""

    rules: Lines

    def read(self, text: str) -> Setup:
        words = re.split(f"(?:{SEPARATOR}|;)+", text.lower().strip("[] \n"))
        if cause := self._other_format(words):
            raise PositionError(cause)
        return super().read(text)

    def begins_moves(self, words: list[str]) -> bool:
        is_columns = self.rules.has_gravity and all(
            re.fullmatch(r"[-+]?[0-9]+|([0-9]+\.+)?([a-z][0-9]*)?", word.lower()) for word in words
        )
        return is_columns or super().begins_moves(words)

    def move_names(self, words: list[str]) -> list[str]:
        names, count = super().move_names(words), self.rules.columns
        numbers = [name for name in names if name.isdecimal()]
        if not (self.rules.has_gravity and numbers):
            return names
        if len(names) == 1:
            if len(names[0]) == 2 and 10 <= int(names[0]) <= count:
                raise PositionError("it may be one column or two; write a column's letter")
            return list(names[0])
        if any(len(name) > len(str(count)) for name in numbers) or len(numbers) < len(names):
            raise PositionError(
                "a number in it may be a score, as in Pascal Pons's test sets, and not a move; "
                "give the moves alone, and write them all in one way"
            )
        return names

    def read_move(self, state: State, text: str) -> int:
        word, count = text.strip().lower(), self.rules.columns
        for names in (list(ascii_lowercase[:count]), [str(column + 1) for column in range(count)]):
            if self.rules.has_gravity and word in names:
                return self.rules.landing(state, names.index(word))
        if self.rules.has_gravity and not re.fullmatch("[a-z][0-9]+", word):
            raise MoveError(
                f"{quoted(text)} is no column: they are a to {ascii_lowercase[count - 1]}, "
                f"or 1 to {count}."
            )
        return self.move_index(text)

    def objection(self, state: State, move: int) -> str:
        if not self.rules.has_gravity:
            return super().objection(state, move)
        landing = self.rules.landing(state, move % self.rules.columns)
        column = self.names[landing][0]
        if state.cells[landing] != ".":
            return f"column {column} is full"
        return f"a mark in column {column} falls to {self.names[landing]}"

    def typing_help(self) -> str:
        if not self.rules.has_gravity:
            return super().typing_help()
        return "A move is a column, as its letter or its number from 1. Your mark falls down it."

    def _other_format(self, words: list[str]) -> str | None:
        """Names a form in which others publish these games, if some words are in one."""
        rules, text = self.rules, " ".join(words)
        if re.match(rf"((-1|[012])(\.0)? ?){{{rules.move_count}}}", text):
            return (
                "its cells are digits, as in Kaggle's ConnectX; write a dot for an empty cell, "
                "X for the first player and O for the second"
            )
        if not rules.has_gravity and re.fullmatch("piskvorky .*|[0-9]+ [0-9]+ [0-9]+", text):
            return (
                "it looks like a line of Gomocup's .psq format, which tictac does not read; "
                "write each game on one line, with h8 for 8,8"
            )
        if rules.has_gravity and re.match(rf"([xob] ){{{rules.move_count}}}", f"{text} "):
            cells = "".join(words[: rules.move_count]).upper().replace("B", ".")
            by_rows = "".join(cells[row :: rules.rows] for row in reversed(range(rules.rows)))
            with suppress(PositionError):
                if rules.set_up(by_rows, None, None).cells != cells:
                    return (
                        "its cells seem to go column by column from the bottom, as in the UCI "
                        "Connect-4 set; write them row by row from the top, with a dot for each b"
                    )
        return None
