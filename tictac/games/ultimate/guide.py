"""Ultimate tic-tac-toe, explained to a player."""

from functools import cached_property

import numpy as np

from tictac.core.guide import Lesson, Preview
from tictac.games.shared.grid import BOARD_NAMES, LINES, MOVE_AT, PLACE_OF
from tictac.games.shared.guide import MarkGuide
from tictac.games.ultimate.rules import State, Ultimate

_CENTRE = 4
_NO_LINE = "Every board is closed, and nobody has three in a row."
_SENTENCES = {
    "prompt": "{Mover} may start anywhere. The cell decides which board {other_plays} in next.",
    "sent": "{Other} took the {place} cell, so {mover_plays} in the {place} board.",
    "free": "{Other} took the {place} cell. That board is closed, so {mover_plays} anywhere.",
    "elsewhere": "{Mover} must play in the {place} board, because {other} took the {place} cell.",
    "closed": "That board is closed, because {winner} won it. Choose an open one.",
    "full": "That board is closed, because it is full. Choose an open one.",
    "sends": "{cell} sends {other} to the {place} board.",
    "frees": "{cell} lets {other} play in any open board.",
    "ends": "{cell} ends the game.",
    "won": "{Winner} won three boards in a row.",
    "drawn": _NO_LINE,
    **{f"place {board}": name for board, name in enumerate(BOARD_NAMES)},
}
_COUNTING = {
    "outnumbered": _NO_LINE + " {Winner} won more boards, {more} to {fewer}.",
    "drawn": _NO_LINE + " Each side won {more}.",
    "tally": "Boards: X {x}, O {o}",
}
_LESSONS = (
    Lesson(
        "The cell that you take sends your opponent to the matching small board. "
        "Here X took a top-right cell, so O plays in the top-right board.",
        "f4",
    ),
    Lesson(
        "Three marks in a row win a small board. "
        "A full board with no such row is drawn, and counts for nobody.",
        "e3 e8 f4 i3 g8 b5 f5 h5 f6",
    ),
    Lesson(
        "A won or full board is closed. If you are sent to one, play in any open board.",
        "e4 e2 e6 e8 e5",
    ),
    Lesson(
        "Three small boards in a row win the game.",
        "h2 f5 g6 c9 h7 e3 e8 d6 a8 a6 b8 d4 a3 c7 g1 b1 e2 f6 h8 e6 e9 d7 b2 f1 h3 d9 a7 c1 h1 f2 "
        "i6 g9 a9 i8 h6 e7 e1 f3 h9",
    ),
)
_GAME_WITH_NO_LINE = (
    "a7 b3 d8 a6 a9 c8 i4 g2 a4 c2 h5 f5 g6 a8 b4 f3 g8 c6 i7 i2 h3 d9 c7 h1 e3 f9 g7 b1 e1 f1 "
    "g1 c3 i8 e5 e6 f8 b7 d1 a2 b5 f4 h2 d4 a1 c1 f6 h8 e4 e2 d6 c4 d7 a3 f7 d5 b2"
)


class UltimateGuide(MarkGuide):
    """The guide to `ut3` and `ut3-count`."""

    rules: Ultimate

    @property
    def title(self) -> str:
        return "Ultimate, most boards wins" if self.rules.counts_boards else "Ultimate tic-tac-toe"

    @property
    def lessons(self) -> tuple[Lesson, ...]:
        result = (
            "whoever won more boards wins" if self.rules.counts_boards else "the game is a draw"
        )
        last = Lesson(f"If every board closes with no such row, {result}.", _GAME_WITH_NO_LINE)
        return (*_LESSONS, last)

    @cached_property
    def sentences(self) -> dict[str, str]:
        return super().sentences | _SENTENCES | (_COUNTING if self.rules.counts_boards else {})

    @cached_property
    def lines(self) -> list[list[int]]:
        return MOVE_AT[np.array(LINES), _CENTRE].tolist()

    def groups(self) -> list[list[int]]:
        return MOVE_AT.tolist()

    def owner(self, state: State, cell: int) -> str | None:
        return state.boards[PLACE_OF[cell][0]]

    def ending(self, state: State, you: str) -> str:
        fewer, more = sorted(map(state.boards.count, "xo"))
        key = "won" if self.winning_lines(state) else "outnumbered"
        key = "drawn" if state.outcome == "draw" else key
        return self.say(key, state, you, fewer=fewer, more=more)

    def prompt(self, state: State, last: int | None, you: str) -> str:
        if last is None:
            return super().prompt(state, last, you)
        key = "free" if state.forced_board is None else "sent"
        return self.say(key, state, you, place=BOARD_NAMES[PLACE_OF[last][1]])

    def refusal(self, state: State, move: int, you: str) -> str:
        if state.forced_board is not None and state.forced_board != PLACE_OF[move][0]:
            return self.say("elsewhere", state, you, place=BOARD_NAMES[state.forced_board])
        if end := self.owner(state, move):
            return self.say("full" if end == "draw" else "closed", state._replace(outcome=end), you)
        return super().refusal(state, move, you)

    def preview(self, state: State, move: int, you: str) -> Preview:
        after, cell = self.rules.play(state, move), self.rules.move_name(move)
        key = "ends" if after.outcome else "frees" if after.forced_board is None else "sends"
        text = self.say(key, state, you, cell=cell, place=BOARD_NAMES[PLACE_OF[move][1]])
        return Preview(text, [] if after.outcome else self.rules.legal_moves(after))

    def group_outcomes(self, state: State) -> list[str | None]:
        return list(state.boards)

    def tally(self, state: State) -> str | None:
        x, o = map(state.boards.count, "xo")
        return self.say("tally", state, "", x=x, o=o) if self.rules.counts_boards else None
