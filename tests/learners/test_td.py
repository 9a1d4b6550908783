import os
import shutil
import sys
from contextlib import closing

import keras
import numpy as np
import pytest

import tictac
from tests.support.common import UT3, UT3_COUNT, python
from tictac.core.scoring import Output
from tictac.engine.kernel import kernel_of
from tictac.games.ultimate.network import conv_network
from tictac.learners.td.actor import Actor, Side
from tictac.learners.td.learner import Learner
from tictac.learners.td.loop import _Training
from tictac.learners.td.replay import Replay
from tictac.learners.td.rows import Boards
from tictac.learners.td.self_play import Assignment
from tictac.learners.td.settings import TD
from tictac.learners.td.targets import lambda_returns
from tictac.networks.graph import ValueGraph
from tictac.networks.layers import glorot
from tictac.runs.checkpoint import read_checkpoint
from tictac.runs.optimizer import RunOptimizer
from tictac.runs.reports import Reports
from tictac.store import cards
from tictac.store.models import CARD, find_model
from tictac.support.pool import Local, Pool


@pytest.fixture(scope="module", params=["pattern", "conv"])
def self_play(request):
    """A function from settings to the experience of 20 seeded games."""
    searches = request.param == "pattern"
    network = (
        tictac.keras_model("ut3-td") if searches else conv_network(UT3, np.random.default_rng(0))
    )
    weights = Learner(network, Output.VALUE, RunOptimizer(None, {}), {}).weights()

    def play(**options):
        settings = TD(**{"game": "ut3-count", "length_scaling": 0, **options})
        graph = None if searches else ValueGraph(network, UT3)
        actor = Actor(settings, Boards(UT3_COUNT, searches), graph)
        return actor.play(
            weights, Assignment(20, 20, 81, 50 if searches else 1, settings.epsilon, 1)
        )

    return play


def last_turns(played):
    """Rows come ply by ply, and no game begins late. So a game's last row has no successor."""
    boards = played.rows
    after = kernel_of(UT3_COUNT).successors(boards)
    goes_on = np.isin(after[0].view(f"V{boards.itemsize}"), boards.view(f"V{boards.itemsize}"))
    return np.bincount(after[1], goes_on) == 0


def weights_of(run):
    arrays = read_checkpoint(run.path).arrays
    return np.concatenate([arrays[name].ravel() for name in arrays if name.startswith("network")])


def test_targets_by_hand():
    def targets(values, traces, baselines=None, rewards=(0, 0, 0), discount=1.0):
        columns = values, baselines or values, rewards, traces, [discount] * 3
        return lambda_returns(*(np.reshape(each, (3, 1, 1)) * 1.0 for each in columns)).ravel()

    np.testing.assert_allclose(targets([0.2, 0.4, 1], [0, 0, 0]), [0.2, 0.4, 1])
    np.testing.assert_allclose(targets([0.2, 0.4, 1], [1, 1, 0]), [1, 1, 1])
    np.testing.assert_allclose(targets([0.2, 0.4, 1], [0.5, 0.5, 0]), [0.45, 0.7, 1])
    np.testing.assert_allclose(targets([0, 0, 8], [1, 1, 0], discount=0.5), [1, 2, 4])
    np.testing.assert_allclose(targets([0, 0, 1], [1, 1, 0], rewards=[4, 2, 0]), [7, 3, 1])
    # A lucky roll, worth 0.9 where the mean is 0.5, teaches only what the search had missed.
    np.testing.assert_allclose(targets([0.5, 0.9, 1], [1, 1, 0], [0.9, 0.9, 1]), [0.6, 1, 1])


def test_lambda_1_teaches_the_result_and_lambda_0_the_next_value(self_play):
    results, values = (self_play(lam=lam, epsilon=0) for lam in (1, 0))
    past_opening = results.rows["plies"] >= 8
    assert (results.rows == values.rows).all()
    assert set(results.targets[past_opening, 0].round(6)) <= {-1, 0, 1}
    assert len(set(values.targets[past_opening, 0])) > 100


