"""Every position of a small game, and every move between them, as arrays."""

from array import array
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, lru_cache
from operator import sub

import numpy as np

from tictac.core.dynamics import shares_of_the_win
from tictac.core.game import Game, Position
from tictac.core.survey import random_games
from tictac.support.errors import SettingError

MAX_POSITIONS = 200_000
"""The most positions in which a player chooses. With the rolls there may be five times as many."""
FINISHED = -1
_SAMPLE = 6000


@dataclass(frozen=True, eq=False)
class Graph:
    """The unfinished positions that can follow a start, in breadth-first order.

    The arrays have an entry for each move and roll. Those of a position lie side by side.
    """

    positions: list[Position]
    origin: np.ndarray
    """The index of the position that the move is made in."""
    move: np.ndarray
    target: np.ndarray
    """The index of the position that it leads to, or `FINISHED`."""
    chance: np.ndarray
    """The probability of a roll, and 0 for a move that a player chooses."""
    rewards: np.ndarray
    """What it adds to each player's return: `[moves, players]`."""
    shares: np.ndarray
    """Each player's share of the win, if it ends the game: `[moves, players]`."""

    @property
    def game(self) -> Game:
        """The game of the positions."""
        return self.positions[0].game

    @cached_property
    def index(self) -> dict[Position, int]:
        """Maps each position to its index."""
        return {position: at for at, position in enumerate(self.positions)}

    @cached_property
    def firsts(self) -> np.ndarray:
        """For each position, the index of its first move."""
        return np.searchsorted(self.origin, range(len(self.positions)))

    @cached_property
    def seat(self) -> np.ndarray:
        """The seat of the player who makes each move."""
        return np.array([position.seat for position in self.positions])[self.origin]

    @cached_property
    def decisions(self) -> np.ndarray:
        """The indices of the positions in which a player chooses."""
        return np.flatnonzero(self.chance[self.firsts] == 0)

    def moves_of(self, at: int) -> range:
        """The entries of one position's moves."""
        end = self.firsts[at + 1] if at + 1 < len(self.firsts) else len(self.origin)
        return range(self.firsts[at], end)

    def evenly(self, allowed: np.ndarray) -> np.ndarray:
        """Equal chances for the allowed moves of each position. A roll keeps its own."""
        shares = allowed / np.bincount(self.origin, allowed).clip(1)[self.origin]
        return np.where(self.chance > 0, self.chance, shares)


@lru_cache(maxsize=8)
def enumerate_from(start: Position) -> Graph:
    """The graph of a game that has at most `MAX_POSITIONS`."""
    if _is_plainly_larger(start.game) or (start.game.has_chance and _has_too_many(start)):
        raise _too_large(start.game)
    positions, index, decisions = [start], {start.state: 0}, 0
    edges, players = array("d"), start.game.players
    for origin, position in enumerate(positions):  # the list grows as it is read
        chances, so_far = position.chances(), position.returns
        decisions += not chances
        for move, chance in (chances or dict.fromkeys(position.legal_moves(), 0.0)).items():
            after = position.after(move)
            if after.ending and not (after.is_cut_off and after.state in index):
                target, shares = FINISHED, shares_of_the_win(after.ending, players)
            else:
                target, shares = index.setdefault(after.state, len(positions)), (0,) * len(players)
                positions += [after] * (target == len(positions))
            edges.extend((origin, move, target, chance, *map(sub, after.returns, so_far), *shares))
        found = decisions if start.game.has_chance else len(positions)
        if found > MAX_POSITIONS or len(positions) > 5 * MAX_POSITIONS:
            raise _too_large(start.game)
    table = np.reshape(edges, (-1, 4 + 2 * len(players)))
    origins, moves, targets = table[:, :3].T.astype(int, order="C")
    rewards, wins = (each.copy() for each in np.hsplit(table[:, 4:], 2))
    return Graph(positions, origins, moves, targets, table[:, 3].copy(), rewards, wins)


@lru_cache(maxsize=8)
def _is_plainly_larger(game: Game) -> bool:
    """Whether random games share too few positions for a small game (the birthday problem)."""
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
    return meetings < seen.total() ** 2 / (2 * MAX_POSITIONS * (1 + game.has_chance)) / 3 - 5


def _has_too_many(start: Position) -> bool:
    """Counts the positions quickly. Likely rolls make a large game look small to the test above."""
    rules, seen, decisions = start.game.rules, {start.state}, int(not start.chances())
    stack = [(start.state, start.plies, start.legal_moves())]
    with suppress(Exception):  # the enumeration will meet it too, and say where
        while stack and decisions <= MAX_POSITIONS and len(seen) <= 5 * MAX_POSITIONS:
            state, plies, moves = stack.pop()
            for after in {rules.play(state, move) for move in moves} - seen:
                if rules.outcome(after) is None and plies + 1 < rules.max_plies:
                    seen.add(after)
                    rolls = [roll for roll, odds in (rules.chances(after) or {}).items() if odds]
                    decisions += not rolls
                    stack.append((after, plies + 1, rolls or list(rules.legal_moves(after))))
    return decisions > MAX_POSITIONS or len(seen) > 5 * MAX_POSITIONS


def _too_large(game: Game) -> SettingError:
    return SettingError(
        f"{game} is too large to solve: it has more than {MAX_POSITIONS:,} positions."
    )
