"""`train td` for games in Python, and all that is done with what it makes."""

import csv
import io
import json
import os

import keras
import numpy as np
import pytest

import tictac
from tests.support.common import BOXES, NIM, ROOT, UT3, cli, cli_json, python
from tests.support.games import Drop, extra_turn, loop
from tests.support.networks import constant_network
from tests.support.rest_double import call, rest_double
from tictac.core.symmetry import Symmetries
from tictac.learners.td.actor import Actor, Assignment
from tictac.learners.td.rows import Planes
from tictac.learners.td.settings import TD
from tictac.networks.graph import ValueGraph
from tictac.runs.checkpoint import read_checkpoint
from tictac.store.models import find_model


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    return tictac.train("td", tmp_path_factory.mktemp("nim"), game=NIM, games=600, workers=1)


def self_play(rules, games=1, **options):
    game = tictac.game(rules)
    network, settings = (
        constant_network(game, value=0.0),
        TD(**{"epsilon": 0, "opening_plies": 0} | options),
    )
    actor = Actor(settings, Planes(game, False), ValueGraph(network, game))
    job = Assignment(games, games, 100, nodes=4, epsilon=settings.epsilon, seed=0)
    return actor.play(dict(enumerate(network.get_weights())), job)


@pytest.mark.parametrize("lam", [0, 1])
def test_the_target_keeps_its_sign_through_an_extra_turn(lam):
    played = self_play(extra_turn(), lam=lam, length_scaling=0)
    states = list(extra_turn().states)
    targets = dict(zip(played.rows["planes"].argmax(axis=1), played.targets[:, 0], strict=True))
    assert [targets[states.index(name)] for name in ("again", "last")] == [1, -1]
    assert targets[states.index("start")] == 1 or not lam


def test_self_play_in_a_loop_ends_and_is_counted_apart():
    rules = loop()
    rules.max_plies = 60
    played = self_play(rules, games=2)
    assert played.tally == {"games": 2, "draws": 2, "cut_off": 2, "plies": 120}
    assert not played.targets.any()


@pytest.mark.parametrize("rules", [Drop(), BOXES], ids=["drop", "boxes"])
def test_a_symmetry_moves_the_policy_with_the_planes(rules):
    game = tictac.game(rules)
    first = game.start().legal_moves()[0]
    planes, policy = game.planes([game.replay([first])] * 50), np.eye(game.move_count)[[first] * 50]
    views, policies = Symmetries(game).scramble(planes, policy, np.random.default_rng(0))
    moves = policies.argmax(axis=1).tolist()
    assert len(set(moves)) > 1
    np.testing.assert_array_equal(views, game.planes([game.replay([move]) for move in moves]))


def test_nim_is_learned_by_a_worker_process(run):
    assert tictac.audit(run, game=NIM).unbeatable
    assert run.metrics[-1]["rating_low"] > run.metrics[0]["rating_high"]


def test_the_card_has_a_fingerprint_and_no_path(run):
    card = find_model(run).card
    assert (card["game"], tictac.game(NIM).fits(card["fingerprint"])) == ("nim", True)
    assert str(ROOT) not in json.dumps([card, run.config])


def test_other_rules_are_refused(run, tmp_path):
    misere = (ROOT / "examples/nim.py").read_text().replace("else other(state[1])", "else state[1]")
    (tmp_path / "nim.py").write_text(misere)
    for game, cause in (
        (None, "no built-in game. Give its rules"),
        (f"py:{tmp_path}/nim.py:Nim", "learned other rules"),
        ("ttt", "plays nim, not ttt"),
    ):
        for action in (
            lambda game=game: tictac.load(run, game),
            lambda game=game: tictac.export(run, tmp_path / "served", game=game),
            lambda game=game: tictac.train("td", run.path, game=game),
        ):
            with pytest.raises(tictac.TictacError, match=f"{cause}|cannot change to"):
                action()


