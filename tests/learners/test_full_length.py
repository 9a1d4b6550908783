"""The default runs, at full length."""

import random
import subprocess
import time

import psutil
import pytest

import tictac
from tests.arena.test_audit import xo_minimax
from tests.support.common import TICTAC, cli_json, wait_until
from tictac.runs.checkpoint import read_checkpoint
from tictac.runs.session import CHECKPOINT_SECONDS

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("method", ["qlearn", "cmaes", "transformer", "dqn"])
def test_every_seed_is_unbeatable(tmp_path, method, seed):
    [summary] = cli_json("train", method, "--seed", seed, "--out", tmp_path)
    audit = tictac.audit(tmp_path)
    assert audit.unbeatable
    assert audit.optimal == 4520 or method in ("cmaes", "transformer")
    assert summary.get("accuracy", 1) == 1
    assert tictac.match(tmp_path, xo_minimax, 10, seed=seed, openings=0).losses == 0


def test_two_minutes_of_td(tmp_path):
    cli_json("train", "td", "--out", tmp_path)
    assert tictac.match(f"{tmp_path},depth=1", "greedy", 400, seed=0).score >= 0.95
    assert (
        tictac.match(f"{tmp_path},ms=10", "openspiel,sims=10000", 100, seed=0, jobs=2).score >= 0.9
    )


def test_two_minutes_of_classic_td_beat_greedy(tmp_path):
    cli_json("train", "td", "--recipe", "classic", "--out", tmp_path)
    assert tictac.match(tmp_path, "greedy", 400, seed=0).elo_low > 0


def test_ten_kills(tmp_path):
    rng, saved = random.Random(0), 0
    partial = tmp_path / "checkpoint" / ".state.npz.tictac-partial"
    for kill in range(10):
        partial.unlink(missing_ok=True)
        with psutil.Popen(
            [*TICTAC, "train", "td", "--out", tmp_path, "--minutes", "10"], stderr=subprocess.PIPE
        ) as run:
            if kill % 3 == 2:
                wait_until(partial.exists)
            else:
                time.sleep(rng.uniform(0, 1.8 * CHECKPOINT_SECONDS))
            assert (run.poll(), run.children()) == (None, [])
            run.kill()
        if checkpoint := read_checkpoint(tmp_path):
            assert checkpoint.notes["counters"]["seconds"] >= saved
            saved = checkpoint.notes["counters"]["seconds"]
            assert tictac.open_run(tmp_path).metrics[-1]["seconds"] - saved < 60
    [summary] = cli_json("train", "td", "--out", tmp_path, "--games", 100)
    steps = [report["step"] for report in tictac.open_run(tmp_path).metrics]
    assert steps == sorted(steps)
    assert summary["seconds"] > saved > 0
