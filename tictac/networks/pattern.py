"""What the pattern networks of all games share. They are value networks that the engine can run.

Such a network reads a board as a set of local patterns. Each pattern adds to 128 lanes, whatever
the others are, and a small head does the rest. So the engine can update the sum move by move.
"""

from collections.abc import Callable, Mapping
from typing import Any

import keras
import tensorflow as tf
from keras import layers

from tictac.core.game import Game
from tictac.engine.kernel import HIDDEN, LANES, Weights
from tictac.store.models import PATTERN


class PatternInputs(layers.Layer):
    """From planes to the numbers of their patterns, as the kernel's `write_inputs` has them."""


class PatternBody(layers.Layer):
    """From those numbers to a value. It has all the weights: the game's, and then the head's."""

    def __init__(self, shapes: Mapping[str, tuple[int, int]], seed: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        everything = {**shapes, "hidden": (LANES, HIDDEN), "output": (HIDDEN, 1)}
        self._input_sizes = tuple(inputs for inputs, _ in everything.values())
        self.dense = {
            name: layers.Dense(
                units, kernel_initializer=keras.initializers.GlorotUniform(seed + at), name=name
            )
            for at, (name, (_, units)) in enumerate(everything.items())
        }

    def build(self, input_shape: Any) -> None:
        for layer, inputs in zip(self.dense.values(), self._input_sizes, strict=True):
            layer.build((None, inputs))

    def portable(self) -> Callable[[Any], Any]:
        """The same function, in only the operators that every runtime has."""
        return self

    def head(self, sums: Any) -> Any:
        """From the lanes' sums to the value."""
        hidden = tf.nn.relu(self.dense["hidden"](tf.square(tf.nn.relu6(sums))))
        return tf.tanh(self.dense["output"](hidden))


class SizedBody(PatternBody):
    """A body that comes in several sizes for one game."""

    def sized_for(self, weights: Weights) -> PatternBody:
        """An untrained body of this kind that can take some weights."""
        raise NotImplementedError

    def take_after(self, parent: Any) -> None:
        """Comes as close as it can to a body of this kind that has another size."""
        raise NotImplementedError


def assemble(game: Game, inputs: PatternInputs, body: PatternBody) -> keras.Model:
    """A pattern network of its two layers."""
    return keras.Sequential([keras.Input(game.plane_shape), inputs, body], name=PATTERN)


def sized_for(network: keras.Model, weights: Weights) -> keras.Model:
    """An untrained pattern network like this one, but of the size that some weights have."""
    if not isinstance(body(network), SizedBody):
        return network
    parts = keras.Input(network.input_shape[1:]), network.layers[0]
    return keras.Sequential([*parts, body(network).sized_for(weights)], name=PATTERN)


def differ_only_in_size(a: keras.Model, b: keras.Model) -> bool:
    """Whether two networks are pattern networks of one kind, whose bodies come in several sizes."""
    is_alike = is_pattern_network(a) and is_pattern_network(b) and type(body(a)) is type(body(b))
    return is_alike and isinstance(body(a), SizedBody)


def is_pattern_network(network: keras.Model) -> bool:
    """Whether the engine can run a network. It cannot run what a user's subclass may compute."""
    if not isinstance(network, keras.Sequential):
        return False
    bases = [type(layer).__base__ for layer in network.layers]
    return bases in ([PatternInputs, PatternBody], [PatternInputs, SizedBody])


def body(network: keras.Model) -> Any:
    """The `PatternBody` of a pattern network."""
    return network.layers[-1]


def portable(network: keras.Model) -> Callable[[Any], Any]:
    """A pattern network as a function that converts to LiteRT and to ONNX."""
    inputs, value = network.layers[0], body(network).portable()
    return lambda planes: value(inputs(planes))


def plain_weights(network: keras.Model) -> Weights:
    """A pattern network's weights as the engine takes them, in the order of `get_weights`."""
    own = {each.name: each.numpy() for each in body(network).trainable_weights if _is_own(each)}
    dense = body(network).dense.items()
    return own | {
        f"{name}.{each.name}": each.numpy() for name, layer in dense for each in layer.weights
    }


def _is_own(weights: keras.Variable) -> bool:
    return weights.name not in ("kernel", "bias")
