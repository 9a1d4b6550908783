"""A position as an SVG picture, with or without a score on each legal move."""

import textwrap
from collections.abc import Iterator, Mapping, Sequence
from html import escape
from typing import NamedTuple

from tictac.core.drawing import signed
from tictac.core.guide import Layout
from tictac.support.errors import printable

_SIZE, _MARGIN, _LINE = 396, 26, 20
_COLOURS = {"x": "#2563eb", "o": "#ea580c", "draw": "#64748b"}
_INK, _FAINT, _GOOD, _BAD, _PLAYABLE = "#1e293b", "#cbd5e1", "#16a34a", "#dc2626", "#fef9c3"


class Picture(NamedTuple):
    """What there is to draw of a position."""

    title: str
    layout: Layout
    cells: str
    legal: Mapping[int, str]
    """The legal moves, with their names."""
    group_outcomes: Sequence[str | None]
    caption: str

    def svg(
        self, scores: Mapping[int, float] | None = None, best: int | None = None, scale: float = 1
    ) -> str:
        """The picture as text. Scores tint their cells, fully at `scale`, and `best` is ringed."""
        scores = scores or {}
        bottom = self._cell_size * len(self.layout.rows)
        lines = [*textwrap.wrap(self.caption, 52), *self._other_moves(scores, scale)]
        width, height = _SIZE + 2 * _MARGIN, bottom + 2 * _MARGIN + _LINE * len(lines) - 10
        parts = [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
            f'viewBox="{-_MARGIN} {-_MARGIN} {width} {height}" font-family="sans-serif" '
            f'text-anchor="middle" role="img"><title>{escape(printable(self.title))}</title>',
            f'<rect x="{-_MARGIN}" y="{-_MARGIN}" width="{width}" height="{height}" fill="white"/>',
            *self._cells(scores, best, scale),
            *self._groups(),
            *self._labels(),
            *(_text(_SIZE / 2, bottom + 18 + _LINE * n, line, 14) for n, line in enumerate(lines)),
            "</svg>",
        ]
        return "\n".join(parts)

    @property
    def _cell_size(self) -> int:
        return _SIZE // max(len(self.layout.rows), len(self.layout.columns), 1)

    def _corner(self, cell: int) -> tuple[int, int]:
        row, column = divmod(cell, len(self.layout.columns))
        return column * self._cell_size, row * self._cell_size

    def _other_moves(self, scores: Mapping[int, float], scale: float) -> list[str]:
        """The legal moves that are no cell, with their scores."""
        moves = [
            name + (f" ({signed(scores[move], scale)})" if move in scores else "")
            for move, name in self.legal.items()
            if move >= len(self.cells)
        ]
        return textwrap.wrap(", ".join(moves), 52)

    def _cells(self, scores: Mapping[int, float], best: int | None, scale: float) -> Iterator[str]:
        size = self._cell_size
        for move, cell in enumerate(self.cells):
            x, y = self._corner(move)
            yield _box(x, y, size, size, f'fill="none" stroke="{_FAINT}"')
            if (score := scores.get(move)) is not None:
                opacity = 0.08 + 0.55 * min(abs(score) / scale, 1)
                yield _tint(x, y, size, _GOOD if score >= 0 else _BAD, opacity)
                height = 0.5 if cell in ". " else 0.88
                yield _text(x + size / 2, y + size * height, signed(score, scale), 8 + size // 10)
            elif move in self.legal and len(self.legal) < self.cells.count("."):
                yield _tint(x + 1, y + 1, size - 2, _PLAYABLE, 1)
            if cell in "XxOo":
                yield _mark(cell.lower(), x, y, size)
            elif cell not in ". ":
                yield _text(x + size / 2, y + size / 2, cell, size // 2)
            if move == best:
                ring = f'rx="6" fill="none" stroke="{_INK}" stroke-width="2"'
                yield _box(x + 2, y + 2, size - 4, size - 4, ring)

    def _groups(self) -> Iterator[str]:
        for group, outcome in zip(self.layout.groups, self.group_outcomes, strict=True):
            (x, y), (right, bottom) = self._corner(group[0]), self._corner(group[-1])
            width, height = right - x + self._cell_size, bottom - y + self._cell_size
            if outcome:
                yield _tint(x, y, width, "white", 0.7)
                yield _tint(x, y, width, _COLOURS[outcome], 0.1)
            if outcome in ("x", "o"):
                yield _mark(outcome, x, y, width)
            yield _box(x, y, width, height, f'fill="none" stroke="{_INK}" stroke-width="2"')

    def _labels(self) -> Iterator[str]:
        for index, label in enumerate(self.layout.columns):
            yield _text((index + 0.5) * self._cell_size, -13, label, 13)
        for index, label in enumerate(self.layout.rows):
            yield _text(-13, (index + 0.5) * self._cell_size, label, 13)


def _mark(player: str, x: int, y: int, size: int) -> str:
    reach, pen = size * 0.26, f'stroke="{_COLOURS[player]}" stroke-width="{size / 11:.1f}"'
    cx, cy = x + size / 2, y + size / 2
    if player == "o":
        return f'<circle cx="{cx}" cy="{cy}" r="{reach:.1f}" fill="none" {pen}/>'
    span = round(2 * reach)
    path = f"M{cx - span / 2} {cy - span / 2}l{span} {span}m0 {-span}l{-span} {span}"
    return f'<path d="{path}" stroke-linecap="round" {pen}/>'


def _box(x: int, y: int, width: int, height: int, style: str) -> str:
    return f'<rect x="{x}" y="{y}" width="{width}" height="{height}" {style}/>'


def _tint(x: int, y: int, size: int, colour: str, opacity: float) -> str:
    return _box(x, y, size, size, f'fill="{colour}" opacity="{opacity:.2f}"')


def _text(x: float, y: float, words: str, size: int) -> str:
    words = escape(printable(words))
    return f'<text x="{x}" y="{y}" dy=".35em" font-size="{size}" fill="{_INK}">{words}</text>'
