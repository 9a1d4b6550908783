"""What random games show of a game: how wide it is, and how long."""

import random
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from tictac.core.game import Game, Position

_PLIES = 2000
_MOST_GAMES = 100


def random_games(game: Game, seed: int = 0) -> Iterator[list[Position]]:
    """One seeded random game after another, each as its positions, with the finished one last."""
    dice = random.Random(seed)
    while True:
        positions = [game.start()]
        while moves := positions[-1].legal_moves():
            positions.append(positions[-1].after(dice.choice(moves)))
        yield positions


class Survey(NamedTuple):
    """Some random games."""

    games: list[list[Position]]

    @property
    def positions(self) -> list[Position]:
        """Those with a move to make."""
        return [position for game in self.games for position in game[:-1]]

    @property
    def length(self) -> float:
        """The mean number of plies."""
        return len(self.positions) / len(self.games)

    @property
    def branching(self) -> float:
        """The mean number of legal moves."""
        return float(np.mean([len(position.legal_moves()) for position in self.positions]))


@lru_cache(maxsize=8)
def survey(game: Game) -> Survey:
    """A few thousand plies of seeded random play."""
    games: list[list[Position]] = []
    for positions in random_games(game):
        games.append(positions)
        if sum(map(len, games)) >= _PLIES or len(games) == _MOST_GAMES:
            break
    return Survey(games)
