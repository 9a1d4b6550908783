"""Sweeps."""

import csv
import subprocess

import pytest

import tictac
from tests.support.common import TICTAC, cli, wait_until
from tictac.learners.sweeps.grid import Grid, Trial
from tictac.learners.sweeps.results import Sweep

OPTIONS = [
    "qlearn",
    "--recipe",
    "classic",
    "--games",
    "20000",
    "--discount",
    "0.9,1",
    "--seeds",
    "2",
]


def test_a_sweep_goes_on_after_a_kill_and_a_failure_spoils_no_other_run(tmp_path, without_export):
    out = tmp_path / "grid"
    with subprocess.Popen([*TICTAC, "sweep", *OPTIONS, "--out", out]) as process:
        wait_until(lambda: any(out.glob("*/*/checkpoint/state.npz")))
        process.kill()
    (out / "discount-1.0").mkdir(exist_ok=True)
    (out / "discount-1.0" / "seed-1").write_text("in the way")
    done = cli("sweep", *OPTIONS, "--out", out)
    assert (done.returncode, "is a file, not a run folder" in done.stderr) == (1, True)
    assert "discount=0.9" in done.stdout and " ± " in done.stdout

    rows = list(csv.DictReader((out / "results.csv").open()))
    assert [(row["discount"], row["seed"], row["status"][:6], row["games"]) for row in rows] == [
        ("0.9", "0", "ok", "20000"),
        ("0.9", "1", "ok", "20000"),
        ("1.0", "0", "ok", "20000"),
        ("1.0", "1", "failed", ""),
    ]
    alone = tictac.train("qlearn", tmp_path / "alone", recipe="classic", games=20000, discount=0.9)
    assert int(rows[0]["optimal"]) == alone.metrics[-1]["optimal"]
    assert (out / "curves.png").read_bytes().startswith(b"\x89PNG")

    again = tictac.sweep("qlearn", out, recipe="classic", games=20000, discount=[0.9, 1], seeds=1)
    assert [str(row["seconds"]) for row in again.rows] == [rows[0]["seconds"], rows[2]["seconds"]]
    with pytest.raises(tictac.TictacError, match="holds another sweep"):
        tictac.sweep("qlearn", out, games=10, discount=[0.9, 1])


def test_the_table_has_students_intervals_and_text_stays_text(tmp_path):
    trials = [Trial({"data": "=<b>$x"}, seed) for seed in range(5)]
    for trial in trials:
        (tmp_path / trial.folder).mkdir(parents=True)
        report = f'{{"step": 1, "optimal": {100 * trial.seed}}}\n'
        (tmp_path / trial.folder / "metrics.jsonl").write_text(report)
    finished = [trial.folder for trial in trials]
    result = Sweep.gather(tmp_path, "transformer", Grid({}, {}, trials), finished, {})
    result.write()
    assert "200 ± 196" in str(result)
    assert "<b>" not in result._repr_html_() and "<img" in result._repr_html_()
    assert "\n'=<b>$x,0,ok" in (tmp_path / "results.csv").read_text()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["qlearn", "--discount", "0.9,2"], "discount must be"),
        (["qlearn", "--discount", "0.9,"], "discount must be"),
        (["qlearn", "--games", "10,many"], "games must be"),
        (["qlearn", "--recipe", "tuned,best"], "classic"),
        (
            ["qlearn", "--games", "1,2,3", "--seeds", "400"],
            "1,200 runs, and a sweep may have 1,000",
        ),
        (["qlearn", "--game", "ut3"], "game must be"),
        (["td", "--net", "conv,pattern", "--width", "8"], "pattern network's size"),
        (["td", "--init", "ut3-td,nothing"], "no model named 'nothing'"),
    ],
)
def test_a_bad_grid_is_refused_before_anything_starts(tmp_path, arguments, message):
    done = cli("sweep", *arguments, "--out", tmp_path / "grid")
    assert (done.returncode, message in done.stderr) == (2, True), done.stderr
    assert not (tmp_path / "grid").exists()
