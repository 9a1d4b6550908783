"""Finding moves that lead to a position, for opponents that can only be told moves."""

import random

from tictac.errors import PositionError
from tictac.core.game import Position

_ATTEMPTS = 200
_STEPS_PER_ATTEMPT = 400


def retrace(position: Position) -> tuple[int, ...]:
    """A game from the empty board to `position`; its own, where that is known."""
    if position.history is not None:
        return position.history
    first = position.turn if position.plies % 2 == 0 else "x" if position.turn == "o" else "o"
    start = position.game._set_up("." * position.game.cell_count, first, None)
    dice = random.Random(0)
    # A wrong early move is found out late, so many short searches do better than one long one.
    for _ in range(_ATTEMPTS):
        stack = [start]
        for _ in range(_STEPS_PER_ATTEMPT):
            if not stack:
                break
            current = stack.pop()
            if current == position and current.history is not None:
                return current.history
            mark = current.turn.upper()
            moves = [move for move in current.legal_moves() if position.cells[move] == mark]
            dice.shuffle(moves)
            stack.extend(map(current.play, moves))
    raise PositionError(f"found no game that leads to {position}; give its moves instead.")
