"""A position as an SVG picture, with or without a score on each legal move."""

import math
import textwrap
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from html import escape
from itertools import pairwise

from tictac.core.drawing import signed
from tictac.core.layout import Layout, Point
from tictac.core.looks import COLOURS, EMPTY, NO_CELL, colours_of, pieces_in
from tictac.support.errors import printable

_SIZE, _MARGIN, _LINE, _MOST_LISTED = 432, 16, 20, 40
_INK, _FAINT, _GOOD, _BAD, _PLAYABLE = "#1e293b", "#cbd5e1", "#16a34a", "#dc2626", "#fef9c3"
_DRAWN, _LAST = "#64748b", "#e2e8f0"
_CORNERS = (-1, -1), (1, 1), (-1, 1), (1, -1)
_HEXAGON = [
    (math.sin(n * math.pi / 3) / 3**0.5, math.cos(n * math.pi / 3) / 3**0.5) for n in range(6)
]


@dataclass(frozen=True)
class Picture:
    """What there is to draw of a position."""

    title: str
    layout: Layout
    marks: Sequence[str]
    players: Sequence[str]
    sides: Sequence[str]
    """What the guide calls the players, which decides how their pieces look."""
    legal: Mapping[int, tuple[str, Sequence[int]]]
    """The legal moves, with their names and their cells."""
    last: Collection[int]
    group_outcomes: Sequence[str | None]
    caption: str

    def svg(
        self, scores: Mapping[int, float] | None = None, best: int | None = None, scale: float = 1
    ) -> str:
        """The picture as text. Scores tint their cells, fully at `scale`, and `best` is ringed."""
        scores = scores or {}
        bottom = round(self._unit * self.layout.frame[3]) + _MARGIN if self.marks else 0
        lines = [*textwrap.wrap(self.caption, 52), *self._other_moves(scores, scale)]
        width, height = _SIZE + 2 * _MARGIN, bottom + _MARGIN + _LINE * len(lines) + 10
        parts = [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
            f'viewBox="{-_MARGIN} {-_MARGIN} {width} {height}" font-family="sans-serif" '
            f'text-anchor="middle" role="img"><title>{escape(printable(self.title))}</title>',
            f'<rect x="{-_MARGIN}" y="{-_MARGIN}" width="{width}" height="{height}" fill="white"/>',
            *(self._board(scores, best, scale) if self.marks else ()),
            *(
                _text((_SIZE / 2, bottom + 10 + _LINE * n), line, 14)
                for n, line in enumerate(lines)
            ),
            "</svg>",
        ]
        return "\n".join(parts)

    @property
    def _unit(self) -> float:
        """A cell's width."""
        return _SIZE / max(self.layout.frame[2:])

    def _at(self, x: float, y: float) -> Point:
        left, top, width, _ = self.layout.frame
        return _SIZE / 2 + (x - left - width / 2) * self._unit, (y - top) * self._unit

    def _centre(self, cell: int) -> Point:
        return self._at(*self.layout.centres[cell])

    @property
    def _move_at(self) -> dict[int, int]:
        """Maps a cell to the legal move that picks only that cell, if there is just one."""
        single = {move: cells[0] for move, (_, cells) in self.legal.items() if len(cells) == 1}
        counts = Counter(single.values())
        return {cell: move for move, cell in single.items() if counts[cell] == 1}

    def _other_moves(self, scores: Mapping[int, float], scale: float) -> list[str]:
        """The legal moves that have no cell to themselves, with the best first."""
        moves = sorted(self.legal.keys() - self._move_at.values())
        moves.sort(key=lambda move: -scores.get(move, 0))
        texts = [
            self.legal[move][0] + (f"\xa0({signed(scores[move], scale)})" if move in scores else "")
            for move in moves[:_MOST_LISTED]
        ]
        more = [f"and {len(moves) - len(texts)} more"] * (len(moves) > len(texts))
        lines = textwrap.wrap(", ".join(texts + more), 52, break_on_hyphens=False)
        return [line.replace("\xa0", " ") for line in lines]  # it kept each score by its move

    def _board(self, scores: Mapping[int, float], best: int | None, scale: float) -> Iterator[str]:
        layout, unit, move_at = self.layout, self._unit, self._move_at
        yield from self._borders()
        for edge in layout.edges:
            yield _line(map(self._centre, edge), _DRAWN, 2)
        for cell, mark in enumerate(self.marks):
            x, y = self._centre(cell)
            if (mark != NO_CELL or cell in move_at) and layout.surface != "paper":
                fill = _LAST if cell in self.last else "white"
                yield self._tile(cell, f'fill="{fill}" stroke="{_FAINT}"')
            if (score := scores.get(move_at.get(cell, -1))) is not None:
                opacity = 0.08 + 0.55 * min(abs(score) / scale, 1)
                yield self._tile(
                    cell, f'fill="{_BAD if score < 0 else _GOOD}" opacity="{opacity:.2f}"'
                )
                below = 0 if mark in (EMPTY, NO_CELL) else 0.34 * unit
                yield _text((x, y + below), signed(score, scale), min(8 + unit / 10, unit / 3.3))
            elif cell in move_at and len(move_at) < self.marks.count(EMPTY):
                yield self._tile(cell, f'fill="{_PLAYABLE}" stroke="{_FAINT}"')
            if mark != NO_CELL and not layout.labels:
                yield _text((x, y - 0.36 * unit), layout.names[cell][:8], min(10, unit / 5), _DRAWN)
        for cell, mark in enumerate(self.marks):
            yield from self._mark(mark, self._centre(cell))
        yield from self._groups()
        picks = [] if best is None else self.legal[best][1]
        for cell in picks:
            yield self._tile(cell, f'fill="none" stroke="{_INK}" stroke-width="2"', 0.92)
        if len(picks) == 2:
            yield from _arrow(self._centre(picks[0]), self._centre(picks[1]), unit)
        for text, x, y in layout.labels:
            yield _text(self._at(x, y), text, min(13, unit / 1.8))

    def _tile(self, cell: int, style: str, size: float = 1) -> str:
        """A cell's outline: a square, a hexagon, or a spot."""
        (x, y), unit = self._centre(cell), self._unit * size
        if not self.layout.is_grid:
            return _circle((x, y), 0.46 * unit, style)
        square = [(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)]
        corners = _HEXAGON if self.layout.tiling == "hex" else square
        return f'<path d="{_path((x + a * unit, y + b * unit) for a, b in corners)}Z" {style}/>'

    def _mark(self, mark: str, centre: Point) -> Iterator[str]:
        (x, y), unit = centre, self._unit
        pieces = pieces_in(mark, self.players)
        if pieces and len(pieces.seats) == 1:
            yield from self._piece(pieces.seats[0], centre, unit, pieces.label or mark)
        elif pieces:
            corners = [(x + a * unit / 4.4, y + b * unit / 4.4) for a, b in _CORNERS]
            for seat, corner in zip(pieces.seats, corners, strict=False):
                yield from self._piece(seat, corner, 0.56 * unit, self.players[seat][0])
            yield _text(corners[-1], pieces.label, unit / 3)
        elif self.layout.surface == "paper" and mark == "+":
            yield _circle(centre, unit / 8, f'fill="{_INK}"')
        elif self.layout.surface == "paper" and mark in ("-", "|"):
            dx, dy = (unit, 0.0) if mark == "-" else (0.0, unit)
            yield _line([(x - dx, y - dy), (x + dx, y + dy)], _INK, unit / 10)
        elif mark not in (EMPTY, NO_CELL):
            yield _text(centre, mark, unit / max(2.2, 0.8 * len(mark)))

    def _piece(self, seat: int, centre: Point, size: float, label: str = "") -> Iterator[str]:
        """A cross, a ring, or a disc that bears its label or its letter."""
        (x, y), side, colour = centre, self.sides[seat].lower(), colours_of(self.sides)[seat]
        paint, reach = COLOURS[colour], size * 0.26
        if side == "x":
            for down in (reach, -reach):
                yield _line([(x - reach, y - down), (x + reach, y + down)], paint, size / 11)
        elif side == "o":
            yield _circle(
                centre, reach, f'fill="none" stroke="{paint}" stroke-width="{size / 11:.1f}"'
            )
        else:
            yield _circle(centre, size * 0.38, f'fill="{paint}" stroke="{_INK}"')
        is_letter = label.isalpha()
        if side in ("x", "o") and not is_letter:
            yield _text((x + 0.36 * size, y + 0.34 * size), label, size / 4)
        elif side not in ("x", "o"):
            yield _text(centre, label, size / 2.6, _INK if colour == "white" else "white")

    def _groups(self) -> Iterator[str]:
        if len(self.layout.groups) == 1:
            return
        for group, outcome in zip(self.layout.groups, self.group_outcomes, strict=True):
            (x, y), (right, bottom) = self._centre(group[0]), self._centre(group[-1])
            size, half = right - x + self._unit, self._unit / 2
            box = f'<path d="M{x - half:.1f} {y - half:.1f}h{size:.1f}v{size:.1f}h{-size:.1f}Z"'
            if outcome:
                veil = "white" if outcome in self.players else _FAINT
                yield f'{box} fill="{veil}" opacity=".75"/>'
            if outcome in self.players:
                centre = (x + right) / 2, (y + bottom) / 2
                yield from self._piece(self.players.index(outcome), centre, size)
            yield f'{box} fill="none" stroke="{_INK}" stroke-width="2"/>'

    def _borders(self) -> Iterator[str]:
        """A band in its owner's colour, under the outer cells of a side."""
        count, columns = self.layout.cell_count, self.layout.shape[1]
        corners = pairwise([0, columns - 1, count - 1, count - columns, 0])
        for seat, ends in zip(self.layout.borders, corners, strict=True):
            if seat is not None and self.layout.is_grid:
                colour = COLOURS[colours_of(self.sides)[seat]]
                yield _line(map(self._centre, ends), colour, 1.4 * self._unit, "butt")


