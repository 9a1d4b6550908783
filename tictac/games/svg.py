"""A board as an SVG picture, with or without a score on each legal move."""

import re
from collections.abc import Iterator, Mapping

from tictac.games.base import COLUMNS, Position
from tictac.games.drawing import caption
from tictac.games.ut3 import UltimatePosition

SVG_OPENING = re.compile(
    rb'<svg xmlns="[^"]+" width="\d+" height="\d+" viewBox="-26 -26 \d+ \d+" '
    rb'font-family="sans-serif" text-anchor="middle" role="img"><title>'
)
"""How these pictures begin, which tells them from anyone else's."""

_SIZE, _MARGIN = 396, 26
_COLOURS = {"x": "#2563eb", "o": "#ea580c", "draw": "#64748b"}
_INK, _FAINT, _GOOD, _BAD, _PLAYABLE = "#1e293b", "#cbd5e1", "#16a34a", "#dc2626", "#fef9c3"


def draw_svg(
    position: Position, scores: Mapping[int, float] | None = None, best: int | None = None
) -> str:
    """The picture as text. Scores tint their cells, and the `best` move is ringed."""
    width, height = _SIZE + 2 * _MARGIN, _SIZE + 2 * _MARGIN + 10
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'viewBox="{-_MARGIN} {-_MARGIN} {width} {height}" font-family="sans-serif" '
        f'text-anchor="middle" role="img"><title>{position}</title>',
        f'<rect x="{-_MARGIN}" y="{-_MARGIN}" width="{width}" height="{height}" fill="white"/>',
        *_cells(position, scores or {}, best),
        *_grid(position.game.side),
        *_closed_boards(position),
        _text(_SIZE / 2, _SIZE + 18, caption(position), 14),
        "</svg>",
    ]
    return "\n".join(parts)


def _cells(position: Position, scores: Mapping[int, float], best: int | None) -> Iterator[str]:
    side, legal = position.game.side, position.legal_moves()
    size = _SIZE // side
    for move, cell in enumerate(position.cells):
        x, y = move % side * size, move // side * size
        if cell != ".":
            yield _mark(cell.lower(), x, y, size)
        elif move in scores:
            score = scores[move]
            yield _square(x, y, size, _GOOD if score >= 0 else _BAD, 0.08 + 0.55 * abs(score))
            yield _text(x + size / 2, y + size / 2, f"{score:+.2f}", 8 + size // 10)
        elif move in legal and isinstance(position, UltimatePosition):
            yield _square(x, y, size, _PLAYABLE, 1)
        if move == best:
            yield (
                f'<rect x="{x + 2}" y="{y + 2}" width="{size - 4}" height="{size - 4}" rx="6" '
                f'fill="none" stroke="{_INK}" stroke-width="2"/>'
            )


def _grid(side: int) -> Iterator[str]:
    size = _SIZE // side
    for line in sorted(range(side + 1), key=lambda line: line % 3 == 0):
        colour, width = (_INK, 2) if line % 3 == 0 else (_FAINT, 1)
        path = f"M{line * size} 0V{_SIZE}M0 {line * size}H{_SIZE}"
        yield f'<path d="{path}" stroke="{colour}" stroke-width="{width}" stroke-linecap="square"/>'
    for index in range(side):
        middle = (index + 0.5) * size
        yield _text(middle, -13, COLUMNS[index], 13)
        yield _text(-13, middle, str(index + 1), 13)


def _closed_boards(position: Position) -> Iterator[str]:
    size = _SIZE // 3
    for board, end in enumerate(position.boards if isinstance(position, UltimatePosition) else ()):
        x, y = board % 3 * size, board // 3 * size
        if end:
            yield _square(x + 1, y + 1, size - 2, "white", 0.7)
            yield _square(x, y, size, _COLOURS[end], 0.1)
        if end in ("x", "o"):
            yield _mark(end, x, y, size)


def _mark(player: str, x: int, y: int, size: int) -> str:
    reach, pen = size * 0.26, f'stroke="{_COLOURS[player]}" stroke-width="{size / 11:.1f}"'
    cx, cy = x + size / 2, y + size / 2
    if player == "o":
        return f'<circle cx="{cx}" cy="{cy}" r="{reach:.1f}" fill="none" {pen}/>'
    span = round(2 * reach)
    path = f"M{cx - span / 2} {cy - span / 2}l{span} {span}m0 {-span}l{-span} {span}"
    return f'<path d="{path}" stroke-linecap="round" {pen}/>'


def _square(x: int, y: int, size: int, colour: str, opacity: float) -> str:
    return (
        f'<rect x="{x}" y="{y}" width="{size}" height="{size}" fill="{colour}" '
        f'opacity="{opacity:.2f}"/>'
    )


def _text(x: float, y: float, words: str, size: int) -> str:
    return f'<text x="{x}" y="{y}" dy=".35em" font-size="{size}" fill="{_INK}">{words}</text>'
