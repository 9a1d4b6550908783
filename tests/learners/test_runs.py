"""The run folder: what it refuses, and what it survives."""

import errno
import json
import signal
import subprocess

import numpy as np
import psutil
import pytest
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import tictac
from tests.support.common import TICTAC, TTT, UT3, cli, wait_until
from tictac.learners.td.settings import TD
from tictac.learners.ttt.settings import QLearn
from tictac.runs.checkpoint import read_checkpoint
from tictac.runs.options import command_lines, new_settings
from tictac.runs.schedule import Budget, Counters
from tictac.store import cards
from tictac.store.models import versions


@pytest.mark.parametrize(
    ("method", "options", "cause"),
    [
        ("sarsa", {}, "method must be one of"),
        ("td", {"lr": -1}, "lr must be from"),
        ("td", {"lam": float("nan")}, "lam must be from 0 to 1"),
        ("td", {"games": 1.5}, "whole number"),
        ("td", {"lamda": 0.5}, "Did you mean 'lam'"),
        ("td", {"a": 0.5, "alpha": 0.6}, "given twice"),
        ("dqn", {"game": "ut3"}, "game must be one of ttt"),
        ("td", {"game": "ttt", "net": "pattern"}, "ttt has no pattern network"),
        ("td", {"init": "ttt-dqn"}, "it plays ttt, and its network does not fit ut3"),
        ("td", {"ray": "local"}, "HOST:PORT"),
        ("td", {"network": "mine"}, "must be a keras.Model"),
        ("qlearn", {"network": object()}, "takes no network"),
        ("transformer", {"data": "absent.csv"}, "cannot read absent.csv"),
    ],
)
def test_a_bad_setting_is_explained_and_leaves_nothing(tmp_path, method, options, cause):
    with pytest.raises(tictac.TictacError, match=cause):
        tictac.train(method, tmp_path / "run", **options)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("start", [tictac.train, tictac.sweep])
@pytest.mark.parametrize("text", ["{}", '{"format": 1}'])
@pytest.mark.parametrize("name", ["notes.txt", "config.json", "sweep.json", "results.csv"])
def test_a_folder_that_holds_something_else_is_left_alone(tmp_path, name, text, start):
    (tmp_path / name).write_text(text)
    with pytest.raises(tictac.TictacError):
        start("qlearn", tmp_path)
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [(name, text)]


def test_going_on_keeps_the_settings_and_cuts_the_metrics_back(tmp_path, without_export):
    before = tictac.train("qlearn", tmp_path, games=500, epsilon=0.5).metrics
    with (tmp_path / "metrics.jsonl").open("a") as file:
        file.write('{"step": 99999}\n{"cut off')
    for method, options, cause in (
        ("qlearn", {"e": 0.6}, "epsilon 0.5"),
        ("cmaes", {}, "run of qlearn"),
    ):
        with pytest.raises(tictac.TictacError, match=cause):
            tictac.train(method, tmp_path, **options)
    run = tictac.train("qlearn", tmp_path, games=200)
    steps = [report["step"] for report in run.metrics]
    assert run.metrics[: len(before)] == before
    assert (steps, steps[-1], run.config["epsilon"]) == (sorted(steps), 700, 0.5)
    logged = EventAccumulator(str(tmp_path / "tensorboard")).Reload().Scalars("optimal")
    assert [(each.step, each.value) for each in logged] == [
        (each["step"], each["optimal"]) for each in run.metrics
    ]
    assert without_export[-1][1]["command"].count("tictac train qlearn") == 2


@pytest.mark.parametrize(
    ("method", "budget", "amount"), [("qlearn", "games", 500), ("cmaes", "steps", 2)]
)
def test_the_config_and_the_card_add_the_calls_up(tmp_path, without_export, method, budget, amount):
    for calls, options in enumerate([{budget: amount}, {budget: amount}, {}], start=1):
        assert tictac.train(method, tmp_path, **options).config[budget] == calls * amount
        assert without_export[-1][1]["cost"]["step"] == calls * amount