def test_lambda_may_begin_at_1(self_play):
    young, results = self_play(lam=0, lam_half_life=100), self_play(lam=1)
    np.testing.assert_array_equal(young.targets, results.targets)
    settings = TD(lam=0.6, lam_half_life=100)
    assert [settings.lam_at(step) for step in (100, 200, 10**6)] == pytest.approx([0.8, 0.7, 0.6])


def test_self_play_gets_the_mean_of_a_pattern_networks_latest_weights():
    network = tictac.layers.pattern_network(UT3, 4)
    learner = Learner(network, Output.VALUE, RunOptimizer(None, {}), {})
    first = learner.playing_weights(970)["output.bias"]
    network.set_weights([each + 1 for each in network.get_weights()])
    assert learner.playing_weights(1000)["output.bias"] == pytest.approx(first + 0.5)
    assert learner.weights()["output.bias"] == pytest.approx(first + 1)


def test_alpha_scales_the_step_from_the_networks_own_value(self_play):
    none, half, whole = (self_play(alpha=alpha).targets for alpha in (1e-9, 0.5, 1))
    assert np.abs(whole - none).max() > 0.1
    np.testing.assert_allclose(half, (none + whole) / 2, atol=1e-6)


def test_length_scaling_makes_a_long_win_worth_less(self_play):
    plain, scaled = (self_play(length_scaling=amount, epsilon=0) for amount in (0, 0.5))
    last = last_turns(plain)
    lengths = plain.rows["plies"][last] + 1
    assert plain.targets[last].any()
    np.testing.assert_allclose(
        scaled.targets[last, 0], plain.targets[last, 0] * (1 - 0.5 * lengths / 81), 1e-6
    )


def test_epsilon_makes_the_games_differ(self_play):
    def different_games(epsilon):
        played = self_play(epsilon=epsilon, opening_plies=0)
        return len({board.tobytes() for board in played.rows["marks"][last_turns(played)]})

    assert (different_games(0), different_games(0.5)) == (1, 20)


def test_a_seeded_run_repeats(tmp_path, without_export):
    runs = (tictac.train("td", tmp_path / name, games=40, workers=0, nodes=30) for name in "ab")
    np.testing.assert_array_equal(*map(weights_of, runs))


@pytest.mark.slow
def test_each_flag_reaches_a_run(tmp_path, without_export):
    def train(name, **options):
        return weights_of(
            tictac.train("td", tmp_path / name, games=40, workers=0, nodes=30, **options)
        )

    first = train("first")
    changes = {"seed": 1, "a": 0.5, "e": 0.5, "lam": 0.1, "length_scaling": 0.5}
    for name, value in changes.items():
        assert not np.array_equal(first, train(name, **{name: value})), name
    still = train("still", lr=1e-9)
    assert np.abs(first - still).max() > 100 * np.abs(train("slow", lr=1e-5) - still).max() > 0


