"""A checkpoint is one file of plain arrays, replaced in one step, so it is always whole."""

import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from tictac.runs.run import CHECKPOINT
from tictac.store.atomic import replacing
from tictac.store.formats import FORMAT, MEGABYTE, parse_versioned, read_arrays
from tictac.support.errors import RunError

Arrays: TypeAlias = dict[str, np.ndarray]

STATE = f"{CHECKPOINT}/state.npz"
_NOTES: dict[str, Any] = {
    "counters": dict,
    "progress": int | float,
    "rng": dict,
    "commands": list,
    "reports": list,
}


class Saved(dict[str, np.ndarray]):
    """A checkpoint's arrays. Asking for one that is missing reports the checkpoint as damaged."""

    def __missing__(self, name: str) -> np.ndarray:
        raise RunError(f"the checkpoint is damaged: it has no {name}.")


class Checkpoint(NamedTuple):
    """All that is needed to go on."""

    notes: dict[str, Any]
    """The session's counters, schedule, random generator and reports."""
    arrays: Arrays
    """The method's own state."""


def write_checkpoint(folder: Path, checkpoint: Checkpoint) -> None:
    """Replaces a run's checkpoint."""
    (folder / CHECKPOINT).mkdir(exist_ok=True)
    contents = _contents(checkpoint.arrays)
    notes = json.dumps({"format": FORMAT, **checkpoint.notes, "contents": contents}).encode()
    with replacing(folder / STATE) as file:
        np.savez(
            file, allow_pickle=False, notes=np.frombuffer(notes, np.uint8), **checkpoint.arrays
        )


def read_checkpoint(folder: Path) -> Checkpoint | None:
    """A run's checkpoint, if it has come as far as one."""
    path = folder / STATE
    if not path.exists():
        return None
    # It is saved uncompressed, so it has no reason to unpack to more than its own size.
    arrays = Saved(read_arrays(path, max(path.stat().st_size, 256 * MEGABYTE), RunError))
    text = arrays.pop("notes", np.zeros(0)).tobytes().decode(errors="replace")
    notes = parse_versioned(text, str(path), RunError)
    for key, kind in _NOTES.items():
        if not isinstance(notes.get(key), kind):
            raise RunError(f"{path} is damaged: its notes have no {key}.")
    found = _contents(arrays)
    for name, form in dict(notes.pop("contents", {})).items():
        if found.get(name) != form:
            raise RunError(f"{path} is damaged: {name} is missing, or has the wrong shape.")
    return Checkpoint(notes, arrays)


def _contents(arrays: Arrays) -> dict[str, list[int]]:
    """The shape of each array, and the size of its elements."""
    return {name: [*array.shape, array.itemsize] for name, array in arrays.items()}


def pack(prefix: str, variables: Iterable[Any]) -> Arrays:
    """The values of some variables, by their place in the list."""
    return {f"{prefix}.{index}": np.array(each.numpy()) for index, each in enumerate(variables)}


def unpack(prefix: str, variables: Iterable[Any], arrays: Mapping[str, np.ndarray]) -> None:
    """Gives variables the values that `pack` took."""
    for index, variable in enumerate(variables):
        value = arrays.get(f"{prefix}.{index}")
        if value is None or value.shape != tuple(variable.shape):
            raise RunError(f"the checkpoint does not fit the run's settings, at {prefix} {index}.")
        variable.assign(value)
