"""Boards and scores as plain text."""

import math
from collections.abc import Sequence
from itertools import pairwise

from tictac.core.guide import Layout


def draw_board(layout: Layout, cells: Sequence[str], last: int | None) -> list[str]:
    """The cells in a frame around each group, with their coordinates, and `last` in brackets."""
    width, margin = len(layout.columns), max(map(len, layout.rows))
    lefts = sorted({group[0] % width for group in layout.groups})
    tops = {group[0] // width for group in layout.groups}
    spans = list(pairwise([*lefts, width]))
    indent = " " * (margin + 1)
    rule = indent + "+" + "".join("-" * (2 * (end - start) + 1) + "+" for start, end in spans)
    letters = "   ".join(" ".join(layout.columns[start:end]) for start, end in spans)
    lines = [f"{indent}  {letters}"] if letters.strip() else []
    for row, label in enumerate(layout.rows):
        runs = (_run(cells, row * width + start, row * width + end, last) for start, end in spans)
        lines += [rule] * (row in tops) + [f"{label:>{margin}} |{''.join(runs)}"]
    return [*lines, rule]


def signed(score: float, scale: float, digits: int = 2) -> str:
    """A score with its sign, and with `digits` after the first of the game's `scale`."""
    return f"{score:+.{max(0, digits - math.floor(math.log10(scale)))}f}"


def _run(cells: Sequence[str], start: int, end: int, last: int | None) -> str:
    """One row of a group, with its right edge."""
    letters = list(f" {' '.join(cells[start:end])} |")
    if last is not None and start <= last < end:
        at = 2 * (last - start)
        letters[at], letters[at + 2] = "[", "]"
    return "".join(letters)
