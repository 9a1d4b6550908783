"""Ultimate tic-tac-toe, explained to a player."""

from tictac.core.guide import Lesson, Preview, who, whom
from tictac.core.rules import opponent
from tictac.games.shared.grid import BOARD_NAMES, MOVE_AT, PLACE_OF, complete_lines
from tictac.games.shared.marks import MarkGuide
from tictac.games.ultimate.rules import State, Ultimate

_CENTRE = 4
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

    def groups(self) -> list[list[int]]:
        return MOVE_AT.tolist()

    def ending(self, state: State, you: str) -> str:
        if state.outcome and self.winning_lines(state):
            return f"{who(state.outcome, you)} won three boards in a row."
        no_line = "Every board is closed, and nobody has three in a row."
        if not self.rules.counts_boards:
            return no_line
        fewer, more = sorted(map(state.boards.count, "xo"))
        if state.outcome in ("x", "o"):
            return f"{no_line} {who(state.outcome, you)} won more boards, {more} to {fewer}."
        return f"{no_line} Each side won {more}."

    def prompt(self, state: State, last: int | None, you: str) -> str:
        if last is None:
            return (
                f"{who(state.turn, you)} may start anywhere. "
                f"The cell decides which board {_plays(opponent(state.turn), you)} in next."
            )
        place = BOARD_NAMES[PLACE_OF[last][1]]
        took = f"{who(opponent(state.turn), you)} took the {place} cell"
        if state.forced_board is None:
            return f"{took}. That board is closed, so {_plays(state.turn, you)} anywhere."
        return f"{took}, so {_plays(state.turn, you)} in the {place} board."

    def refusal(self, state: State, move: int, you: str) -> str:
        board, forced = PLACE_OF[move][0], state.forced_board
        if forced is not None and forced != board:
            place, sender = BOARD_NAMES[forced], whom(opponent(state.turn), you)
            must = f"{who(state.turn, you)} must play in the {place} board"
            return f"{must}, because {sender} took the {place} cell."
        if owner := state.boards[board]:
            reason = "it is full" if owner == "draw" else f"{whom(owner, you)} won it"
            return f"That board is closed, because {reason}. Choose an open one."
        return super().refusal(state, move, you)

    def preview(self, state: State, move: int, you: str) -> Preview:
        after, name = self.rules.play(state, move), self.rules.move_name(move)
        if after.outcome:
            return Preview(f"{name} ends the game.", [])
        if after.forced_board is None:
            effect = f"lets {whom(after.turn, you)} play in any open board"
        else:
            effect = f"sends {whom(after.turn, you)} to the {BOARD_NAMES[after.forced_board]} board"
        return Preview(f"{name} {effect}.", self.rules.legal_moves(after))

    def winning_lines(self, state: State) -> list[tuple[int, int]]:
        centres = [group[_CENTRE] for group in self.layout.groups]
        lines = complete_lines(state.boards, ("x", "o"))
        return [(centres[first], centres[last]) for first, _, last in lines]

    def group_outcomes(self, state: State) -> list[str | None]:
        return list(state.boards)

    def tally(self, state: State) -> str | None:
        if not self.rules.counts_boards:
            return None
        return f"Boards: X {state.boards.count('x')}, O {state.boards.count('o')}"


def _plays(player: str, you: str) -> str:
    return "you play" if player == you else f"{player.upper()} plays"
