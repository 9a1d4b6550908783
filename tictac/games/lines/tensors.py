"""A line game inside a SavedModel."""

import tensorflow as tf

from tictac.exports.saved_model.rules import Boards
from tictac.games.shared.tensors import Checks, KInARowTensors


class LinesTensors(KInARowTensors):
    """With gravity a cell is available only if the one below it is taken."""

    def available(self, taken: tf.Tensor) -> tf.Tensor:
        return ~taken & self._is_supported(taken) if self.rules.has_gravity else ~taken

    def set_up(
        self, mine: tf.Tensor, theirs: tf.Tensor, letter: tf.Tensor
    ) -> tuple[Boards, Checks]:
        (boards, checks), taken = super().set_up(mine, theirs, letter), mine + theirs > 0
        if self.rules.has_gravity:
            floats = tf.reduce_any(taken & ~self._is_supported(taken), axis=1)
            checks.append((floats, "a mark has nothing under it"))
        return boards, checks

    def _is_supported(self, taken: tf.Tensor) -> tf.Tensor:
        width = self.rules.columns
        return tf.concat([taken[:, width:], tf.ones_like(taken[:, :width])], axis=1)
