"""Lines of text from a file as people really save it, one at a time."""

import io
import os
import sys
from collections.abc import Iterator

import charset_normalizer

from tictac.core.notation import MAX_BYTES
from tictac.errors import DataError, first_line

_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "cp1252"]
_ARCHIVES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"\x1f\x8b")
_INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b\x1a"))  # 1a is the end-of-file mark of DOS


def read_lines(path: str | os.PathLike[str]) -> Iterator[str]:
    """The lines of a file, or of stdin for `-`, in UTF-8, UTF-16 or Windows-1252."""
    try:
        source = sys.stdin.fileno() if path == "-" else path
        with io.BufferedReader(io.FileIO(source, closefd=path != "-"), MAX_BYTES) as file:
            text = io.TextIOWrapper(file, _encoding(file.peek(), path), "replace")
            for number, line in enumerate(iter(lambda: text.readline(MAX_BYTES + 2), ""), start=1):
                if len(line.rstrip("\n").encode()) > MAX_BYTES:
                    raise DataError(f"{path}, line {number}: it is longer than 64 KB.")
                yield line.rstrip("\n").translate(_INVISIBLE) + "\n"
    except OSError as error:
        raise DataError(f"cannot read {path}: {first_line(error)}.") from None


def _encoding(head: bytes, path: object) -> str:
    if head.startswith(_ARCHIVES):
        raise DataError(f"{path} is a workbook or an archive. Save it as CSV or plain text.")
    found = charset_normalizer.from_bytes(head, cp_isolation=_ENCODINGS, threshold=10).best()
    if found is None:
        raise DataError(f"{path} is not text in UTF-8, UTF-16 or Windows-1252.")
    return found.encoding
