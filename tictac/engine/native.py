"""Loading the build of a kernel that suits this processor. ctypes releases the GIL in each call."""

import ctypes
import logging
import subprocess
from ctypes import c_char_p, c_double, c_float, c_int, c_int64, c_size_t, c_uint64, c_void_p
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock

from tictac.core.dynamics import BrokenPromise
from tictac.engine import build
from tictac.support.errors import ModelError, PositionError, SettingError

_CACHE_LINE = 64
_HUGE_PAGE = 2**21
_log = logging.getLogger(__name__)


class _Array:
    """An argument that is the address of a contiguous array."""

    @staticmethod
    def from_param(array: np.ndarray) -> c_void_p:
        if not array.flags.c_contiguous:
            raise ValueError("the engine takes only contiguous arrays")
        return c_void_p(array.ctypes.data)


_FUNCTIONS: dict[str, tuple[Any, ...]] = {  # the result, and then the arguments
    "rules_size": (c_size_t,),
    "board_size": (c_size_t,),
    "set_rules": (c_int, _Array, _Array, c_int),
    "set_board": (c_int, _Array, _Array, c_char_p, c_int, c_int),
    "successors": (c_int, _Array, _Array, c_int, _Array, _Array, _Array, _Array),
    "perft": (c_int64, _Array, _Array, c_int),
    "input_count": (c_int, _Array),
    "transform": (c_int, _Array, _Array, c_int, _Array),
    "inputs": (c_int, _Array, _Array, c_int, _Array),
    "planes": (c_int, _Array, _Array, c_int, _Array, c_int),
    "network_size": (c_size_t, _Array),
    "fold": (c_int, _Array, _Array, _Array, c_size_t),
    "search_size": (c_size_t, c_int),
    "set_search": (c_int, _Array, c_int),
    "join": (c_int, _Array, _Array, c_int),
    "forget": (c_int, _Array),
    "search": (c_int, _Array, _Array, _Array, c_double, c_double, c_int, c_int, _Array),
    "walk_size": (c_size_t,),
    "set_walk": (c_int, _Array),
    "grow": (c_int, *[_Array] * 4, c_int, c_int, _Array, c_int, c_int, c_int),
    "evaluate": (c_int, _Array, _Array, _Array, c_int, _Array),
    "play": (c_int, _Array, _Array, c_int, _Array),
    "node_size": (c_size_t,),
    "select": (c_int, *[_Array] * 3, c_int, *[_Array] * 3, c_int, c_int, _Array, _Array),
    "adopt": (c_int, _Array, _Array, _Array, c_int, _Array, c_int),
    "back_up": (c_int, _Array, _Array, _Array, c_int),
    "choose": (c_int, _Array, _Array, _Array, c_int, _Array),
    "keep": (c_int, _Array, _Array, c_int, _Array, _Array),
    "forward": (c_int, _Array, _Array, _Array, c_int, _Array),
    "describe": (c_int, _Array, _Array, c_int),
    "simulate": (c_int, _Array, _Array, c_int, c_int, c_uint64, _Array, c_int, *[_Array] * 3),
    "write_planes": (c_int, _Array, _Array, c_int, _Array),
    "grow_trees": (c_int, _Array, _Array, c_int, c_int, c_float, c_float, c_int),
}
_ERRORS: dict[int, tuple[type[Exception], str]] = {
    -1: (SettingError, "a size is out of the engine's range."),
    -2: (PositionError, "the engine was given a board that cannot arise."),
    -3: (ModelError, "the network's weights are too large for the engine, or not numbers."),
    -4: (BrokenPromise, "the rules answer otherwise when they are asked again"),
    -6: (ModelError, "the network returns NaN or infinity."),
}


def open_library(path: Path) -> Any:
    """One build. Each function `tt_NAME` raises an error in place of a negative answer."""
    library = ctypes.CDLL(str(path))
    for name, (result, *arguments) in _FUNCTIONS.items():
        if function := getattr(library, f"tt_{name}", None):  # no library has them all
            function.restype, function.argtypes, function.errcheck = result, arguments, _checked
    return library


def usable_builds(kernel: str) -> list[Path]:
    """The builds of a kernel that this processor can run, with the fastest last."""
    _keep_current()
    target = build.Target.here()
    paths = [build.BUILT / target.library(kernel, variant) for variant in target.variants]
    return paths[: ctypes.CDLL(str(paths[0])).tt_vector_level() + 1]


@cache
def library(kernel: str) -> Any:
    """The fastest build of a kernel."""
    return open_library(usable_builds(kernel)[-1])


def allocate(size: int) -> np.ndarray:
    """Zeroed memory that starts on a cache line. A large block starts on a huge page."""
    alignment = _HUGE_PAGE if size > _HUGE_PAGE else _CACHE_LINE
    memory = np.zeros(size + 2 * alignment, np.uint8)
    start = -memory.ctypes.data % alignment
    return memory[start : start + size]


def struct(**fields: np.ndarray | np.generic) -> np.ndarray:
    """A C struct, in which an array stands for its address, and is kept alive."""
    values = [np.uintp(f.ctypes.data) if isinstance(f, np.ndarray) else f for f in fields.values()]
    packed = np.array(tuple(values), _layout(tuple(fields), tuple(map(type, values)))).view(_Struct)
    packed.pointees = fields
    return packed


class _Struct(np.ndarray):
    pointees: object


@cache
def _layout(names: tuple[str, ...], kinds: tuple[type, ...]) -> np.dtype:
    return np.dtype(list(zip(names, kinds, strict=True)), align=True)


def _checked(answer: int, *_: Any) -> int:
    if answer < 0:
        kind, message = _ERRORS[answer]
        raise kind(message)
    return answer


@cache
def _keep_current() -> None:
    """In an editable install, compiles the engine again once its source has changed."""
    if build.is_current():
        return
    if not find_spec("ziglang"):
        raise SettingError("the engine is not built from today's source. Install tictac again.")
    build.BUILT.mkdir(exist_ok=True)
    with FileLock(build.BUILT / ".lock"):
        if not build.is_current():
            _log.warning("The engine's source has changed, so it is being compiled.")
            try:
                build.build(build.Target.here())
            except subprocess.CalledProcessError:
                raise SettingError("the engine's source does not compile.") from None
