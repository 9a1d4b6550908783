"""Where a board's cells lie and what they are called. The terminal, SVG and the page share this."""

import math
import re
from collections import ChainMap, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from string import ascii_lowercase
from typing import NamedTuple

import numpy as np

from tictac.core.looks import NO_CELL, Looks, colours_of, pieces_in, sampled_moves
from tictac.core.rules import Rules, State

Point = tuple[float, float]
Moves = Sequence[tuple[State, int]]
Sides = tuple[int | None, int | None, int | None, int | None]

_GROUP_GAP, _HEX_ROW = 0.27, math.sqrt(3) / 2
_COORDINATE = re.compile(r"([A-Za-z]{1,2})([0-9]+)")
_WORD = re.compile(r"[A-Za-z]?[0-9]+|[A-Za-z]{2,}(?![0-9])")


class Label(NamedTuple):
    """A coordinate beside the board."""

    text: str
    x: float
    y: float


@dataclass(frozen=True)
class Layout:
    """The shape of a board, whose cells are numbered in reading order. It may have none."""

    shape: tuple[int, int]
    names: list[str]
    """The name of each cell."""
    groups: list[list[int]]
    """Rectangles of cells that are drawn together. Each cell is in exactly one."""
    gaps: frozenset[int] = frozenset()
    """The places in the rows that hold no cell at the start, and that no sampled move picks."""
    tiling: str = "square"
    points: Sequence[Point | None] = ()
    """The `points` of the rules, if the board is not a grid."""
    edges: Sequence[tuple[int, int]] = ()
    surface: str = "plain"
    """One of "plain", "felt", "chequered", "pits", "paper" with dots, and "stacks" of checkers."""
    borders: Sides = (None, None, None, None)
    """The seats that own the top, the right, the bottom and the left, if a guide says so."""
    own_names: Sequence[Sequence[str]] = ()
    """Each seat's `names`, where the players count the cells from their own sides."""

    @property
    def cell_count(self) -> int:
        """The number of cells on the whole board."""
        return len(self.names)

    @property
    def is_grid(self) -> bool:
        """Whether the cells are tiles in rows, and not spots."""
        return self.tiling == "hex" or not (self.points or self.edges)

    @cached_property
    def centres(self) -> list[Point]:
        """The middle of each cell, with y downward. The unit is a cell's width."""
        if self.points:
            return _spread(self.points, self._shown)
        places = [divmod(cell, self.shape[1]) for cell in range(self.cell_count)]
        if self.tiling == "hex":
            return [(column + row / 2, row * _HEX_ROW) for row, column in places]
        tops, lefts = ({places[group[0]][axis] for group in self.groups} for axis in (0, 1))
        return [(_past(column, lefts), _past(row, tops)) for row, column in places]

    @cached_property
    def box(self) -> tuple[float, float, float, float]:
        """The left, the top, the width and the height of the cells."""
        is_whole_grid = self.tiling == "square" and not self.points
        centres = self.centres if is_whole_grid else [self.centres[at] for at in self._shown]
        (left, top), (right, bottom) = np.min(centres, 0).tolist(), np.max(centres, 0).tolist()
        reach = 1 / _HEX_ROW if self.tiling == "hex" else 1
        return left - 0.5, top - reach / 2, right - left + 1, bottom - top + reach

    @cached_property
    def frame(self) -> tuple[float, float, float, float]:
        """Like `box`, with room for the labels and the borders."""
        left, top, width, height = self.box
        rim, room = 0.3 if any(each is not None for each in self.borders) else 0.1, self._label_room
        corners = [(left - rim, top - rim), (left + width + rim, top + height + rim)]
        corners += [(x + side, y + side) for _, x, y in self.labels for side in (-room, room)]
        (left, top), (right, bottom) = np.min(corners, 0).tolist(), np.max(corners, 0).tolist()
        return left, top, right - left, bottom - top

    @property
    def _label_room(self) -> float:
        return 0.022 * max(self.box[2:])

    @cached_property
    def axes(self) -> tuple[dict[str, list[int]], dict[str, list[int]]]:
        """The cells of each row and of each column, by label, if the names are such coordinates."""
        rows, columns = defaultdict(list), defaultdict(list)
        for cell in self._shown if self.points else range(self.cell_count):
            if not (parts := _COORDINATE.fullmatch(self.names[cell])):
                return {}, {}
            columns[parts[1]].append(cell)
            rows[parts[2]].append(cell)
        for axis, lines in enumerate((columns, rows)):
            if any(len({self._place(cell)[axis] for cell in line}) > 1 for line in lines.values()):
                return {}, {}
        return dict(rows), dict(columns)

    @cached_property
    def labels(self) -> list[Label]:
        """The coordinates of the `axes`. Where there are none, each cell shows its own name."""
        if not self.axes[0]:
            return []
        (left, top, _, height), (rows, columns) = self.box, self.axes
        near = 0.12 + self._label_room
        if self.tiling == "square":
            x, y = left - near, top + height + near
            return [
                *(Label(text, x, self.centres[cells[0]][1]) for text, cells in rows.items()),
                *(Label(text, self.centres[cells[0]][0], y) for text, cells in columns.items()),
            ]
        return [*self._slanted(rows, (-1, 0)), *self._slanted(columns, (-0.5, -_HEX_ROW))]

    def _slanted(self, lines: dict[str, list[int]], step: Point) -> Iterator[Label]:
        """Each label lies one step before the first hexagon of its line."""
        for text, cells in lines.items():
            for x, y in [self.centres[cell] for cell in cells if cell not in self.gaps][:1]:
                yield Label(text, x + 1.25 * step[0], y + 1.25 * step[1])

    def _place(self, cell: int) -> tuple[float, float]:
        return self.centres[cell] if self.points else divmod(cell, self.shape[1])[::-1]

    @cached_property
    def _shown(self) -> list[int]:
        cells = range(self.cell_count)
        return [cell for cell in cells if cell not in self.gaps] or list(cells)


