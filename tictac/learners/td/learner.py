"""The Keras side of TD learning: fitting the network to targets."""

import keras
import numpy as np
import tensorflow as tf

from tictac.core.scoring import Output
from tictac.engine.kernel import Weights
from tictac.networks import pattern
from tictac.networks.interface import joined_outputs, logits_of, penalties
from tictac.networks.layers import PopArt
from tictac.runs.checkpoint import Arrays, pack, unpack
from tictac.runs.optimizer import RunOptimizer

_FIRST_DECAY, _LEAST_DECAY, _DECAY_STEPS = 0.6, 0.01, 1000
_AVERAGED_SHARE = 0.03  # of the steps so far
_POLICY_WEIGHT = 0.1
_RULED_OUT = -1e9


class Learner:
    """A value network, which may also have a policy, and its optimizer."""

    def __init__(
        self,
        network: keras.Model,
        output: Output,
        optimizer: RunOptimizer,
        saved: Arrays,
        is_trained: bool = False,
    ) -> None:
        self._network, self._is_pattern = network, pattern.is_pattern_network(network)
        model = pattern.body(network) if self._is_pattern else network  # the kernel makes patterns
        self._optimizer = optimizer.choose(_muon if self._is_pattern else keras.optimizers.Adam)
        forgets = self._is_pattern and not is_trained and optimizer.builder is None
        self._optimizer.build(network.trainable_weights)
        pop_art = next((each for each in network.layers if isinstance(each, PopArt)), None)
        if saved:
            unpack("optimizer", self._optimizer.variables, saved)

        def step(batch: tuple[tf.Tensor, ...]) -> tf.Tensor:
            inputs, values, shares = batch
            scale = pop_art.follow(values, self._optimizer.iterations) if pop_art else 1
            with tf.GradientTape() as tape:
                outputs = joined_outputs(model, inputs, training=True)
                errors = (outputs[:, : values.shape[1]] - values) / scale
                loss = tf.reduce_mean(tf.square(errors)) + penalties(model)
                if policy := output.policy_head:
                    logits = logits_of(outputs[:, values.shape[1] :], policy)
                    loss += _POLICY_WEIGHT * _cross_entropy(shares, logits)
            self._optimizer.apply(tape.gradient(loss, network.trainable_weights))
            if forgets:
                _forget(network, self._optimizer)
            return loss

        def steps(*batches: tf.Tensor) -> tf.Tensor:
            return tf.map_fn(step, batches, fn_output_signature=tf.float32, parallel_iterations=1)

        self._steps = tf.function(steps, autograph=False, reduce_retracing=True)
        self._mean: tuple[Weights, int] | None = None

    def steps(self, count: int, *examples: np.ndarray) -> float:
        """Steps on `count` batches, which share out the inputs, values and policy's shares.

        Returns the mean squared error, with what else the loss holds.
        """
        batches = (each.reshape(count, len(each) // count, *each.shape[1:]) for each in examples)
        return float(self._steps(*batches).numpy().mean())

    def weights(self) -> Weights:
        """A copy of the weights by name, in the order of `get_weights`."""
        if self._is_pattern:
            return pattern.plain_weights(self._network)
        return pack("weights", self._network.weights)

    def playing_weights(self, step: int) -> Weights:
        """What self-play should use. A pattern network's are averaged over the latest steps.

        Its optimizer takes large steps, so the mean plays better than any one snapshot.
        """
        weights = self.weights()
        if self._is_pattern:
            mean, then = self._mean or (weights, step)
            share = (step - then) / (step - then + _AVERAGED_SHARE * step or 1)
            weights = {name: old + share * (weights[name] - old) for name, old in mean.items()}
            self._mean = weights, step
        return weights

    def state(self) -> Arrays:
        """What `saved` must hold."""
        return pack("optimizer", self._optimizer.variables)


def _muon() -> keras.Optimizer:
    plain = {"exclude_layers": ["output"], "exclude_embeddings": False}
    return keras.optimizers.Muon(adam_beta_2=0.99, weight_decay=_LEAST_DECAY, **plain)


def _forget(network: keras.Model, optimizer: keras.Optimizer) -> None:
    """Weight decay that begins high: a young network learns fastest if it forgets fast."""
    age = tf.cast(optimizer.iterations, tf.float32) / _DECAY_STEPS
    share = optimizer.learning_rate * _FIRST_DECAY * tf.math.rsqrt(1 + age)
    for weights in network.trainable_weights:
        if weights.ndim == 2 and weights.shape[1] > 1:
            weights.assign(weights * (1 - share))


def _cross_entropy(shares: tf.Tensor, logits: tf.Tensor) -> tf.Tensor:
    """Among the legal moves, which are those whose share is not negative."""
    chances = tf.nn.log_softmax(tf.where(shares < 0, _RULED_OUT, logits))
    return -tf.reduce_mean(tf.reduce_sum(tf.nn.relu(shares) * chances, axis=1))
