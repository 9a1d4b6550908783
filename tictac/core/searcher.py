"""The interface between agents and the two searches: alpha-beta and best-first."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol, Self, TypeAlias

from tictac.core.game import Position
from tictac.core.survey import scale_of

Stop: TypeAlias = threading.Event | None
"""Another thread may set this to end a search."""


class Limits(NamedTuple):
    """A search ends at the first of these that it reaches."""

    ms: float | None = None
    nodes: int | None = None
    depth: int | None = None
    """It counts the players' moves, and not the rolls."""

    def no_deeper_than(self, depth: int | None) -> Self:
        """A copy of these limits whose depth is at most `depth`."""
        return self._replace(depth=min(filter(None, (self.depth, depth)), default=None))


@dataclass(frozen=True)
class Analysis:
    """What an agent makes of a position.

    A value or a score is the final return that the player to move can expect. In a game that has
    no `returns` it lies in [-1, 1].

    >>> analysis = tictac.load("minimax").analyze(tictac.game("ttt").parse("XX./OO./..."))
    >>> analysis.move, analysis.value, analysis.proved
    (2, 1.0, True)
    """

    position: Position
    move: int
    value: float | None
    """None if the agent does not estimate one."""
    proved: bool
    """Whether `value` is certain."""
    scores: dict[int, float]
    """The score of each legal move. It is empty if the agent does not score moves."""
    line: list[int]
    """The expected play, from `move` on, up to any roll."""
    values: tuple[float, ...] | None = None
    """The `value` for each of the game's players."""

    def __post_init__(self) -> None:
        game, seat, value = self.position.game, self.position.seat, self.value
        if self.values is None and value is not None and game.value_count == 1:
            values = (value if each == seat else 0.0 - value for each in range(len(game.players)))
            object.__setattr__(self, "values", tuple(values))

    def svg(self) -> str:
        """The board with its scores, as an SVG picture."""
        scale = 1 if self.value is None else scale_of(self.position.game)
        return self.position.picture().svg(self.scores, self.move, scale)

    def _repr_svg_(self) -> str:
        return self.svg()


class Searcher(Protocol):
    """Searches positions that are not over, for one thread at a time, until a limit or `stop`."""

    def search(self, position: Position, limits: Limits, stop: Stop) -> int:
        """The best move."""

    def analyze(self, positions: Sequence[Position], limits: Limits, stop: Stop) -> list[Analysis]:
        """A score for every legal move. The limits hold for each position."""

    def forget(self) -> None:
        """Drops whatever it remembers of earlier searches."""
