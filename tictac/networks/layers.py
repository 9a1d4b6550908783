"""Layers that any game's network can use."""

from typing import Any, TypeAlias

import keras
import numpy as np
from keras import layers, ops

Seed: TypeAlias = int | np.random.Generator


@keras.saving.register_keras_serializable("tictac")
class ActionValues(layers.Layer):
    """As a last layer, says that the outputs are the moves' values, and keeps them in [-1, 1]."""

    def call(self, values: Any) -> Any:
        return ops.clip(values, -1, 1)


@keras.saving.register_keras_serializable("tictac")
class Thermometer(layers.Layer):
    """Spreads each number over `steps` ramps, between the `low` and the `high` of its place.

    A network can then tell one count from the next, and every input has the same scale. With
    `places`, only the numbers at those are spread, and the others follow as they are.
    """

    def __init__(
        self,
        low: list[float],
        high: list[float],
        steps: int,
        places: list[int] | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.low, self.high, self.steps, self.places = list(low), list(high), steps, places

    def call(self, numbers: Any) -> Any:
        if self.places is None:
            return self._spread(numbers)
        others = np.setdiff1d(np.arange(numbers.shape[1]), self.places)
        spread = self._spread(ops.take(numbers, np.array(self.places), axis=1))
        return ops.concatenate([spread, ops.take(numbers, others, axis=1)], axis=1)

    def ramps(self, inputs: int) -> tuple[np.ndarray, ...]:
        """For each output: its input, a gain and a bias for that, and the bounds of the result."""
        places = np.arange(inputs) if self.places is None else np.array(self.places)
        others = np.setdiff1d(np.arange(inputs), places)
        low, high = (np.repeat(list(each), self.steps) for each in (self.low, self.high))
        gains = self.steps / np.where(high > low, high - low, 1)
        step = np.tile(np.arange(self.steps), len(places))
        tops = np.where(step == self.steps - 1, self.steps, 1)
        spread = places.repeat(self.steps), gains, -low * gains - step, 0 * tops, tops
        kept = np.broadcast_arrays(others, 1, 0, -np.inf, np.inf)
        return tuple(map(np.concatenate, zip(spread, kept, strict=True)))

    def _spread(self, numbers: Any) -> Any:
        low, high = (np.array(each, np.float32) for each in (self.low, self.high))
        places = (numbers - low) * (self.steps / np.where(high > low, high - low, 1)).astype("f4")
        # The last ramp has no top, so that nothing is lost of a number beyond `high`.
        tops = np.append(np.ones(self.steps - 1), self.steps).astype(np.float32)
        ramps = ops.expand_dims(places, -1) - np.arange(self.steps, dtype=np.float32)
        ramps = ops.minimum(ops.relu(ramps), tops)
        return ops.reshape(ramps, (-1, len(self.low) * self.steps))

    def get_config(self) -> dict[str, Any]:
        own = {"low": list(self.low), "high": list(self.high), "steps": self.steps}
        return super().get_config() | own | {"places": self.places and list(self.places)}


@keras.saving.register_keras_serializable("tictac")
class ByTurn(layers.Layer):
    """Picks one of several heads, by whose turn the flattened planes say that it is.

    The head is the one whose `centres` lie nearest to the numbers at some `places`.
    """

    def __init__(self, places: list[int], centres: list[list[float]], **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.places, self.centres = list(places), list(map(list, centres))

    def call(self, heads: Any, planes: Any) -> Any:
        flags = ops.expand_dims(ops.take(planes, np.array(self.places), axis=1), 1)
        distances = ops.sum(ops.square(flags - np.array(self.centres, np.float32)), axis=2)
        picked = ops.cast(distances <= ops.min(distances, axis=1, keepdims=True), heads.dtype)
        heads = ops.reshape(heads, (-1, len(self.centres), heads.shape[1] // len(self.centres)))
        return ops.sum(heads * ops.expand_dims(picked, 2), axis=1)

    def get_config(self) -> dict[str, Any]:
        own = {"places": list(self.places), "centres": list(map(list, self.centres))}
        return super().get_config() | own


@keras.saving.register_keras_serializable("tictac")
class PopArt(layers.Layer):
    """Turns numbers of about 1 into a game's own units, on a scale that follows the targets.

    As the scale moves, the gain and the bias move against it, so that no output changes (van
    Hasselt and others, "Learning values across many orders of magnitude", 2016).
    """

    def __init__(self, first_scale: float = 1.0, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.first_scale = first_scale

    def build(self, shape: tuple[int, ...]) -> None:
        self.gain = self.add_weight(shape[1:], "ones", name="gain")
        self.bias = self.add_weight(shape[1:], "zeros", name="bias")
        self.mean = self.add_weight(shape[1:], "zeros", trainable=False, name="mean")
        first = keras.initializers.Constant(self.first_scale)
        self.scale = self.add_weight((), first, trainable=False, name="scale")

    def call(self, values: Any) -> Any:
        return (values * self.gain + self.bias) * self.scale + self.mean

    def follow(self, targets: Any, step: Any) -> Any:
        """Moves the mean and the scale toward those of a batch, and returns the scale."""
        rate = ops.maximum(1 / (ops.cast(step, "float32") + 10), 1e-3)
        errors = targets - self.mean
        mean = self.mean + rate * ops.mean(errors, axis=0)
        variance = (1 - rate) * ops.square(self.scale) + rate * ops.mean(ops.square(errors))
        scale = ops.maximum(ops.sqrt(variance), 1e-3 * self.first_scale)
        self.gain.assign(self.gain * self.scale / scale)
        self.bias.assign((self.bias * self.scale + self.mean - mean) / scale)
        self.mean.assign(mean)
        self.scale.assign(scale)
        return scale

    def get_config(self) -> dict[str, Any]:
        return super().get_config() | {"first_scale": self.first_scale}


def dense(
    units: int, activation: str | None, rng: np.random.Generator, **options: Any
) -> layers.Dense:
    """A dense layer whose first weights come from `rng`, and not from a global seed."""
    return layers.Dense(units, activation, kernel_initializer=glorot(rng), **options)


def glorot(rng: np.random.Generator) -> keras.Initializer:
    """Keras's default initializer, seeded from `rng`."""
    return keras.initializers.GlorotUniform(int(rng.integers(2**31)))
