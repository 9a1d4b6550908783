"""2048: a game for one, with luck, a score, and thousands of moves.

tictac train td --game py:examples/twenty_forty_eight.py:Game2048 --minutes 10 --out runs/2048
tictac match runs/2048,nodes=300 greedy --game py:examples/twenty_forty_eight.py:Game2048 --games 20
"""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import numpy as np

import tictac

SLIDES = "left", "up", "right", "down"  # the moves after these put a 2 or a 4 on a cell
SIGNS = ".123456789abcdefgh"  # a tile is its power of two
ONE_HOT = np.eye(len(SIGNS), 16, dtype=np.float32)


class State(NamedTuple):
    tiles: tuple[int, ...]
    score: int
    to_come: int  # the new tiles that luck has still to place


@cache
def slide(line: tuple[int, ...]) -> tuple[tuple[int, ...], int]:
    """Four tiles after they have slid to the front, and the points that they make."""
    rest, slid, points = [tile for tile in line if tile], [], 0
    while rest:
        tile = rest.pop(0)
        if rest and rest[0] == tile:
            tile = rest.pop(0) + 1
            points += 2**tile
        slid.append(tile)
    return (*slid, 0, 0, 0, 0)[:4], points


GRID = [range(row, row + 4) for row in range(0, 16, 4)]
LINES = [  # for each direction, the four lines of cells from their front
    [slice(row, row + 4) for row in range(0, 16, 4)],
    [slice(column, None, 4) for column in range(4)],
    [slice(row + 3, row - 1 if row else None, -1) for row in range(0, 16, 4)],
    [slice(column + 12, None, -4) for column in range(4)],
]


def can_slide(tiles: tuple[int, ...], move: int) -> bool:
    return any(slide(tiles[line])[0] != tiles[line] for line in LINES[move])


class Game2048(tictac.Rules):
    """Slide the tiles. Two that are equal merge, and score their sum. Play until none can move."""

    name, move_count, players, max_plies = "2048", 4 + 2 * 16, ("you",), 100_000

    def start(self) -> State:
        return State((0,) * 16, 0, 2)

    def turn(self, state: State) -> str:
        return "you"

    def chances(self, state: State) -> dict[int, float] | None:
        if not state.to_come:
            return None
        empty = [cell for cell, tile in enumerate(state.tiles) if not tile]
        twos = dict.fromkeys([4 + cell for cell in empty], 0.9 / len(empty))
        return twos | dict.fromkeys([20 + cell for cell in empty], 0.1 / len(empty))

    def legal_moves(self, state: State) -> list[int]:
        return [move for move in range(4) if can_slide(state.tiles, move)]

    def play(self, state: State, move: int) -> State:
        tiles, score = list(state.tiles), state.score
        if move >= 4:
            power, cell = divmod(move - 4, 16)
            tiles[cell] = power + 1
            return State(tuple(tiles), score, state.to_come - 1)
        for line in LINES[move]:
            tiles[line], points = slide(state.tiles[line])
            score += points
        return State(tuple(tiles), score, 1)

    def outcome(self, state: State) -> str | None:
        tiles = state.tiles
        return None if 0 in tiles or can_slide(tiles, 0) or can_slide(tiles, 1) else "over"

    def returns(self, state: State) -> tuple[int]:
        return (state.score,)

    def planes(self, state: State) -> np.ndarray:
        return ONE_HOT.take(state.tiles, axis=0).reshape(4, 4, 16)

    def symmetries(self, planes: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        cells, slides = np.arange(16).reshape(4, 4), np.arange(4)
        for _ in range(2):
            for _ in range(4):
                yield planes, np.concatenate([slides, 4 + cells.ravel(), 20 + cells.ravel()])
                planes, cells, slides = np.rot90(planes), np.rot90(cells), np.roll(slides, -1)
            planes, cells, slides = planes[:, ::-1], cells[:, ::-1], slides[[2, 1, 0, 3]]

    def move_name(self, move: int) -> str:
        power, cell = divmod(move - 4, 16)
        return SLIDES[move] if move < 4 else f"{2 << power}@{'abcd'[cell % 4]}{cell // 4 + 1}"

    def board(self, state: State) -> list[str]:
        return ["".join(SIGNS[state.tiles[cell]] for cell in row) for row in GRID]
