"""Reading the JSON and the archives that tictac saves, with their format number and limits."""

import json
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from tictac.errors import ModelError, TictacError, first_line, quoted

FORMAT = 1
MEGABYTE = 2**20
MAX_JSON_BYTES = 16 * MEGABYTE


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
        if path.stat().st_size > MAX_JSON_BYTES:
            raise error(f"{path} is damaged: it is larger than {MAX_JSON_BYTES // MEGABYTE} MB.")
        text = path.read_text(encoding="utf-8-sig", errors="replace")
    except OSError as cause:
        raise error(f"cannot read {path}: {first_line(cause)}.") from None
    return parse_versioned(text, str(path), error)


@contextmanager
def open_archive(path: Path, limit: int, error: type[TictacError]) -> Iterator[zipfile.ZipFile]:
    """Yields a zip file that unpacks to at most `limit` bytes. Any failure inside is damage."""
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
