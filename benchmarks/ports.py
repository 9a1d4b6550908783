"""Nodes a second of one game in C and in Python, in a search and in self-play, on one core.

python benchmarks/ports.py C_RUN c:FILE.c PYTHON_RUN GAME

Each run has the network that `train td` gives its game. The two take turns, five times, and each
figure is the median.
"""

import os
import sys
import time
from collections.abc import Callable
from functools import partial
from itertools import islice

import numpy as np

from tictac.support.machine import ONE_CORE

os.environ |= ONE_CORE

import tictac
from tictac.core.survey import random_games
from tictac.engine.c_rules import CRules
from tictac.engine.tree import Forest
from tictac.learners.td.pacing import Pacing
from tictac.learners.td.rows import Planes, States
from tictac.learners.td.self_play import Assignment, SelfPlay
from tictac.learners.td.settings import TD
from tictac.networks.lowering import lowered

SEARCH_NODES = 10_000


def rate(forest: Forest, work: Callable[[], object]) -> float:
    """The nodes a second that some work adds to a forest."""
    grow, nodes = forest.grow, []

    def counting(budget: int) -> None:
        before = len(forest.nodes)
        grow(budget)
        nodes.append(len(forest.nodes) - before)

    forest.grow, began = counting, time.process_time()
    work()
    forest.grow = grow
    return sum(nodes) / (time.process_time() - began)


def searching(run: str, game: tictac.Game) -> Callable[[], float]:
    forest = tictac.load(run, game).forest()
    positions = [each[len(each) // 4] for each in islice(random_games(game), 5)]

    def search() -> None:
        for position in positions:
            forest.plant(forest.simulator.batch([position]))
            forest.grow(SEARCH_NODES)

    return partial(rate, forest, search)


def self_playing(run: str, game: tictac.Game) -> Callable[[], float]:
    forest, settings = tictac.load(run, game).forest(), TD().suited_to(game, None)
    rows = States(game) if isinstance(game.rules, CRules) else Planes(game, has_policy=False)
    pacing = Pacing.of(settings, rows, lowered(tictac.keras_model(run)))
    width, plies = pacing.job_size(10**9, settings.nodes)
    job = Assignment(width, 10**9, plies, settings.nodes, settings.epsilon, seed=0)
    return partial(rate, forest, partial(SelfPlay(settings, forest, rows).play, job))


ports = list(zip(sys.argv[1::2], map(tictac.game, sys.argv[2::2]), strict=True))
for name, kind in {"search": searching, "self-play": self_playing}.items():
    timers = [kind(*port) for port in ports]
    in_c, in_python = np.array([[timer() for timer in timers] for _ in range(5)]).T
    low, middle, high = np.quantile(in_c / in_python, [0, 0.5, 1])
    print(
        f"{name}: {np.median(in_c):,.0f} nodes a second against {np.median(in_python):,.0f}, "
        f"which is {middle:.1f} times ({low:.1f} to {high:.1f})"
    )
