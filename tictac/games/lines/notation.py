"""A line game as text. With gravity a column is a move too, as a letter or as a digit."""

import re
from string import ascii_lowercase

from tictac.errors import MoveError, quoted
from tictac.games.lines.rules import Lines, State
from tictac.games.shared.notation import MarkNotation


class LinesNotation(MarkNotation):
    """`4453` is a game, as Connect Four players write it, with the columns counted from 1."""

    rules: Lines

    def begins_moves(self, words: list[str]) -> bool:
        is_columns = self.rules.has_gravity and all(
            re.fullmatch(r"[0-9]+|([0-9]+\.+)?([a-z][0-9]*)?", word.lower()) for word in words
        )
        return is_columns or super().begins_moves(words)

    def move_names(self, words: list[str]) -> list[str]:
        names = super().move_names(words)
        if self.rules.has_gravity and (len(names) == 1 or self.rules.columns <= 9):
            return [each for name in names for each in (name if name.isdecimal() else [name])]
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
