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

    A network can then tell one count from the next, and every input has the same scale.
    """

    def __init__(self, low: list[float], high: list[float], steps: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.low, self.high, self.steps = list(low), list(high), steps

    def call(self, numbers: Any) -> Any:
        low, high = (np.array(each, np.float32) for each in (self.low, self.high))
        places = (numbers - low) * (self.steps / np.where(high > low, high - low, 1)).astype("f4")
        # The last ramp has no top, so that nothing is lost of a number beyond `high`.
        tops = np.append(np.ones(self.steps - 1), self.steps).astype(np.float32)
        ramps = ops.expand_dims(places, -1) - np.arange(self.steps, dtype=np.float32)
        ramps = ops.minimum(ops.relu(ramps), tops)
        return ops.reshape(ramps, (-1, len(self.low) * self.steps))

    def get_config(self) -> dict[str, Any]:
        own = {"low": list(self.low), "high": list(self.high), "steps": self.steps}
        return super().get_config() | own


def dense(
    units: int, activation: str | None, rng: np.random.Generator, **options: Any
) -> layers.Dense:
    """A dense layer whose first weights come from `rng`, and not from a global seed."""
    return layers.Dense(units, activation, kernel_initializer=glorot(rng), **options)


def glorot(rng: np.random.Generator) -> keras.Initializer:
    """Keras's default initializer, seeded from `rng`."""
    return keras.initializers.GlorotUniform(int(rng.integers(2**31)))
