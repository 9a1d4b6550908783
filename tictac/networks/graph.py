"""A network as a bare graph, which another process can run without the user's own layers."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import keras
import numpy as np
import tensorflow as tf
from tensorflow.core.protobuf import config_pb2

from tictac.core.game import Game
from tictac.networks.interface import heads_of
from tictac.search.scores import Predict, in_batches


class ValueGraph:
    """A network's values, without its policy, for any weights. It can be pickled."""

    def __init__(self, network: keras.Model, game: Game) -> None:
        def value(planes: tf.Tensor, *weights: tf.Tensor) -> tf.Tensor:
            with keras.StatelessScope(list(zip(network.weights, weights, strict=True))):
                return tf.cast(heads_of(network(planes, training=False))[0], tf.float32)

        specs = [tf.TensorSpec(each.shape, each.dtype) for each in network.weights]
        function = tf.function(value, autograph=False)
        traced = function.get_concrete_function(tf.TensorSpec([None, *game.plane_shape]), *specs)
        self._definition: bytes = traced.graph.as_graph_def().SerializeToString()
        self._inputs = [each.name for each in traced.inputs]
        self._constants = [each.numpy() for each in traced.captured_inputs]
        self._output = traced.outputs[0].name

    @cached_property
    def _run(self) -> Any:
        """A session's callable costs a third of what a `tf.function` does for each call."""
        with tf.Graph().as_default() as graph:
            tf.import_graph_def(tf.compat.v1.GraphDef.FromString(self._definition), name="")
        options = tf.compat.v1.ConfigProto(inter_op_parallelism_threads=-1, device_count={"GPU": 0})
        self._session = tf.compat.v1.Session(graph=graph, config=options)
        wanted = config_pb2.CallableOptions(feed=self._inputs, fetch=[self._output])
        return self._session._make_callable_from_options(wanted)

    def with_weights(self, weights: Sequence[np.ndarray]) -> Predict:
        """A function from planes to values."""
        return in_batches(lambda planes: self._run(planes, *weights, *self._constants)[0])

    def __getstate__(self) -> dict[str, Any]:
        return {key: value for key, value in vars(self).items() if key not in ("_run", "_session")}
