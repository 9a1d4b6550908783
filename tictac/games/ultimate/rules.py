"""The rules of ultimate tic-tac-toe in plain Python. Every faster form is held to them."""

from functools import lru_cache
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from tictac.games.shared.grid import BOARD_NAMES, MOVE_AT, PLACE_OF, has_line, result
from tictac.games.shared.marks import MarkRules, marked, opponent
from tictac.support.errors import PositionError

_MOVES: list[list[int]] = MOVE_AT.tolist()
_PICK_BOARD = [itemgetter(*moves) for moves in _MOVES]
_BOARD_OF = np.array([board for board, _ in PLACE_OF])

Boards = tuple[str | None, ...]


class State(NamedTuple):
    """A position of `ut3` or `ut3-count`."""

    cells: str
    turn: str
    outcome: str | None
    boards: Boards
    """The outcome of each small board in reading order: "x", "o", "draw" or None."""
    forced_board: int | None
    """The small board to play in, as an index into `boards`; None for any, or when over."""


class Ultimate(MarkRules):
    """Three small boards in a row win. X starts, and a won or full small board is closed.

    If `counts_boards`, a game with no such row goes to whoever won more boards.
    """

    def __init__(self, name: str, counts_boards: bool) -> None:
        super().__init__(name, rows=9, columns=9)
        self.counts_boards = counts_boards

    def legal_moves(self, state: State) -> list[int]:
        boards = range(9) if state.forced_board is None else [state.forced_board]
        moves = (move for board in boards if not state.boards[board] for move in _MOVES[board])
        return sorted(move for move in moves if state.cells[move] == ".")

    def play(self, state: State, move: int) -> State:
        board, sent_to = PLACE_OF[move]
        cells, boards, outcome = marked(state.cells, move, state.turn), state.boards, None
        if end := result(_small_board(cells, board)):
            boards = (*boards[:board], end, *boards[board + 1 :])
            outcome = _outcome(boards, self.counts_boards)
        forced = None if outcome or boards[sent_to] else sent_to
        return State(cells, opponent(state.turn), outcome, boards, forced)

    def planes(self, state: State) -> np.ndarray:
        """The usual three, and then the boards that I won, that they won, and that are drawn."""
        return np.concatenate([super().planes(state), _board_planes(state.boards, state.turn)], 2)

    def describe(self, board: int) -> str:
        """A small board in words, with its corners."""
        first, last = (self.move_name(_MOVES[board][cell]) for cell in (0, 8))
        return f"the {BOARD_NAMES[board]} board ({first} to {last})"

    def set_up(self, cells: str, turn: str | None, detail: str | None) -> State:
        if not cells.strip(".") and turn in (None, "x") and detail in (None, "-"):
            return State(cells, "x", None, (None,) * 9, None)
        if turn is None or detail is None:
            raise PositionError(
                "the player to move and the board to play in (1-9 or -) must follow"
            )
        self.check_counts(cells, turn)
        for index in range(9):
            if all(has_line(_small_board(cells, index), mark) for mark in "XO"):
                raise PositionError(f"both players have a line in {self.describe(index)}")
        boards = tuple(result(_small_board(cells, board)) for board in range(9))
        if has_line(boards, turn):
            raise PositionError(f"{turn.upper()} is to move but has already won")
        if outcome := _outcome(boards, self.counts_boards):
            return State(cells, turn, outcome, boards, None)
        state = State(cells, turn, None, boards, None if detail == "-" else int(detail) - 1)
        self._check_sent(state)
        return state

    def _check_sent(self, state: State) -> None:
        """Refuses a board to play in that no last move can have chosen."""
        sender, board = opponent(state.turn).upper(), state.forced_board
        targets = {PLACE_OF[move][1] for move, cell in enumerate(state.cells) if cell == sender}
        if board is None:
            if not any(state.boards[target] for target in targets):
                raise PositionError(f"- allows any board, but no {sender} sends to a closed one")
        elif state.boards[board]:
            raise PositionError(f"{self.describe(board)} is named to play in, but is closed")
        elif board not in targets:
            raise PositionError(f"no {sender} is on a cell that sends to {self.describe(board)}")


def _small_board(cells: str, board: int) -> str:
    return "".join(_PICK_BOARD[board](cells))


@lru_cache(maxsize=4096)
def _outcome(boards: Boards, counts_boards: bool) -> str | None:
    for player in "xo":
        if has_line(boards, player):
            return player
    if None in boards:
        return None
    lead = boards.count("x") - boards.count("o")
    if lead and counts_boards:
        return "x" if lead > 0 else "o"
    return "draw"


@lru_cache(maxsize=1024)
def _board_planes(boards: Boards, turn: str) -> np.ndarray:
    ends = [[board == end for end in (turn, opponent(turn), "draw")] for board in boards]
    return np.array(ends, np.float32)[_BOARD_OF].reshape(9, 9, 3)
