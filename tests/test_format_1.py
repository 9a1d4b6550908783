"""Files that were saved in format 1 must open in every later release. Never regenerate them."""

import shutil

import pytest

import tictac
from tests.support.common import DATA
from tictac.store.records import GameRecord


@pytest.fixture
def saved(tmp_path):
    shutil.unpack_archive(DATA / "format_1.zip", tmp_path)
    return tmp_path


def test_the_model_opens_and_exports(saved):
    version = tictac.export(saved / "run", to=saved / "served")
    for model in (saved / "run" / "model" / "1", version):
        analysis = tictac.load(model).analyze(tictac.game("ut3").parse("e5 d4"))
        assert (analysis.move, analysis.value) == (20, pytest.approx(0.042282, abs=1e-5))


def test_the_pattern_model_opens_in_the_engine_and_in_keras(saved):
    position = tictac.game("ut3-count").parse("e5 d4")
    for model in (saved / "pattern", tictac.keras_model(saved / "pattern")):
        analysis = tictac.load(model, "ut3-count", depth=1).analyze(position)
        assert (analysis.move, analysis.value) == (11, pytest.approx(0.097, abs=0.01))


def test_the_pattern_model_with_plain_features_can_be_trained_on(saved, without_export):
    run = tictac.train(
        "td", saved / "more", game="ut3-count", init=saved / "pattern", games=16, workers=0
    )
    assert run.metrics[0]["score_vs_greedy"] > 0.95


def test_the_run_opens_and_resumes(saved, without_export):
    before = tictac.open_run(saved / "run").metrics
    after = tictac.train("td", saved / "run", games=4).metrics
    assert (before[-1]["games"], before[-1]["step"]) == (16, 15)
    assert after[: len(before)] == before
    assert after[-1]["games"] == 20
    assert after[-1]["step"] > 15


def test_the_games_open(saved):
    records = map(GameRecord.from_line, (saved / "games.jsonl").read_text().splitlines())
    assert [(len(each.moves), each.positions()[-1].outcome) for each in records] == [
        (45, "x"),
        (42, "o"),
    ]
