"""Pig in C, and copies of it with faults."""

from pathlib import Path

from tests.support.common import DATA

PIG_IN_C = f"c:{DATA}/pig.c"


def edited_pig(*edits):
    """The name of a copy in the current folder. The edits are pairs of an old and a new text."""
    text = (DATA / "pig.c").read_text()
    for old, new in zip(edits[::2], edits[1::2], strict=True):
        assert old in text, old
        text = text.replace(old, new, 1)
    headers = "".join(f"#include <{name}.h>\n" for name in ("assert", "stdio", "stdlib", "string"))
    Path("pig.c").write_text(headers + text)
    return "c:pig.c"
