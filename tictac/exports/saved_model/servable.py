"""Whether the stock TF Serving can load a network's graph."""

from typing import Any

import keras
import tensorflow as tf

from tictac.core.game import Game
from tictac.support.errors import ModelError, quoted

_PYTHON_OPS = {"PyFunc", "PyFuncStateless", "EagerPyFunc"}
_NEEDS_PYTHON = "calls Python, which TF Serving cannot do. Write it with keras.ops."
_NEEDS_XLA = (
    "needs XLA, which the stock TF Serving lacks. Use a layer that does not, such as a "
    "convolution with groups=1 and channels_last."
)


def check_servable(game: Game, network: keras.Model) -> None:
    """Refuses a network that the server could not run, and names the layer at fault."""
    predict = tf.function(lambda planes: network(planes, training=False), autograph=False)
    graph = predict.get_concrete_function(tf.TensorSpec([None, *game.plane_shape])).graph
    definition = graph.as_graph_def()
    functions = {each.signature.name: each for each in definition.library.function}
    for node in definition.node:
        if fault := _fault(node, functions):
            raise ModelError(f"the layer {quoted(_layer_of(node) or network.name)} {fault}")


def _fault(node: Any, functions: dict[str, Any]) -> str | None:
    """What the server lacks for a node, or for any function that it calls."""
    if node.op in _PYTHON_OPS:
        return _NEEDS_PYTHON
    if "_XlaMustCompile" in node.attr and node.attr["_XlaMustCompile"].b:
        return _NEEDS_XLA
    called = [each.name for attr in node.attr.values() for each in (attr.func, *attr.list.func)]
    inner = (each for name in called if name in functions for each in functions[name].node_def)
    return next(filter(None, (_fault(each, functions) for each in inner)), None)


def _layer_of(node: Any) -> str:
    """A node is named `MODEL/LAYER/OP`."""
    return str(node.name).rpartition("/")[0].rpartition("/")[2]
