"""Ultimate tic-tac-toe: nine small boards, where each move names the board of the next."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from operator import itemgetter
from typing import Self

import numpy as np

from tictac.errors import PositionError
from tictac.core.game import Game, Position, check_marks
from tictac.games.shared.grid import BOARD_NAMES, LINES, MOVE_AT, PLACE_OF, has_line, opponent, result
from tictac.games.ultimate.guide import UltimateGuide

_MOVES: list[list[int]] = MOVE_AT.tolist()
_PICK_BOARD = [itemgetter(*moves) for moves in _MOVES]
_BOARD_OF = np.array([board for board, _ in PLACE_OF])


@dataclass(frozen=True, repr=False)
class UltimatePosition(Position):
    """A position of `ut3` or `ut3-count`."""

    game: Ultimate
    forced_board: int | None
    """The small board to play in, as an index into `boards`; None for any, or when over."""

    @cached_property
    def boards(self) -> tuple[str | None, ...]:
        """The outcome of each small board in reading order: "x", "o", "draw" or None."""
        return tuple(result(_small_board(self.cells, board)) for board in range(9))

    @property
    def outcome(self) -> str | None:
        return _outcome(self.boards, self.game.counts_boards)

    def legal_moves(self) -> list[int]:
        if self.outcome:
            return []
        boards = range(9) if self.forced_board is None else [self.forced_board]
        moves = (move for board in boards if not self.boards[board] for move in _MOVES[board])
        return sorted(move for move in moves if self.cells[move] == ".")

    def _objection(self, move: int) -> str | None:
        board, _ = PLACE_OF[move]
        if self.forced_board not in (None, board):
            return f"{self.turn.upper()} must play in {self.game.describe(self.forced_board)}"
        if self.boards[board] and not self.outcome:
            return f"{self.game.describe(board)} is closed"
        return super()._objection(move)

    def _after(self, move: int, cells: str, history: tuple[int, ...] | None) -> Self:
        board, sent_to = PLACE_OF[move]
        boards = list(self.boards)
        boards[board] = result(_small_board(cells, board))
        is_free = boards[sent_to] or _outcome(tuple(boards), self.game.counts_boards)
        forced = None if is_free else sent_to
        after = type(self)(self.game, cells, opponent(self.turn), forced, history=history)
        vars(after)["boards"] = tuple(boards)  # spares it working out the other eight
        return after

    def __str__(self) -> str:
        return f"{super().__str__()} {'-' if self.forced_board is None else self.forced_board + 1}"


@dataclass(frozen=True, repr=False)
class Ultimate(Game):
    """Three small boards in a row win. X starts, and a won or full small board is closed."""

    counts_boards: bool
    """Whether a game with no line goes to whoever won more boards, or is drawn."""

    side = 9
    plane_count = 6
    opening_plies = 4
    temperatures = (0.25, 0.1, 0.03, 0.02)

    def start(self) -> UltimatePosition:
        return UltimatePosition(self, "." * 81, "x", None, history=())

    def guide(self) -> UltimateGuide:
        return UltimateGuide(self.counts_boards)

    def describe(self, board: int) -> str:
        """A small board in words, with its corners."""
        first, last = (self.move_name(_MOVES[board][cell]) for cell in (0, 8))
        return f"the {BOARD_NAMES[board]} board ({first} to {last})"

    def _planes(self, position: UltimatePosition) -> list[np.ndarray]:
        owners = np.array(position.boards, object)[_BOARD_OF]
        ends = (position.turn, opponent(position.turn), "draw")
        return super()._planes(position) + [owners == end for end in ends]

    def _set_up(self, cells: str, turn: str | None, board: str | None) -> UltimatePosition:
        if not cells.strip(".") and turn in (None, "x") and board in (None, "-"):
            return self.start()
        if turn is None or board is None:
            raise PositionError(
                "the player to move and the board to play in (1-9 or -) must follow"
            )
        check_marks(cells, turn)
        if (cells.count("X") == cells.count("O")) != (turn == "x"):
            raise PositionError("the marks say that O started, but X starts")
        position = UltimatePosition(self, cells, turn, None)
        for index in range(9):
            if all(has_line(_small_board(cells, index), mark) for mark in "XO"):
                raise PositionError(f"both players have a line in {self.describe(index)}")
        if _has_line(position.boards, turn):
            raise PositionError(f"{turn.upper()} is to move but has already won")
        if position.outcome:
            return position
        position = replace(position, forced_board=None if board == "-" else int(board) - 1)
        self._check_sent(position)
        return position

    def _check_sent(self, position: UltimatePosition) -> None:
        """Refuses a board to play in that no last move can have chosen."""
        sender = opponent(position.turn).upper()
        targets = {PLACE_OF[move][1] for move, cell in enumerate(position.cells) if cell == sender}
        board = position.forced_board
        if board is None:
            if not any(position.boards[target] for target in targets):
                raise PositionError(f"- allows any board, but no {sender} sends to a closed one")
        elif position.boards[board]:
            raise PositionError(f"{self.describe(board)} is named to play in, but is closed")
        elif board not in targets:
            raise PositionError(f"no {sender} is on a cell that sends to {self.describe(board)}")


def _small_board(cells: str, board: int) -> str:
    return "".join(_PICK_BOARD[board](cells))


def _has_line(boards: tuple[str | None, ...], player: str) -> bool:
    return any(boards[a] == boards[b] == boards[c] == player for a, b, c in LINES)


@lru_cache(maxsize=4096)
def _outcome(boards: tuple[str | None, ...], counts_boards: bool) -> str | None:
    for player in "xo":
        if _has_line(boards, player):
            return player
    if None in boards:
        return None
    lead = boards.count("x") - boards.count("o")
    if lead and counts_boards:
        return "x" if lead > 0 else "o"
    return "draw"
