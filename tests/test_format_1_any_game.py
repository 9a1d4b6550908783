"""More kinds of file in format 1, which must open in every later release. Never regenerate them.

Release 2.0.0 (commit bc0a07d) wrote the runs, models, records and the sweep in the archive; only
each `curves.png` is left out. `answers.json` holds what that release answered.
"""

import json
import tarfile

import pytest

import tictac
from tests.support.common import DATA
from tictac.store.records import GameRecord

RUNS = ["nim", "boxes", "hex", "hex-swap", "hex-wide", "quoridor", "spiel-boxes", "lines"]


@pytest.fixture
def answers(tmp_path, monkeypatch):
    """Unpacks the files into the working folder."""
    with tarfile.open(DATA / "format_1_release_2.tar.xz") as archive:
        archive.extraction_filter = getattr(tarfile, "data_filter", None)
        archive.extractall(tmp_path)
    monkeypatch.chdir(tmp_path)
    return json.loads((tmp_path / "answers.json").read_text())


def assert_plays_as_it_did(model, then):
    game = tictac.game(then["game"])
    agent = tictac.load(model, game, depth=1)
    for row in then["analyses"]:
        position = game.parse(row["position"])
        assert game.is_built_in or list(position.history) == row["moves"]
        now = agent.analyze(position)
        scores = [now.scores[move] for move in position.legal_moves()]
        assert scores == pytest.approx(row["scores"], abs=1e-5)


@pytest.mark.parametrize("name", RUNS)
def test_a_model_plays_as_it_did_and_its_matches_go_on(answers, name):
    then = answers[name]
    assert_plays_as_it_did(name, then)
    for agents, results in then["matches"].items():
        options = {"game": then["game"], "record": f"{name}.jsonl", "resume": True}
        match = tictac.match(*agents.split(), 4, **options)
        assert [match.wins, match.draws, match.losses] == results
        assert tictac.match(*agents.split(), 6, **options).games == 6
    with open(f"{name}.jsonl") as file:
        assert len(file.readlines()) == 12


@pytest.mark.parametrize("name", ["boxes", "quoridor"])
def test_a_model_is_exported_again(answers, name):
    then = answers[name]
    assert_plays_as_it_did(tictac.export(name, to="served", game=then["game"]), then)


@pytest.mark.parametrize("name", ["nim", "boxes", "hex-wide", "spiel-boxes", "lines"])
def test_a_run_goes_on(answers, name, without_export):
    then, before = answers[name], tictac.open_run(name).metrics
    after = tictac.train("td", name, game=then["game"], games=2)
    assert after.metrics[: len(before)] == before
    assert after.metrics[-1]["games"] == then["games"] + 2
    assert after.metrics[-1]["positions"] > before[-1]["positions"]
    assert len(without_export) == 1


@pytest.mark.parametrize("name", ["othello", "chess", "mancala"])
def test_records_that_hold_numbers_for_moves_open(answers, name):
    with open(f"{name}.jsonl") as file:
        for line in file:
            record = GameRecord.from_line(line)
            assert list(map(str, record.moves)) == json.loads(line)["moves"]
            assert record.positions()[-1].outcome == record.outcome


def test_a_sweep_opens_and_gains_a_seed(answers):
    sweep = tictac.sweep("qlearn", "sweep", seeds=3, jobs=1, games=100, discount=[0.9, 1.0])
    kept = [row for row in sweep.rows if row["seed"] < 2]
    assert len(sweep.rows) == 6
    assert [row["seconds"] for row in kept] == [row["seconds"] for row in answers["sweep"]]
