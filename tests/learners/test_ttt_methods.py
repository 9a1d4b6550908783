import os

import keras
import numpy as np
import pytest

import tictac
from tests.support.common import TTT, python, slow_but
from tictac.core import solver
from tictac.games.ttt.transformer import mlp_network, transformer_network
from tictac.games.ttt.tree import evenly, tree
from tictac.learners.ttt import cmaes_opponents
from tictac.learners.ttt.labels import built_in_labels
from tictac.runs.checkpoint import read_checkpoint

SHORT = {
    "qlearn": {"games": 3000},
    "cmaes": {"steps": 30},
    "dqn": {"steps": 120},
    "transformer": {"steps": 80},
}


@pytest.mark.parametrize("recipe", slow_but(["tuned", "classic"], "tuned"))
@pytest.mark.parametrize("method", SHORT)
def test_a_short_run_beats_its_untrained_self(tmp_path, without_export, method, recipe):
    first, *_, last = tictac.train(method, tmp_path, recipe=recipe, **SHORT[method]).metrics
    assert {"seconds", "step", "games", "loss", "score_vs_random"} <= first.keys()
    assert first["step"] == 0
    assert last["score_vs_random"] > first["score_vs_random"] + 0.1  # a wrong sign can gain 0.01
    [(network, card)] = without_export
    assert card["strength"]["optimal"] == last["optimal"] == tictac.audit(network).optimal


LIES = """
from tictac.core import solver
LIES = {"solve": lambda graph: 0.0 * graph.rewards}  # every move draws
"""


@pytest.mark.parametrize("method", ["qlearn", "cmaes", pytest.param("dqn", marks=pytest.mark.slow)])
def test_self_play_never_learns_from_the_solver(tmp_path, without_export, monkeypatch, method):
    honest = tictac.train(method, tmp_path / "honest", **SHORT[method])
    exec(LIES, scope := {})
    for name, lie in scope["LIES"].items():
        monkeypatch.setattr(solver, name, lie)
    # The DQN learns in a child process, where Python runs this file as it starts.
    (tmp_path / "sitecustomize.py").write_text(
        f"{LIES}vars(solver).update(LIES)\nopen({str(tmp_path / 'lied')!r}, 'w').close()"
    )
    monkeypatch.syspath_prepend(tmp_path)
    deceived = tictac.train(method, tmp_path / "deceived", **SHORT[method])
    assert (tmp_path / "lied").exists() == (method == "dqn")
    assert honest.metrics[0]["optimal"] < deceived.metrics[0]["optimal"] == 4520
    for ours, theirs in zip(*(network.get_weights() for network, _ in without_export), strict=True):
        np.testing.assert_array_equal(ours, theirs)


