"""2048: a game for one, with luck, a score, and thousands of moves.

tictac train td --game py:examples/twenty_forty_eight.py:Game2048 --minutes 10 --out runs/2048
tictac match runs/2048,nodes=300 greedy --game py:examples/twenty_forty_eight.py:Game2048 --games 20
"""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import numpy as np

import tictac

# The moves 0 to 15 put a 2 on a cell, and 16 to 31 a 4. The others slide these lines to the front.
SLIDES = {
    32: ("left", [slice(row, row + 4) for row in (0, 4, 8, 12)]),
    33: ("up", [slice(column, None, 4) for column in range(4)]),
    34: ("right", [slice(row + 3, row - 1 if row else None, -1) for row in (0, 4, 8, 12)]),
    35: ("down", [slice(column + 12, None, -4) for column in range(4)]),
}
SIGNS = [".", *(f"{2**n}" if n < 14 else f"{2**n // 1000}k" for n in range(1, 18))]
ONE_HOT = np.eye(len(SIGNS), 16, dtype=np.float32)
IS_EMPTY = bytes([1] + [0] * 255)


class State(NamedTuple):
    tiles: bytes  # each is its power of two
    score: int
    to_come: int  # the new tiles that luck has still to place


@cache
def slide(line: bytes) -> tuple[bytes, int]:
    """Four tiles after they have slid to the front, and the points that they make."""
    rest, slid, points = [tile for tile in line if tile], [], 0
    while rest:
        tile = rest.pop(0)
        if rest and rest[0] == tile:
            tile = rest.pop(0) + 1
            points += 2**tile
        slid.append(tile)
    return bytes(slid).ljust(4, b"\0"), points


def can_slide(tiles: bytes, move: int) -> bool:
    return any(slide(line := tiles[cells])[0] != line for cells in SLIDES[move][1])


@cache
def new_tiles(is_empty: bytes) -> dict[int, float]:
    """Nine in ten are a 2, and any empty cell is as likely as another."""
    cells = [cell for cell in range(16) if is_empty[cell]]
    return {
        cell + more: odds / len(cells) for more, odds in ((0, 0.9), (16, 0.1)) for cell in cells
    }


class Game2048(tictac.Rules):
    """Slide the tiles. Two that are equal merge, and score their sum. Play until none can move."""

    name, move_count, players, max_plies = "2048", 36, ("player",), 100_000

    def start(self) -> State:
        return State(bytes(16), 0, 2)

    def turn(self, state: State) -> str:
        return "player"

    def chances(self, state: State) -> dict[int, float] | None:
        return new_tiles(state.tiles.translate(IS_EMPTY)) if state.to_come else None

    def legal_moves(self, state: State) -> list[int]:
        return [move for move in SLIDES if can_slide(state.tiles, move)]

    def play(self, state: State, move: int) -> State:
        tiles, score = bytearray(state.tiles), state.score
        if move not in SLIDES:
            tiles[move % 16] = 1 + move // 16
            return State(bytes(tiles), score, state.to_come - 1)
        for cells in SLIDES[move][1]:
            tiles[cells], points = slide(state.tiles[cells])
            score += points
        return State(bytes(tiles), score, 1)

    def outcome(self, state: State) -> str | None:
        return None if 0 in state.tiles or self.legal_moves(state) else "over"

    def returns(self, state: State) -> tuple[int]:
        return (state.score,)

    def planes(self, state: State) -> np.ndarray:
        return ONE_HOT.take(np.frombuffer(state.tiles, np.uint8).reshape(4, 4), axis=0)

    def symmetries(self, planes: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        cells, slides = np.arange(16).reshape(4, 4), np.array(list(SLIDES))
        for _ in range(2):
            for _ in range(4):
                yield planes, np.concatenate([cells.ravel(), 16 + cells.ravel(), slides])
                planes, cells, slides = np.rot90(planes), np.rot90(cells), np.roll(slides, -1)
            planes, cells, slides = planes[:, ::-1], cells[:, ::-1], slides[[2, 1, 0, 3]]

    def move_name(self, move: int) -> str:
        if move in SLIDES:
            return SLIDES[move][0]
        return f"{2 << move // 16}@{'abcd'[move % 4]}{move // 4 % 4 + 1}"

    def board(self, state: State) -> list[list[str]]:
        return [[SIGNS[tile] for tile in state.tiles[cells]] for cells in SLIDES[32][1]]