@pytest.mark.parametrize(
    "damage", [{"epsilon": None}, {"games": None}, {"discount": "x"}, {"alpha": 7}]
)
def test_a_damaged_config_is_explained(tmp_path, without_export, damage):
    config = tictac.train("qlearn", tmp_path, games=1).config
    (tmp_path / "config.json").write_text(json.dumps(config | damage))
    with pytest.raises(tictac.TictacError, match="cannot go on with"):
        tictac.train("qlearn", tmp_path)


def test_a_run_without_its_checkpoint_is_not_started_over(tmp_path, without_export):
    before = tictac.train("qlearn", tmp_path, games=100)
    (tmp_path / "model" / "1").mkdir(parents=True)
    (tmp_path / "checkpoint" / "state.npz").unlink()
    with pytest.raises(tictac.TictacError, match="checkpoint is gone"):
        tictac.train("qlearn", tmp_path)
    assert tictac.open_run(tmp_path) == before


def test_a_full_disk_leaves_the_last_checkpoint_whole(tmp_path, without_export, monkeypatch):
    tictac.train("qlearn", tmp_path, games=500)

    def fill_up(file, **_):
        file.write(b"half")
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(np, "savez", fill_up)
    with pytest.raises(tictac.TictacError, match="No space left"):
        tictac.train("qlearn", tmp_path)
    assert read_checkpoint(tmp_path).notes["counters"]["games"] == 500
    assert [path.name for path in (tmp_path / "checkpoint").iterdir()] == ["state.npz"]


@pytest.mark.parametrize("options", [{}, {"init": "ut3-td"}])
def test_a_disk_that_refuses_a_temporary_file_is_the_only_cause_given(tmp_path, options):
    resource = pytest.importorskip("resource")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    cause = r"^cannot write a temporary file in .*: File too large\.$"
    with pytest.raises(tictac.TictacError, match=cause):
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, limits[1]))
        try:
            tictac.train("td", tmp_path / "run", games=1, workers=0, **options)
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)


def test_the_schedule_goes_on_where_it_stopped():
    done, later = Counters(seconds=60), Counters(seconds=90)
    interrupted, finished = (Budget.plan(TD(minutes=1), done, progress) for progress in (0.2, 1))
    assert (interrupted.progress(done), interrupted.progress(later)) == (0.2, pytest.approx(0.6))
    assert (finished.progress(done), finished.progress(later)) == (0.5, 0.75)


def test_the_commands_on_a_card_depend_on_no_default():
    settings = new_settings(QLearn, {"recipe": "classic", "games": 10, "alpha": 0.5}, TTT)
    earlier, latest = command_lines(settings, ["tictac train qlearn --games 5 --alpha 0.5"])
    flags = "--recipe classic --game ttt --seed 0"
    more = "--epsilon 1 --epsilon-half-life 1000 --discount 0.9"
    assert earlier == f"tictac train qlearn --games 5 --alpha 0.5 {flags} {more}"
    assert latest == f"tictac train qlearn {flags} --games 10 --alpha 0.5 {more}"


@pytest.mark.parametrize(
    ("given", "shown"),
    [
        ("--game py:/home/me/games/morris.py:Morris", "--game py:morris.py:Morris"),
        ("--game 'py:C:\\me\\morris.py:Morris'", "--game py:morris.py:Morris"),
        ("--game py:games.morris:Morris", None),
        ("--game 'openspiel:go(komi=1/2)'", None),
        ("--data a:b.csv", None),
        ("--data /home/me/2024", "--data 2024"),
    ],
)
def test_a_card_takes_only_the_folders_out_of_a_command(tmp_path, given, shown):
    cards.write(tmp_path / "card.json", {"command": given})
    assert json.loads((tmp_path / "card.json").read_text())["command"] == (shown or given)


