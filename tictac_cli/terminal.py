"""Colour for the terminal. click drops it where the output is no terminal."""

import os
import re

import click

from tictac.core.game import Position
from tictac.core.drawing import PLAYABLE
from tictac.games.shared.grid import PLACE_OF

_COLOURS = {
    "X": "bright_blue",
    "O": "bright_red",
    PLAYABLE: "bright_yellow",
    "x": "blue",
    "o": "red",
}


def coloured_board(position: Position) -> str:
    """`Position.draw`, with coloured marks, and won boards shaded in their winner's colour."""
    if os.environ.get("NO_COLOR"):
        return position.draw()
    moves, boards = iter(range(position.game.cell_count)), getattr(position, "boards", None)

    def colour_cell(cell: re.Match[str]) -> str:
        move = next(moves)
        end = boards[PLACE_OF[move][0]] if boards else None
        if end:
            return click.style(cell[0], bg=_COLOURS.get(end), dim=cell[0].lower() != end)
        return click.style(cell[0], fg=_COLOURS.get(cell[0]), bold=cell[0] != ".")

    return re.sub(
        r"(?m)^[1-9] \|.*\|", lambda row: re.sub("[XO.*]", colour_cell, row[0]), position.draw()
    )
