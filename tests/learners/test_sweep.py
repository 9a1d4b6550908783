"""Sweeps."""

import csv
import json
import shutil
import subprocess
import sys

import pytest

import tictac
from tests.support.common import TICTAC, cli, wait_until
from tictac.learners.sweeps.grid import Grid, Trial
from tictac.learners.sweeps.results import Sweep
from tictac.learners.sweeps.sweep import Trainer
from tictac.store.models import CARD, NETWORK, find_model, versions
from tictac.support.pool import Local, Pool

OPTIONS = ["qlearn", "--recipe=classic", "--games=20000", "--discount=0.9,1", "--seeds=2"]


@pytest.mark.slow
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


@pytest.fixture
def in_this_process(monkeypatch, without_export):
    """Trains a sweep's runs here. Each exports an empty version, and nothing is drawn."""

    def here(_factory, *arguments, env):
        return Local(Trainer, *arguments)

    def publish(base, *_):
        (base / str(len(versions(base)) + 1)).mkdir(parents=True)

    monkeypatch.setattr(sys.modules["tictac.learners.sweeps.sweep"], "Worker", here)
    monkeypatch.setattr(
        sys.modules["tictac.learners.sweeps.sweep"], "Pool", lambda _, hire: Pool(1, hire)
    )
    monkeypatch.setattr("tictac.runs.session.publish", publish)
    monkeypatch.setattr(Sweep, "_draw", lambda _, file: file.write(b"Matplotlib"))


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and path.name != ".lock")
    return {path: path.read_bytes() for path in files}


def test_what_lies_in_the_folder_of_a_run_is_kept(tmp_path, in_this_process):
    tictac.sweep("qlearn", tmp_path, games=100, seeds=1)
    runs = tmp_path / "default"
    (runs / "seed-1").mkdir()
    (runs / "seed-1" / "notes.txt").write_text("mine")
    tictac.train("qlearn", runs / "seed-2", games=100, seed=2)
    tictac.train("qlearn", runs / "seed-3", games=100, seed=3, alpha=0.5)
    tictac.train("qlearn", runs / "seed-4", games=200, seed=4)
    before = contents(runs)
    statuses = [row["status"] for row in tictac.sweep("qlearn", tmp_path, games=100).rows]
    assert contents(runs) == before
    expected = ["ok", "other than a run", "ok", "alpha is 0.5, not 1.0", "games is 200, not 100"]
    assert all(map(str.__contains__, statuses, expected)), statuses


def test_a_run_that_was_cut_off_in_its_export_ends_with_its_budget(tmp_path, in_this_process):
    tictac.sweep("qlearn", tmp_path, games=100, seeds=1)
    run = tictac.train("qlearn", tmp_path / "default" / "seed-1", games=100, seed=1)
    (run.model_dir / "1").rmdir()
    (run.path / "notes.txt").write_text("mine")
    rows = tictac.sweep("qlearn", tmp_path, games=100, seeds=2).rows
    assert [(row["status"], row["games"]) for row in rows] == [("ok", 100)] * 2
    assert versions(run.model_dir) and (run.path / "notes.txt").read_text() == "mine"


def test_a_smaller_sweep_keeps_the_rows_of_the_other_runs(tmp_path, in_this_process):
    tictac.sweep("qlearn", tmp_path, games=100, discount=[0.9, 1], alpha=[0.5, 1], seeds=2)
    rows = sorted((tmp_path / "results.csv").read_text().splitlines())
    for options, count in (
        ({"discount": [0.9, 1], "alpha": [0.5, 1]}, 4),
        ({"alpha": [1, 0.5], "discount": [0.9, 1]}, 4),
        ({"discount": 1, "alpha": 0.5}, 1),
    ):
        assert len(tictac.sweep("qlearn", tmp_path, games=100, seeds=1, **options).rows) == count
        assert sorted((tmp_path / "results.csv").read_text().splitlines()) == rows


@pytest.mark.parametrize("name", ["results.csv", "curves.png"])
def test_results_that_a_user_has_changed_are_not_replaced(tmp_path, in_this_process, name):
    tictac.sweep("qlearn", tmp_path, games=100, seeds=1)
    with (tmp_path / name).open("a") as file:
        file.write("my notes")
    with pytest.raises(tictac.TictacError, match="not as this sweep left it"):
        tictac.sweep("qlearn", tmp_path, games=100, seeds=1)
    assert (tmp_path / name).rename(tmp_path / "mine").read_text().endswith("my notes")
    assert tictac.sweep("qlearn", tmp_path, games=100, seeds=1).rows[0]["status"] == "ok"


def forget_digests(folder):
    """Leaves a sweep as release 2.0 wrote it."""
    for path in [folder / "sweep.json", *folder.glob("*/*/config.json")]:
        saved = json.loads(path.read_text())
        path.write_text(json.dumps({k: saved[k] for k in saved.keys() - {"written", "digests"}}))


@pytest.mark.parametrize("is_old", [False, True])
@pytest.mark.parametrize("source", ["data", "init"])
def test_a_sweep_knows_what_it_learned_from_by_content(tmp_path, in_this_process, source, is_old):
    path, out = tmp_path / "source", tmp_path / "grid"

    def write(number):
        if source == "data":
            path.write_text(f"position,move\nstart,a{number}\n")
            return
        version = shutil.copytree(find_model("ttt-qlearn").path, path / str(number))
        card = json.loads((version / CARD).read_text())
        (version / CARD).write_text(json.dumps(card | {"cost": {"step": number}}))
        network = tictac.keras_model(version)
        network.set_weights([weights * number for weights in network.get_weights()])
        network.save(version / NETWORK)

    def sweep():
        if source == "data":
            return tictac.sweep("transformer", out, data=path, net="mlp", steps=1, seeds=1).rows
        return tictac.sweep("qlearn", out, init=path, games=100, seeds=1).rows

    write(1)
    rows = sweep()
    if is_old:
        forget_digests(out)
    assert (sweep(), rows[0]["status"]) == (rows, "ok")
    write(2)
    with pytest.raises(tictac.TictacError, match="source has changed since the run"):
        sweep()


def test_the_table_has_students_intervals_and_text_stays_text(tmp_path):
    trials = [Trial({"data": "=<b>$x"}, seed) for seed in range(5)]
    for trial in trials:
        (tmp_path / trial.folder).mkdir(parents=True)
        report = f'{{"step": 1, "optimal": {100 * trial.seed}}}\n'
        (tmp_path / trial.folder / "metrics.jsonl").write_text(report)
    finished = [trial.folder for trial in trials]
    result = Sweep.gather(tmp_path, "transformer", Grid({}, {}, trials), finished, {})
    assert "200 ± 196" in str(result)
    assert "<b>" not in result._repr_html_() and "<img" in result._repr_html_()
    assert b"\n'=<b>$x,0,ok" in result.files()["results.csv"]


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
        (["td", "--net", "conv,pattern", "--depth", "2"], "pattern network's depth"),
        (["td", "--init", "ut3-td,nothing"], "no model named 'nothing'"),
    ],
)
def test_a_bad_grid_is_refused_before_anything_starts(tmp_path, arguments, message):
    done = cli("sweep", *arguments, "--out", tmp_path / "grid")
    assert (done.returncode, message in done.stderr) == (2, True), done.stderr
    assert not (tmp_path / "grid").exists()
