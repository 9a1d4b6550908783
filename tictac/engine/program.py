"""A network as a list of steps, which `forward.c` runs without TensorFlow."""

from collections.abc import Callable, Sequence
from enum import IntEnum
from functools import partial
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from tictac.engine import build, native

_VECTOR = 16  # floats, in the widest
_HEADER_INTS = 7


class Kind(IntEnum):
    """What a step does."""

    DENSE, CONVOLVE, SCALE, CLIP, TANH, ADD, MULTIPLY, GATHER, PICK = range(9)


class Step(NamedTuple):
    """The C `Step`."""

    kind: Kind
    source: int
    other: int
    to: int
    inputs: int
    outputs: int
    numbers: int
    stride: int
    rows: int = 0
    columns: int = 0
    span: int = 0


class Tensor(NamedTuple):
    """An array in the workspace."""

    place: int
    shape: tuple[int, ...]

    @property
    def size(self) -> int:
        """How many numbers it has."""
        return int(np.prod(self.shape))

    @property
    def places(self) -> np.ndarray:
        """The index of each of its numbers in the workspace."""
        return self.place + np.arange(self.size).reshape(self.shape)


class Weight(NamedTuple):
    """Stands for one of the arrays that `Program.with_weights` will be given."""

    number: int


Numbers: TypeAlias = Weight | ArrayLike


