"""Latency and throughput of each signature, and the memory that the worst batch takes.

python benchmarks/serving.py [MODEL]
"""

import random
import statistics
import sys
import time

import tensorflow as tf
from measuring import peak_gigabytes

import tictac
from tictac.store.models import find_model

BATCHES = (1, 64, 1000)
CASES = {
    "step": ("step", {"move": -1}),
    "serving_default": ("serving_default", {}),
    "analyze": ("analyze", {}),
    "play, level 3": ("play", {"level": 3, "seed": 0}),
    "play, level 4": ("play", {"level": 4, "seed": 0}),
    "play, level 5": ("play", {"level": 5, "seed": 0}),
}

model = find_model(sys.argv[1] if len(sys.argv) > 1 else "ut3-td")
signatures = tf.saved_model.load(str(model.path)).signatures


def game_positions(count: int) -> list[tictac.Position]:
    """The positions of random games, shuffled."""
    rng, positions = random.Random(0), []
    while len(positions) < count:
        position = model.game.start()
        while not position.outcome:
            positions.append(position)
            position = position.play(rng.choice(position.legal_moves()))
    return rng.sample(positions, count)


def seconds(case: str, positions: list[tictac.Position]) -> float:
    """The time that one call takes."""
    name, numbers = CASES[case]
    inputs = {key: tf.fill([len(positions)], number) for key, number in numbers.items()}
    inputs["position"] = tf.constant([str(position) for position in positions])
    began = time.perf_counter()
    signatures[name](**inputs)
    return time.perf_counter() - began


typical = game_positions(max(BATCHES))
print("| signature |", " | ".join(f"batch {size:,}: ms | positions/s" for size in BATCHES), "|")
for case in CASES:
    cells = []
    for size in BATCHES:
        seconds(case, typical[: min(size, 64)])
        batches = [
            typical[start : start + size] for start in range(0, len(typical) - size + 1, size)
        ]
        median = statistics.median(seconds(case, batch) for batch in batches[:200])
        cells += [f"{1000 * median:,.1f}", f"{size / median:,.0f}"]
    print(f"| {case} |", " | ".join(cells), "|", flush=True)

# The empty board has the most moves. Early free moves have nearly as many, and so do their replies.
played = (position for position in game_positions(50_000) if position.plies)
worst = sorted(played, key=lambda position: -len(position.legal_moves()))[:1000]
for batch in (worst, [model.game.start()] * 1000):
    for case in ("serving_default", "play, level 5"):
        moves = statistics.mean(len(position.legal_moves()) for position in batch)
        print(f"{case}, 1,000 positions of {moves:.0f} moves: {seconds(case, batch):.1f} s")
print(f"peak memory of the process: {peak_gigabytes():.2f} GB")
