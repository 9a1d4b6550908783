"""Small things that many tests need."""

import json
import random
import subprocess
import sys
import time
from pathlib import Path

import pytest
from hypothesis import strategies as st

import tictac

ROOT = Path(__file__).parents[2]
DATA = ROOT / "tests" / "data"
TICTAC = [sys.executable, "-m", "tictac_cli"]
TTT_MODELS = ["ttt-dqn", "ttt-transformer", "ttt-qlearn", "ttt-cmaes"]
UT3_MODELS = ["ut3-td", "ut3-count-td"]
LINE_GAMES = [
    "lines,rows=6,columns=7,k=4,gravity=1",
    "lines,rows=8,columns=8,k=5",
    "lines,rows=3,columns=3,k=3",
    "lines,rows=3,columns=11,k=6,gravity=1",
    "lines,rows=13,columns=4,k=5",
    "lines,rows=15,columns=15,k=3",
]
KERNEL_GAMES = ["ut3", "ut3-count", *LINE_GAMES]
ENGINE_ROUNDING = 0.04
"""The most that 16-bit integers move a score. benchmarks/rounding.py measures it."""
RULE_CASES = json.loads((DATA / "ut3_rules.json").read_text())

TTT, UT3, UT3_COUNT = map(tictac.game, ["ttt", "ut3", "ut3-count"])
NIM = f"py:{ROOT}/examples/nim.py:Nim"
PIG = f"py:{ROOT}/examples/pig.py:Pig"
GAME_2048 = f"py:{ROOT}/examples/twenty_forty_eight.py:Game2048"
MORRIS = f"py:{ROOT}/examples/nine_mens_morris.py:Morris"
BOXES = f"py:{ROOT}/examples/dots_and_boxes.py:DotsAndBoxes"

seeds = st.integers(0, 2**32)


def slow_but(cases, *quick):
    """A test's parameters, of which only the `quick` ones are in the default suite."""
    return [pytest.param(case, marks=[] if case in quick else pytest.mark.slow) for case in cases]


def random_game(game, seed):
    """Every position of a random game, the finished one last."""
    rng, positions = random.Random(seed), [game.start()]
    while not positions[-1].outcome:
        positions.append(positions[-1].play(positions[-1].random_move(rng)))
    return positions


def cli(*arguments, stdin="", **options):
    return subprocess.run(
        [*TICTAC, *map(str, arguments)],
        input=stdin,
        capture_output=True,
        text=True,
        timeout=400,
        **options,
    )


def cli_json(*arguments, **options):
    """The JSON values that a command prints, one for each line."""
    done = cli(*arguments, "--json", **options)
    assert done.returncode == 0, done.stderr
    return [json.loads(line, parse_constant=_refuse) for line in done.stdout.splitlines()]


def python(code, **options):
    """What some code prints in a new process."""
    done = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, timeout=400, **options
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.002)
    return result


def _refuse(constant):
    raise AssertionError(f"{constant} is not JSON")
