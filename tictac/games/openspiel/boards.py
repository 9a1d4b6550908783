"""How some of OpenSpiel's games look. Its interface says nothing of that, so each is listed."""

import math
import re
from dataclasses import dataclass, field, replace
from itertools import product
from typing import Any

import numpy as np

from tictac.core.layout import Point, Sides

_STONES = "black", "white"
_SQUARE = re.compile("([a-z])([1-9])")


@dataclass(frozen=True, kw_only=True)
class Board:
    """How one game looks. `seen` is always the first player's observation, with channels last."""

    about: str = ""
    sides: tuple[str, ...] = ()
    """What a picture calls the players, if not X and O."""
    tiling: str = "square"
    surface: str = ""
    borders: Sides = (None, None, None, None)
    counts_pieces: bool = False
    names: list[str] | None = None
    """The names of the cells, if the moves do not name them all."""

    def rows(self, state: Any, seen: np.ndarray) -> list[Any]:
        """What `Rules.board` gives."""
        raise NotImplementedError

    def cells(self, state: Any, move: int, shape: tuple[int, int]) -> list[int] | None:
        """What `Rules.move_cells` gives."""
        return [move] if move < shape[0] * shape[1] else None

    def points(self, shape: tuple[int, int]) -> list[Point] | None:
        """What `Rules.points` holds."""
        return None


@dataclass(frozen=True)
class Marks(Board):
    """A board whose cells are the moves. `signs` has the planes that hold each sign."""

    signs: dict[str, list[int]] = field(default_factory=lambda: {"X": [0], "O": [1], ".": [2]})

    def rows(self, state: Any, seen: np.ndarray) -> list[str]:
        holds = [seen[..., planes].any(axis=-1) for planes in self.signs.values()]
        return list(map("".join, np.select(holds, list(self.signs), " ")))


class Havannah(Marks):
    """Its rows slant to the left."""

    def points(self, shape: tuple[int, int]) -> list[Point]:
        return [(x - y / 2, y * math.sqrt(3) / 2) for y, x in product(*map(range, shape))]


@dataclass(frozen=True)
class Pieces(Board):
    """A board that is read from OpenSpiel's drawing, with moves such as `a2b3`."""

    drawn: str
    """Its signs for the two players' pieces, and then for any kings."""

    def rows(self, state: Any, seen: np.ndarray) -> list[str]:
        signs = str.maketrans(self.drawn, "xoXO"[: len(self.drawn)])
        return [line[1:].translate(signs) for line in str(state).splitlines()[: len(seen)]]

    def cells(self, state: Any, move: int, shape: tuple[int, int]) -> list[int]:
        squares = _SQUARE.findall(state.action_to_string(move))
        return [(shape[0] - int(rank)) * shape[1] + ord(file) - ord("a") for file, rank in squares]


class Mancala(Board):
    """OpenSpiel counts the pits anticlockwise, from the second player's store at the left."""

    PITS = 0, 13, 12, 11, 10, 9, 8, None, None, 1, 2, 3, 4, 5, 6, 7

    def rows(self, state: Any, seen: np.ndarray) -> list[list[str]]:
        counts = [" " if pit is None else str(int(seen[pit])) for pit in self.PITS]
        return [counts[:8], counts[8:]]

    def cells(self, state: Any, move: int, shape: tuple[int, int]) -> list[int]:
        return [self.PITS.index(move)]

    def points(self, shape: tuple[int, int]) -> list[Point]:
        return [(x, 2 * y if 0 < x < 7 else 1) for y in range(2) for x in range(8)]


class Boxes(Board):
    """Each dot owns the line to its right, the line below it, and the box between those."""

    def rows(self, state: Any, seen: np.ndarray) -> list[str]:
        columns = state.get_game().get_parameters()["num_cols"] + 1
        rows = []
        for dots in seen.argmax(axis=-1).reshape(-1, columns, 3):
            rows.append("".join("+" + " --"[across] for across, _, _ in dots)[:-1])
            rows.append("".join(" ||"[down] + " XO"[box] for _, down, box in dots)[:-1])
        return rows[:-1]

    def cells(self, state: Any, move: int, shape: tuple[int, int]) -> list[int]:
        kind, row, column = state.action_to_string(move)[3:-1].split(",")
        return [(2 * int(row) + (kind == "v")) * shape[1] + 2 * int(column) + (kind == "h")]


_CROSS_LAST = Marks({".": [0], "O": [1], "X": [2]})
_HEX = Marks(
    {"O": [0, 1, 2, 3], ".": [4], "X": [5, 6, 7, 8]},
    about="Take turns to put a stone on an empty cell. Red wins by joining the top to the bottom, "
    "and Blue by joining the left side to the right.",
    sides=("red", "blue"),
    tiling="hex",
    borders=(0, 1, 0, 1),
)
_BOARDS: dict[str, Board] = {
    "amazons": Marks({".": [0], "O": [1], "X": [2], "#": [3]}, surface="chequered"),
    "breakthrough": Pieces(
        "bw",
        about="Move a piece one step forward, straight or diagonally. It captures only "
        "diagonally. Whoever reaches the far row first wins.",
        sides=_STONES,
        surface="chequered",
    ),
    "checkers": Pieces(
        "o+8*",
        about="Move a piece one step diagonally forward, or jump over an opponent's piece to take "
        "it. You must jump when you can, and go on jumping. On the far row a piece becomes a "
        "king, which may also go back. Whoever cannot move loses.",
        sides=_STONES[::-1],
        surface="chequered",
        counts_pieces=True,
    ),
    "clobber": Pieces("ox", sides=_STONES[::-1], surface="chequered"),
    "dots_and_boxes": Boxes(
        about="Draw a line between two dots. If it completes a box, the box is yours and you "
        "move again. Whoever has more boxes wins.",
        counts_pieces=True,
    ),
    "havannah": Havannah(sides=_STONES[::-1], tiling="hex"),
    "hex": _HEX,
    "lines_of_action": Pieces("xo", sides=_STONES, surface="chequered"),
    "mancala": Mancala(
        about="Choose one of your six pits, and its seeds are sown anticlockwise, into your store "
        "too. If the last falls in your store, move again. If it falls in an empty pit of yours, "
        "you take it and the seeds opposite. Whoever ends with more seeds wins.",
        sides=("south", "north"),
        surface="pits",
        borders=(1, 0, 0, 1),
        names=[{0: "North", 7: "South", None: ""}.get(pit, str(pit)) for pit in Mancala.PITS],
    ),
    "mnk": _CROSS_LAST,
    "othello": Marks(
        {".": [0], "X": [1], "O": [2]},
        about="Place a disc so that it traps a line of your opponent's discs, which then turn "
        "over. If you cannot, you pass. Whoever ends with more discs wins.",
        sides=_STONES,
        surface="felt",
        counts_pieces=True,
    ),
    "tic_tac_toe": _CROSS_LAST,
    "y": Marks(sides=_STONES, tiling="hex"),
}


def board_of(short_name: str, parameters: dict[str, Any]) -> Board | None:
    """How to draw a game, if tictac knows."""
    if parameters.get("plain_obs_tensor"):
        return replace(_HEX, signs=Marks().signs)
    is_too_tall = parameters.get("rows", 0) > 9  # OpenSpiel's names for such rows differ by game
    return None if is_too_tall else _BOARDS.get(short_name)
