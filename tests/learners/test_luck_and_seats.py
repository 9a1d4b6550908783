"""`train td` with dice, more seats and scores, with long games and slow rules, and its exports."""

import json
import runpy
import time

import keras
import numpy as np
import pytest

import tictac
from tests.support.common import GAME_2048, PIG, ROOT, cli
from tests.support.games import ScoredTree, Tree, Wide
from tests.support.networks import constant_network
from tests.support.rest_double import call, rest_double
from tictac.core.survey import survey
from tictac.learners.td.actor import Actor, Assignment
from tictac.learners.td.rows import Planes
from tictac.learners.td.settings import TD
from tictac.networks.graph import ValueGraph
from tictac_cli import train

THREE = f"{PIG}(goal=12,seats=3)"


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pig")
    return tictac.train("td", folder, game=THREE, games=4000, workers=0, width=32)


def test_pig_for_three_is_learned(run):
    assert (run.metrics[-1]["games"], run.metrics[-1]["score_vs_random_low"] > 1 / 3) == (
        4000,
        True,
    )
    found = tictac.audit(run, THREE)
    assert found.returns_vs_minimax == pytest.approx(found.perfect_returns, abs=0.02)
    game = tictac.game(THREE)
    for text in ("roll 5", "roll 1 roll 6 roll 2"):
        exact = tictac.load("minimax", game).analyze(game.parse(text)).values
        for limit in ("", ",nodes=200"):
            analysis = tictac.load(f"{run.path}{limit}", game).analyze(game.parse(text))
            assert analysis.values == pytest.approx(exact, abs=0.08)


def test_the_command_ends_with_the_last_report_and_the_even_share(tmp_path, capfd):
    words = ["td", "--game", THREE, "--games", "300", "--workers", "0", "--out", str(tmp_path)]
    train.command.main(words, standalone_mode=False)
    printed, last = capfd.readouterr(), tictac.open_run(tmp_path).metrics[-1]
    [ending] = [line for line in printed.err.splitlines() if "(tuned) 100%" in line]
    assert f"rating {last['rating']:+.0f}  v random {last['score_vs_random']:.1%}" in ending
    assert "an even share is 33.3%" in printed.out


def test_a_move_that_the_first_network_shuns_is_still_tried(tmp_path, without_export):
    ways = {"start": ("a", ["poor", "rich"]), "poor": ("a", {(0,): 0.5, (1,): 0.5})}
    game = tictac.game(ScoredTree("a", **ways, rich=("a", {(1,): 0.5, (2,): 0.5})))
    prejudice = keras.initializers.Constant([[0], [1], [-1]])
    dense = keras.layers.Dense(1, use_bias=False, kernel_initializer=prejudice)
    network = keras.Sequential([keras.Input((3,)), dense])
    options = {"games": 1500, "nodes": 1, "batch": 32, "lr": 0.05, "workers": 0}
    tictac.train("td", tmp_path, game=game, network=network, **options)
    assert tictac.load(without_export[-1][0], game).move(game.start()) == 1


def test_the_exports_have_a_value_for_each_player(run, tmp_path):
    game = tictac.game(THREE)
    planes = game.planes([game.parse("roll 5 roll")])
    [expected] = tictac.keras_model(run)(planes).numpy().tolist()
    [row] = call(run.model_dir, "serving_default", planes=planes)
    assert (row["value"], row["values"]) == (pytest.approx(expected[0]), pytest.approx(expected))
    with rest_double({"pig": run.model_dir}) as url:
        served, local = (
            tictac.load(each, game, nodes=50).analyze(game.parse("roll 5"))
            for each in (f"{url}/pig", run)
        )
    assert served.values == pytest.approx(local.values, abs=1e-5)
    example, agent = runpy.run_path(ROOT / "examples/play_portable.py"), tictac.load(run, game)
    for kind, suffix in (("onnx", "onnx"), ("litert", "tflite")):
        tictac.export(run, tmp_path / kind, format=kind, game=game)
        network = example["open_network"](str(next((tmp_path / kind).glob(f"*.{suffix}"))))
        for position in survey(game).decisions[:40]:
            assert example["best_move"](network, game.rules, position.state) == agent.move(position)
        about = json.loads(next((tmp_path / kind).glob("[!.]*.json")).read_text())
        assert (about["players"], len(about["vectors"][0]["values"])) == (list(game.players), 3)


@pytest.mark.parametrize("is_own", [False, True])
def test_the_network_finds_the_scale_of_what_is_still_to_be_won(tmp_path, without_export, is_own):
    ways = {"start": ("a", ["roll", (1000,)]), "roll": ("a", {(0,): 0.5, (60_000,): 0.5})}
    game, options = tictac.game(ScoredTree("a", **ways)), {"width": 8}
    if is_own:
        dense = keras.layers.Dense(1, "tanh", kernel_initializer="zeros")
        options = {"network": keras.Sequential([keras.Input((2,)), dense])}
    settings = {"game": game, "workers": 0, "epsilon": 0.3, "batch": 16, "lr": 0.02}
    tictac.train("td", tmp_path, games=600, epsilon_half_life=0, **settings, **options)
    run = tictac.train("td", tmp_path, game=game, games=200)
    assert "rating" not in run.metrics[-1]
    assert run.metrics[-1]["mean_return_low"] < 30_000 < run.metrics[-1]["mean_return_high"]
    scores = tictac.load(without_export[-1][0], game).analyze(game.start()).scores
    assert scores == pytest.approx({0: 30_000, 1: 1000}, rel=0.1)


