"""A board game with extra turns and symmetries.

tictac check py:examples/dots_and_boxes.py:DotsAndBoxes
tictac train td --game py:examples/dots_and_boxes.py:DotsAndBoxes --minutes 3 --out runs/boxes
tictac web runs/boxes,ms=200 --game py:examples/dots_and_boxes.py:DotsAndBoxes
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

import tictac

SIDE = 7  # three boxes, with a line or a dot on each side of each
PAPER = "".join("+ "[(row | column) % 2] for row in range(SIDE) for column in range(SIDE))
LINES = range(1, SIDE * SIDE, 2)
BOXES = [SIDE * row + column for row in range(1, SIDE, 2) for column in range(1, SIDE, 2)]
SIDES = {box: (box - SIDE, box - 1, box + 1, box + SIDE) for box in BOXES}
BESIDE = {line: [box for box in BOXES if line in SIDES[box]] for line in LINES}


class State(NamedTuple):
    cells: str
    turn: str


class DotsAndBoxes(tictac.Rules):
    """Draw a line between two dots. If it completes a box, the box is yours and you move again.
    Whoever has five of the nine boxes wins.
    """

    name = "dots-and-boxes"
    move_count = SIDE * SIDE  # a move is a cell, though only the lines are ever legal

    def start(self) -> State:
        return State(PAPER, "x")

    def turn(self, state: State) -> str:
        return state.turn

    def legal_moves(self, state: State) -> list[int]:
        return [line for line in LINES if state.cells[line] == " "]

    def play(self, state: State, move: int) -> State:
        cells, turn = list(state.cells), "o" if state.turn == "x" else "x"
        cells[move] = "-|"[move // SIDE % 2]
        for box in BESIDE[move]:
            if all(cells[line] != " " for line in SIDES[box]):
                cells[box], turn = state.turn.upper(), state.turn
        return State("".join(cells), turn)

    def outcome(self, state: State) -> str | None:
        return "x" if state.cells.count("X") > 4 else "o" if state.cells.count("O") > 4 else None

    def planes(self, state: State) -> np.ndarray:
        """The lines that are drawn, my boxes, and my opponent's."""
        cells = np.frombuffer(state.cells.replace("|", "-").encode(), np.uint8)
        wanted = np.frombuffer(b"-XO" if state.turn == "x" else b"-OX", np.uint8)
        return cells.reshape(SIDE, SIDE, 1) == wanted

    def move_name(self, move: int) -> str:
        return f"{'abcdefg'[move % SIDE]}{move // SIDE + 1}"

    def board(self, state: State) -> list[str]:
        return [state.cells[start : start + SIDE] for start in range(0, SIDE * SIDE, SIDE)]

    def caption(self, state: State) -> str:
        return f"Boxes: X {state.cells.count('X')}, O {state.cells.count('O')}"

    def symmetries(self, planes: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        moves = np.arange(SIDE * SIDE).reshape(SIDE, SIDE)
        for turns in range(4):
            yield np.rot90(planes, turns), np.rot90(moves, turns).ravel()
            yield np.rot90(planes[::-1], turns), np.rot90(moves[::-1], turns).ravel()
