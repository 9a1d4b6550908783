"""Colour for the terminal. click drops it where the output is no terminal."""

import os
import re

import click

from tictac.core.game import Position
from tictac.core.looks import EMPTY, colours_of, pieces_in

_PAINTS = {"orange": "red", "purple": "magenta", "pink": "magenta", "gold": "yellow"}
_PAINTS |= {"brown": "yellow", "black": "cyan"}  # black would not show on a dark terminal
_FRAMED_ROW = re.compile(r"(?m)^( *\w* )([|\\].*[|\\])")
_CELL = re.compile(r"[^][|\\/ -]+")


def coloured_board(position: Position) -> str:
    """`Position.draw`, with coloured pieces, and won boards shaded in their winner's colour."""
    if os.environ.get("NO_COLOR"):
        return position.draw()
    guide, players, drawing = position.game.guide, position.game.players, position.draw()
    paints = [_PAINTS.get(colour, colour) for colour in colours_of(guide.sides)]
    groups = zip(guide.layout.groups, guide.group_outcomes(position.state), strict=True)
    outcomes = iter(
        [end for _, end in sorted((cell, end) for group, end in groups for cell in group)]
    )

    def colour_cell(cell: re.Match[str]) -> str:
        if end := next(outcomes, None):
            shade = paints[players.index(end)] if end in players else None
            return click.style(cell[0], bg=shade, dim=cell[0].lower() != end)
        is_shared = (pieces := pieces_in(cell[0], players)) and len(pieces.seats) > 1
        return "".join(map(colour_mark, cell[0] if is_shared else [cell[0]]))

    def colour_mark(mark: str) -> str:
        pieces = pieces_in(mark, players)
        paint = paints[pieces.seats[0]] if pieces else "yellow" if mark == "*" else None
        return click.style(mark, fg=paint and f"bright_{paint}", bold=mark != EMPTY)

    return _FRAMED_ROW.sub(lambda row: row[1] + _CELL.sub(colour_cell, row[2]), drawing)
