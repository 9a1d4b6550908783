"""Ultimate tic-tac-toe as text. The small board to play in follows the player."""

import re
from collections.abc import Sequence

from tictac.core.drawing import draw_board
from tictac.games.shared.grid import BOARD_NAMES, MOVE_AT, PLACE_OF
from tictac.games.shared.notation import PLAYABLE, TO_PLAY, MarkNotation
from tictac.games.ultimate.rules import State, Ultimate
from tictac.support.errors import MoveError, PositionError

_BOARD_SIGNS = {"x": "X", "o": "O", "draw": "=", None: "."}


class UltimateNotation(MarkNotation):
    """A drawing stars the cells to play in, and shows the big board at its side."""

    rules: Ultimate
    details, detail_name = "1-9-", "the board (1-9 or -)"

    @property
    def group_sizes(self) -> list[int]:
        return [1, 3, 9, 81]

    def write(self, state: State, history: Sequence[int] | None) -> str:
        board = "-" if state.forced_board is None else state.forced_board + 1
        return f"{super().write(state, history)} {board}"

    def caption(self, state: State) -> str:
        board = state.forced_board
        where = "any open board" if board is None else self.rules.describe(board)
        return f"{state.turn.upper()} to play in {where}."

    def draw(self, state: State, history: Sequence[int] | None) -> list[str]:
        cells = list(state.cells)
        for move in [] if state.outcome else self.rules.legal_moves(state):
            cells[move] = PLAYABLE
        lines = draw_board(self.guide.layout, cells, (history or ())[-1:])
        signs = [_BOARD_SIGNS[board] for board in state.boards]
        lines[1] += "   boards"
        for row in range(3):
            lines[2 + row] += "   " + " ".join(signs[3 * row : 3 * row + 3])
        return lines

    def read_drawing(self, text: str) -> str:
        fields = super().read_drawing(text)
        if not TO_PLAY.search(text):
            if PLAYABLE in text:
                raise PositionError(
                    "the line under the board, which says where to play, is missing"
                )
            return f"{fields} {'o' if fields.count('X') > fields.count('O') else 'x'} -"
        named = re.search(f"to play in the ({'|'.join(BOARD_NAMES)}) board", text)
        return f"{fields} {BOARD_NAMES.index(named[1]) + 1 if named else '-'}"

    def objection(self, state: State, move: int) -> str:
        board, forced = PLACE_OF[move][0], state.forced_board
        if forced is not None and forced != board:
            return f"{state.turn.upper()} must play in {self.rules.describe(forced)}"
        if state.boards[board]:
            return f"{self.rules.describe(board)} is closed"
        return super().objection(state, move)

    def typed_move(self, state: State, text: str) -> int:
        if not (numbers := re.fullmatch(r"(?:([1-9])[- ] *)?([1-9])", text)):
            return self.move_index(text)
        board = int(numbers[1]) - 1 if numbers[1] else state.forced_board
        if board is None:
            raise MoveError(
                f"You may play in any open board, so give the board too, as in 5-{text}."
            )
        return int(MOVE_AT[board, int(numbers[2]) - 1])

    def typing_help(self) -> str:
        return (
            f"{super().typing_help()}\n"
            "Or give the board and the cell, 1 to 9 in reading order (5-1); or only the cell,\n"
            "when the board is forced. Play on a *. Your cell sends your opponent to that board."
        )
