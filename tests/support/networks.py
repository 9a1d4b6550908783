"""Small networks for tests."""

from functools import cache

import keras
import numpy as np

import tictac
from tictac.networks.default import new_network


@cache
def pattern_network_of(game):
    """The installed one, or else a random one whose values vary."""
    if game.parts.model:
        return tictac.keras_model(game.parts.model)
    rng = np.random.default_rng(0)
    network = new_network(game, "pattern", rng)
    network.set_weights([each + rng.normal(0, 0.02, each.shape) for each in network.get_weights()])
    return network


def constant_network(game, value=None, policy=None, activation=None):
    """It ignores its planes, and has the outputs that are given."""
    planes = keras.Input(game.plane_shape)
    flat, outputs = keras.layers.Flatten()(planes), []
    for numbers, ending in (([value], None), (policy, activation)):
        if numbers is not None and numbers != [None]:
            outputs.append(layer := keras.layers.Dense(len(numbers), ending)(flat))
            dense = layer._keras_history.operation
            dense.set_weights([np.zeros(dense.kernel.shape), np.array(numbers)])
    return keras.Model(planes, outputs if len(outputs) > 1 else outputs[0])
