"""The Keras side of TD learning: fitting the network to targets."""

import keras
import numpy as np
import tensorflow as tf

from tictac.engine import batch
from tictac.runs.checkpoint import Arrays, pack, unpack
from tictac.networks import pattern
from tictac.networks.interface import penalties
from tictac.store.pattern_weights import Weights

_WEIGHT_DECAY = 0.01


class Learner:
    """A value network and its optimizer."""

    def __init__(self, network: keras.Model, saved: Arrays) -> None:
        self._network = network
        self.searches = pattern.is_pattern_network(network)
        """Whether the engine can run the network."""
        if self.searches:
            self._inputs, model = batch.patterns, pattern.body(network)
            self._optimizer = keras.optimizers.Muon(
                adam_beta_2=0.99,
                weight_decay=_WEIGHT_DECAY,
                exclude_layers=["output"],
                exclude_embeddings=False,
            )
        else:
            self._inputs, model = batch.planes, network
            self._optimizer = keras.optimizers.Adam()
        self._optimizer.build(network.trainable_weights)
        if saved:
            unpack("optimizer", self._optimizer.variables, saved)

        @tf.function(autograph=False)
        def step(inputs: tf.Tensor, targets: tf.Tensor, rate: tf.Tensor) -> tf.Tensor:
            with tf.GradientTape() as tape:
                values = tf.cast(model(inputs, training=True)[:, 0], tf.float32)
                loss = tf.reduce_mean(tf.square(values - targets))
                loss += penalties(model)
            self._optimizer.learning_rate.assign(rate)
            self._optimizer.apply(tape.gradient(loss, network.trainable_weights))
            return loss

        self._step = step

    def step(self, boards: np.ndarray, targets: np.ndarray, rate: float) -> float:
        """One step on a batch. Returns the mean squared error, with any regularizers' share."""
        return float(self._step(self._inputs(boards), targets, np.array(rate, np.float32)))

    def weights(self) -> Weights:
        """A copy of the weights by name, in the order of `get_weights`."""
        if self.searches:
            return pattern.plain_weights(self._network)
        return pack("weights", self._network.weights)

    def state(self) -> Arrays:
        """What `saved` must hold."""
        return pack("optimizer", self._optimizer.variables)
