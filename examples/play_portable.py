"""A whole game of Connect Four, or of any line game, with a LiteRT or ONNX file and no tictac.

tictac export connect4-td --format onnx --to .
python examples/play_portable.py connect4-td.onnx
"""

import json
import re
import sys
from collections.abc import Callable
from pathlib import Path

import numpy as np


def open_network(path: str) -> Callable[[np.ndarray], np.ndarray]:
    """A function from a batch of planes to their values."""
    if path.endswith(".onnx"):
        import onnxruntime

        session = onnxruntime.InferenceSession(path)
        return lambda planes: session.run(["value"], {"planes": planes})[0]
    from ai_edge_litert.interpreter import Interpreter

    runner = Interpreter(path).get_signature_runner()
    return lambda planes: runner(planes=planes)["value"]


def legal(board: np.ndarray) -> np.ndarray:
    """A board has 1 for the player to move, -1 for the other, and 0 for an empty cell."""
    is_supported = np.vstack([board[1:] != 0, np.ones(board.shape[1], bool)])
    return (board == 0) & (is_supported | (not GAME.get("gravity")))


def planes(board: np.ndarray) -> np.ndarray:
    return np.stack([board == 1, board == -1, legal(board)], axis=-1).astype(np.float32)


def has_lost(board: np.ndarray) -> bool:
    slants = [each.diagonal(at) for each in (board, board[::-1]) for at in range(-15, 15)]
    lines = ("".join("-.+"[cell + 1] for cell in line) for line in [*board, *board.T, *slants])
    return any("-" * GAME["k"] in line for line in lines)


def best_move(board: np.ndarray) -> np.ndarray:
    """The board after the move that is worst for the opponent, who sees it negated."""
    cells = np.flatnonzero(legal(board))
    successors = [-board - (np.arange(board.size) == cell).reshape(board.shape) for cell in cells]
    values = network(np.array([planes(each) for each in successors]))
    values = [
        -2 if has_lost(each) else value for each, value in zip(successors, values, strict=True)
    ]
    return successors[np.argmin(values)]


about = json.loads(Path(f"{sys.argv[1]}.json").read_text())
GAME = {key: int(number) for key, number in re.findall(r"(\w+)=(\d+)", about["game"])}
network = open_network(sys.argv[1])

for vector in about["vectors"]:  # first, that the runtime answers as Keras did
    assert abs(network(np.array([vector["planes"]], np.float32))[0] - vector["value"]) < 1e-3

board, marks = np.zeros((GAME["rows"], GAME["columns"]), int), "O.X"
while not has_lost(board) and legal(board).any():
    board, marks = best_move(board), marks[::-1]
print("\n".join(" ".join(marks[cell + 1] for cell in row) for row in board))
print(f"{marks[0]} has won." if has_lost(board) else "A draw.")
