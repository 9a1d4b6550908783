"""How `train td` uses cores and memory, and how many players one learner can keep up with.

python benchmarks/td_scaling.py rates|cores|memory
"""

import os
import resource
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
from measuring import peak_gigabytes, tictac_json


def train(*options: object, cores: tuple[int, ...] = (0, 1)) -> dict[str, float]:
    """A run's summary, on these cores."""
    with tempfile.TemporaryDirectory() as out:
        pin = partial(os.sched_setaffinity, 0, cores)
        return tictac_json("train", "td", "--out", out, *options, preexec_fn=pin)


def cores() -> None:
    """Positions a second on one core and on two, which may slow each other whatever they run."""

    def rate(cores: tuple[int, ...]) -> float:
        run = train("--minutes", 0.7, cores=cores)
        return run["positions"] / run["seconds"]

    one, two = rate((0,)), rate((0, 1))
    print(f"one core {one:,.0f} positions/s, two {two:,.0f}: {two / one:.2f} times")
    with ThreadPoolExecutor(2) as threads:
        apart = sum(threads.map(rate, [(0,), (1,)]))
    print(f"two separate runs on a core each {apart:,.0f}: {apart / one:.2f} times")


def memory() -> None:
    """Peak memory of a run that has filled its replay buffer, and of one ten times as long."""
    for games in (2000, 20_000):
        run = train("--games", games, "--replay", 50_000, "--nodes", 100)
        peak = peak_gigabytes(resource.RUSAGE_CHILDREN)
        print(f"{games:,} games, {run['positions']:,} positions: {peak:.2f} GB")


def rates() -> None:
    """One player's and one learner's speed, each on one thread."""
    os.environ |= {
        "TF_NUM_INTRAOP_THREADS": "1",
        "TF_NUM_INTEROP_THREADS": "1",
        "TF_ENABLE_ONEDNN_OPTS": "1",
    }
    from tictac.learners.td.players import SearchingPlayer

    import tictac
    from tictac.learners.td.learner import Learner
    from tictac.runs.settings import TD

    settings, learner = TD(), Learner(tictac.keras_model("ut3-td"), {})
    weights, rng, playing = learner.weights(), np.random.default_rng(0), {}
    for nodes in (300, 1000, 3000):
        player = SearchingPlayer(TD(nodes=nodes))
        player.self_play(weights, 1, nodes, 0)
        began = time.perf_counter()
        played = player.self_play(weights, 300_000 // nodes, nodes, 0)
        playing[nodes] = len(played.boards) / (time.perf_counter() - began)
    times = []
    for _ in range(100):
        rows = rng.integers(len(played.boards), size=settings.batch)
        began = time.perf_counter()
        learner.step(played.boards.take(rows), played.targets[rows], 1e-4)
        times.append(time.perf_counter() - began)
    learning = settings.batch / np.median(times)
    print(f"the learner trains on {learning:,.0f} positions/s")
    for nodes, rate in playing.items():
        print(
            f"{nodes} nodes: a player makes {rate:,.0f} positions/s; "
            f"{learning / settings.reuse / rate:.1f} players"
        )


{"rates": rates, "cores": cores, "memory": memory}[sys.argv[1]]()
