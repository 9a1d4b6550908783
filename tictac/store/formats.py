"""The version number that cards, run configurations and game records carry."""

import json
from pathlib import Path
from typing import Any

import numpy as np

from tictac.errors import ModelError, TictacError, first_line, quoted

FORMAT = 1


def parse_versioned(text: str, what: str, error: type[TictacError]) -> dict[str, Any]:
    """A JSON object whose `format` this release can read. `what` names it in an `error`."""
    try:
        content = json.loads(text)
    except (ValueError, RecursionError) as cause:
        raise error(f"{what} is damaged: it is not JSON ({first_line(cause)}).") from None
    version = content.get("format") if isinstance(content, dict) else None
    if type(version) is not int or version < 1:
        raise error(f"{what} is damaged: it has no format number.")
    if version > FORMAT:
        raise error(
            f"{what} has format {quoted(version)}, which is newer than this tictac reads "
            f"({FORMAT}). Upgrade tictac."
        )
    return content


def read_versioned(path: Path, error: type[TictacError]) -> dict[str, Any]:
    """Like `parse_versioned`, from a file."""
    try:
        text = path.read_text(encoding="utf-8-sig", errors="replace")
    except OSError as cause:
        raise error(f"cannot read {path}: {first_line(cause)}.") from None
    return parse_versioned(text, str(path), error)


def read_arrays(path: Path, error: type[TictacError]) -> dict[str, np.ndarray]:
    """The plain arrays in an .npz file. Pickles are refused."""
    try:
        with path.open("rb") as file, np.load(file, allow_pickle=False) as arrays:
            return dict(arrays)
    except Exception as cause:  # a damaged archive fails in zipfile, zlib or NumPy, in many ways
        raise error(f"{path} is damaged: {first_line(cause)}.") from None


def checked_array(
    path: Path, arrays: dict[str, np.ndarray], name: str, dtype: type, shape: tuple[int, ...]
) -> np.ndarray:
    """One of the `arrays` that were read from a model's file, if it has this type and shape."""
    array = arrays.get(name)
    if array is None or array.shape != shape or array.dtype != dtype:
        raise ModelError(f"{path} is damaged: {name} is missing, or has the wrong shape.")
    return array
