"""Lines of text from a user's file, one at a time."""

import codecs
import io
import os
import sys
from collections.abc import Iterator

from tictac.core.notation import MAX_BYTES
from tictac.support.errors import DataError, first_line

NOT_UTF_8 = "its encoding is not UTF-8. Save the file as UTF-8."
_ARCHIVES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"\x1f\x8b")
_INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b\x1a"))  # 1a is the end-of-file mark of DOS


def read_lines(path: str | os.PathLike[str]) -> Iterator[str]:
    """The lines of a file, or of stdin for `-`. It is UTF-8, unless it is marked as UTF-16."""
    try:
        source = sys.stdin.fileno() if path == "-" else path
        with io.BufferedReader(io.FileIO(source, closefd=path != "-")) as file:
            if file.peek().startswith(_ARCHIVES):
                raise DataError(f"{path} is a workbook or an archive. Save it as CSV or text.")
            is_marked = file.peek().startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
            text = io.TextIOWrapper(file, "utf-16" if is_marked else "utf-8", "replace")
            for number, line in enumerate(iter(lambda: text.readline(MAX_BYTES + 2), ""), start=1):
                if "\0" in line:
                    raise DataError(f"{path}, line {number}: it has NUL bytes, so {NOT_UTF_8}")
                if len(line.rstrip("\n")) > MAX_BYTES:
                    raise DataError(f"{path}, line {number}: it is longer than 64 KB.")
                yield line.rstrip("\n").translate(_INVISIBLE) + "\n"
    except OSError as error:
        raise DataError(f"cannot read {path}: {first_line(error)}.") from None
