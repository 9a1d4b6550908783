"""Boards and scores as plain text."""

import math
from collections.abc import Collection, Sequence
from itertools import pairwise
from unicodedata import east_asian_width

from tictac.core.layout import Layout


def draw_board(layout: Layout, marks: Sequence[str], last: Collection[int] = ()) -> list[str]:
    """The cells in a frame, with their coordinates. Those of the `last` move are in brackets."""
    width = max(map(_width, marks))
    marks = [" " * (width - _width(mark)) + mark for mark in marks]
    if layout.points or layout.edges:
        return _draw_points(layout, marks, last, width)
    draw = _draw_hexagons if layout.tiling == "hex" else _draw_squares
    return draw(layout, marks, last, width)


def signed(score: float, scale: float, digits: int = 2) -> str:
    """A score with its sign. It has `digits` decimals at a `scale` of 1, and fewer at a larger."""
    return f"{score:+.{max(0, digits - math.floor(math.log10(scale)))}f}"


def _draw_squares(layout: Layout, marks: list[str], last: Collection[int], width: int) -> list[str]:
    """Each group has a frame of its own."""
    (rows, columns), count = _labels(layout, width), layout.shape[1]
    lefts = sorted({group[0] % count for group in layout.groups})
    tops = {group[0] // count for group in layout.groups}
    spans, indent = list(pairwise([*lefts, count])), " " * (len(rows[0]) + 1)
    rule = indent + "+" + "".join("-" * ((width + 1) * (b - a) + 1) + "+" for a, b in spans)
    letters = "   ".join(" ".join(columns[start:end]) for start, end in spans)
    lines = [f"{indent}  {letters}"] if letters.strip() else []
    for row, label in enumerate(rows):
        runs = (_run(marks, range(row * count + a, row * count + b), last) for a, b in spans)
        lines += [rule] * (row in tops) + [f"{label} |{'|'.join(runs)}|"]
    return [*lines, rule]


def _draw_hexagons(
    layout: Layout, marks: list[str], last: Collection[int], width: int
) -> list[str]:
    """Each row lies half a cell to the right of the one above."""
    marks, width = [" " * (1 - width % 2) + mark for mark in marks], width | 1
    (rows, columns), count = _labels(layout, width), layout.shape[1]
    lines = [" " * (len(rows[0]) + 2) + " ".join(columns)] if "".join(columns).strip() else []
    for row, label in enumerate(rows):
        run = _run(marks, range(row * count, (row + 1) * count), last)
        lines.append(f"{' ' * (row * (width + 1) // 2)}{label} \\{run}\\")
    return lines


def _draw_points(layout: Layout, marks: list[str], last: Collection[int], width: int) -> list[str]:
    """Writes the edges, and then the cells, into a rectangle of characters."""
    left, top = layout.box[0] + 0.5, layout.box[1] + 0.5
    across, down = width + 3, 2 / math.sqrt(3) if layout.tiling == "hex" else 2
    spots = [(round((x - left) * across) + 1, round((y - top) * down)) for x, y in layout.centres]
    letters: dict[tuple[int, int], str] = {}
    for one, other in layout.edges:
        x, y = spots[one]
        dx, dy = spots[other][0] - x, spots[other][1] - y
        stroke = "-" if not dy else "|" if not dx else "\\" if dx * dy > 0 else "/"
        for step in range(steps := abs(dy) or abs(dx)):
            letters[x + width - 1 + round(dx * step / steps), y + round(dy * step / steps)] = stroke
    for cell, (x, y) in enumerate(spots):
        if marks[cell].strip():
            letters |= {(x + at, y): "" for at in range(width)} | {(x, y): marks[cell]}
        if cell in last:
            letters |= {(x - 1, y): "[", (x + width, y): "]"}
    right, bottom = round((layout.box[2] - 1) * across) + width + 2, max(y for _, y in letters)
    rows = {spots[cells[0]][1]: text for text, cells in layout.axes[0].items()}
    columns = {spots[cells[0]][0] + width - 1: text for text, cells in layout.axes[1].items()}
    margin = max(map(len, rows.values()), default=0)
    rule = f"{'':{margin}} +{'-' * right}+"
    lines = [" " * (margin + 2) + "".join(columns.get(x, " ") for x in range(right)).rstrip(), rule]
    for y in range(bottom + 1):
        line = "".join(letters.get((x, y), " ") for x in range(right))
        lines.append(f"{rows.get(y, ''):>{margin}} |{line}|")
    return [*lines[not columns :], rule]


def _labels(layout: Layout, width: int) -> tuple[list[str], list[str]]:
    """The padded labels of a grid's rows and columns. They are blank if it has no coordinates."""
    rows, columns = (list(a) or [""] * n for a, n in zip(layout.axes, layout.shape, strict=True))
    margin = max(map(len, rows))
    return [row.rjust(margin) for row in rows], [each[-width:].rjust(width) for each in columns]


def _run(marks: list[str], cells: range, last: Collection[int]) -> str:
    """Some cells of a row, with a space or a bracket before, between and after them."""
    inside = [False, *(cell in last for cell in cells), False]
    gaps = [" " if a == b else "[" if b else "]" for a, b in pairwise(inside)]
    return "".join(gap + marks[cell] for gap, cell in zip(gaps, cells, strict=False)) + gaps[-1]


def _width(mark: str) -> int:
    """How many of a terminal's columns a text takes."""
    return sum(1 + (east_asian_width(letter) in "WF") for letter in mark)
