"""From a Keras network's layers to the steps of a `Program`, which runs in C."""

from contextlib import suppress
from functools import partial, reduce
from typing import Any

import keras
import numpy as np
from keras import activations, layers

from tictac.engine.program import Kind, Numbers, Program, Tensor, Weight
from tictac.networks.interface import heads_of
from tictac.networks.layers import ByTurn, PopArt, Thermometer
from tictac.support.errors import ModelError, quoted

_MOST_WEIGHTS = 500_000  # beyond which TensorFlow's batches are quicker
_RESHAPING = layers.Flatten, layers.Reshape, layers.Dropout, layers.Identity


class CannotLower(ModelError):
    """A network with a layer that only TensorFlow can run."""


def lowered(network: keras.Model) -> Program:
    """The program of a network's values, without any policy."""
    return _Lowering(network).program


def lowered_if_quicker(network: keras.Model) -> Program | None:
    """Like `lowered`, but None if only TensorFlow can run the network, or runs it faster."""
    with suppress(CannotLower):
        return lowered(network) if network.count_params() <= _MOST_WEIGHTS else None
    return None


class _Lowering:
    """Walks a network's graph. Layers must have an exact class, as a subclass may do anything."""

    def __init__(self, network: keras.Model) -> None:
        self._weights = {id(each): Weight(number) for number, each in enumerate(network.weights)}
        self.program = Program(tuple(_graph_of(network).inputs[0].shape[1:]))
        self.program.result = self._model(network, self.program.planes)

    def _model(self, model: keras.Model, x: Tensor) -> Tensor:
        known = {id(_graph_of(model).inputs[0]): x}

        def lower(symbol: Any) -> Tensor:
            if id(symbol) not in known:
                layer, call, _ = symbol._keras_history
                node = layer._inbound_nodes[call]
                if node.arguments.kwargs.get("training") or symbol is not heads_of(node.outputs)[0]:
                    raise _refusal(layer)
                shape = tuple(symbol.shape[1:])
                known[id(symbol)] = self._layer(layer, shape, *map(lower, node.input_tensors))
            return known[id(symbol)]

        return lower(heads_of(model.outputs)[0])

    def _layer(self, layer: Any, shape: tuple[int, ...], x: Tensor, *others: Tensor) -> Tensor:
        program, kind, weight = self.program, type(layer), self._weight
        if isinstance(layer, keras.Model):
            return self._model(layer, x)
        if not isinstance(layer, keras.Layer) or layer.dtype_policy.name != "float32":
            raise _refusal(layer)
        if kind in _RESHAPING and getattr(layer, "data_format", None) != "channels_first":
            return x._replace(shape=shape)
        if kind is layers.Dense and len(shape) == 1 and not layer.lora_enabled:
            sums = program.dense(x, layer.units, weight(layer.kernel), weight(layer.bias, 0))
            return self._activated(layer, sums)
        if kind is layers.Conv2D and _is_plain_convolution(layer, x.shape, shape):
            numbers = weight(layer.kernel), weight(layer.bias, 0)
            sums = program.convolve(x, layer.filters, layer.kernel_size[0], *numbers)
            return self._activated(layer, sums)
        if kind is layers.Activation:
            return self._activated(layer, x)
        if kind is layers.ReLU and not (layer.negative_slope or layer.threshold):
            return program.clip(x, 0, np.inf if layer.max_value is None else layer.max_value)
        if kind in (layers.Add, layers.Multiply) and {y.shape for y in others} == {x.shape}:
            step = Kind.ADD if kind is layers.Add else Kind.MULTIPLY
            return reduce(partial(program.apply, step), others, x)
        if kind is layers.Permute:
            return program.gather(x.places.transpose(np.subtract(layer.dims, 1)))
        if kind is layers.Concatenate:
            joined = np.concatenate([each.places[None] for each in (x, *others)], layer.axis)
            return program.gather(joined[0])
        if kind is layers.Rescaling:
            return program.scale(x, layer.scale, layer.offset)
        if kind is layers.BatchNormalization and layer.axis in (-1, len(shape)):
            moments = weight(layer.moving_mean), weight(layer.moving_variance)
            x = program.normalize(x, *moments, layer.epsilon)
            return program.scale(x, weight(layer.gamma, 1), weight(layer.beta, 0))
        if kind is PopArt:
            x = program.scale(x, weight(layer.gain), weight(layer.bias))
            return program.scale(x, weight(layer.scale), weight(layer.mean))
        if kind is ByTurn:
            flags = program.gather(others[0].places[list(layer.places)])
            return program.pick(x, flags, np.array(layer.centres))
        if kind is Thermometer:
            sources, gains, biases, lows, highs = layer.ramps(x.size)
            ramps = program.scale(program.gather(x.places[sources]), gains, biases)
            return program.clip(ramps, lows, highs)
        raise _refusal(layer)

    def _activated(self, layer: Any, x: Tensor) -> Tensor:
        match layer.activation:
            case activations.linear:
                return x
            case activations.relu:
                return self.program.clip(x, 0, np.inf)
            case activations.relu6:
                return self.program.clip(x, 0, 6)
            case activations.tanh:
                return self.program.apply(Kind.TANH, x)
        raise _refusal(layer)

    def _weight(self, variable: Any, fallback: Numbers = 0) -> Any:
        return fallback if variable is None else self._weights[id(variable)]


def _graph_of(model: keras.Model) -> keras.Model:
    is_graph = type(model) is keras.Sequential or type(model).__name__ == "Functional"
    if not is_graph or len(getattr(model, "inputs", None) or ()) != 1:
        raise _refusal(model)
    return model


def _is_plain_convolution(layer: Any, before: tuple[int, ...], after: tuple[int, ...]) -> bool:
    rows, columns = layer.kernel_size
    is_square = rows == columns and rows % 2 == 1 and before[:2] == after[:2]
    steps = {*layer.strides, *layer.dilation_rate, layer.groups}
    is_last = layer.data_format == "channels_last"
    return is_square and is_last and steps == {1} and not layer.lora_enabled


def _refusal(layer: Any) -> CannotLower:
    return CannotLower(f"only TensorFlow can run {quoted(layer.name)}, a {type(layer).__name__}")
