"""How a game looks, with every answer checked. All code that draws asks `Rules` through this."""

import random
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from tictac.core.dynamics import BrokenPromise, Dynamics, defines, is_finite, is_whole
from tictac.core.rules import Rules, State
from tictac.support.errors import quoted

EMPTY, NO_CELL = ".", " "
WIDEST_CELL, MOST_CELLS, LONGEST_CAPTION = 4, 2500, 200
TILINGS = "square", "hex"
_SAMPLED_PLIES, _SAMPLED_MOVES = 600, 5000

COLOURS = {
    "blue": "#2563eb",
    "orange": "#ea580c",
    "green": "#16a34a",
    "purple": "#9333ea",
    "red": "#dc2626",
    "gold": "#ca8a04",
    "pink": "#db2777",
    "brown": "#92400e",
    "yellow": "#ca8a04",
    "black": "#18181b",
    "white": "#fafafa",
}
"""A player who is named after one of these has it. The others take the first that are free."""


class Pieces(NamedTuple):
    """What a cell shows of the players."""

    seats: list[int]
    label: str
    """What stands beside their initials, such as a count."""


def pieces_in(mark: str, players: Sequence[str]) -> Pieces | None:
    """A cell's pieces, if its letters are in one case, and each is one player's initial alone."""
    letters, initials = "".join(filter(str.isalpha, mark)), [name[0].lower() for name in players]
    are_initials = all(initials.count(letter.lower()) == 1 for letter in letters)
    if not (letters and are_initials and letters in (letters.lower(), letters.upper())):
        return None
    label = "".join(each for each in mark if not each.isalpha()).strip()
    return Pieces([initials.index(letter.lower()) for letter in letters], label)


def colours_of(players: Sequence[str]) -> list[str]:
    """The name of each player's colour."""
    names = [player.lower() for player in players]
    free = (colour for colour in COLOURS if colour not in names)
    return [name if name in COLOURS else next(free) for name in names]


def sampled_moves(rules: Rules) -> Iterator[tuple[State, int]]:
    """The legal moves that a little seeded random play meets, each with its state."""
    dynamics, rng, state, count = Dynamics(rules), random.Random(0), rules.start(), 0
    for _ in range(_SAMPLED_PLIES if rules.outcome(state) is None else 0):
        if rules.outcome(state) is not None:
            state = rules.start()
        for move in () if dynamics.chances(state) else dynamics.legal_moves(state):
            yield state, move
            count += 1
        if count > _SAMPLED_MOVES:
            return
        state = rules.play(state, dynamics.random_move(state, rng))