def layout_of(rules: Rules, looks: Looks) -> Layout:
    """The layout that some rules describe."""
    if not looks.cell_count:
        return Layout((0, 0), [], [])
    marks, moves = looks.marks(rules.start()), list(sampled_moves(rules))
    picks = [looks.move_cells(*each) for each in moves]
    picked, surface = set().union(*picks), _surface(rules, looks, max(map(len, picks), default=0))
    own_names = _own_names(rules, looks, moves) if surface == "stacks" else []
    if own_names or picked:
        names = own_names[0] if own_names else _cell_names(rules, looks, moves)
    elif looks.points() or _speaks_of_cells(rules):
        names = _cell_names(rules, looks, [])
    else:
        names = [""] * looks.cell_count
    return Layout(
        looks.shape,
        names,
        [list(range(looks.cell_count))],
        frozenset(cell for cell, mark in enumerate(marks) if mark == NO_CELL) - picked,
        looks.tiling(),
        looks.points(),
        looks.edges(),
        surface,
        own_names=own_names,
    )


def _surface(rules: Rules, looks: Looks, most_picks: int) -> str:
    """What the first board of a game suggests that it is played on."""
    marks, (rows, columns) = looks.marks(rules.start()), looks.shape
    dots = {marks[y * columns + x] for y in range(0, rows, 2) for x in range(0, columns, 2)}
    if dots == {"+"} and rows % 2 and columns % 2 and "+" not in marks[1::2]:
        return "paper"
    if looks.points() or looks.edges() or looks.tiling() == "hex":
        return "plain"
    pieces = [found for mark in marks if (found := pieces_in(mark, rules.players))]
    if rows == 2 and most_picks > 1 and any(each.label.isdecimal() for each in pieces):
        return "stacks"
    if {"black", "white"} & set(colours_of(looks.player_colours() or rules.players)):
        return "chequered" if pieces and most_picks > 1 else "felt"
    return "plain"


def _speaks_of_cells(rules: Rules) -> bool:
    """Whether the names of moves or rolls hold coordinates."""
    some_moves = range(0, rules.move_count, 1 + rules.move_count // 1000)
    return any(_COORDINATE.search(str(rules.move_name(move))) for move in some_moves)


def _own_names(rules: Rules, looks: Looks, moves: Moves) -> list[list[str]]:
    """Each player's names for the cells. A cell that their moves never name gets another's."""
    known = [
        _names_in_moves(rules, looks, [each for each in moves if rules.turn(each[0]) == player])
        for player in rules.players
    ]
    cells = range(looks.cell_count)
    return [[ChainMap(own, *known).get(cell, "") for cell in cells] for own in known if all(known)]


def _cell_names(rules: Rules, looks: Looks, moves: Moves) -> list[str]:
    """What the moves' names call the cells. The rest get a letter and a number, or a number."""
    (rows, columns), known = looks.shape, _names_in_moves(rules, looks, moves) if moves else {}
    letters = [*ascii_lowercase, *(a + b for a in ascii_lowercase for b in ascii_lowercase)]
    if looks.points() or columns > len(letters):
        return [known.get(cell, "" if known else str(cell + 1)) for cell in range(looks.cell_count)]
    for numbers in (range(1, rows + 1), range(rows, 0, -1)):
        grid = [f"{letter}{number}" for number in numbers for letter in letters[:columns]]
        if all(grid[cell] == name for cell, name in known.items()):
            return grid
    return [known.get(cell, "") for cell in range(looks.cell_count)]


def _names_in_moves(rules: Rules, looks: Looks, moves: Moves) -> dict[int, str]:
    """The cells' names, read from moves such as `a1-a4`. It is empty if any cell gets two."""
    if not looks.has_picks:
        cells = range(min(looks.cell_count, rules.move_count))
        return {cell: str(rules.move_name(cell)) for cell in cells}
    names: dict[int, str] = {}
    for state, move in moves:
        picks, words = looks.move_cells(state, move), _WORD.findall(str(rules.move_name(move)))
        words = [word for word in words if _COORDINATE.fullmatch(word)] or words
        for cell, word in zip(picks, words, strict=True) if len(picks) == len(words) else ():
            if names.setdefault(cell, word) != word:
                return {}
    return names


def _past(index: int, starts: set[int]) -> float:
    """Where a row or a column lies, past the gaps between groups."""
    return index + _GROUP_GAP * sum(0 < start <= index for start in starts)


def _spread(points: Sequence[Point | None], shown: list[int]) -> list[Point]:
    """Scales points so that the nearest two cells touch."""
    places = np.array([point or (0, 0) for point in points], float)
    distances = np.linalg.norm(places[shown, None] - places[shown], axis=-1)
    unit = distances[distances > 0].min(initial=np.inf)
    return [(x, y) for x, y in np.round(places / unit, 4).tolist()]
