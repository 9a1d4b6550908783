"""A game of your own, in twenty lines. A minute of training makes it unbeatable where it can be.

python examples/nim.py [MINUTES]
tictac play runs/nim --game py:examples/nim.py:Nim
"""

import sys

import numpy as np

import tictac

State = tuple[int, str]  # the stones that are left, and the player to move


class Nim(tictac.Rules):
    """Take one to three stones from the heap. Whoever takes the last one wins."""

    name = "nim"
    move_count = 3

    def __init__(self, heap: int = 22) -> None:
        self.heap = heap

    def start(self) -> State:
        return self.heap, "x"

    def turn(self, state: State) -> str:
        return state[1]

    def legal_moves(self, state: State) -> list[int]:
        return list(range(min(3, state[0])))

    def play(self, state: State, move: int) -> State:
        return state[0] - move - 1, other(state[1])

    def outcome(self, state: State) -> str | None:
        return None if state[0] else other(state[1])

    def planes(self, state: State) -> np.ndarray:
        return np.arange(self.heap + 1) == state[0]

    def move_name(self, move: int) -> str:
        return str(move + 1)

    def caption(self, state: State) -> str:
        return f"{state[0]} left {'●' * state[0]}"


def other(player: str) -> str:
    return "o" if player == "x" else "x"


if __name__ == "__main__":
    minutes = float(sys.argv[1]) if len(sys.argv) > 1 else 1
    run = tictac.train("td", "runs/nim", game=Nim(), minutes=minutes, progress=True)
    audit = tictac.audit(run, game=Nim())
    print(f"unbeatable: {audit.unbeatable}; optimal in {audit.optimal} of {audit.positions}")
