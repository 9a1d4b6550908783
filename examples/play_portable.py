"""A whole game of Connect Four, or of any line game, with a LiteRT or ONNX file and no tictac.

tictac export connect4-td --format onnx --to .
python examples/play_portable.py connect4-td.onnx

For another game, keep `best_move` and give it that game's rules in place of `Lines`.
"""

import json
import math
import re
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

Network = Callable[[list], dict[str, np.ndarray]]
"""From the planes of some positions to their `value`, `values` and `scores`, as it has them."""


def open_network(path: str) -> Network:
    if path.endswith(".onnx"):
        import onnxruntime

        session = onnxruntime.InferenceSession(path)
        names = [output.name for output in session.get_outputs()]
        return lambda planes: dict(
            zip(names, session.run(names, {"planes": np.float32(planes)}), strict=True)
        )
    from ai_edge_litert.interpreter import Interpreter

    runner = Interpreter(path).get_signature_runner()
    return lambda planes: runner(planes=np.float32(planes))


def best_move(network: Network, rules: Any, state: Any, has_score: bool = False) -> int:
    """The network's move. `rules` needs the methods that `Lines` has, and may have `players`."""
    players = list(getattr(rules, "players", "xo"))
    mover, own = rules.turn(state), network([rules.planes(state)])
    seat = players.index(mover)

    def worth(move: int) -> float:
        after = rules.play(state, move)
        outcome = rules.outcome(after)
        if outcome in players and not has_score:
            return math.inf if outcome == mover else -math.inf
        if "scores" in own and not (outcome and has_score):
            return own["scores"][0, move]
        points = rules.returns(after)[seat] - rules.returns(state)[seat] if has_score else 0
        if outcome:
            return points
        # The values begin with the player to move, and after an extra turn that is still the mover.
        answer = network([rules.planes(after)])
        place = (seat - players.index(rules.turn(after))) % len(players)
        if "values" in answer:
            return points + answer["values"][0, place]
        return points + answer["value"][0] * (-1 / (len(players) - 1) if place else 1)

    return max(rules.legal_moves(state), key=worth)


@dataclass
class Lines:
    """The rules of k in a row. A board is an array of "x", "o" and ".", and a move is a cell."""

    rows: int
    columns: int
    k: int
    gravity: int = 0

    def start(self) -> np.ndarray:
        return np.full((self.rows, self.columns), ".")

    def turn(self, board: np.ndarray) -> str:
        return "xo"[np.count_nonzero(board != ".") % 2]

    def legal_moves(self, board: np.ndarray) -> np.ndarray:
        return np.flatnonzero(self.planes(board)[..., 2])

    def play(self, board: np.ndarray, move: int) -> np.ndarray:
        after = board.copy()
        after.flat[move] = self.turn(board)
        return after

    def outcome(self, board: np.ndarray) -> str | None:
        offsets = range(-self.rows, self.columns)
        slants = [each.diagonal(at) for each in (board, board[::-1]) for at in offsets]
        lines = " ".join(map("".join, [*board, *board.T, *slants]))
        winners = (player for player in "xo" if player * self.k in lines)
        return next(winners, None if "." in lines else "draw")

    def planes(self, board: np.ndarray) -> np.ndarray:
        """The mover's marks, the opponent's, and the legal moves."""
        is_empty, is_mine = board == ".", board == self.turn(board)
        is_supported = np.vstack([~is_empty[1:], np.ones(self.columns, bool)])
        is_legal = is_empty & is_supported if self.gravity else is_empty
        return np.stack([is_mine, ~is_mine & ~is_empty, is_legal], axis=-1)


if __name__ == "__main__":
    about, network = json.loads(Path(f"{sys.argv[1]}.json").read_text()), open_network(sys.argv[1])
    for vector in about["vectors"]:  # first, that the runtime answers as Keras did
        for name, [answer] in network([vector["planes"]]).items():
            assert np.allclose(answer, vector[name], rtol=1e-3, atol=1e-3)

    rules = Lines(**{key: int(number) for key, number in re.findall(r"(\w+)=(\d+)", about["game"])})
    board = rules.start()
    while not (outcome := rules.outcome(board)):
        board = rules.play(board, best_move(network, rules, board))
    print("\n".join(map(" ".join, board)).upper())
    print("A draw." if outcome == "draw" else f"{outcome.upper()} has won.")
