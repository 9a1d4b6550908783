"""Callbacks, optimizers, and the options that a lesson would vary."""

import csv

import keras
import numpy as np
import pytest

import tictac
from tests.support.common import slow_but
from tictac.runs.callbacks import Callbacks
from tictac.runs.checkpoint import read_checkpoint

pytestmark = pytest.mark.usefixtures("without_export")

SHORT = {
    "td": {"game": "ttt", "games": 300, "workers": 0},
    "dqn": {"steps": 80},
    "transformer": {"steps": 60, "net": "mlp"},
    "qlearn": {"games": 500},
    "cmaes": {"steps": 4},
}


class Watcher(keras.callbacks.Callback):
    def __init__(self, stops_at=None):
        super().__init__()
        self.events, self.stops_at = [], stops_at

    def on_train_begin(self, logs):
        self.events.append("begin")

    def on_epoch_end(self, epoch, logs):
        self.events.append((epoch, logs["step"], logs["score_vs_random"]))
        self.model.stop_training = epoch == self.stops_at

    def on_train_end(self, logs):
        self.events.append("end")


def weights_of(run):
    arrays = read_checkpoint(run.path).arrays
    return np.concatenate([arrays[name].ravel() for name in arrays if name.startswith("network")])


@pytest.mark.parametrize("method", slow_but(SHORT, "td", "transformer", "qlearn", "cmaes"))
def test_a_callback_gets_each_report_and_can_stop_the_run(tmp_path, method, without_export):
    watcher, budget = Watcher(stops_at=1), "games" if "games" in SHORT[method] else "steps"
    run = tictac.train(method, tmp_path, callbacks=[watcher], **SHORT[method] | {budget: 10**6})
    reports = [(at, each["step"], each["score_vs_random"]) for at, each in enumerate(run.metrics)]
    assert watcher.events == ["begin", *reports, "end"]
    assert len(reports) == 2 + (method == "td")
    assert read_checkpoint(tmp_path).notes["counters"]["step"] == reports[-1][1]
    assert len(without_export) == 1


def test_the_callbacks_of_keras_work(tmp_path):
    callbacks = [
        keras.callbacks.EarlyStopping("optimal", patience=2, mode="max"),
        keras.callbacks.CSVLogger(tmp_path / "log.csv"),
        keras.callbacks.ModelCheckpoint(tmp_path / "last.keras"),
    ]
    run = tictac.train("qlearn", tmp_path / "run", games=10**7, callbacks=callbacks)
    rows = list(csv.DictReader((tmp_path / "log.csv").open()))
    assert [int(row["optimal"]) for row in rows] == [each["optimal"] for each in run.metrics]
    assert tictac.audit(tmp_path / "last.keras").optimal == run.metrics[-1]["optimal"]


@pytest.mark.parametrize(
    "method", [pytest.param(each, marks=[pytest.mark.slow] * (each == "dqn")) for each in SHORT]
)
def test_the_weights_with_the_least_loss_are_saved_and_exported(tmp_path, method, without_export):
    seen, best = [], tmp_path / "best.keras"
    callbacks = [
        keras.callbacks.EarlyStopping("loss", patience=100, restore_best_weights=True),
        keras.callbacks.ModelCheckpoint(best, "loss", save_best_only=True),
        keras.callbacks.TerminateOnNaN(),
        keras.callbacks.CSVLogger(tmp_path / "log.csv"),
        spy := keras.callbacks.LambdaCallback(
            on_epoch_end=lambda *_: seen.append(spy.model.get_weights())
        ),
    ]
    run = tictac.train(method, tmp_path / "run", callbacks=callbacks, **SHORT[method])
    least = 1 + np.argmin([report["loss"] for report in run.metrics[1:]])
    network, card = without_export[-1]
    np.testing.assert_equal(network.get_weights(), seen[least])
    np.testing.assert_equal(tictac.keras_model(best).get_weights(), seen[least])
    assert card["command"] is None
    assert set(run.metrics[-1]) <= set(next(csv.reader((tmp_path / "log.csv").open())))


