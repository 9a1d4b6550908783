"""The seam between agents and the two searches: the compiled engine, and the batched tree."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from tictac.core.game import Position


class Limits(NamedTuple):
    """A search ends at the first of these that it reaches."""

    ms: float | None = None
    nodes: int | None = None
    depth: int | None = None


@dataclass(frozen=True)
class Analysis:
    """What an agent makes of a position. Values lie in [-1, 1], for the player to move.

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
    """By legal move; empty if the agent does not score moves."""
    line: list[int]
    """The expected play, from `move` on."""

    def svg(self) -> str:
        """The board with its scores, as an SVG picture."""
        return self.position.picture().svg(self.scores, self.move)

    def _repr_svg_(self) -> str:
        return self.svg()


class Searcher(Protocol):
    """Searches positions that are not over, for one thread at a time, until a limit or `stop`."""

    def search(self, position: Position, limits: Limits, stop: threading.Event | None) -> int:
        """The best move."""

    def analyze(
        self, positions: Sequence[Position], limits: Limits, stop: threading.Event | None
    ) -> list[Analysis]:
        """A score for every legal move. The limits hold for each position."""

    def forget(self) -> None:
        """Makes the next search run as a new searcher's would."""
