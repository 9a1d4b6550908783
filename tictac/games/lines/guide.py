"""A line game, explained to a player."""

from functools import cached_property

from tictac.core.guide import Lesson, Preview
from tictac.games.lines.rules import Lines
from tictac.games.shared.guide import NUMBERS, MarkGuide
from tictac.games.shared.marks import State

_FALLING = {
    "prompt": "{Mover} may drop a mark in any column that is not full.",
    "refusal": "That column is full. Choose another.",
    "falls": "A mark in column {column} falls to {cell}.",
}


class LinesGuide(MarkGuide):
    """The guide to any size, with or without gravity."""

    rules: Lines

    @property
    def title(self) -> str:
        rules = self.rules
        if (rules.rows, rules.columns, rules.k, rules.has_gravity) == (6, 7, 4, True):
            return "Connect Four"
        falling = ", falling" * rules.has_gravity
        return f"{NUMBERS[rules.k].title()} in a row, {rules.rows} by {rules.columns}{falling}"

    @property
    def lessons(self) -> tuple[Lesson, ...]:
        rules = self.rules
        corner = rules.move_count - rules.columns  # the bottom left
        along, beside = (1, -rules.columns) if rules.k <= rules.columns else (-rules.columns, 1)
        race = [corner + along * step + gap for step in range(rules.k) for gap in (0, beside)][:-1]
        middle = corner + rules.columns // 2
        if rules.has_gravity:
            first = "Take turns to choose a column. Your mark falls to its lowest empty cell."
        else:
            first = "Take turns to put your mark in an empty cell."
        second = (
            f"{NUMBERS[rules.k].title()} of your marks in a row win: across, down or diagonally. "
            "A full board with no such row is a draw."
        )
        examples = [middle, middle - rules.columns, middle + 1], race
        games = (" ".join(map(rules.move_name, moves)) for moves in examples)
        return tuple(map(Lesson, (first, second), games))

    @cached_property
    def sentences(self) -> dict[str, str]:
        return super().sentences | (_FALLING if self.rules.has_gravity else {})

    def redirect(self, state: State, cell: int) -> int:
        return (
            self.rules.landing(state, cell % self.rules.columns) if self.rules.has_gravity else cell
        )

    def preview(self, state: State, move: int, you: str) -> Preview | None:
        if not self.rules.has_gravity:
            return None
        cell = self.rules.move_name(move)
        return Preview(self.say("falls", state, you, cell=cell, column=cell[0]), [])
