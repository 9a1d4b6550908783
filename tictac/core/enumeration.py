"""Every position of a small game, and every move between them, as arrays."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from tictac.core.game import Game, Position
from tictac.core.scoring import result_for
from tictac.core.survey import random_games
from tictac.errors import SettingError

MAX_POSITIONS = 200_000
FINISHED = -1
_SAMPLE = 6000


@dataclass(frozen=True, eq=False)
class Graph:
    """The unfinished positions that can follow a start, in breadth-first order.

    The arrays have an entry for each legal move. The moves of a position lie side by side.
    """

    positions: list[Position]
    origin: np.ndarray
    """The index of the position that the move is made in."""
    move: np.ndarray
    target: np.ndarray
    """The index of the position that it leads to, or `FINISHED`."""
    result: np.ndarray
    """For a move that ends the game: 1, 0 or -1 for the player who makes it."""

    @cached_property
    def index(self) -> dict[Position, int]:
        """Where each position is."""
        return {position: at for at, position in enumerate(self.positions)}

    @cached_property
    def firsts(self) -> np.ndarray:
        """Where each position's moves begin."""
        return np.searchsorted(self.origin, range(len(self.positions)))

    @cached_property
    def x_to_move(self) -> np.ndarray:
        """By position."""
        return np.array([position.turn == "x" for position in self.positions])

    def moves_of(self, at: int) -> range:
        """The entries of one position's moves."""
        end = self.firsts[at + 1] if at + 1 < len(self.firsts) else len(self.origin)
        return range(self.firsts[at], end)

    def evenly(self, allowed: np.ndarray) -> np.ndarray:
        """Equal chances for the allowed moves of each position."""
        return allowed / np.bincount(self.origin, allowed)[self.origin]


@lru_cache(maxsize=8)
def enumerate_from(start: Position) -> Graph:
    """The graph of a game that has at most `MAX_POSITIONS`."""
    if _is_plainly_larger(start.game):
        raise _too_large(start.game)
    positions, index, edges = [start], {start.state: 0}, []
    for origin, position in enumerate(positions):  # the list grows as it is read
        for move in position.legal_moves():
            after = position.after(move)
            if after.outcome and not (after.is_cut_off and after.state in index):
                edges.append((origin, move, FINISHED, result_for(position.turn, after.outcome)))
                continue
            if (target := index.setdefault(after.state, len(positions))) == len(positions):
                positions.append(after)
            edges.append((origin, move, target, 0))
        if len(positions) > MAX_POSITIONS:
            raise _too_large(start.game)
    return Graph(positions, *np.array(edges).T)


@lru_cache(maxsize=8)
def _is_plainly_larger(game: Game) -> bool:
    """The birthday test: among few positions, random games would have met far more often."""
    seen: Counter[object] = Counter()
    for played, positions in enumerate(random_games(game), start=1):
        seen.update({position.state for position in positions[len(positions) // 2 : -1]})
        if (
            seen.total() >= _SAMPLE
            or played >= _SAMPLE
            or (played > 20 and seen.total() > 2 * len(seen))
        ):
            break
    meetings = sum(count * (count - 1) // 2 for count in seen.values())
    return meetings < seen.total() ** 2 / (2 * MAX_POSITIONS) / 3 - 5


def _too_large(game: Game) -> SettingError:
    return SettingError(
        f"{game} is too large to solve: it has more than {MAX_POSITIONS:,} positions."
    )