def test_every_command_works(run, tmp_path):
    def command(*arguments, **options):
        done = cli(*arguments, "--game", NIM, **options)
        assert done.returncode == 0, done.stderr
        return done.stdout

    command(
        "tournament",
        "minimax",
        "mcts,sims=30",
        "--games",
        4,
        "--jobs",
        2,
        "--record",
        tmp_path / "g",
    )
    reviewed = cli_json(
        "analyze", "minimax", "--game", NIM, "--file", tmp_path / "g", "--each-move"
    )
    assert {row["played"] for row in reviewed} == {"1", "2", "3"}
    rows = list(csv.DictReader(io.StringIO(command("dataset", "--agent", "minimax", "--games", 1))))
    assert rows[-1]["result"] == "1"
    printed = command(
        "play", f"{run.path},nodes=50", "--as", "o", stdin="help\nhint\n7\n1\nundo\n" + "1\n" * 9
    )
    assert all(
        each in printed for each in ("Legal moves: 1 2 3", "Hint: ", "is no move", "You lose.")
    )


def test_the_export_takes_planes_and_the_agent_plays_through_it(run):
    game = tictac.game(NIM)
    [row] = call(run.model_dir, "serving_default", planes=game.planes([game.start()]))
    assert (list(row), row["value"] > 0) == (["value"], True)
    with rest_double({"nim": run.model_dir}) as url:
        assert tictac.audit(f"{url}/nim", game).unbeatable
        assert tictac.load(f"{url}/nim,nodes=50", game).move(game.start()) == 1
        with pytest.raises(tictac.TictacError, match="Give its rules"):
            tictac.load(f"{url}/nim")


def test_a_network_with_a_policy_trains_resumes_searches_and_is_served(tmp_path):
    game, planes = tictac.game(NIM), keras.Input((23,))
    heads = {
        name: keras.layers.Dense(units, activation, kernel_initializer="zeros")(planes)
        for name, units, activation in (("policy", 3, "softmax"), ("value", 1, "tanh"))
    }
    options = {"game": game, "games": 200, "workers": 0}
    tictac.train("td", tmp_path, network=keras.Model(planes, heads), lr=0.1, batch=64, **options)
    run = tictac.train("td", tmp_path, **options)
    assert run.metrics[-1]["games"] == 400
    assert all(tictac.audit(f"{run.path}{limit}", game).unbeatable for limit in ("", ",nodes=20"))
    [row] = call(run.model_dir, "serving_default", planes=game.planes([game.start()]))
    assert (np.argmax(row["scores"]), row["value"] > 0) == (1, True)


def test_an_openspiel_model_needs_no_second_mention_and_a_seed_repeats(tmp_path, without_export):
    for name in "ab":
        tictac.train("td", tmp_path / name, game="openspiel:hex(board_size=3)", games=20, workers=0)
    assert tictac.train("td", tmp_path / "b", games=8).metrics[-1]["games"] == 28
    first, second, _ = (network for network, _ in without_export)
    np.testing.assert_array_equal(first.get_weights()[0], second.get_weights()[0])
    assert tictac.match(first, "openspiel,sims=5", 2, seed=0).game == "openspiel:hex(board_size=3)"


def test_a_users_network_searches_in_the_self_play_of_a_built_in_game(tmp_path, without_export):
    network = constant_network(UT3, value=0.0)
    tictac.train("td", tmp_path, network=network, nodes=12, games=2, batch=32, workers=0)
    assert len(read_checkpoint(tmp_path).arrays["replay.rows"]) > 60


@pytest.mark.slow
def test_the_environment_of_a_game_with_extra_turns():
    code = f"""
import tictac
for opponent in ("random", None):
    env = tictac.environment({BOXES!r}, opponent, seed=0)
    from tf_agents.environments.utils import validate_py_environment
    validate_py_environment(env, 3, env.split_observation)
env.reset()
print([float(env.step(move).discount) for move in (1, 7, 9, 15)])
"""
    assert python(code, env=os.environ | {"TF_USE_LEGACY_KERAS": "1"}) == "[1.0, 1.0, 1.0, -1.0]"


def test_the_first_steps_do_not_jam_a_dense_network(tmp_path, without_export):
    run = tictac.train("td", tmp_path, game="ttt", games=150, workers=0)
    assert run.metrics[-1]["loss"] < 0.5  # jammed, it is 1