class Program:
    """The steps of one design of network, for any weights. It can be pickled.

    Every public method except `with_weights` adds a step, and returns that step's output.
    """

    def __init__(self, plane_shape: tuple[int, ...]) -> None:
        self._steps: list[Step] = []
        self._tables: list[tuple[Callable[..., np.ndarray], tuple[Numbers, ...]]] = []
        self._workspace_size = self._number_count = 0
        self.planes = self.result = self._reserve(plane_shape)

    def dense(self, x: Tensor, units: int, kernel: Weight, bias: Numbers) -> Tensor:
        """A dense layer. A network's first layer keeps its last inputs, to update only changes."""
        is_first = all(step.kind not in (Kind.DENSE, Kind.CONVOLVE) for step in self._steps)
        last = self._reserve(x.shape).place if is_first else 0
        table = 1 + x.size, units, _bias_over_kernel, (kernel, bias)
        return self._add(Kind.DENSE, x, (units,), table, other=last)

    def convolve(self, x: Tensor, units: int, span: int, kernel: Weight, bias: Numbers) -> Tensor:
        """A convolution with a square kernel, whose input is padded with zeros."""
        rows, columns, depth = x.shape
        padded = self._reserve((rows + span - 1, columns + span - 1, depth))
        table = 1 + span * span * depth, units, _bias_over_kernel, (kernel, bias)
        sizes = {"inputs": depth, "outputs": units, "rows": rows, "columns": columns, "span": span}
        shape = rows, columns, units
        return self._add(Kind.CONVOLVE, x, shape, table, other=padded.place, **sizes)

    def scale(self, x: Tensor, gain: Numbers, bias: Numbers) -> Tensor:
        """`x * gain + bias`"""
        return self._add(Kind.SCALE, x, x.shape, (2, x.size, partial(_rows, x.shape), (gain, bias)))

    def normalize(self, x: Tensor, mean: Weight, variance: Weight, epsilon: float) -> Tensor:
        """`(x - mean) / sqrt(variance + epsilon)`"""
        table = 2, x.size, partial(_normalizing, x.shape), (mean, variance, epsilon)
        return self._add(Kind.SCALE, x, x.shape, table)

    def clip(self, x: Tensor, low: Numbers, high: Numbers) -> Tensor:
        """As `numpy.clip`."""
        return self._add(Kind.CLIP, x, x.shape, (2, x.size, partial(_rows, x.shape), (low, high)))

    def apply(self, kind: Kind, x: Tensor, y: Tensor | None = None) -> Tensor:
        """`TANH` of one tensor, or `ADD` or `MULTIPLY` of two of the same shape."""
        return self._add(kind, x, x.shape, other=y.place if y else 0)

    def gather(self, places: np.ndarray) -> Tensor:
        """The numbers at some places of the workspace."""
        table = 1, places.size, partial(_rows, places.shape), (places,)
        return self._add(Kind.GATHER, self.planes, places.shape, table)

    def pick(self, heads: Tensor, flags: Tensor, centres: np.ndarray) -> Tensor:
        """One part of `heads`: that of the centre which is nearest to the `flags`."""
        table = len(centres), flags.size, np.asarray, (centres,)
        sizes = {"other": flags.place, "inputs": flags.size, "rows": len(centres)}
        return self._add(Kind.PICK, heads, (heads.size // len(centres),), table, **sizes)

    def with_weights(self, weights: Sequence[np.ndarray]) -> "CNetwork":
        """The network that has these weights, in the order of `get_weights`."""
        offset = _padded(_HEADER_INTS + len(self._steps) * len(Step._fields))
        block = native.allocate(4 * (offset + self._number_count + _VECTOR))
        widest = max((step.inputs for step in self._steps if step.kind == Kind.DENSE), default=0)
        size = self._workspace_size + 3 * (widest + _VECTOR)  # for differences, and for terms
        header = [len(self._steps), 4 * offset, self.planes.size, self.result.size]
        header += [self.result.place, self._workspace_size, size, *np.ravel(self._steps)]
        block.view(np.int32)[: len(header)] = header
        for step, (table_of, sources) in zip(self._steps, self._tables, strict=True):
            table = table_of(*(weights[s.number] if isinstance(s, Weight) else s for s in sources))
            room = block.view(np.float32)[offset + step.numbers :][: len(table) * step.stride]
            room.reshape(len(table), step.stride)[:, : table.shape[1]] = table
        return CNetwork(block, self.result.size, size)

    def _reserve(self, shape: tuple[int, ...]) -> Tensor:
        tensor = Tensor(self._workspace_size, tuple(shape))
        self._workspace_size += _padded(tensor.size) + _VECTOR
        return tensor

    def _add(
        self,
        kind: Kind,
        x: Tensor,
        shape: tuple[int, ...],
        table: tuple[int, int, Callable[..., np.ndarray], tuple[Numbers, ...]] | None = None,
        **fields: int,
    ) -> Tensor:
        """A `table` is its rows and columns, and a function with the arguments that make it."""
        rows, columns, *recipe = table or (0, 0, np.zeros, ((0, 0),))
        y, stride = self._reserve(shape), _padded(columns)
        step = Step(kind, x.place, 0, y.place, x.size, y.size, self._number_count, stride)
        self._steps.append(step._replace(**fields))  # type: ignore[arg-type]
        self._tables.append(tuple(recipe))  # type: ignore[arg-type]
        self._number_count += rows * stride
        return y


class CNetwork:
    """A function from a batch of planes to outputs."""

    def __init__(self, program: np.ndarray, outputs: int, workspace_size: int) -> None:
        self.program = program
        """The C `Program`, with its steps and its numbers."""
        self.outputs, self.workspace_size = outputs, workspace_size

    def new_workspace(self) -> np.ndarray:
        """Memory for the steps to work in. Each thread needs its own."""
        return native.allocate(4 * self.workspace_size)

    def __call__(self, planes: np.ndarray) -> np.ndarray:
        planes = np.ascontiguousarray(planes, np.float32)
        outputs = np.empty((len(planes), self.outputs), np.float32)
        library = native.library(build.ANY_GAME)
        library.tt_forward(self.program, self.new_workspace(), planes, len(planes), outputs)
        return outputs


def _padded(count: int) -> int:
    return -(-count // _VECTOR) * _VECTOR


def _bias_over_kernel(kernel: np.ndarray, bias: ArrayLike) -> np.ndarray:
    units = kernel.shape[-1]
    return np.vstack([np.broadcast_to(bias, units), kernel.reshape(-1, units)])


def _rows(shape: tuple[int, ...], *arrays: ArrayLike) -> np.ndarray:
    return np.array([np.broadcast_to(array, shape).ravel() for array in arrays])


def _normalizing(
    shape: tuple[int, ...], mean: np.ndarray, variance: np.ndarray, epsilon: float
) -> np.ndarray:
    gain = (variance + epsilon) ** -0.5
    return _rows(shape, gain, -mean * gain)
