"""A game of X and O marks, explained to a player."""

from functools import cached_property
from typing import Any

from tictac.core.guide import Guide, who, whom
from tictac.core.layout import Layout
from tictac.games.shared.marks import MarkRules, opponent, windows

NUMBERS = {3: "three", 4: "four", 5: "five", 6: "six"}


class MarkGuide(Guide):
    """The guide to any game of marks. An exported site gets its `sentences` and `lines`."""

    rules: MarkRules

    @cached_property
    def sentences(self) -> dict[str, str]:
        """Templates for `say`, by their occasion."""
        return {
            "prompt": "{Mover} may take any empty cell.",
            "refusal": "That cell is taken. Choose an empty one.",
            "won": f"{{Winner}} made {NUMBERS[self.rules.k]} in a row.",
            "drawn": f"The board is full, and nobody has {NUMBERS[self.rules.k]} in a row.",
        }

    @cached_property
    def lines(self) -> list[list[int]]:
        """The runs of cells that win the game for their `owner`."""
        return windows(self.rules.rows, self.rules.columns, self.rules.k).tolist()

    @cached_property
    def layout(self) -> Layout:
        names = list(map(self.rules.move_name, range(self.rules.move_count)))
        return Layout((self.rules.rows, self.rules.columns), names, self.groups())

    def groups(self) -> list[list[int]]:
        """The groups of the layout."""
        return [list(range(self.rules.move_count))]

    def owner(self, state: Any, cell: int) -> str | None:
        """The player for whom a cell counts in a line, if it counts for one."""
        return state.cells[cell].lower()

    def say(self, key: str, state: Any, you: str, **blanks: object) -> str:
        """Fills in one of the `sentences`, which may name roles such as `{Mover}` or `{other}`."""
        roles = {"mover": state.turn, "other": opponent(state.turn), "winner": state.outcome or ""}
        for role, player in roles.items():
            blanks |= {role.title(): who(player, you), role: whom(player, you)}
            blanks[f"{role}_plays"] = "you play" if player == you else f"{player.upper()} plays"
        return self.sentences[key].format_map(blanks)

    def ending(self, state: Any, you: str) -> str:
        return self.say("drawn" if state.outcome == "draw" else "won", state, you)

    def prompt(self, state: Any, last: int | None, you: str) -> str:
        return self.say("prompt", state, you)

    def refusal(self, state: Any, move: int, you: str) -> str:
        return self.say("refusal", state, you)

    def winning_lines(self, state: Any) -> list[tuple[int, int]]:
        return [
            (line[0], line[-1])
            for line in (self.lines if state.outcome in ("x", "o") else ())
            if all(self.owner(state, cell) == state.outcome for cell in line)
        ]
