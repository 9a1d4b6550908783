"""A player of Pig to 100 against the optimal one, which value iteration finds.

python benchmarks/pig.py runs/pig,nodes=300 [GAMES]

Beside the games that it wins, this gives a far closer figure: a half, less what its moves have
cost by the exact values. That has the same mean, but none of the luck.
"""

import random
import sys
from functools import cache
from pathlib import Path

import numpy as np

import tictac

GOAL = 100
PIG = tictac.game(f"py:{Path(__file__).parents[1]}/examples/pig.py:Pig")


def solve() -> np.ndarray:
    """The chance to win by rolling and by holding: `[2, my score, their score, pot]`."""
    mine, theirs, pot = np.ogrid[:GOAL, :GOAL, :GOAL]
    wins = np.ones((GOAL, GOAL, GOAL + 6))
    while True:
        passed = 1 - wins[:, :, 0].T
        roll = (passed[..., None] + sum(wins[..., face:][..., :GOAL] for face in range(2, 7))) / 6
        hold = np.where(pot > 0, passed[(mine + pot).clip(max=GOAL - 1), theirs], 0)
        better = np.where(mine + pot >= GOAL, 1, np.maximum(roll, hold))
        if np.abs(better - wins[..., :GOAL]).max() < 1e-9:
            return np.array([roll, hold])
        wins[..., :GOAL] = better


def main(agent: str, games: int = 10_000) -> None:
    chances, player, rng = solve(), tictac.load(agent, PIG), random.Random(0)
    print(f"With optimal play the first player wins {chances[0, 0, 0, 0]:.2%}.")
    move_of = cache(player.move)  # with `nodes` it always answers alike
    wins, costs = np.zeros((2, games))
    for game in range(games):
        position, seat = PIG.start(), game % 2
        while not position.outcome:
            banked, pot, turn, is_rolling = position.state
            exact = chances[:, banked[turn], banked[1 - turn], pot]
            if is_rolling:
                move = position.random_move(rng)
            elif turn == seat and pot:
                move = move_of(position)
                costs[game] += exact.max() - exact[move]
            else:
                move = int(exact.argmax())
            position = position.play(move)
        wins[game] = position.outcome == PIG.players[seat]
    for name, each in (("won", wins), ("expected", 0.5 - costs)):
        print(
            f"{name}: {each.mean():.2%} ± {1.96 * each.std() / games**0.5:.2%} of {games:,} games"
        )


if __name__ == "__main__":
    main(sys.argv[1], *map(int, sys.argv[2:]))
