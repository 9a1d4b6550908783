"""A game's kernel as Python sees it: its boards, in batches, and its pattern network, folded."""

import pkgutil
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from functools import cached_property, lru_cache
from itertools import islice
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from tictac.core.game import Game, Position
from tictac.core.survey import random_games
from tictac.engine import native
from tictac.store.formats import MEGABYTE, checked_array, read_arrays
from tictac.store.models import PATTERN_WEIGHTS, Model
from tictac.support import checks
from tictac.support.errors import ModelError, SettingError

Weights: TypeAlias = Mapping[str, np.ndarray]

LOSS, DRAW, WIN, ONGOING = -1, 0, 1, 2
"""A board's `result`, for the player who moved last."""

LANES, HIDDEN = 128, 16
HEAD_SHAPES: dict[str, tuple[int, ...]] = {
    "hidden.kernel": (LANES, HIDDEN),
    "hidden.bias": (HIDDEN,),
    "output.kernel": (HIDDEN, 1),
    "output.bias": (1,),
}
"""The weights that every pattern network ends with."""
_MOST_WEIGHT_BYTES = 8 * MEGABYTE  # the largest line game has 3


class Moves(NamedTuple):
    """The legal moves of some boards. Those of one board lie side by side."""

    boards: np.ndarray
    origins: np.ndarray
    """The index of the board that the move is made on."""
    moves: np.ndarray
    gains: np.ndarray
    """The material that the move wins."""


class Kernel(ABC):
    """A game declares a subclass of this, which describes the `kernel.c` in its folder."""

    name: str
    """The game's folder."""
    board_dtype: np.dtype
    """The C `Board`."""
    perft_depth: int
    most_width = 0
    """Of the pattern network, if it has a width that can be chosen."""

    def __init__(self, game: Game, library: Any = None) -> None:
        self.game, self._library = game, library

    @property
    @abstractmethod
    def parameters(self) -> list[int]:
        """For the C `set_rules`."""

    @abstractmethod
    def weight_shapes(self, weights: Weights) -> dict[str, tuple[int, ...]]:
        """The shapes that a pattern network's weights should have, in the order of Keras and C."""

    def check_size(self, width: int | None = None, depth: int | None = None) -> None:
        """Refuses a size of the pattern network that the engine cannot run."""
        if depth or (width and not self.most_width):
            fixed = f"the pattern network's {'depth' if depth else 'width'} in this game"
            raise SettingError(f"the engine fixes {fixed}. Choose another net.")
        if width:
            checks.whole_number("the pattern network's width", width, 1, self.most_width)

    def bench_positions(self) -> list[Position]:
        """Where `tictac bench` times the search."""
        return [positions[2] for positions in islice(random_games(self.game), 5)]

    def detail(self, position: Position) -> int:
        """What the C `set_board` must be told beside the cells."""
        return -1

    @cached_property
    def library(self) -> Any:
        """The compiled engine."""
        library = self._library or native.library(self.name)
        assert library.tt_board_size() == self.board_dtype.itemsize
        return library

    @cached_property
    def rules(self) -> np.ndarray:
        """The C `Rules`."""
        rules, parameters = native.allocate(self.library.tt_rules_size()), self.parameters
        self.library.tt_set_rules(rules, np.array(parameters, np.int32), len(parameters))
        return rules

    def pack(self, positions: Iterable[Position]) -> np.ndarray:
        """Positions as boards."""
        positions = list(positions)
        boards = np.zeros(len(positions), self.board_dtype)
        for at, position in enumerate(positions):
            cells = position.cells.encode()
            self.library.tt_set_board(
                self.rules, boards[at:], cells, len(cells), self.detail(position)
            )
        return boards

    def successors(self, boards: np.ndarray) -> Moves:
        """Every legal move on boards that are not over."""
        room = len(boards) * self.game.move_count
        arrays = np.empty(room, self.board_dtype), *np.empty((3, room), np.int32)
        count = self.library.tt_successors(self.rules, *self._batch(boards), *arrays)
        return Moves(*(array[:count] for array in arrays))

    def perft(self, position: Position, depth: int) -> int:
        """How many sequences of `depth` moves start from a position."""
        return int(self.library.tt_perft(self.rules, self.pack([position]), depth))

    def transformed(self, boards: np.ndarray, numbers: np.ndarray) -> np.ndarray:
        """Each board under the symmetry that its number picks, modulo how many there are."""
        images, count = self._batch(boards.copy())
        numbers = np.broadcast_to(numbers, count).astype(np.uint32)
        self.library.tt_transform(self.rules, images, count, numbers)
        return images

    def inputs(self, boards: np.ndarray) -> np.ndarray:
        """What the pattern network's first layer makes of the boards' planes."""
        inputs = np.empty((len(boards), self.library.tt_input_count(self.rules)), np.int32)
        self.library.tt_inputs(self.rules, *self._batch(boards), inputs)
        return inputs

    def planes(self, boards: np.ndarray) -> np.ndarray:
        """What `Game.planes` returns."""
        planes = np.empty((len(boards), *self.game.plane_shape), np.float32)
        size = int(np.prod(self.game.plane_shape))
        self.library.tt_planes(self.rules, *self._batch(boards), planes, size)
        return planes

    def tensors(self, weights: Weights) -> list[np.ndarray]:
        """The parts of `flatten`. Any of whole numbers are sizes."""
        shapes = self.weight_shapes(weights)
        if {name: array.shape for name, array in weights.items()} != shapes:
            raise ModelError(f"the pattern network was made for another game than {self.game}.")
        return [weights[name].ravel() for name in shapes]

    def flatten(self, weights: Weights) -> np.ndarray:
        """A pattern network as the C takes it."""
        return np.concatenate(self.tensors(weights), dtype=np.float32)

    def fold(self, weights: Weights, network: np.ndarray | None = None) -> np.ndarray:
        """The C `Network` of some weights. One that is given is overwritten."""
        if network is None:
            network = native.allocate(self.library.tt_network_size(self.rules))
        numbers = self.flatten(weights)
        self.library.tt_fold(network, self.rules, numbers, len(numbers))
        return network

    def read_weights(self, model: Model) -> Weights:
        """A model's pattern network, checked."""
        path = model.path / PATTERN_WEIGHTS
        arrays = read_arrays(path, _MOST_WEIGHT_BYTES, ModelError)
        shapes = self.weight_shapes(arrays)
        for name, shape in shapes.items():
            if not np.isfinite(checked_array(path, arrays, name, np.float32, shape)).all():
                raise ModelError(f"{path} is damaged: {name} holds NaN or infinity.")
        return {name: arrays[name] for name in shapes}

    def _batch(self, boards: np.ndarray) -> tuple[np.ndarray, int]:
        return np.ascontiguousarray(boards, self.board_dtype).reshape(-1), boards.size

    def __reduce__(self) -> tuple[Any, ...]:
        return kernel_of, (self.game,)


@lru_cache(maxsize=16)
def kernel_of(game: Game) -> Kernel:
    """The kernel that a game declares."""
    if game.parts.kernel is None:
        raise ModelError(f"the engine has no kernel for {game}, so it has no pattern network.")
    return pkgutil.resolve_name(game.parts.kernel)(game)
