"""How near a Connect Four agent is to perfect: its mistakes in solved positions, and its games.

python benchmarks/connect4.py mistakes AGENT FILE
python benchmarks/connect4.py games AGENT [GAMES]

FILE is a CSV with the `columns` that were played and the `best` columns, which keep the game's
value, and optionally the `set` that a row belongs to. `games` needs `pip install bitbully`.
"""

import csv
import math
import random
import re
import sys
from collections import defaultdict

import tictac

GAME = tictac.game("connect4")


def mistakes(agent: tictac.Agent, path: str) -> None:
    """The share of moves that lower the game's value, with its standard error."""
    errors = defaultdict(list)
    with open(path, newline="", encoding="utf-8-sig") as file:
        for row in csv.DictReader(file):
            agent.new_game()
            column = agent.move(GAME.parse(row["columns"] or "start")) % 7 + 1
            errors[row.get("set", "all")].append(
                str(column) not in re.findall("[1-7]", row["best"])
            )
    for name, each in errors.items():
        share = sum(each) / len(each)
        error = math.sqrt(share * (1 - share) / len(each))
        print(f"{name}: {share:.1%} ± {error:.1%} of {len(each):,}", flush=True)


def games(agent: tictac.Agent, count: str = "10") -> None:
    """From the empty board in each seat, against a perfect player that varies among its best."""
    import bitbully

    solver, rng = bitbully.BitBully(), random.Random(0)

    def perfect(position: tictac.Position) -> int:
        scores = solver.score_all_moves(bitbully.Board([move % 7 for move in position.retrace()]))
        best = [column for column, score in scores.items() if score == max(scores.values())]
        return position.legal_move(str(rng.choice(best) + 1))

    for seat in "xo":
        ends = []
        for number in range(int(count)):
            agent.new_game(number)
            position = GAME.start()
            while not position.outcome:
                position = position.play(
                    (agent.move if position.turn == seat else perfect)(position)
                )
            ends.append(position)
        won, drawn = (sum(end.outcome == each for end in ends) for each in (seat, "draw"))
        print(
            f"as {seat.upper()}: {won} won, {drawn} drawn, {len(ends) - won - drawn} lost;",
            f"{len(set(ends))} distinct",
        )


{"mistakes": mistakes, "games": games}[sys.argv[1]](tictac.load(sys.argv[2], GAME), *sys.argv[3:])
