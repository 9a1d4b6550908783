"""What all the games have in common: a game makes positions, and a position is a value."""

from __future__ import annotations

import numbers
from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, ClassVar, Self

import numpy as np

from tictac.errors import MoveError, PositionError, quoted
from tictac.games.guide import Guide

COLUMNS = "abcdefghi"


@dataclass(frozen=True, repr=False)
class Position(ABC):
    """An immutable, hashable state of play. Get one from `Game.start` or `Game.parse`."""

    game: Game
    cells: str
    """An "X", "O" or "." for each cell, in reading order."""
    turn: str
    """The player to move: "x" or "o"."""
    history: tuple[int, ...] | None = field(default=None, compare=False, kw_only=True)
    """The moves since the empty board, where they are known. Equality ignores them."""

    @property
    @abstractmethod
    def outcome(self) -> str | None:
        """How the game has ended: "x", "o", "draw", or None while it goes on."""

    @abstractmethod
    def legal_moves(self) -> list[int]:
        """The legal moves in ascending order; none once the game is over."""

    def play(self, move: int | str) -> Self:
        """The position after a move, given as a name or an int."""
        index = self.game.move_index(move)
        if objection := self._objection(index):
            raise MoveError(f"{self.game.move_name(index)} is not legal here: {objection}.")
        cells = self.cells[:index] + self.turn.upper() + self.cells[index + 1 :]
        return self._after(index, cells, None if self.history is None else (*self.history, index))

    @property
    def plies(self) -> int:
        """How many marks are on the board."""
        return len(self.cells) - self.cells.count(".")

    def draw(self) -> str:
        """The board as lines of text, which `Game.parse` reads back."""
        from tictac.games.drawing import draw

        return draw(self)

    def _objection(self, move: int) -> str | None:
        """Why a move is not legal, if it is not."""
        if self.outcome:
            return "the game is over"
        if self.cells[move] != ".":
            return f"{self.cells[move]} is already there"
        return None

    @abstractmethod
    def _after(self, move: int, cells: str, history: tuple[int, ...] | None) -> Self:
        """The position that a legal move leads to, given its cells."""

    def __str__(self) -> str:
        side = self.game.side
        rows = (self.cells[start : start + side] for start in range(0, side * side, side))
        return f"{'/'.join(rows)} {self.turn}"

    def __repr__(self) -> str:
        return f"<{self.game.name} {self}>"

    def _repr_svg_(self) -> str:
        from tictac.games.svg import draw_svg

        return draw_svg(self)


@dataclass(frozen=True, repr=False)
class Game(ABC):
    """The rules and notation of one game. Get one from `tictac.game`."""

    name: str
    side: ClassVar[int]
    """Cells along one edge."""
    plane_count: ClassVar[int]
    opening_plies: ClassVar[int]
    """The fewest random moves that open a match game by default."""
    temperatures: ClassVar[tuple[float, float, float, float]]
    """How carelessly levels 1 to 4 choose. It depends on how far apart moves tend to score."""

    @property
    def cell_count(self) -> int:
        """Cells on the whole board."""
        return self.side * self.side

    @property
    def plane_shape(self) -> tuple[int, int, int]:
        """The shape of a network's input, without the batch."""
        return self.side, self.side, self.plane_count

    @abstractmethod
    def start(self) -> Position:
        """The empty board, with X to move."""

    @abstractmethod
    def guide(self) -> Guide[Any]:
        """The board's shape and the words that explain the game to a player."""

    def parse(self, text: str) -> Position:
        """Reads a position, `start`, a move list, a position with `moves`, or a drawn board."""
        from tictac.games.notation import parse_game

        return parse_game(self, text)[-1]

    def move_name(self, move: int) -> str:
        """A move's column letter and row digit; `a1` is at the top left."""
        row, column = divmod(self.move_index(move), self.side)
        return f"{COLUMNS[column]}{row + 1}"

    def move_index(self, move: int | str) -> int:
        """A move as an int, given its name or the int itself."""
        if isinstance(move, str):
            name = move.strip().lower()
            if len(name) == 2 and name[0] in COLUMNS[: self.side]:
                row = "123456789"[: self.side].find(name[1])
                if row >= 0:
                    return self.side * row + COLUMNS.index(name[0])
        elif _is_whole(move) and 0 <= move < self.cell_count:
            return int(move)
        last = self.cell_count - 1
        known = f"0 to {last}" if _is_whole(move) else f"a1 to {self.move_name(last)}"
        raise MoveError(f"{quoted(move)} is no move in {self.name}: the moves are {known}.")

    def planes(self, positions: Iterable[Position]) -> np.ndarray:
        """A network's input, from the mover's side: float32 `[batch, side, side, planes]`.

        The planes are my marks, their marks and the legal moves. The ultimate games add the
        boards that I won, that they won, and that are drawn.
        """
        if not isinstance(positions, Iterable) or isinstance(positions, str):
            raise PositionError(f"planes takes a list of positions, not {quoted(positions)}.")
        rows = [np.stack(self._planes(self._own(position)), axis=-1) for position in positions]
        return np.array(rows, np.float32).reshape(-1, *self.plane_shape)

    def _planes(self, position: Any) -> list[np.ndarray]:
        """One position's planes, each flat."""
        cells = np.frombuffer(position.cells.encode(), np.uint8)
        mine = cells == ord(position.turn.upper())
        legal = np.zeros(self.cell_count, bool)
        legal[position.legal_moves()] = True
        return [mine, ~mine & (cells != ord(".")), legal]

    def _own(self, position: object) -> Position:
        """`position`, if it is one of this game's."""
        if not isinstance(position, Position) or position.game != self:
            raise PositionError(f"{quoted(position)} is not a position of {self.name}.")
        return position

    @abstractmethod
    def _set_up(self, cells: str, turn: str | None, board: str | None) -> Position:
        """The position with these written fields; a `PositionError` if it cannot arise."""

    def __str__(self) -> str:
        return self.name

    def __repr__(self) -> str:
        return f"tictac.game({self.name!r})"


def check_marks(cells: str, turn: str) -> None:
    """Refuses marks that taking turns cannot have made."""
    lead = cells.count("X") - cells.count("O")
    if (-lead if turn == "x" else lead) not in (0, 1):
        raise PositionError(
            f"X has {cells.count('X')} marks and O has {cells.count('O')}, "
            f"so it cannot be {turn.upper()}'s turn"
        )


def _is_whole(value: object) -> bool:
    return type(value) is int or (isinstance(value, numbers.Integral) and type(value) is not bool)