class Looks:
    """The optional members of `Rules` that say how a game looks. Cells go in reading order."""

    def __init__(self, rules: Rules) -> None:
        self._rules = rules
        self.has_picks = defines(rules, "move_cells")
        """Whether the rules say which cells make a move."""
        # A class may use the words `points` and `edges` for something else, such as its score.
        self._has_places = self.has_picks or _is_list(rules.points)
        board = self._board(rules.start())
        self.shape = (len(board), len(board[0])) if board else (0, 0)
        self.cell_count = self.shape[0] * self.shape[1]

    def marks(self, state: State) -> list[str]:
        """What each cell shows."""
        board = self._board(state)
        if list(map(len, board)) != [self.shape[1]] * self.shape[0]:
            raise BrokenPromise(
                f'`board` must always give the same number of equal rows. "{NO_CELL}" is no cell'
            )
        return [mark for row in board for mark in row]

    @cached_property
    def cell_moves(self) -> int:
        """How many of the first moves are cells, where the rules do not say which cells they pick.

        None are, unless a fair part of them change the cell that has their number.
        """
        sample = islice(sampled_moves(self._rules), 0, 700 * bool(self.cell_count), 7)
        hits = [self._changes_its_cell(*each) for each in sample if each[1] < self.cell_count]
        return self.cell_count if 3 * sum(hits) >= len(hits) else 0

    def move_cells(self, state: State, move: int) -> list[int]:
        """The cells that a person picks to make a legal move."""
        if not self.has_picks:
            return [move] if move < self.cell_moves else []
        cells: Any = self._rules.move_cells(state, move)
        if cells is None:
            return []
        if not _is_list(cells) or not all(map(self._is_cell, cells)):
            raise BrokenPromise(
                f"`move_cells` of {quoted(self._rules.move_name(move))} gives {quoted(cells)}, "
                f"not None or a list of cells. {self._numbering}"
            )
        return list(map(int, cells))

    def caption(self, state: State) -> str | None:
        """The rules' own line of text, if they have one."""
        line: Any = self._rules.caption(state)
        if line is not None and not _is_text(line, 0, LONGEST_CAPTION):
            raise BrokenPromise(
                f"`caption` gives {quoted(line)}, not None or one line of text, of at most "
                f"{LONGEST_CAPTION} characters"
            )
        return line or None

    def player_colours(self) -> tuple[str, ...]:
        """The colours that the rules give their players, if they give any."""
        given: Any = self._rules.player_colours
        if given is None:
            return ()
        known = {each for each in COLOURS if _is_list(given) and each in given}
        if len(known) != len(self._rules.players) or len(given) != len(known):
            raise BrokenPromise(
                f"`player_colours` is {quoted(given)}, not a colour of their own for each of the "
                f"players. The colours are {', '.join(COLOURS)}"
            )
        return tuple(given)

    def tiling(self) -> str:
        """The shape of the cells."""
        if not isinstance(tiling := self._rules.tiling, str) or tiling not in TILINGS:
            raise BrokenPromise(f'`tiling` is {quoted(tiling)}, not "square" or "hex"')
        return tiling

    def points(self) -> list[tuple[float, float] | None]:
        """Where each cell lies, unless the board is a grid. A gap in the rows may have no place."""
        if (given := self._rules.points) is None or not self._has_places:
            return []
        marks = self.marks(self._rules.start())
        shown = [cell for cell, mark in enumerate(marks) if mark != NO_CELL]
        if not _is_list(given) or not all(_is_pair(point, is_finite) for point in given):
            raise BrokenPromise(f"`points` is {quoted(given)}, not a list of (x, y) in numbers")
        if len(given) != len(marks):
            raise BrokenPromise(
                f"`points` has {len(given)} places, but `board` has {len(marks)} cells. "
                f'Give one for each, even if it is "{NO_CELL}"'
            )
        points = [(float(x), float(y)) for x, y in given]
        owners: dict[tuple[float, float], int] = {}
        for cell in shown:
            if (other := owners.setdefault(points[cell], cell)) != cell:
                raise BrokenPromise(f"`points` puts the cells {other} and {cell} in one place")
        return [
            each if owners.setdefault(each, at) == at else None for at, each in enumerate(points)
        ]

    def edges(self) -> list[tuple[int, int]]:
        """The pairs of cells that a line joins."""
        edges: Any = self._rules.edges if self._has_places and self._rules.edges is not None else ()
        for edge in edges if _is_list(edges) or isinstance(edges, set | frozenset) else [edges]:
            if not _is_pair(edge, self._is_cell) or edge[0] == edge[1]:
                raise BrokenPromise(
                    f"`edges` holds {quoted(edge)}, which is no pair of cells. {self._numbering}"
                )
        return [(int(one), int(other)) for one, other in edges]

    def _changes_its_cell(self, state: State, move: int) -> bool:
        """A move in the top row may change any cell below it, as where pieces drop."""
        columns = self.shape[1]
        cells = slice(move, None if move < columns else move + 1, columns)
        return self.marks(state)[cells] != self.marks(self._rules.play(state, move))[cells]

    def _board(self, state: State) -> Sequence[Sequence[str]]:
        board: Any = self._rules.board(state)
        if board is None:
            return []
        if not _is_list(board) or not all(isinstance(row, str) or _is_list(row) for row in board):
            raise BrokenPromise(f"`board` gives {quoted(board)}, not a list of rows")
        if not 0 < sum(map(len, board)) <= MOST_CELLS:
            raise BrokenPromise(f"`board` must give None, or 1 to {MOST_CELLS:,} cells")
        for row in board:
            for mark in () if _is_text(row, 1, MOST_CELLS) else row:
                if not _is_text(mark, 1, WIDEST_CELL):
                    raise BrokenPromise(
                        f"`board` has the cell {quoted(mark)}. A cell is a text of 1 to "
                        f'{WIDEST_CELL} printable characters, such as "{EMPTY}" for an empty one'
                    )
        return [list(map(str, row)) for row in board]

    def _is_cell(self, cell: Any) -> bool:
        return is_whole(cell) and 0 <= cell < self.cell_count

    @property
    def _numbering(self) -> str:
        if not self.cell_count:
            return "There are no cells without a `board`"
        return f"The cells are numbered in reading order, from 0 to {self.cell_count - 1}"


def _is_list(value: Any) -> bool:
    return isinstance(value, list | tuple | range) or (type(value) is np.ndarray and value.ndim > 0)


def _is_pair(value: Any, is_member: Any) -> bool:
    return _is_list(value) and len(value) == 2 and all(map(is_member, value))


def _is_text(value: Any, shortest: int, longest: int) -> bool:
    return isinstance(value, str) and shortest <= len(value) <= longest and value.isprintable()