def test_a_measure_that_has_no_value_at_first_can_be_monitored(tmp_path):
    most_wins = keras.callbacks.EarlyStopping("wins", mode="max", patience=100)
    run = tictac.train("qlearn", tmp_path, callbacks=[most_wins], **SHORT["qlearn"])
    assert most_wins.best == max(report["wins"] for report in run.metrics[1:])


def test_a_callback_sees_the_snapshot_that_was_measured_and_training_loses_nothing():
    network, reports, seen = keras.Sequential([keras.Input((1,)), keras.layers.Dense(1)]), [], []
    spy = keras.callbacks.LambdaCallback(
        on_epoch_end=lambda *_: seen.append(spy.model.get_weights())
    )
    callbacks, latest = Callbacks([spy], reports, trains_network=True), network.get_weights()
    callbacks.begin(network, None)
    reports.append({"rating": 100.0})
    callbacks.catch_up(snapshot := [each + 1 for each in latest])
    np.testing.assert_equal([*seen, network.get_weights()], [snapshot, latest])


@pytest.mark.parametrize(
    "method", ["td", pytest.param("dqn", marks=pytest.mark.slow), "transformer"]
)
def test_a_scheduler_starts_from_lr_and_goes_on_where_it_was(tmp_path, method):
    short = SHORT[method] | ({"games": 30} if method == "td" else {})

    def rates_in(folder, factor, **options):
        rates = []
        scheduler = keras.callbacks.LearningRateScheduler(
            lambda _, rate: rates.append(rate) or rate * factor
        )
        tictac.train(method, tmp_path / folder, callbacks=[scheduler], **options)
        return rates

    rates = rates_in("steered", 1.0, lr=0.02, **short)
    assert rates == pytest.approx([0.02] * len(rates))
    tictac.train(method, tmp_path / "plain", lr=0.02, **short)
    rates = rates_in("plain", 0.5) + rates_in("plain", 0.5)
    assert rates == pytest.approx([0.02 / 2**epoch for epoch in range(len(rates))])


def test_a_monitor_or_a_change_of_weights_that_could_do_nothing_is_an_error(tmp_path):
    with pytest.raises(tictac.TictacError, match="monitors 'val_loss', which this run does not"):
        tictac.train("qlearn", tmp_path, games=100, callbacks=[keras.callbacks.EarlyStopping()])
    meddler = keras.callbacks.LambdaCallback(
        on_epoch_end=lambda *_: meddler.model.set_weights([w + 1 for w in meddler.model.weights])
    )
    with pytest.raises(tictac.TictacError, match="changed the weights in on_epoch_end"):
        tictac.train("qlearn", tmp_path, callbacks=[meddler])


@pytest.mark.parametrize(
    ("kind", "options", "message"),
    [
        ("ModelCheckpoint", {"filepath": "m.keras", "save_freq": 5}, "batches, through its save_f"),
        ("TensorBoard", {"update_freq": "batch"}, "batches, through its update_freq"),
        ("LambdaCallback", {"on_train_batch_end": print}, "through its on_train_batch_end"),
        ("LambdaCallback", {"on_batch_begin": print}, "through its on_batch_begin"),
        ("BackupAndRestore", {"backup_dir": "backup"}, "its own checkpoint"),
        ("SwapEMAWeights", {}, "no validation step"),
        ("ReduceLROnPlateau", {"monitor": "loss"}, "learning rate, but this method has none"),
    ],
)
def test_a_callback_that_cannot_work_is_refused(tmp_path, kind, options, message):
    callback = getattr(keras.callbacks, kind)(**options)
    with pytest.raises(tictac.TictacError, match=message):
        tictac.train("qlearn", tmp_path / "run", games=100, callbacks=[callback])
    assert not (tmp_path / "run").exists()


