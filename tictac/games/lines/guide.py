"""A line game, explained to a player."""

from tictac.core.guide import Lesson, Preview, who
from tictac.games.lines.rules import Lines, State
from tictac.games.shared.marks import MarkGuide

_NUMBERS = {3: "three", 4: "four", 5: "five", 6: "six"}


class LinesGuide(MarkGuide):
    """The guide to any size, with or without gravity."""

    rules: Lines

    @property
    def title(self) -> str:
        rules = self.rules
        if (rules.rows, rules.columns, rules.k, rules.has_gravity) == (6, 7, 4, True):
            return "Connect Four"
        falling = ", falling" * rules.has_gravity
        return f"{_NUMBERS[rules.k].title()} in a row, {rules.rows} by {rules.columns}{falling}"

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
            f"{_NUMBERS[rules.k].title()} of your marks in a row win: across, down or diagonally. "
            "A full board with no such row is a draw."
        )
        examples = [middle, middle - rules.columns, middle + 1], race
        games = (" ".join(map(rules.move_name, moves)) for moves in examples)
        return tuple(map(Lesson, (first, second), games))

    def ending(self, state: State, you: str) -> str:
        if state.outcome in ("x", "o"):
            return f"{who(state.outcome, you)} made {_NUMBERS[self.rules.k]} in a row."
        return f"The board is full, and nobody has {_NUMBERS[self.rules.k]} in a row."

    def prompt(self, state: State, last: int | None, you: str) -> str:
        if self.rules.has_gravity:
            return f"{who(state.turn, you)} may drop a mark in any column that is not full."
        return super().prompt(state, last, you)

    def refusal(self, state: State, move: int, you: str) -> str:
        if self.rules.has_gravity:
            return "That column is full. Choose another."
        return super().refusal(state, move, you)

    def redirect(self, state: State, cell: int) -> int:
        return (
            self.rules.landing(state, cell % self.rules.columns) if self.rules.has_gravity else cell
        )

    def preview(self, state: State, move: int, you: str) -> Preview | None:
        name = self.rules.move_name(move)
        return (
            Preview(f"A mark in column {name[0]} falls to {name}.", [])
            if self.rules.has_gravity
            else None
        )

    def winning_lines(self, state: State) -> list[tuple[int, int]]:
        if state.outcome not in ("x", "o"):
            return []
        lines = self.rules.lines_of(state.cells, state.outcome)
        return [(int(line[0]), int(line[-1])) for line in lines]
