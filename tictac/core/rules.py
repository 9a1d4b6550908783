"""The one interface that a game implements."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

State: TypeAlias = Any
"""Any immutable, hashable value. Only a game's own code looks into it."""


class Rules(ABC):
    """The rules of a game for one to eight players, who take turns and from whom nothing is hidden.

    Turns need not alternate, and a move need not be a cell. A pass is a move like any other, and so
    is a roll of the dice.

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
    """What cards, records and the page call the game. A model plays only a game of its name."""
    move_count: int
    """The moves are the numbers from 0 to `move_count - 1`."""
    players: Sequence[str] = ("x", "o")
    """The names of the seats, in order."""
    max_plies: int = 1000
    """A game that gets this long, with its rolls, is a draw."""
    player_colours: Sequence[str] | None = None
    """What a picture calls the players and their pieces, such as "black" and "white"."""
    tiling: str = "square"
    """The shape of the board's cells. With "hex", each row lies half a cell further right."""
    points: Sequence[tuple[float, float]] | None = None
    """An x and a y for each cell, with y downward, on a board that is no grid."""
    edges: Sequence[tuple[int, int]] | None = None
    """The pairs of cells that a line joins."""

    @abstractmethod
    def start(self) -> State:
        """The state in which a game begins. Equal states are the same position."""

    @abstractmethod
    def turn(self, state: State) -> str:
        """The name of the player who is to move, or to roll."""

    @abstractmethod
    def legal_moves(self, state: State) -> Sequence[int]:
        """The moves that the player may choose from. There must be at least one."""

    @abstractmethod
    def play(self, state: State, move: int) -> State:
        """A new state, after a legal move or a roll."""

    @abstractmethod
    def outcome(self, state: State) -> str | None:
        """The winner's name, or "draw"; or None while the game goes on.

        A game that has `returns` may say "over", and the highest return then wins.
        """

    @abstractmethod
    def planes(self, state: State) -> ArrayLike:
        """A network's input, of one fixed shape, as the player to move sees the state.

        It should show all that bears on the game's future, such as dice that wait to be used. It
        is also asked where a roll comes next.

        Give a board as `[rows, columns, planes]`, and it gets a convolutional network.
        """

    def chances(self, state: State) -> Mapping[int, float] | None:
        """Where luck decides what comes next: the probability of each roll. Elsewhere None."""
        return None

    def returns(self, state: State) -> Sequence[float]:
        """What each of the `players` has won so far. Each plays for their own final return.

        By default that is nothing until the end. Then the winner has 1, and the others share -1.
        """
        if (winner := self.outcome(state)) not in self.players:
            return [0.0] * len(self.players)
        return [1.0 if each == winner else -1 / (len(self.players) - 1) for each in self.players]

    def move_name(self, move: int) -> str:
        """A move's text. By default it is the move's number."""
        return str(move)

    def board(self, state: State) -> Sequence[Sequence[str]] | None:
        """Rows of cells to draw, which are numbered from 0 in reading order.

        A cell is up to four characters. "." is empty, and " " is no cell. A player's initial is a
        piece in that player's colour, and may have a count or a sign beside it, as in "w5". Several
        initials are pieces that share the cell.
        """
        return None

    def move_cells(self, state: State, move: int) -> Sequence[int] | None:
        """The cells that a person picks to make a legal move, in order; None gives it a button.

        By default the moves below rows * columns are those cells, if they change them.
        """
        return [move] if move < sum(map(len, self.board(state) or ())) else None

    def caption(self, state: State) -> str | None:
        """A line of text on what the board does not show, such as the pieces in hand."""
        return None

    def symmetries(self, planes: np.ndarray) -> Iterable[tuple[ArrayLike, Sequence[int]]]:
        """The views of some planes that are equally good, each with its permutation of the moves.

        The permutation may say where each move goes, or where each comes from.
        """
        return ()


def titled(player: str) -> str:
    """A player's name with a capital letter, such as "X" or "Red"."""
    return player[:1].upper() + player[1:]