def test_a_command_names_a_users_game_as_it_was_given(tmp_path, without_export):
    (file := tmp_path / "mine.py").write_text(
        "import tictac\nclass Mine(type(tictac.game('ttt').rules)):\n    name = 'mine'\n"
    )
    options = {"games": 2, "workers": 0, "nodes": 1}
    tictac.train("td", tmp_path / "run", game=f"py:{file}:Mine", **options)
    assert f" --game py:{file}:Mine " in without_export[-1][1]["command"]
    settings = TD(game=tictac.game(tictac.game(f"py:{file}:Mine").rules).text, init="lr-1.0")
    for line in command_lines(settings, ["tictac train td --game mine"]):
        assert " --game py:FILE.py:NAME " in line and " --init lr-1.0 " in line


def test_going_on_keeps_the_logs_that_others_wrote(tmp_path, without_export):
    tictac.train("qlearn", tmp_path, games=100)
    (mine := tmp_path / "tensorboard" / "events.out.tfevents.1.laptop.7.0.v2").write_text("mine")
    tictac.train("qlearn", tmp_path)
    assert mine.read_text() == "mine"
    assert len(list(mine.parent.iterdir())) == 2


def test_a_run_does_not_go_on_as_if_it_had_started_from_a_newer_model(tmp_path, without_export):
    start, network = tmp_path / "start.keras", tictac.keras_model("ttt-qlearn")
    network.save(start)
    for _ in range(2):
        tictac.train("qlearn", tmp_path / "run", games=100, init=start)
    network.set_weights([weights * 0 for weights in network.get_weights()])
    network.save(start)
    for games in (300, 400):
        with pytest.raises(tictac.TictacError, match="which is another network now"):
            tictac.train("qlearn", tmp_path / "run", games=100, init=start)
        assert tictac.train("qlearn", tmp_path / "run").metrics[-1]["games"] == games


def test_further_cores_get_deeper_and_fresher_games(monkeypatch):
    monkeypatch.setattr("tictac.learners.td.settings.core_count", lambda: 8)
    choices = [new_settings(TD, given, UT3) for given in ({}, {"workers": 0}, {"nodes": 50})]
    assert [(each.nodes, each.reuse) for each in choices] == [(525, 1), (150, 2), (50, 2)]


@pytest.mark.slow
def test_a_run_survives_kill_refuses_a_rival_and_saves_on_sigterm(tmp_path):
    def start(stderr=subprocess.DEVNULL):
        command = [*TICTAC, "train", "td", "--out", tmp_path, "--minutes", "5", "--json"]
        return psutil.Popen(command, stdout=subprocess.PIPE, stderr=stderr, text=True)

    def has_learned():
        return (tmp_path / "config.json").exists() and any(
            each["step"] for each in tictac.open_run(tmp_path).metrics
        )

    with start() as first:
        wait_until(has_learned)
        rival = cli("train", "td", "--out", tmp_path)
        assert (rival.returncode, rival.stderr) == (
            2,
            f"Error: another process is training in {tmp_path}.\n",
        )
        assert first.children() == []
        first.kill()
    with start(subprocess.PIPE) as second:
        assert "resuming" in second.stderr.readline()
        assert "td on ut3" in second.stderr.readline()
        wait_until(has_learned)
        second.send_signal(signal.SIGTERM)
        summary = json.loads(second.communicate()[0])
    assert second.returncode == 0
    assert summary["games"] == read_checkpoint(tmp_path).notes["counters"]["games"] > 0
    assert versions(tmp_path / "model")


@pytest.mark.parametrize("end", ["\n\n", "", '\n{"st'])
def test_metrics_are_read_however_their_file_ends(tmp_path, end):
    (tmp_path / "config.json").write_text('{"format": 1, "method": "td"}')
    (tmp_path / "metrics.jsonl").write_text('{"step": 1}\n{"step": 2}' + end)
    assert [report["step"] for report in tictac.open_run(tmp_path).metrics] == [1, 2]
