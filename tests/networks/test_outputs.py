"""What a network's numbers mean, and which game they are about."""

import os
import pickle
import subprocess
import sys

import keras
import numpy as np
import pytest
from keras import layers

import tictac
from tests.support.common import TTT, TTT_MODELS, python
from tests.support.rest_double import call
from tictac.agents.base import winning_moves
from tictac.games.ttt.tree import tree
from tictac.store.models import find_model

CORNER = TTT.parse("a1")


def constant_network(bias, *ending, activation=None):
    dense = layers.Dense(
        len(bias),
        activation,
        kernel_initializer="zeros",
        bias_initializer=keras.initializers.Constant(bias),
    )
    return keras.Sequential([keras.Input((3, 3, 3)), layers.Flatten(), dense, *ending])


def users_q_network():
    """The installed DQN without the layer that says what it returns."""
    return keras.Sequential([keras.Input((3, 3, 3)), *tictac.keras_model("ttt-dqn").layers[:-1]])


@pytest.mark.parametrize("model", TTT_MODELS)
def test_every_installed_model_takes_every_win_in_one(model):
    positions = [
        each for each, wins in zip(tree().positions, tree().wins, strict=True) if any(wins)
    ]
    assert len(positions) == 2358
    policy = tictac.load(model).policy(positions)
    for position, chances in zip(positions, policy.chances, strict=True):
        assert set(chances) <= set(winning_moves(position))


@pytest.mark.parametrize("output", ["logits", "q_values"])
def test_a_users_network_takes_a_win_in_one_and_keeps_its_order_out_of_range(output):
    agent = tictac.load(constant_network([9, 8, 1, 2, 3, 4, 5, 6, 7]), output=output)
    assert TTT.move_name(agent.move(TTT.parse(".O./XX./.O."))) == "c2"
    scores = agent.analyze(CORNER).scores
    assert scores[1] > scores[8] and -1 <= min(scores.values()) <= scores[1] < 1


def test_an_evolved_network_claims_no_value():
    for model in ("ttt-cmaes", tictac.keras_model("ttt-cmaes")):
        assert tictac.load(model).analyze(TTT.start()).value is None


@pytest.mark.parametrize(
    "ending",
    [{"activation": "softmax"}, [layers.Softmax()], [layers.Softmax(), layers.Reshape((9,))]],
)
def test_a_softmax_is_not_applied_twice(ending):
    bias = [40, 0, 0, 0, 0, 0, 0, 0, 10]
    network = (
        constant_network(bias, **ending)
        if isinstance(ending, dict)
        else constant_network(bias, *ending)
    )
    analysis = tictac.load(network).analyze(CORNER)
    assert TTT.move_name(analysis.move) == "c3"
    assert analysis.scores == pytest.approx(
        tictac.load(constant_network(bias)).analyze(CORNER).scores, rel=1e-4
    )


def test_a_users_q_network_has_the_levels_of_ours():
    ours = tictac.audit("ttt-dqn,level=4").vs_minimax["x"]["loss"]
    theirs = tictac.audit(tictac.load(users_q_network(), level=4, output="q_values"))
    assert theirs.vs_minimax["x"]["loss"] == pytest.approx(ours, abs=0.001) and ours < 0.01


@pytest.mark.parametrize(
    ("network", "said", "kept"),
    [
        (users_q_network, "q_values", "q_values"),
        (lambda: constant_network([40, *[0] * 7, 10], layers.Softmax()), None, "probabilities"),
    ],
)
def test_the_card_and_the_graph_keep_the_output(tmp_path, network, said, kept):
    version = tictac.export(network(), tmp_path, "mine", output=said)
    assert find_model(version).card["output"] == kept
    expected = tictac.load(network(), output=said).analyze(CORNER)
    [row] = call(version, "serving_default", position=[str(CORNER)])
    assert (row["move"], row.get("value")) == (
        expected.move,
        pytest.approx(expected.value, abs=1e-5),
    )
    for model in (version, tictac.keras_model(version)):
        assert tictac.load(model).analyze(CORNER) == expected


@pytest.mark.parametrize(
    ("network", "output", "cause"),
    [
        (lambda: constant_network([0]), "logits", "one number for a position, so not logits"),
        (lambda: constant_network([0] * 9), "value", "a number for each move, so not value"),
        (lambda: constant_network([0] * 9, layers.Softmax()), "logits", "ends in a softmax"),
        (lambda: constant_network([0]), "policy", "output must be one of value, logits"),
        (lambda: "ut3-td", "q_values", "returns a value, not q_values"),
    ],
)
def test_an_output_that_cannot_be_is_refused(network, output, cause):
    with pytest.raises(tictac.TictacError, match=cause):
        tictac.load(network(), output=output)


def test_a_network_keeps_its_game_or_it_is_asked_for(tmp_path):
    from tictac.exports.source import Source

    network = tictac.keras_model("ut3-count-td")
    assert tictac.load(network, depth=1).game.name == "ut3-count"
    assert tictac.load(network, "ut3", depth=1).game.name == "ut3"
    assert Source(network).game.name == "ut3-count"
    copy = pickle.loads(pickle.dumps(network))
    for use in (tictac.load, lambda model: tictac.export(model, tmp_path)):
        with pytest.raises(tictac.TictacError, match="Name it with game="):
            use(copy)


def test_a_model_of_keras_2_is_refused():
    import tf_keras

    network = tf_keras.Sequential([tf_keras.layers.Flatten(), tf_keras.layers.Dense(9)])
    for agent in (network, network.layers[1]):
        with pytest.raises(tictac.TictacError, match="no model of Keras 3"):
            tictac.match(agent, "random", 2, game="ttt")


def test_a_network_agent_can_be_pickled():
    agent = tictac.load(users_q_network(), output="q_values")
    copy = pickle.loads(pickle.dumps(pickle.loads(pickle.dumps(agent))))
    assert copy.analyze(CORNER) == agent.analyze(CORNER)
    assert np.isfinite(copy.analyze(CORNER).value)


@pytest.mark.slow
@pytest.mark.skipif(not hasattr(os, "fork"), reason="this system does not fork")
def test_a_forked_child_is_told_to_use_spawn():
    code = """
import multiprocessing, tictac
agent, start = tictac.load("ttt-dqn"), tictac.game("ttt").start()
def inherited(position): return agent.move(position)
def loaded(position): return tictac.load("ttt-dqn").move(position)
with multiprocessing.get_context("fork").Pool(1) as pool:
    for task in (inherited, loaded, agent.move):
        try:
            pool.apply_async(task, [start]).get(60)
        except tictac.TictacError as error:
            print("spawn" in str(error))
"""
    assert python(code).split() == ["True"] * 3


def test_another_back_end_is_named():
    code = "import tictac; tictac.load('ttt-dqn')"
    env = os.environ | {"KERAS_BACKEND": "jax"}
    done = subprocess.run([sys.executable, "-c", code], env=env, capture_output=True, text=True)
    assert "SettingError: Keras is set to the back end jax" in done.stderr.splitlines()[-1]