def test_a_short_run_learns_reports_and_exports(tmp_path):
    run = tictac.train("td", tmp_path / "run", games=6000, workers=2, nodes=40, seed=1)
    first, last = run.metrics[0], run.metrics[-1]
    assert (first["step"], first["games"], last["games"]) == (0, 0, 6000)
    assert last["step"] == -(-last["positions"] * 2 // 2048)
    assert last["rating_low"] > first["rating_high"]
    for key in (
        "loss",
        "games_per_second",
        "game_length",
        "draws",
        "data_age",
        "score_vs_best_low",
    ):
        assert any(report.get(key) for report in run.metrics), key
    assert tictac.match(f"{run.path},depth=1", "random", 100, seed=0).elo_low > 0
    assert (run.path / "curves.png").read_bytes()[:4] == run._repr_png_()[:4] == b"\x89PNG"
    assert tictac.open_run(run.path) == run


def test_the_classic_recipe_learns(tmp_path, without_export):
    run = tictac.train("td", tmp_path, recipe="classic", games=2000, workers=0)
    assert without_export[-1][0].count_params() == 1025
    assert run.metrics[-1]["score_vs_random_low"] > run.metrics[0]["score_vs_random_high"]


def test_a_users_network_trains_resumes_and_plays(tmp_path):
    dense = keras.layers.Dense(1, "tanh", kernel_initializer="zeros")
    network = keras.Sequential([keras.Input(UT3.plane_shape), keras.layers.Flatten(), dense])
    tictac.train("td", tmp_path, network=network, games=50, workers=1)
    run = tictac.train("td", tmp_path, games=30)
    assert run.metrics[-1]["games"] == 80
    assert tictac.keras_model(run).get_weights()[0].any()
    assert not network.get_weights()[0].any()
    assert tictac.match(run, "random", 2, seed=0).forfeits == (0, 0)


def linear_network(**options):
    dense = keras.layers.Dense(
        1, "tanh", kernel_initializer=glorot(np.random.default_rng(0)), **options
    )
    return keras.Sequential([keras.Input(UT3.plane_shape), keras.layers.Flatten(), dense])


def test_a_users_regularizer_is_obeyed_and_the_trained_weights_are_exported(
    tmp_path, without_export, monkeypatch
):
    """Here every snapshot loses to the untrained one, which must still not be exported."""
    monkeypatch.setattr(Actor, "duel", lambda *_: np.zeros((100, 2)))
    networks = linear_network(), linear_network(kernel_regularizer=keras.regularizers.L2(100.0))
    for name, network in zip("ab", networks, strict=True):
        run = tictac.train("td", tmp_path / name, network=network, games=120, batch=256, workers=0)
    plain, regular = (np.abs(network.get_weights()[0]).sum() for network, _ in without_export)
    assert regular < plain / 2
    assert without_export[1][1]["cost"]["step"] == run.metrics[-1]["step"] > 0
    assert run.config["net"] == "custom"
    with pytest.raises(tictac.TictacError, match="began with another network"):
        tictac.train("td", tmp_path / "b", network=linear_network())


def test_the_time_limit_holds_when_the_games_are_in(tmp_path, without_export):
    run = tictac.train("td", tmp_path, games=16, batch=1, reuse=1000, minutes=0.02, workers=0)
    assert run.metrics[-1]["step"] < run.metrics[-1]["positions"] * 1000


def test_the_curves_are_whole_though_the_end_exports_nothing(tmp_path, monkeypatch):
    drawn = []
    monkeypatch.setattr(Reports, "draw", lambda self: drawn.append(len(self.history)))
    monkeypatch.setattr(_Training, "_export", lambda self: None)
    run = tictac.train("td", tmp_path, games=16, workers=0)
    assert drawn[-1:] == [len(run.metrics)]


def test_init_starts_from_an_installed_model(tmp_path, without_export):
    run = tictac.train("td", tmp_path, init="ut3-td", games=16, workers=0)
    assert run.metrics[0]["score_vs_greedy"] > 0.95
    tictac.train("td", tmp_path, games=16)
    origin = find_model("ut3-td").card["command"]
    assert [card["parent"]["command"] for _, card in without_export] == [origin, origin]
    assert "rating" not in run.metrics[0].keys() | without_export[-1][1]["strength"].keys()
    assert run.metrics[0]["gain"] == 0 > run.metrics[-1]["gain_low"]


def test_a_rating_goes_on_from_the_parents_and_the_card_names_its_snapshot(
    tmp_path, without_export
):
    parent = shutil.copytree(find_model("ut3-td").path, tmp_path / "parent" / "1")
    strength = {"rating": 1500.0, "rating_high": 1600.0}
    cards.write(parent / CARD, find_model(parent).card | {"output": "value", "strength": strength})
    run = tictac.train(
        "td", tmp_path / "run", init=parent, games=100, lr=0.05, batch=256, workers=0
    )
    first, last = run.metrics[0], run.metrics[-1]
    assert (first["rating"], first["rating_low"]) == (1500, 1400)
    assert last["rating_high"] < 1500  # that learning rate ruins it
    [(_, card)] = without_export
    assert (card["cost"]["step"], card["strength"]["rating"]) == (0, 1500)


def test_the_last_report_keeps_its_loss_when_no_step_comes_before_it(
    tmp_path, without_export, monkeypatch
):
    finish = _Training.finish

    def finish_during_a_comparison(training):
        training._comparison = training._compare()
        finish(training)

    monkeypatch.setattr(_Training, "finish", finish_during_a_comparison)
    *_, before, last = tictac.train("td", tmp_path, games=16, workers=0).metrics
    assert last["loss"] == before["loss"] > 0
    assert last["game_length"] == before["game_length"] > 0


def test_a_crashed_worker_or_a_nan_ends_the_run_with_no_export(
    tmp_path, without_export, monkeypatch
):
    with monkeypatch.context() as patch:
        patch.setattr(Actor, "play", lambda *_: 1 / 0)
        with pytest.raises(tictac.TictacError, match="worker crashed: ZeroDivisionError"):
            tictac.train("td", tmp_path / "crash", workers=2)
    monkeypatch.setattr(Learner, "steps", lambda *_: float("nan"))
    with pytest.raises(tictac.TictacError, match="the loss became nan"):
        tictac.train("td", tmp_path / "nan", workers=2)
    assert without_export == []


def test_the_replay_buffer_keeps_the_newest_and_survives_a_checkpoint():
    boards = kernel_of(UT3).pack([UT3.start()] * 70)
    replay = Replay(100, boards.dtype, 1, {})
    for step in range(3):
        replay.add(boards, np.full((70, 2), step), step)
    _, targets, birth = Replay(100, boards.dtype, 1, replay.state()).sample(
        5000, np.random.default_rng(0)
    )
    assert set(targets[:, 0]) == {1, 2}
    assert birth == pytest.approx(1.7, abs=0.03)


def test_the_anchors_are_the_agents_of_the_same_name():
    fast = (
        Actor(TD(), Boards(UT3, True)).duel(Side("greedy"), Side("random"), 2000, 0, np.inf).mean()
    )
    assert tictac.match("greedy", "random", 200, seed=0).score == pytest.approx(fast, abs=0.06)


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere a priority is the whole process's")
@pytest.mark.parametrize("threaded", [True, False])
def test_only_the_players_threads_give_way(threaded):
    own = os.nice(0)
    with closing(Pool(int(threaded), lambda: Local(list), gives_way=True)) as pool:
        players = pool.submit(lambda player: os.nice(0)).result()
    assert players == (min(own + 10, 19) if threaded else own)
    assert os.nice(0) == own


def test_workers_do_not_import_tensorflow():
    code = """
import sys
from tictac.learners.td.settings import TD
from tictac.engine.kernel import kernel_of
from tictac.learners.td.actor import Actor, Assignment
from tictac.learners.td.rows import Boards
from tictac.store.models import find_model
model = find_model("ut3-td")
weights = kernel_of(model.game).read_weights(model)
Actor(TD(), Boards(model.game, True)).play(weights, Assignment(1, 1, 5, 10, 0.1, 0))
print("tensorflow" in sys.modules)
"""
    assert python(code) == "False"


def test_a_job_that_finds_no_worker_left_tells_what_became_of_them():
    with closing(Pool(1, lambda: Local(list), replaces=False)) as pool:
        jobs = [pool.submit(lambda worker: worker.call("pop")) for _ in range(2)]
        assert all("crashed: IndexError" in str(job.exception()) for job in jobs)
