"""Files that were saved in format 1 must open in every later release. Never regenerate them.

Release 1.0.0 (commit 4ac66b6) wrote the models, runs, book and records in the archive; only each
run's `curves.png` is left out. `answers.json` holds what that release and its graphs answered, in
positions that have no win in one.
"""

import json
import shutil
import tarfile

import numpy as np
import pytest
import tensorflow as tf

import tictac
from tests.support.common import DATA, TTT
from tests.support.rest_double import rest_double
from tictac.runs.checkpoint import read_checkpoint
from tictac.store import books
from tictac.store.models import find_model
from tictac.store.position_files import read_rows
from tictac.store.records import GameRecord

# For each run: its method, the option that sets its length, and how far it had come.
RUNS = {
    "qlearn": ("qlearn", "games", 300),
    "cmaes": ("cmaes", "steps", 3),
    "transformer": ("transformer", "steps", 40),
    "dqn": ("dqn", "steps", 30),
    "td-pattern": ("td", "games", 24),
    "td-conv": ("td", "games", 8),
    "td-own": ("td", "games", 8),
}
MODELS = [*RUNS, "served/own", "served/book"]
ENGINE_ROUNDING = 0.01


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    folder = tmp_path_factory.mktemp("format_1")
    with tarfile.open(DATA / "format_1.tar.xz") as archive:
        archive.extraction_filter = getattr(tarfile, "data_filter", None)
        archive.extractall(folder)
    return folder


@pytest.fixture(scope="module")
def answers(saved):
    return json.loads((saved / "answers.json").read_text())


def assert_scores(agent, analyses, tolerance=1e-5):
    for then in analyses:
        position = agent.game.parse(then["position"])
        now = agent.analyze(position)
        scores = [now.scores[move] for move in position.legal_moves()]
        assert scores == pytest.approx(then["scores"], abs=tolerance)
        assert now.value == pytest.approx(then["value"], abs=tolerance)


@pytest.mark.parametrize("name", MODELS)
def test_a_model_plays_as_it_did(saved, answers, name):
    then = answers["models"][name]
    agent = tictac.load(saved / name, **then["options"])
    assert agent.game.name == then["game"]
    for row in then["analyses"]:
        assert agent.analyze(agent.game.parse(row["position"])).move == row["move"]
    if name != "cmaes":  # Its outputs only rank the moves.
        assert_scores(agent, then["analyses"])


def test_the_pattern_model_opens_in_keras(saved, answers):
    agent = tictac.load(tictac.keras_model(saved / "td-pattern"), "ut3-count", depth=1)
    assert_scores(agent, answers["models"]["td-pattern"]["analyses"], ENGINE_ROUNDING)


def assert_serves(version, served):
    graph = tf.saved_model.load(str(version))
    for signature, call in served.items():
        inputs = {key: tf.constant(rows) for key, rows in call["inputs"].items()}
        outputs = graph.signatures[signature](**inputs)
        for key, rows in call["outputs"].items():
            if outputs[key].dtype == tf.string:
                assert [row.decode() for row in outputs[key].numpy()] == rows
            else:
                np.testing.assert_allclose(outputs[key], rows, atol=1e-5)


@pytest.mark.parametrize(
    "name",
    [name if name == "dqn" else pytest.param(name, marks=pytest.mark.slow) for name in MODELS],
)
def test_a_saved_graph_answers_as_it_did(saved, answers, name):
    assert_serves(find_model(saved / name).path, answers["models"][name]["served"])


def test_a_model_that_is_exported_again_serves_as_it_did(saved, answers, tmp_path):
    version = tictac.export(saved / "served/own", to=tmp_path)
    served = answers["models"]["served/own"]["served"]
    assert_serves(version, {name: served[name] for name in ("serving_default", "step")})


@pytest.mark.parametrize("name", RUNS)
def test_a_run_opens_and_goes_on(saved, name, without_export, tmp_path, monkeypatch):
    method, option, done = RUNS[name]
    counter = "games" if option == "games" else "step"
    shutil.copytree(saved / name, tmp_path / name)
    shutil.copy(saved / "moves.csv", tmp_path)
    monkeypatch.chdir(tmp_path)
    before = tictac.open_run(name)
    assert before.method == method
    assert before.config[option] == before.metrics[-1][counter] == done
    assert before.metrics == read_checkpoint(tmp_path / name).notes["reports"]

    more = 2 if option == "games" else done  # A run's `steps` cannot change.
    after = tictac.train(method, name, **{option: more})
    assert after.metrics[: len(before.metrics)] == before.metrics
    assert after.metrics[-1][counter] == done + more
    [(network, card)] = without_export
    assert card["cost"][counter] == done + more
    assert network.count_params() == find_model(saved / name).card["parameters"]


def test_the_book_opens(saved, answers):
    book, game = books.read(find_model(saved / "served/book")), tictac.game("ut3-count")
    assert len(book.entries) == answers["book"]["positions"]
    agent = tictac.load(saved / "served/book", ms=0.1)
    for row in answers["book"]["samples"]:
        position = game.parse(row["position"])
        assert book.moves_in(position, nodes=0) == row["moves"]
        assert agent.move(position) in row["moves"]


def test_the_games_open(saved):
    records = [GameRecord.from_line(row.position) for row in read_rows(saved / "games.jsonl", TTT)]
    assert [
        (each.seats[0], len(each.moves), each.outcome, each.termination[:7]) for each in records
    ] == [
        ("greedy", 45, "x", "normal"),
        ("random", 42, "o", "normal"),
        ("minimax", 3, "x", "forfeit"),
        ("py:bot.py:move", 2, "o", "forfeit"),
    ]
    assert [each.positions()[-1].outcome for each in records] == ["x", "o", None, None]


def test_more_games_can_be_recorded(saved, tmp_path):
    path = shutil.copy(saved / "games.jsonl", tmp_path)
    tictac.match("random", "random", 2, game="ttt", seed=0, record=path)
    assert len([GameRecord.from_line(row.position) for row in read_rows(path, TTT)]) == 6


def test_the_game_of_a_served_model_is_found_though_it_does_not_say(saved):
    with rest_double({name: saved / name for name in ("dqn", "td-pattern", "td-conv")}) as url:
        for name in ("dqn", "td-pattern", "td-conv"):
            assert tictac.load(f"{url}/{name},timeout=60").game == find_model(saved / name).game
