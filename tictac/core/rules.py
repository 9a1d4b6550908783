"""The one interface that a game implements."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

State: TypeAlias = Any
"""Any immutable, hashable value. Only a game's own code looks into it."""


class Rules(ABC):
    """The rules of a game for two players, "x" and "o", with no chance and nothing hidden.

    Turns need not alternate, a move need not be a cell, and a pass is a move like any other.

    >>> import numpy, tictac
    >>> class Nim(tictac.Rules):
    ...     "Take one to three of 22 stones. Whoever takes the last one wins."
    ...     name, move_count = "nim", 3
    ...     def start(self): return 22, "x"
    ...     def turn(self, state): return state[1]
    ...     def legal_moves(self, state): return list(range(min(3, state[0])))
    ...     def play(self, state, move): return state[0] - move - 1, "xo"[state[1] == "x"]
    ...     def outcome(self, state): return None if state[0] else "xo"[state[1] == "x"]
    ...     def planes(self, state): return numpy.eye(23)[state[0]]
    >>> tictac.game(Nim()).parse("2 0").state
    (18, 'x')
    """

    name: str
    """What cards and records call the game."""
    move_count: int
    """The moves are the numbers from 0 to `move_count - 1`."""
    max_plies: int = 1000
    """A game that gets this long is a draw."""

    @abstractmethod
    def start(self) -> State:
        """The state in which a game begins. Equal states are the same position."""

    @abstractmethod
    def turn(self, state: State) -> str:
        """The player to move: "x" or "o"."""

    @abstractmethod
    def legal_moves(self, state: State) -> Sequence[int]:
        """The moves of an unfinished game. There must be at least one."""

    @abstractmethod
    def play(self, state: State, move: int) -> State:
        """A new state, after a legal move."""

    @abstractmethod
    def outcome(self, state: State) -> str | None:
        """The winner, "x" or "o"; or "draw"; or None while the game goes on."""

    @abstractmethod
    def planes(self, state: State) -> ArrayLike:
        """A network's input, of one fixed shape, as the player to move sees the state.

        Give a board as `[rows, columns, planes]`, and it gets a convolutional network.
        """

    def move_name(self, move: int) -> str:
        """A move's text. By default it is the move's number."""
        return str(move)

    def board(self, state: State) -> Sequence[Sequence[str]] | None:
        """Rows of one-character cells, to draw. The moves below rows * columns are those cells."""
        return None

    def symmetries(self, planes: np.ndarray) -> Iterable[tuple[ArrayLike, Sequence[int]]]:
        """The views of some planes that are equally good, each with its permutation of the moves.

        The permutation may say where each move goes, or where each comes from.
        """
        return ()


def opponent(player: str) -> str:
    """The other of "x" and "o"."""
    return "o" if player == "x" else "x"


def cells_of(rules: Rules, state: State) -> str:
    """A state's board in reading order; empty if the game has no board."""
    board = rules.board(state)
    return "" if board is None else "".join(map("".join, board))
