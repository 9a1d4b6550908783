"""What a game declares for its SavedModel to referee and play: its rules as tensors."""

import pkgutil
from abc import ABC, abstractmethod
from typing import Any, ClassVar, NamedTuple

import keras
import tensorflow as tf

from tictac.core.game import Game

OK, GAME_OVER = "ok", "game over"


class Boards(NamedTuple):
    """A batch of positions from the mover's side, with the cells in groups of a game's choice."""

    mine: tf.Tensor
    """A set of cells for each group: int32 `[batch, groups]`, like `theirs`."""
    theirs: tf.Tensor
    detail: tf.Tensor
    """Whatever else the rules must know: int32 `[batch]`."""
    playable: tf.Tensor
    """bool `[batch, groups]`; none once the game is over."""
    result: tf.Tensor
    """For the mover of a finished game, 1, 0 or -1; else 0. float32 `[batch]`."""

    @property
    def over(self) -> tf.Tensor:
        """bool `[batch]`"""
        return ~tf.reduce_any(self.playable, axis=1)

    def take(self, rows: tf.Tensor) -> "Boards":
        """Some of the positions, by index."""
        return Boards(*(tf.gather(field, rows) for field in self))


class Parsed(NamedTuple):
    """Positions that were read from text. An invalid row holds marks that do no harm."""

    boards: Boards
    x_to_move: tf.Tensor
    fault: tf.Tensor
    """`invalid: CAUSE`, or empty."""


class Moves(NamedTuple):
    """The legal moves of some positions. The moves of one position lie side by side."""

    origin: tf.Tensor
    """The index of the position that the move is made in."""
    place: tf.Tensor
    """The move, in the numbering of its `Successors`."""
    score: tf.Tensor
    """The static evaluation for the player who makes the move, or the result that it brings."""
    ends_game: tf.Tensor


class Successors(ABC):
    """Generates, evaluates and plays moves for the look-ahead, on positions in any form."""

    resources: tuple[Any, ...] = ()
    """Tables that are worked out when the model loads. Each has a method `release`."""
    sizes: ClassVar = {4: (2, 16), 5: (12, 24)}
    """For each level that looks ahead: its rounds, and the leaves of each round after the first."""

    def convert(self, boards: Boards) -> Any:
        """The same positions as a named tuple of tensors in this class's form."""
        return boards

    def trust(self, plies: tf.Tensor) -> tf.Tensor:
        """What a gap between static evaluations counts for, so far into a game."""
        return tf.constant(1.0)

    def move_at(self, place: tf.Tensor) -> tf.Tensor:
        """The game's own number for each move."""
        return place

    @abstractmethod
    def play(self, positions: Any, place: tf.Tensor) -> Any:
        """The positions after one move each, none of which ends the game."""

    @abstractmethod
    def moves(self, positions: Any) -> Moves:
        """Every legal move of every position."""


class TensorRules(ABC):
    """A game in which the players take turns, for a batch of positions at once."""

    group_count: int

    def __init__(self, game: Game) -> None:
        self.game = game

    @abstractmethod
    def parse(self, text: tf.Tensor) -> Parsed:
        """Reads and checks positions, with the verdicts of `Game.parse`. No row may fail an op."""

    @abstractmethod
    def write(self, boards: Boards, x_to_move: tf.Tensor) -> tf.Tensor:
        """What `str(position)` returns."""

    @abstractmethod
    def plies(self, boards: Boards) -> tf.Tensor:
        """int32 `[batch]`"""

    @abstractmethod
    def legal(self, boards: Boards) -> tf.Tensor:
        """bool `[batch, moves]`"""

    @abstractmethod
    def play(self, boards: Boards, moves: tf.Tensor) -> Boards:
        """The positions after one legal move each."""

    @abstractmethod
    def planes(self, boards: Boards) -> tf.Tensor:
        """What `Game.planes` returns."""

    def pattern_values(self, network: keras.Model, boards: Boards) -> tf.Tensor:
        """The pattern network's outputs. A game may know a shorter way than through the planes."""
        return network(self.planes(boards), training=False)

    def quick_successors(self, network: keras.Model) -> Successors | None:
        """A quicker way than the usual to look ahead with the pattern network, if there is one."""
        return None


def tensor_rules_of(game: Game) -> TensorRules | None:
    """The rules as tensors, if the game declares them."""
    name = game.parts.tensor_rules
    return pkgutil.resolve_name(name)(game) if name else None


def first_fault(*checks: tuple[tf.Tensor, str], earlier: tf.Tensor = "") -> tf.Tensor:
    """For each row `earlier` if it is not empty, else the cause of the first check that failed."""
    fault = tf.constant("")
    for failed, cause in reversed(checks):
        fault = tf.where(failed, f"invalid: {cause}", fault)
    return tf.where(tf.equal(earlier, ""), fault, earlier)


def count(flags: tf.Tensor) -> tf.Tensor:
    """How many flags are set in each row."""
    return tf.reduce_sum(tf.cast(flags, tf.int32), axis=-1)
