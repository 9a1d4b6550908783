"""The rules of k in a row in plain Python. The kernel and the tensors are held to them."""

from collections.abc import Callable
from operator import itemgetter
from typing import Any

import numpy as np

from tictac.games.shared.marks import MarkRules, State, marked, opponent, windows
from tictac.support.errors import PositionError


class Lines(MarkRules):
    """`k` marks in a row win, and so do more. X starts. With gravity a mark falls."""

    def __init__(self, rows: int, columns: int, k: int, has_gravity: bool) -> None:
        name = f"lines,rows={rows},columns={columns},k={k}" + ",gravity=1" * has_gravity
        super().__init__(name, rows, columns)
        self.k, self.has_gravity, self.windows = k, has_gravity, windows(rows, columns, k)
        self._through = [self._rays(cell) for cell in range(self.move_count)]

    @property
    def images(self) -> np.ndarray:
        grid = np.arange(self.move_count).reshape(self.rows, self.columns)
        return (
            np.array([grid.ravel(), grid[:, ::-1].ravel()]) if self.has_gravity else super().images
        )

    def legal_moves(self, state: State) -> list[int]:
        if self.has_gravity:
            landings = (self.landing(state, column) for column in range(self.columns))
            return sorted(cell for cell in landings if state.cells[cell] == ".")
        return super().legal_moves(state)

    def landing(self, state: State, column: int) -> int:
        """The cell that a mark would fall into; the top one, if the column is full."""
        return max(state.cells[column :: self.columns].rfind("."), 0) * self.columns + column

    def play(self, state: State, move: int) -> State:
        cells = marked(state.cells, move, state.turn)
        has_won = state.turn.upper() * self.k in "".join(self._through[move](cells + " "))
        outcome = state.turn if has_won else None if "." in cells else "draw"
        return State(cells, opponent(state.turn), outcome)

    def lines_of(self, cells: str, player: str) -> np.ndarray:
        """The windows that a player has filled."""
        is_own = np.frombuffer(cells.encode(), np.uint8) == ord(player.upper())
        return self.windows[is_own[self.windows].all(axis=1)]

    def set_up(self, cells: str, turn: str | None, detail: str | None) -> State:
        turn = turn or ("o" if cells.count("X") > cells.count("O") else "x")
        self.check_counts(cells, turn)
        for cell in range(self.move_count - self.columns) if self.has_gravity else ():
            if cells[cell] != "." == cells[cell + self.columns]:
                raise PositionError(f"the mark on {self.move_name(cell)} has nothing under it")
        has_won, has_lost = (len(self.lines_of(cells, each)) for each in (turn, opponent(turn)))
        if has_won:
            both = "both players have a line"
            raise PositionError(
                both if has_lost else f"{turn.upper()} is to move but has already won"
            )
        return State(cells, turn, opponent(turn) if has_lost else None if "." in cells else "draw")

    def _rays(self, cell: int) -> Callable[[str], Any]:
        """A function that picks the four lines through a cell, with a gap after each line."""
        (row, column), picked = divmod(cell, self.columns), []
        for down, across in ((0, 1), (1, 0), (1, 1), (1, -1)):
            ray = (
                (row + down * step, column + across * step) for step in range(1 - self.k, self.k)
            )
            picked += [
                r * self.columns + c for r, c in ray if 0 <= r < self.rows and 0 <= c < self.columns
            ]
            picked.append(self.move_count)
        return itemgetter(*picked)
