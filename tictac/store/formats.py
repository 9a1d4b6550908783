"""Reading the JSON and the archives that tictac saves, with their format number and limits."""

import json
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from tictac.support.errors import ModelError, TictacError, first_line, quoted

FORMAT = 1
MEGABYTE = 2**20
MAX_JSON_BYTES = 16 * MEGABYTE
MAX_JSON_DEPTH = 500
"""Half of Python's limit on recursion, so that whatever is read can also be shown and saved."""


def parse_json(text: str | bytes, what: str, error: type[TictacError]) -> Any:
    """The value in a JSON text, whose bytes may be UTF-8, 16 or 32. An `error` calls it `what`."""
    try:
        content = json.loads(text)
        if _depth_of(content) <= MAX_JSON_DEPTH:
            return content
    except ValueError as cause:
        raise error(f"{what} is damaged: it is not JSON ({first_line(cause)}).") from None
    except RecursionError:
        pass
    raise error(f"{what} is damaged: it is nested more than {MAX_JSON_DEPTH} levels deep.")


def _depth_of(content: Any) -> int:
    depth, values = 0, [content]
    while nests := [each for each in values if isinstance(each, dict | list)]:
        values = [v for nest in nests for v in (nest.values() if isinstance(nest, dict) else nest)]
        depth += 1
    return depth


def parse_versioned(text: str | bytes, what: str, error: type[TictacError]) -> dict[str, Any]:
    """Like `parse_json`, for an object whose `format` this release can read."""
    content = parse_json(text, what, error)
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
        if path.stat().st_size > MAX_JSON_BYTES:
            raise error(f"{path} is damaged: it is larger than {MAX_JSON_BYTES // MEGABYTE} MB.")
        return parse_versioned(path.read_bytes(), str(path), error)
    except OSError as cause:
        raise error(f"cannot read {path}: {first_line(cause)}.") from None


@contextmanager
def open_archive(path: Path, limit: int, error: type[TictacError]) -> Iterator[zipfile.ZipFile]:
    """Yields a zip file that unpacks to at most `limit` bytes. Any failure is called damage."""
    try:
        with zipfile.ZipFile(path) as archive:
            if (size := sum(member.file_size for member in archive.infolist())) > limit:
                raise ValueError(
                    f"it unpacks to {size / MEGABYTE:,.0f} MB, and may have {limit // MEGABYTE:,}"
                )
            yield archive
    except TictacError:
        raise
    except Exception as cause:  # a damaged archive fails in zipfile, zlib or NumPy, in many ways
        raise error(f"{path} is damaged: {first_line(cause)}.") from None


def read_arrays(path: Path, limit: int, error: type[TictacError]) -> dict[str, np.ndarray]:
    """The plain arrays in an .npz file of at most `limit` bytes. Pickles are refused."""
    arrays = {}
    with open_archive(path, limit, error) as archive:
        for name in archive.namelist():
            with archive.open(name) as member:
                arrays[name.removesuffix(".npy")] = np.lib.format.read_array(member)
    return arrays


def checked_array(
    path: Path, arrays: dict[str, np.ndarray], name: str, dtype: type, shape: tuple[int, ...]
) -> np.ndarray:
    """One of the `arrays` that were read from a model's file, if it has this type and shape."""
    array = arrays.get(name)
    if array is None or array.shape != shape or array.dtype != dtype:
        raise ModelError(f"{path} is damaged: {name} is missing, or has the wrong shape.")
    return array
