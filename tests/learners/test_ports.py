"""Training on rules in C: what carries over between ports, and what a crash costs."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import tictac
from tests.support.common import PIG, ROOT, cli
from tests.support.in_c import PIG_IN_C, edited_pig
from tictac.runs.checkpoint import read_checkpoint

pytestmark = pytest.mark.slow
PORTS = [(PIG, PIG_IN_C), ("openspiel:othello", f"c:{ROOT}/examples/othello.c")]


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def train(out, game, **options):
    return tictac.train("td", out, game=game, games=4, workers=1, **options)


def opening_scores(model, game):
    agent = tictac.load(model, game)
    return agent.analyze(agent.game.start()).scores


@pytest.mark.parametrize(("one", "other"), PORTS + [each[::-1] for each in PORTS])
def test_a_model_plays_and_learns_on_the_other_port(one, other):
    run = train("first", one)
    assert opening_scores(run, other) == pytest.approx(opening_scores(run, one), abs=1e-5)
    child = train("second", other, init="first", lr=1e-9)
    kernels = [max(tictac.keras_model(each).get_weights(), key=np.size) for each in (run, child)]
    np.testing.assert_allclose(*kernels, atol=1e-5)
    games = run.metrics[-1]["games"]
    assert train("first", other).metrics[-1]["games"] > games


def test_a_file_never_makes_tictac_compile_a_game():
    game = edited_pig("const Rules rules = {", TRAP)
    train("run", PIG_IN_C)
    for file in Path("run").rglob("c*.json"):
        file.write_text(json.dumps(json.loads(file.read_text()) | {"game": game}))
    for command in "train td --out run", "match run random", "export run --to served":
        assert "Give its rules with" in cli(*command.split()).stderr
    assert not Path("sprung").exists()
    tictac.game(game)
    assert Path("sprung").exists()


TRAP = """
static void spring(void) { fclose(fopen("sprung", "w")); }
const Rules rules = { .prepare = spring,
"""
CRASH = """State *state, int move) {
    static const char *const SIGN = "crash";
    if (state->pot == 33 && !remove(SIGN)) abort();
"""


def test_a_crash_in_training_costs_what_a_kill_does():
    game = edited_pig("State *state, int move) {", CRASH)
    train("run", game)
    games = read_checkpoint(Path("run")).notes["counters"]["games"]
    code = (
        "import keras, tictac; "
        "arm = keras.callbacks.LambdaCallback(on_train_begin=lambda _: open('crash', 'w')); "
        f"tictac.train('td', 'run', game={game!r}, minutes=1, callbacks=[arm])"
    )
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert done.returncode and "tictac check c:" in done.stderr
    assert read_checkpoint(Path("run")).notes["counters"]["games"] >= games
    assert train("run", game).metrics[-1]["games"] > games
