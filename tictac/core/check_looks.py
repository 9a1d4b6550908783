"""The part of `tictac.check_game` that holds a game's looks to the promises of `Rules`."""

from tictac.core.looks import NO_CELL
from tictac.core.position import Position

_MOST_CELLS_ACROSS = 60


def check_looks(position: Position) -> None:
    """Asks for all that a drawing of a position needs. `Looks` checks each answer by itself."""
    guide = position.game.guide
    layout, marks = position.ask(lambda _: guide.layout), position.marks
    position.ask(guide.looks.caption)
    position.ask(lambda _: guide.sides)
    if layout.points and max(layout.box[2:]) > _MOST_CELLS_ACROSS:
        raise position.broken(
            f"two of the `points` are so near that the board would be over {_MOST_CELLS_ACROSS} "
            "cells across. A cell is as wide as the nearest two are apart"
        )
    if position.chances() or not guide.looks.has_picks:
        return
    for move in position.legal_moves():
        for cell in position.move_cells(move):
            if marks[cell] == NO_CELL and layout.surface != "paper":
                raise position.broken(
                    f"`move_cells` of {position.move_name(move)!r} picks the cell {cell}, which "
                    f'`board` gives as "{NO_CELL}". That is no cell; an empty one is "."'
                )
