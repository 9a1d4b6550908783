"""The shape of the pattern network, which Keras trains and the engine reads as plain arrays."""

from collections.abc import Mapping
from typing import TypeAlias

import numpy as np

from tictac.errors import ModelError
from tictac.games.ultimate.patterns import FEATURES
from tictac.store.formats import MEGABYTE, checked_array, read_arrays
from tictac.store.models import PATTERN_WEIGHTS, Model

Weights: TypeAlias = Mapping[str, np.ndarray]
"""`LAYER.kernel` and `LAYER.bias` for each of the `LAYERS`."""

ARCHITECTURE = "pattern"
ENCODER, EMBEDDING, LANES, HIDDEN = 64, 32, 128, 16
LANE_CAP = 6
"""A lane's activation is its sum, clipped to between 0 and this, squared."""

LAYERS = {
    "encoder_1": (FEATURES.shape[1], ENCODER),
    "encoder_2": (ENCODER, ENCODER),
    "embedding": (ENCODER, EMBEDDING),
    "lanes": (10 * EMBEDDING + 10, LANES),  # ten embeddings, and which board is to be played in
    "hidden": (LANES, HIDDEN),
    "output": (HIDDEN, 1),
}


def read(model: Model) -> Weights:
    """A model's weights, checked."""
    path = model.path / PATTERN_WEIGHTS
    weights = read_arrays(path, MEGABYTE, ModelError)
    for layer, shape in LAYERS.items():
        for name, wanted in ((f"{layer}.kernel", shape), (f"{layer}.bias", shape[1:])):
            array = checked_array(path, weights, name, np.float32, wanted)
            if not np.isfinite(array).all():
                raise ModelError(f"{path} is damaged: {name} holds NaN or infinity.")
    return weights