def test_a_network_with_a_policy_learns_a_game_with_dice(tmp_path, without_export):
    game, planes = tictac.game(f"{PIG}(goal=6)"), keras.Input((4,))
    heads = [keras.layers.Dense(units, kernel_initializer="zeros")(planes) for units in (1, 8)]
    network = keras.Model(planes, heads)
    tictac.train(
        "td", tmp_path, game=game, network=network, games=600, batch=32, lr=0.02, workers=0
    )
    for limits in ({}, {"nodes": 30}):
        assert tictac.load(without_export[-1][0], game, **limits).move(game.parse("roll 4")) == 0


def actor_for(rules):
    game = tictac.game(rules)
    network = constant_network(game, value=0.0)
    actor = Actor(TD(opening_plies=0), Planes(game, False), ValueGraph(network, game))
    return actor, dict(enumerate(network.get_weights()))


def test_a_long_game_is_learned_from_before_it_ends():
    actor, weights = actor_for(GAME_2048)
    played = actor.play(weights, Assignment(8, 8, 40, nodes=1, epsilon=0, seed=0))
    assert (played.tally["games"], played.unfinished, len(played.rows)) == (0, 8, 8 * 21)
    assert played.targets.max() > 8


@pytest.mark.parametrize(("players", "after_a_slip"), [("ab", []), ("abc", [1 - 0.75 * 1.5])])
def test_only_a_game_for_three_learns_what_follows_a_slip(players, after_a_slip):
    actor, weights = actor_for(Tree(players, start=("a", ["a", "slip"]), slip=("b", ["b"])))
    played = actor.play(weights, Assignment(20, 20, 2, nodes=1, epsilon=1, seed=0))
    assert np.unique(played.targets[:, 0].round(1)).tolist() == pytest.approx(
        [*after_a_slip, 1], abs=0.05
    )


def test_self_play_holds_no_more_memory_as_it_goes_on():
    actor, weights = actor_for(Wide(3))
    sizes = []
    for seed in range(12):
        actor.play(weights, Assignment(4, 4, 30, nodes=200, epsilon=0, seed=seed))
        sizes.append(len(actor._forests["self-play"]._nodes))
    assert sizes[-1] <= 1.5 * sizes[2]


SLOW = """
import time, tictac

class Slow(tictac.Rules):
    name, move_count = "slow", 5
    def wait(self): time.sleep({pause})
    def start(self): return 0, 0
    def turn(self, state): self.wait(); return "xo"[state[0] % 2]
    def legal_moves(self, state): self.wait(); return range(5)
    def play(self, state, move): self.wait(); return state[0] + 1, (state[1] + move) % 7
    def outcome(self, state): self.wait(); return "xo"[state[1] % 2] if state[0] == {n} else None
    def planes(self, state): self.wait(); return [state[0] % 2, state[0] / {n}, state[1]]
"""


@pytest.mark.slow
def test_slow_rules_and_long_games_train_and_leave_out_what_they_cannot_measure(
    tmp_path, without_export, capsys, monkeypatch
):
    monkeypatch.setattr("tictac.support.progress._LINE_SECONDS", 0)
    (tmp_path / "slow.py").write_text(SLOW.format(pause=0.001, n=999))
    options = {"game": f"py:{tmp_path}/slow.py:Slow", "workers": 0, "width": 8}
    run = tictac.train("td", tmp_path / "run", minutes=0.1, progress=True, **options)
    last = run.metrics[-1]
    assert (last["games"], last["step"] > 0, last["score_vs_random"]) == (0, True, None)
    assert without_export[-1][1]["cost"]["step"] == last["step"]
    assert "loss" in capsys.readouterr().err.splitlines()[-2]  # though only the first report is in
    more = tictac.train("td", tmp_path / "run", minutes=0.05, **options).metrics[-1]
    assert more["positions"] > last["positions"]


@pytest.mark.slow
@pytest.mark.parametrize(("pause", "plies"), [(0.001, 30), (0, 999), (0.001, 999)])
def test_half_a_minute_takes_under_45_seconds(tmp_path, pause, plies):
    (tmp_path / "slow.py").write_text(SLOW.format(pause=pause, n=plies))
    began = time.monotonic()
    done = cli("train", "td", "--game", "py:slow.py:Slow", "--minutes", 0.5, cwd=tmp_path)
    assert (done.returncode, time.monotonic() - began < 45) == (0, True), done.stderr