@pytest.mark.parametrize(
    ("method", "length", "options"),
    [("qlearn", "games", {}), ("cmaes", "steps", {}), ("transformer", "steps", {"net": "mlp"})],
)
def test_an_interrupted_run_ends_as_an_unbroken_one(
    tmp_path, without_export, monkeypatch, method, length, options
):
    from tictac.runs.session import Session

    total, count = {"qlearn": 1000, "cmaes": 24, "transformer": 80}[method], Session.count

    def stop_half_way(session, *arguments, **keywords):
        count(session, *arguments, **keywords)
        if session.counters.step == total // 2:
            session.stop.set()

    tictac.train(method, tmp_path / "whole", **{length: total}, **options)
    monkeypatch.setattr(Session, "count", stop_half_way)
    tictac.train(method, tmp_path / "broken", **{length: total}, **options)
    rest = {"games": total // 2} if length == "games" else {}
    assert tictac.train(method, tmp_path / "broken", **rest).metrics[-1]["step"] == total
    whole, _, resumed = (network.get_weights() for network, _ in without_export)
    for ours, theirs in zip(whole, resumed, strict=True):
        np.testing.assert_allclose(ours, theirs, atol=1e-5)


def test_the_dqn_resumes_whole_and_leaves_keras_3_alone(tmp_path, without_export):
    import tensorflow as tf

    def counters():
        arrays = read_checkpoint(tmp_path).arrays
        return sorted(
            int(each) for each in arrays.values() if each.shape == () and each.dtype == np.int64
        )

    tictac.train("dqn", tmp_path, steps=40)
    before = counters()
    assert tictac.train("dqn", tmp_path).metrics[-1]["step"] == 80
    # The replay buffer's last row, and the steps of the agent, its target and its optimizer.
    assert (set(before[-4:]), set(counters()[-4:])) == ({504, 40}, {509, 80})
    assert tf.keras.__version__.startswith("3.")
    assert "TF_USE_LEGACY_KERAS" not in os.environ


def test_the_environment():
    with pytest.raises(tictac.TictacError, match="TF_USE_LEGACY_KERAS=1"):
        tictac.environment("ttt")
    code = """
import tictac
for game in ("ttt", "ut3", "ut3-count"):
    for opponent in ("random", None):
        env = tictac.environment(game, opponent, seed=0)
        from tf_agents.environments.utils import validate_py_environment
        validate_py_environment(env, 3)
        validate_py_environment(env, 2, env.split_observation)
env = tictac.environment("ttt", None)
env.reset()
print([float(env.step(move).reward) for move in (0, 3, 1, 4, 2)], env.step(0).is_first())
print(float(env.step(0).reward), float(env.step(0).reward))
env = tictac.environment("ttt", lambda position: position.legal_moves()[0], seat="o")
print(env.reset().observation[0, 0].tolist(), [float(env.step(move).reward) for move in (8, 7)])
from tf_agents.environments.tf_py_environment import TFPyEnvironment
picture = TFPyEnvironment(tictac.environment("ut3")).render().numpy()
print(picture.shape, picture.min(), picture.max())
env, ends = tictac.environment("ut3"), []
for seed in (1, 1, None):
    env.set_state(state) if seed is None else (env.seed(seed), env.reset())
    state = env.get_state()
    while not env.step(env.position.legal_moves()[0]).is_last(): pass
    ends.append(env.render())
print(len(set(ends)))
"""
    assert python(code, env=os.environ | {"TF_USE_LEGACY_KERAS": "1"}).splitlines() == [
        "[0.0, 0.0, 0.0, 0.0, 1.0] True",
        "0.0 -1.0",
        "[0.0, 1.0, 0.0] [0.0, -1.0]",
        "(1, 320, 480, 3) 0 255",
        "1",
    ]


@pytest.mark.parametrize("opponent", ["minimax", "champion", "hall-of-fame"])
def test_the_other_opponents_of_cmaes(tmp_path, without_export, opponent):
    run = tictac.train("cmaes", tmp_path, opponent=opponent, steps=25)
    assert run.metrics[-1]["score_vs_random"] > run.metrics[0]["score_vs_random"]
    assert without_export[0][1]["saw_the_solver"] == (opponent == "minimax")


@pytest.mark.parametrize("sims", [1, 3])
def test_the_omniscient_opponent_is_the_one_that_samples(sims):
    rng, position = np.random.default_rng(0), TTT.parse("a1 b2 c3")

    def playout(at):
        while not at.outcome:
            legal = at.legal_moves()
            at = at.play(int(rng.choice(legal)) if at.turn == position.turn else legal[0])
        return {position.turn: 1, "draw": 0}.get(at.outcome, -1)

    def choose():
        totals = {
            move: sum(playout(position.play(move)) for _ in range(sims))
            for move in position.legal_moves()
        }
        return max(totals, key=lambda move: totals[move] + rng.random())

    favourite = evenly(tree().table_of(lambda at: at.legal_moves()[:1]))
    exact = cmaes_opponents.omniscient(tree(), favourite, sims)[tree().positions.index(position)]
    np.testing.assert_allclose(
        np.bincount([choose() for _ in range(1500)], minlength=9) / 1500, exact, atol=0.04
    )


def test_labels_from_games_count_the_known_games():
    assert built_in_labels("games")[0].sum() == 131_184 + 46_080


def test_the_networks_have_the_published_sizes():
    rng = np.random.default_rng(0)
    assert mlp_network(32, 2, rng).count_params() == 1385
    assert transformer_network(dropout=0.1).count_params() == 25_961 - 2 * 32  # no output biases


def test_a_holdout_keeps_whole_symmetry_classes_out(tmp_path, without_export):
    run = tictac.train("transformer", tmp_path, net="mlp", labels="minimax", holdout=0.2, steps=20)
    held_out = read_checkpoint(tmp_path).arrays["held_out"]
    assert len(set(tree().classes[held_out])) == 125
    assert not set(tree().classes[held_out]) & set(tree().classes[~held_out])
    assert 0 < run.metrics[-1]["holdout_accuracy"] < 1


def linear_network(*ending, **options):
    dense = keras.layers.Dense(9, kernel_initializer="zeros", **options)
    return keras.Sequential([keras.Input((3, 3, 3)), keras.layers.Flatten(), dense, *ending])


def test_a_users_data_is_taught_as_it_stands(tmp_path, without_export):
    data = tmp_path / "mine.csv"
    for moves in (["b1", "c2"], ["c3", "a2"]):
        data.write_text("position,move\nstart,{}\nO../.../... x,{}\n".format(*moves))
        tictac.train(
            "transformer", tmp_path / "run", network=linear_network(), data=data, steps=200, lr=0.05
        )
        agent = tictac.load(without_export[-1][0])
        assert [TTT.move_name(agent.move(TTT.parse(text))) for text in ("start", "a1")] == moves


def test_a_softmax_is_taught_as_its_logits_are_and_a_regularizer_counts(tmp_path, without_export):
    networks = [linear_network(), linear_network(keras.layers.Softmax())]
    networks.append(linear_network(kernel_regularizer=keras.regularizers.L2(100.0)))
    for number, network in enumerate(networks):
        tictac.train("transformer", tmp_path / str(number), network=network, steps=40)
    logits, softmax, regular = (network.get_weights()[0] for network, _ in without_export)
    np.testing.assert_allclose(softmax, logits, atol=1e-4)
    assert np.abs(regular).sum() < np.abs(logits).sum() / 10
    with pytest.raises(tictac.TictacError, match="logits or probabilities"):
        tictac.train("transformer", tmp_path / "q", network=networks[0], output="q_values")