def test_a_callback_that_fails_shows_its_line_and_the_run_goes_on(tmp_path):
    def fail(epoch, logs):
        return 1 / (3 - epoch)

    callbacks = [keras.callbacks.LambdaCallback(on_epoch_end=fail)]
    with pytest.raises(tictac.TictacError, match=r"test_steering.py, line \d+: `return 1 / "):
        tictac.train("qlearn", tmp_path, games=1000, callbacks=callbacks)
    games = tictac.open_run(tmp_path).metrics[-1]["games"]
    assert games > 0
    assert tictac.train("qlearn", tmp_path).metrics[-1]["games"] == games + 1000


def test_a_callback_can_take_over_the_learning_rate(tmp_path, without_export):
    frozen = keras.callbacks.LearningRateScheduler(lambda epoch: 0.0)
    run = tictac.train("transformer", tmp_path, callbacks=[frozen], **SHORT["transformer"])
    run = tictac.train("transformer", tmp_path)
    assert len({each["score_vs_random"] for each in run.metrics}) == 1
    assert without_export[-1][1]["command"] is None


@pytest.mark.parametrize(
    "method", ["td", pytest.param("dqn", marks=pytest.mark.slow), "transformer"]
)
def test_an_optimizer_is_obeyed_and_kept(tmp_path, method):
    """Its rate falls to 0 within the first call, so a second one can change nothing."""
    rate = keras.optimizers.schedules.PolynomialDecay(0.05, decay_steps=5, end_learning_rate=0.0)
    optimizer = keras.optimizers.SGD(rate)
    run = tictac.train(method, tmp_path, optimizer=optimizer, **SHORT[method])
    assert run.metrics[0]["score_vs_random"] != run.metrics[-1]["score_vs_random"]
    assert not optimizer.built
    before = weights_of(run)
    np.testing.assert_array_equal(weights_of(tictac.train(method, tmp_path)), before)
    with pytest.raises(tictac.TictacError, match="began with another optimizer"):
        tictac.train(method, tmp_path, optimizer=keras.optimizers.Adam())


@pytest.mark.parametrize(
    ("method", "options", "message"),
    [
        ("qlearn", {"optimizer": "adam"}, "has no gradients"),
        ("td", {"optimizer": "adam", "lr": 0.1}, "either lr or optimizer"),
        ("td", {"optimizer": print}, "must be an optimizer of Keras 3"),
        ("td", {"depth": 2}, "fixes the pattern network's depth"),
        ("td", {"width": 8, "game": "connect4"}, "fixes the pattern network's width in this game"),
        ("td", {"width": 501}, "width must be from 1 to 500"),
        ("qlearn", {"callbacks": [print]}, "LambdaCallback"),
        ("qlearn", {"discount": 1.5}, "discount must be"),
    ],
)
def test_what_cannot_work_is_refused(tmp_path, method, options, message):
    with pytest.raises(tictac.TictacError, match=message):
        tictac.train(method, tmp_path / "run", **options)
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize(
    ("method", "changes"),
    [
        ("qlearn", {"discount": 0.5, "epsilon_half_life": 100, "alpha": 0.5}),
        pytest.param(
            "td",
            {"discount": 0.5, "epsilon_half_life": 20, "width": 8, "depth": 1},
            marks=pytest.mark.slow,
        ),
        ("transformer", {"width": 8, "depth": 1}),
        ("cmaes", {"width": 4, "depth": 1}),
        pytest.param(
            "dqn",
            {"discount": 0.5, "epsilon_half_life": 10, "target_period": 5, "width": 8, "depth": 1},
            marks=pytest.mark.slow,
        ),
    ],
)
def test_each_option_reaches_its_method(tmp_path, method, changes):
    usual = weights_of(tictac.train(method, tmp_path / "usual", **SHORT[method]))
    for name, value in changes.items():
        run = tictac.train(method, tmp_path / name, **SHORT[method], **{name: value})
        assert not np.array_equal(weights_of(run), usual), name
