"""The seam between the TD loop and whatever plays its games: weights in, and experience out."""

from abc import ABC, abstractmethod
from typing import NamedTuple, Protocol

import numpy as np

from tictac.engine.kernel import Weights

FEWEST_OPENING_PLIES = 2
DUEL_OPENING_PLIES = 4


class Experience(NamedTuple):
    """Some games of self-play, ready to learn from."""

    rows: np.ndarray
    """A row for each position to learn. Only its `Format` looks into one."""
    targets: np.ndarray
    games: int
    plies: int
    draws: int
    cut_off: int = 0


class Side(NamedTuple):
    """One side of a duel."""

    player: Weights | str
    """A network's weights, `random` or `greedy`."""
    searches: bool = False
    """Whether it may look further than one move ahead, where that is cheap."""


class SelfPlay(Protocol):
    """One worker. It keeps nothing between calls but caches, so losing it loses only one call."""

    def self_play(
        self, weights: Weights, games: int, nodes: int, epsilon: float, seed: int
    ) -> Experience:
        """Plays games against itself, with `nodes` for each move, and `epsilon` of them random."""

    def duel(self, a: Side, b: Side, pairs: int, seed: int) -> np.ndarray:
        """A's points in each game. Neighbours share a random opening, with the seats swapped."""


class Pace(NamedTuple):
    """How to portion the work of a kind of `SelfPlay`."""

    job_nodes: int
    """Games times nodes for a move, in a job that takes about a second."""
    fewest_games: int
    most_games: int
    rated_games: int
    """The fewest games between two comparisons."""
    pairs: int
    """In a duel."""


class Format(ABC):
    """The rows of a kind of `SelfPlay`."""

    name: str
    """What a checkpoint calls them."""
    dtype: np.dtype

    @abstractmethod
    def examples(self, rows: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        """A network's inputs under random symmetries, and any targets for its policy."""
