"""How the engine is compiled, and the records that hold its state.

State lives in NumPy records. numba passes a record as one pointer and knows the shape of each
of its fields, which makes a call as cheap as in C.
"""

import hashlib
import logging
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeAlias, TypeVar, cast

import numba
import numpy as np
from numba.core import event
from numba.extending import intrinsic

Record: TypeAlias = Any
"""One element of a structured array. Compiled code reads its fields as attributes."""

widen: Callable[[Any], int] = cast(Any, np.int64)
"""Makes a small integer field 64 bits wide, so that it can share a variable with other ints."""

_Function = TypeVar("_Function", bound=Callable[..., Any])
_CACHE_LINE = 64
_HERE = Path(__file__).parent
_SOURCES = [
    *sorted(_HERE.glob("*.py")),
    *(_HERE.parent / "games" / f"{name}.py" for name in ("grid", "patterns")),
]
_DIGEST = hashlib.sha256(b"".join(path.read_bytes() for path in _SOURCES)).hexdigest()[:10]
_OPTIONS = {
    "nogil": True,
    "error_model": "numpy",
    "fastmath": {"reassoc", "contract", "nsz"},
    "_nrt": False,  # compiled code allocates nothing, so it need not count references
}


def compiled(function: _Function, signature: Any = None) -> _Function:
    """Compiles a function for Python to call, without the GIL, and keeps the result on disk."""
    # numba's cache overlooks changes in other files, so the name that it files under covers them.
    function.__qualname__ = f"{_DIGEST}.{function.__name__}"
    try:
        return cast(_Function, numba.njit(signature, cache=True, **_OPTIONS)(function))
    except RuntimeError:  # no folder is writable: compile in every process
        return cast(_Function, numba.njit(signature, **_OPTIONS)(function))


def recursive(signature: Any) -> Callable[[_Function], _Function]:
    """Like `compiled`, for a function that calls itself, which must never pass itself a literal.

    Without one exact signature the cached code calls a version that was not cached, and crashes.
    """
    return lambda function: compiled(function, signature)


def internal(function: _Function) -> _Function:
    """Compiles a function that only compiled code calls."""
    return cast(_Function, numba.njit(**_OPTIONS)(function))


def inlined(function: _Function) -> _Function:
    """Compiles a small function into each of its callers."""
    return cast(_Function, numba.njit(forceinline=True, **_OPTIONS)(function))


def new_box(dtype: np.dtype, tail: int = 0) -> np.ndarray:
    """An array of one zeroed record, which starts on a cache line. It also owns `tail` bytes."""
    # Writing the zeros has the system provide the pages now, off any clock.
    memory = np.full(dtype.itemsize + tail + 2 * _CACHE_LINE, 0, np.uint8)
    start = -memory.ctypes.data % _CACHE_LINE
    return memory[start : start + dtype.itemsize].view(dtype)


def tail_address(box: np.ndarray) -> int:
    """Where a box's tail begins: on the first cache line after its record."""
    return box.ctypes.data + box.itemsize + -box.itemsize % _CACHE_LINE


def record_reader(dtype: np.dtype) -> Callable[[int], Record]:
    """A function for compiled code, from an address to the record of `dtype` that lies there."""
    kind = numba.from_dtype(dtype)

    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        return builder.inttoptr(arguments[0], context.get_value_type(kind))

    return intrinsic(lambda _, address: (kind(numba.int64), generate))


class _Announcer(event.Listener):
    """Explains the pause when the cache is cold."""

    def on_start(self, started: event.Event) -> None:
        if started.data["dispatcher"].py_func.__qualname__.startswith(_DIGEST):
            _announce()

    def on_end(self, ended: event.Event) -> None:
        pass


@cache
def _announce() -> None:
    logging.getLogger(__name__).info("Compiling the engine. This is done once, and takes a moment.")


event.register("numba:compile", _Announcer())
