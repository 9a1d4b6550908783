"""Time odds: `ut3-count-td` against a CodinGame bot, from openings that are fair to both.

python benchmarks/fair_openings.py BOT [PAIRS] [MS,...]

The two choose each opening of 20 plies together, with ours varying its moves, and then play it from
both sides, with each of the times for our moves. The bot keeps its own time. It is led through an
opening by being offered one move a turn, which it must obey.
"""

import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import partial

import numpy as np

import tictac
from tictac.agents.program import Program, split_command
from tictac.arena import ratings

GAME, PLIES = tictac.game("ut3-count"), 20
command, pairs = split_command(sys.argv[1]), int(sys.argv[2]) if len(sys.argv) > 2 else 50
times = sorted(map(float, (sys.argv[3] if len(sys.argv) > 3 else "0.3,1,3,90").split(",")))


def play(agent: tictac.Agent, seat: str, opening: tuple[int, ...], plies: int) -> tictac.Position:
    position = GAME.start()
    with ExitStack() as stack:
        stack.callback((bot := Program("the bot", command)).kill)
        while not position.outcome and position.plies < plies:
            given = opening[position.plies : position.plies + 1]
            if position.turn == seat:
                position = position.play(given[0] if given else agent.move(position))
                continue
            offers = [divmod(move, 9) for move in given or position.legal_moves()]
            last = divmod(position.history[-1], 9) if position.history else (-1, -1)
            bot.send(*(" ".join(map(str, line)) for line in [last, [len(offers)], *offers]))
            row, column = map(int, bot.receive(10)[:2])
            assert (row, column) in offers, "the bot has played a move that was not on offer"
            position = position.play(9 * row + column)
    return position


def chosen_opening(seed: int) -> tuple[int, ...]:
    chooser = tictac.load("ut3-count-td", level=5, ms=2, seed=seed)
    return play(chooser, "xo"[seed % 2], (), PLIES).retrace()


def pair(ms: float, opening: tuple[int, ...]) -> list[float]:
    ends = {seat: play(tictac.load("ut3-count-td", ms=ms), seat, opening, 81) for seat in "xo"}
    return [{seat: 1, "draw": 0.5}.get(end.outcome, 0) for seat, end in ends.items()]


scores = []
with ThreadPoolExecutor(2) as threads:
    openings = sorted(set(threads.map(chosen_opening, range(pairs))))
    for ms in times:
        points = np.array(list(threads.map(partial(pair, ms), openings)))
        estimate, sums = ratings.estimate(ratings.round_counts(points.ravel())), points.sum(axis=1)
        scores.append(estimate.score)
        print(
            "ms={:g}: {:.1%} ({:.1%} to {:.1%})".format(ms, *estimate),
            f"of {points.size} games; {(sums > 1).sum()} pairs won, {(sums < 1).sum()} lost",
            flush=True,
        )
held = [ms for at, ms in enumerate(times) if min(scores[at:]) >= 0.5]
print(f"It holds 50% from ms={held[0]:g} on." if held else "It holds 50% at none of these times.")
