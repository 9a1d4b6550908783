"""The exact length of a forced win, which best-first search only bounds. It asks no network."""

from collections.abc import Callable
from contextlib import suppress

from tictac.core.position import Position
from tictac.core.rules import State


class _OutOfEffort(Exception):
    pass


class MateFinder:
    """A search of every line to a depth, in a game for two with no luck and no score."""

    def __init__(self, effort: float, may_go_on: Callable[[], bool]) -> None:
        self._effort, self._may_go_on = effort, may_go_on
        self._known: dict[tuple[State, int, str], bool] = {}

    def length(self, position: Position, winner: str, at_most: int) -> int | None:
        """The fewest plies in which a player can force a win.

        It is `at_most` if there is no way in fewer, and None if the effort has run out.
        """
        with suppress(_OutOfEffort):
            wins = (plies for plies in range(at_most) if self._wins(position, winner, plies))
            return next(wins, at_most)
        return None

    def line(self, position: Position, winner: str, plies: int) -> list[int]:
        """The quickest win against the longest defence, for a `length` that has been found."""
        moves: list[int] = []
        with suppress(_OutOfEffort, StopIteration):
            for left in reversed(range(plies)):
                attacks = position.turn == winner
                move = next(
                    move
                    for move in position.legal_moves()
                    if self._wins(position.after(move), winner, left - (not attacks)) == attacks
                )
                position, moves = position.after(move), [*moves, move]
        return moves

    def _wins(self, position: Position, winner: str, plies: int) -> bool:
        if position.outcome or plies <= 0:
            return position.outcome == winner and plies >= 0
        if (key := (position.state, plies, winner)) not in self._known:
            moves = position.legal_moves()
            self._effort -= len(moves)
            if self._effort < 0 or not self._may_go_on():
                raise _OutOfEffort
            results = (self._wins(position.after(move), winner, plies - 1) for move in moves)
            self._known[key] = any(results) if position.turn == winner else all(results)
        return self._known[key]
