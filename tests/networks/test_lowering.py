"""The networks that run in C give what Keras gives, on every instruction set."""

import keras
import numpy as np
import pytest
from keras import layers

import tictac
from tictac.core.survey import survey
from tictac.engine import build, native
from tictac.networks.default import in_units_of, new_network
from tictac.networks.interface import heads_of
from tictac.networks.lowering import CannotLower, lowered, lowered_if_quicker

PIG = "py:examples/pig.py:Pig(seats=3)"
TILES = "py:examples/twenty_forty_eight.py:Game2048"


def shaken(network):
    rng = np.random.default_rng(0)
    network.set_weights([w + rng.uniform(0, 0.05, w.shape) - 0.02 for w in network.get_weights()])
    return network


def assert_agrees(network, planes, monkeypatch):
    expected = np.array(heads_of(network(planes))[0])
    in_c = lowered(network).with_weights(network.get_weights())
    assert expected.std(axis=0).min() > 1e-4
    for path in native.usable_builds(build.ANY_GAME):
        monkeypatch.setattr(native, "library", lambda _, path=path: native.open_library(path))
        np.testing.assert_allclose(in_c(planes), expected, atol=1e-4 * max(expected.max(), 1))


@pytest.mark.parametrize(
    ("game", "net", "size"),
    [
        ("connect4", "conv", {"width": 20, "depth": 2}),
        ("connect4", "conv", {"width": 3}),
        ("ttt", "mlp", {"width": 200}),
        ("ttt", "nnue", {"width": 70, "depth": 3}),
        ("py:examples/dots_and_boxes.py:DotsAndBoxes", "mlp", {}),
        ("openspiel:othello", "conv", {}),
        ("openspiel:mancala", "mlp", {}),
        (PIG, "nnue", {}),
        (TILES, "conv", {}),
    ],
)
def test_the_default_networks_agree_with_keras(game, net, size, monkeypatch):
    game = tictac.game(game)
    network = shaken(in_units_of(game, new_network(game, net, 0, **size)))
    assert_agrees(network, survey(game).planes[:200], monkeypatch)


def test_a_users_network_of_common_layers_agrees_with_keras(monkeypatch):
    keras.utils.set_random_seed(0)
    planes = keras.Input((3, 3, 3))
    tower = keras.Sequential(
        [
            keras.Input((3, 3, 3)),
            layers.Conv2D(8, 5, padding="same", use_bias=False),
            layers.BatchNormalization(),
            layers.ReLU(max_value=0.5),
            layers.Conv2D(2, 1),
            layers.Dropout(0.5),
        ]
    )
    both = layers.Flatten()(layers.Concatenate()([tower(planes), planes]))
    network = keras.Model(planes, [layers.Dense(9)(both), layers.Dense(1, "tanh")(both)])
    assert_agrees(shaken(network), survey(tictac.game("ttt")).planes[:50], monkeypatch)


class Doubled(layers.Dense):
    def call(self, inputs):
        return 2 * super().call(inputs)


@pytest.mark.parametrize(
    "make",
    [
        lambda: Doubled(3, name="odd"),
        lambda: layers.Conv2D(3, 3, name="odd"),
        lambda: layers.Conv2D(3, 3, padding="same", dilation_rate=2, name="odd"),
        lambda: layers.Activation("gelu", name="odd"),
        lambda: layers.ReLU(negative_slope=0.1, name="odd"),
        lambda: layers.LayerNormalization(name="odd"),
        lambda: layers.Dense(3, name="odd"),
    ],
)
def test_any_other_layer_is_left_to_tensorflow_and_named(make):
    network = keras.Sequential([keras.Input((3, 3, 3)), make(), layers.Flatten(), layers.Dense(1)])
    assert lowered_if_quicker(network) is None
    with pytest.raises(CannotLower, match="'odd'"):
        lowered(network)


def test_an_agent_follows_a_network_that_its_owner_goes_on_training():
    network, start = tictac.layers.mlp_network("ttt"), tictac.game("ttt").start()
    agent = tictac.load(network, "ttt")
    before = agent.analyze(start).scores
    after = tictac.load(shaken(network), "ttt").analyze(start).scores
    assert agent.analyze(start).scores == after != before