def _path(points: Iterable[Point]) -> str:
    return "M" + "L".join(f"{x:.1f} {y:.1f}" for x, y in points)


def _line(ends: Iterable[Point], colour: str, width: float, cap: str = "round") -> str:
    pen = f'stroke="{colour}" stroke-width="{width:.1f}" stroke-linecap="{cap}"'
    return f'<path d="{_path(ends)}" {pen}/>'


def _arrow(start: Point, end: Point, unit: float) -> Iterator[str]:
    """It stops short of both centres, so that it covers neither mark."""
    way = complex(*end) - complex(*start)
    cell = unit * way / (abs(way) or 1)
    tip = complex(*end) - cell / 4
    barbs = (tip - cell * complex(0.18, side) for side in (-0.12, 0.12))
    for tail in (complex(*start) + cell / 4, *barbs):
        yield _line([(tail.real, tail.imag), (tip.real, tip.imag)], _GOOD, 3)


def _circle(centre: Point, radius: float, style: str) -> str:
    return f'<circle cx="{centre[0]:.1f}" cy="{centre[1]:.1f}" r="{radius:.1f}" {style}/>'


def _text(at: Point, words: str, size: float, colour: str = _INK) -> str:
    place = f'x="{at[0]:.1f}" y="{at[1]:.1f}" dy=".35em"'
    return f'<text {place} font-size="{size:.0f}" fill="{colour}">{escape(printable(words))}</text>'
