"""Rules for a game in which X and O take turns to mark the cells of a grid."""

from abc import abstractmethod
from functools import cache
from string import ascii_lowercase
from typing import Any, NamedTuple

import numpy as np

from tictac.core.rules import Rules
from tictac.support.errors import PositionError


class State(NamedTuple):
    """A position in which the board says everything."""

    cells: str
    """An X, an O or a dot for each cell, in reading order."""
    turn: str
    outcome: str | None


class MarkRules(Rules):
    """Rules whose state is a `State`, or another named tuple that has its fields.

    A move is a cell. The first three planes are my marks, their marks and the legal moves.
    """

    k = 3
    """The length of a winning line."""
    x_starts = True
    """Whether every game begins with X."""

    def __init__(self, name: str, rows: int, columns: int) -> None:
        self.name, self.rows, self.columns = name, rows, columns
        self.move_count = self.max_plies = rows * columns

    @abstractmethod
    def set_up(self, cells: str, turn: str | None, detail: str | None) -> Any:
        """The state with these written fields; a `PositionError` if it cannot arise."""

    @property
    def images(self) -> np.ndarray:
        """The symmetries, `[symmetries, cells]`: `cells[row]` is one image of `cells`."""
        return symmetries(self.rows, self.columns)

    def start(self) -> Any:
        return self.set_up("." * self.move_count, "x", None)

    def turn(self, state: Any) -> str:
        return state.turn

    def legal_moves(self, state: Any) -> list[int]:
        return [move for move, cell in enumerate(state.cells) if cell == "."]

    def outcome(self, state: Any) -> str | None:
        return state.outcome

    def move_name(self, move: int) -> str:
        row, column = divmod(move, self.columns)
        return f"{ascii_lowercase[column]}{row + 1}"

    def board(self, state: Any) -> list[str]:
        starts = range(0, self.move_count, self.columns)
        return [state.cells[start : start + self.columns] for start in starts]

    def planes(self, state: Any) -> np.ndarray:
        planes = _MARK_PLANES[state.turn].take(
            np.frombuffer(state.cells.encode(), np.uint8), axis=0
        )
        if not state.outcome:
            planes[self.legal_moves(state), 2] = 1
        return planes.reshape(self.rows, self.columns, 3)

    def waiting_planes(self, state: Any, player: str) -> np.ndarray:
        """The planes from the side of a player who is not to move, and so has no legal move."""
        planes = self.planes(state._replace(turn=player))
        planes[..., 2] = 0
        return planes

    def symmetries(self, planes: np.ndarray) -> list[tuple[np.ndarray, list[int]]]:
        by_cell = planes.reshape(self.move_count, -1)
        return [(by_cell[cells].reshape(planes.shape), cells.tolist()) for cells in self.images]

    def check_counts(self, cells: str, turn: str) -> None:
        """Refuses marks that taking turns cannot have made."""
        lead = cells.count("X") - cells.count("O")
        if (-lead if turn == "x" else lead) not in (0, 1):
            raise PositionError(
                f"X has {cells.count('X')} marks and O has {cells.count('O')}, "
                f"so it cannot be {turn.upper()}'s turn"
            )
        if self.x_starts and (lead == 0) != (turn == "x"):
            raise PositionError("the marks say that O started, but X starts")


def _mark_planes(mine: str, theirs: str) -> np.ndarray:
    table = np.zeros((128, 3), np.float32)
    table[ord(mine), 0] = table[ord(theirs), 1] = 1
    return table


_MARK_PLANES = {"x": _mark_planes("X", "O"), "o": _mark_planes("O", "X")}


def opponent(player: str) -> str:
    """The other of "x" and "o"."""
    return "o" if player == "x" else "x"


def marked(cells: str, move: int, player: str) -> str:
    """The cells after a player has taken one."""
    return cells[:move] + player.upper() + cells[move + 1 :]


@cache
def symmetries(rows: int, columns: int) -> np.ndarray:
    """The rotations and reflections that map a grid onto itself, with the identity first."""
    grid = np.arange(rows * columns).reshape(rows, columns)
    images = (np.rot90(face, turns) for face in (grid, grid.T) for turns in range(4))
    return np.array([image.ravel() for image in images if image.shape == grid.shape])


@cache
def windows(rows: int, columns: int, length: int) -> np.ndarray:
    """Every straight run of `length` cells, `[windows, length]`: across, down, then diagonal."""
    runs = [
        [(row + step * down) * columns + column + step * across for step in range(length)]
        for down, across in ((0, 1), (1, 0), (1, 1), (1, -1))
        for row in range(rows - down * (length - 1))
        for column in range(columns)
        if 0 <= column + across * (length - 1) < columns
    ]
    return np.array(runs, np.int32).reshape(-1, length)
