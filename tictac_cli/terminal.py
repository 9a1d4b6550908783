"""Colour for the terminal. click drops it where the output is no terminal."""

import os
import re

import click

from tictac.core.game import Position

_COLOURS = {
    "X": "bright_blue",
    "O": "bright_red",
    "*": "bright_yellow",
    "x": "blue",
    "o": "red",
}


def coloured_board(position: Position) -> str:
    """`Position.draw`, with coloured marks, and won boards shaded in their winner's colour."""
    if os.environ.get("NO_COLOR"):
        return position.draw()
    guide = position.game.guide
    groups = zip(guide.layout.groups, guide.group_outcomes(position.state), strict=True)
    outcomes = iter(
        [end for _, end in sorted((cell, end) for group, end in groups for cell in group)]
    )

    def colour_cell(cell: re.Match[str]) -> str:
        if end := next(outcomes, None):
            return click.style(cell[0], bg=_COLOURS.get(end), dim=cell[0].lower() != end)
        return click.style(cell[0], fg=_COLOURS.get(cell[0].upper()), bold=cell[0] != ".")

    def colour_row(row: re.Match[str]) -> str:
        return row[1] + re.sub(r"[^][| ]", colour_cell, row[2])

    return re.sub(r"(?m)^( *\w* )(\|.*\|)", colour_row, position.draw())
