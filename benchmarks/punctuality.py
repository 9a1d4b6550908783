"""How often a search answers no later than 10% or 1 ms after its `ms`.

python benchmarks/punctuality.py
"""

import random
import time

import numpy as np

import tictac
from tictac.arena.openings import random_opening

for ms, count in ((1, 2000), (10, 1000), (100, 300)):
    agent, rng, took = tictac.load("ut3-td", ms=ms), random.Random(0), []
    while len(took) < count:
        position = random_opening(agent.game, 4, rng)
        agent.new_game()
        while not position.outcome and len(took) < count:
            began = time.perf_counter()
            move = agent.move(position)
            took.append(1000 * (time.perf_counter() - began))
            position = position.play(move)
    in_time = np.count_nonzero(np.array(took) <= ms + max(1, ms / 10))
    print(f"ms={ms}: {in_time} of {count} in time; 99% within {np.quantile(took, 0.99):.2f} ms")
