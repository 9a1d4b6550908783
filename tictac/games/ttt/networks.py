"""The small networks of DQN, Q-learning and CMA-ES."""

from typing import Any

import keras
import numpy as np
from keras import layers, ops

from tictac.games.shared.marks import symmetries
from tictac.games.ttt.tree import TTT, tree
from tictac.networks.layers import ActionValues, dense

_IMAGES = symmetries(3, 3).astype(np.int32)


@keras.saving.register_keras_serializable("tictac")
class Marks(layers.Layer):
    """From the planes of `ttt` to 18 numbers, mine and theirs for each cell.

    If `canonical`, all eight images of a position give the same numbers.
    """

    def __init__(self, canonical: bool = False, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.canonical = canonical

    def call(self, planes: Any) -> Any:
        marks = ops.reshape(planes[..., :2], (-1, 9, 2))
        if self.canonical:
            cells = ops.take(_IMAGES, ops.argmin(_codes(planes), axis=1), axis=0)
            marks = ops.take_along_axis(marks, cells[:, :, None], axis=1)
        return ops.reshape(marks, (-1, 18))

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "canonical": self.canonical}


@keras.saving.register_keras_serializable("tictac")
class QTable(layers.Layer):
    """A value for each move of each position of `ttt`; if `symmetric`, one for all its images."""

    def __init__(self, symmetric: bool, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.symmetric = symmetric
        self._keys = np.unique(tree().codes[:, : 8 if symmetric else 1].min(axis=1)).astype(
            np.int32
        )

    def build(self, input_shape: Any) -> None:
        self.table = self.add_weight(
            shape=(9 * len(self._keys),), initializer="zeros", name="table"
        )

    def slots(self, planes: Any) -> Any:
        """Where in the table each move's value is: int32 `[batch, 9]`."""
        codes = _codes(planes)[:, : 8 if self.symmetric else 1]
        key = ops.min(codes, axis=1)
        rows = np.searchsorted(self._keys, np.arange(3**9)).clip(max=len(self._keys) - 1)
        row = ops.take(rows.astype(np.int32), key)
        # A symmetric position has several lowest images, which makes its twin moves share a slot.
        columns = _IMAGES.argsort(axis=1).astype(np.int32)[: codes.shape[1]]
        column = ops.min(ops.where((codes == key[:, None])[:, :, None], columns, 9), axis=1)
        return 9 * ops.cast(row, "int32")[:, None] + column

    def call(self, planes: Any) -> Any:
        return ops.take(self.table, self.slots(planes))

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "symmetric": self.symmetric}


def _codes(planes: Any) -> Any:
    """What `Tree.codes` holds, from planes."""
    digits = ops.cast(ops.reshape(planes[..., 0] + 2 * planes[..., 1], (-1, 9)), "int32")
    return ops.sum(ops.take(digits, _IMAGES, axis=1) * 3 ** np.arange(9, dtype=np.int32), axis=2)


def q_network(widths: tuple[int, ...], rng: np.random.Generator) -> keras.Model:
    """The DQN's network, in Keras 3."""
    stack = [Marks(), *(dense(width, "relu", rng) for width in widths), dense(9, None, rng)]
    return keras.Sequential([keras.Input(TTT.plane_shape), *stack, ActionValues()], name="mlp")


def table_network(symmetric: bool) -> keras.Model:
    """Q-learning's table."""
    stack = [QTable(symmetric, name="table"), ActionValues()]
    return keras.Sequential([keras.Input(TTT.plane_shape), *stack], name="table")


def evolved_network(canonical: bool, rng: np.random.Generator) -> keras.Model:
    """The value network 18-18-18-1 that CMA-ES evolves."""
    stack = [Marks(canonical), *(dense(width, "tanh", rng) for width in (18, 18, 1))]
    return keras.Sequential([keras.Input(TTT.plane_shape), *stack], name="mlp")
