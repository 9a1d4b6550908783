"""The small networks of DQN, Q-learning and CMA-ES."""

from typing import Any

import keras
import numpy as np
from keras import layers, ops

from tictac.games.shared.marks import symmetries
from tictac.games.ttt.tree import TTT, tree
from tictac.networks.layers import ActionValues, Seed, dense

__all__ = ["Marks", "QTable", "evolved_network", "q_network", "table_network"]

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


def q_network(width: int = 256, depth: int = 2, *, seed: Seed = 0) -> keras.Model:
    """The DQN's network for `ttt`. Each hidden layer after the first is half as wide.

    >>> tictac.layers.q_network(width=64).output_shape
    (None, 9)
    """
    rng, widths = np.random.default_rng(seed), [width, *[-(-width // 2)] * (depth - 1)]
    stack = [Marks(), *(dense(each, "relu", rng) for each in widths), dense(9, None, rng)]
    return keras.Sequential([keras.Input(TTT.plane_shape), *stack, ActionValues()], name="mlp")


def table_network(symmetric: bool = True) -> keras.Model:
    """Q-learning's table for `ttt`.

    >>> tictac.layers.table_network().count_params()
    5643
    """
    stack = [QTable(symmetric, name="table"), ActionValues()]
    return keras.Sequential([keras.Input(TTT.plane_shape), *stack], name="table")


def evolved_network(
    width: int = 18, depth: int = 2, *, canonical: bool = True, seed: Seed = 0
) -> keras.Model:
    """The value network for `ttt` that CMA-ES evolves.

    >>> tictac.layers.evolved_network().count_params()
    703
    """
    rng = np.random.default_rng(seed)
    stack = [Marks(canonical), *(dense(each, "tanh", rng) for each in [*[width] * depth, 1])]
    return keras.Sequential([keras.Input(TTT.plane_shape), *stack], name="mlp")
