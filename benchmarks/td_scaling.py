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

from tictac.learners.td.settings import TD
from tictac.support.machine import ONE_CORE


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
    os.environ |= ONE_CORE
    import tictac
    from tictac.core.scoring import Output
    from tictac.learners.td.actor import Actor
    from tictac.learners.td.learner import Learner
    from tictac.learners.td.rows import Boards
    from tictac.learners.td.self_play import Assignment
    from tictac.runs.optimizer import RunOptimizer

    game, settings = tictac.game("ut3"), TD()
    learner = Learner(tictac.keras_model("ut3-td"), Output.VALUE, RunOptimizer(None, {}), {})
    weights, rng, playing = learner.weights(), np.random.default_rng(0), {}
    for nodes in (150, 225, 525, 1200):
        actor = Actor(TD(nodes=nodes), Boards(game, as_patterns=True))
        job = Assignment(min(512, 80_000 // nodes), 10**6, 64, nodes, settings.epsilon, 0)
        actor.play(weights, job)
        began = time.perf_counter()
        played = actor.play(weights, job)
        playing[nodes] = len(played.rows) / (time.perf_counter() - began)
    times, boards = [], Boards(game, as_patterns=True)
    for _ in range(100):
        rows = rng.integers(len(played.rows), size=settings.batch)
        began = time.perf_counter()
        inputs, shares = boards.examples(played.rows.take(rows), rng)
        learner.steps(1, inputs, played.targets[rows], shares)
        times.append(time.perf_counter() - began)
    learning = settings.batch / np.median(times)
    print(f"the learner trains on {learning:,.0f} positions/s")
    for nodes, rate in playing.items():
        print(f"{nodes} nodes: {rate:,.0f} positions/s; {learning / rate:.1f} players at reuse 1")


{"rates": rates, "cores": cores, "memory": memory}[sys.argv[1]]()
