"""How the replay buffer holds a position: as a kernel's board, a C state, or its planes."""

import hashlib
from abc import ABC, abstractmethod

import numpy as np

from tictac.core.game import Game
from tictac.core.survey import random_games, survey
from tictac.core.symmetry import symmetries_of
from tictac.engine.kernel import kernel_of
from tictac.engine.simulator import CSimulator, KernelSimulator, Simulator, plain_simulator

STATE = "state"


class Rows(ABC):
    """The form of a run's positions."""

    def __init__(self, simulator: Simulator, dtype: np.dtype) -> None:
        self.simulator, self.dtype = simulator, dtype
        self.has_policy = "policy" in (dtype.names or ()) and dtype["policy"].itemsize > 0

    @abstractmethod
    def of(self, states: np.ndarray) -> np.ndarray:
        """A row for each of the simulator's states."""

    @abstractmethod
    def examples(self, rows: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        """A network's inputs under random symmetries, and any targets for its policy."""


class Boards(Rows):
    """For the pattern network's body, which takes patterns, or for any network on planes."""

    def __init__(self, game: Game, as_patterns: bool) -> None:
        self._kernel, self._as_patterns = kernel_of(game), as_patterns
        super().__init__(KernelSimulator(game), self._kernel.board_dtype)

    def of(self, states: np.ndarray) -> np.ndarray:
        return states.view(self.dtype)

    def examples(self, rows: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        images = self._kernel.transformed(rows, rng.integers(8, size=len(rows)))
        inputs = self._kernel.inputs(images) if self._as_patterns else self._kernel.planes(images)
        return inputs, np.zeros((len(rows), 0), np.float32)


class States(Rows):
    """For rules in C. The name of a row's field tells one layout of their struct from another."""

    def __init__(self, game: Game) -> None:
        simulator, sample = CSimulator(game), next(random_games(game))
        layout = hashlib.sha256(b"".join(position.state for position in sample)).hexdigest()[:16]
        super().__init__(simulator, np.dtype([(f"{STATE} {layout}", simulator.state_dtype)]))

    def of(self, states: np.ndarray) -> np.ndarray:
        return states.view(self.dtype)

    def examples(self, rows: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        planes, no_policy = self.simulator.planes(rows), np.zeros((len(rows), 0), np.float32)
        return symmetries_of(self.simulator.game).scramble(planes, no_policy, rng)


class Planes(Rows):
    """A row has the planes and, for a policy, each legal move's share. Other moves have -1."""

    def __init__(self, game: Game, has_policy: bool, dtype: np.dtype | None = None) -> None:
        policy = "policy", np.float16, (game.move_count * has_policy,)
        dtype = dtype or np.dtype([("planes", _precision_for(game), game.plane_shape), policy])
        super().__init__(plain_simulator(game), dtype)

    def of(self, states: np.ndarray) -> np.ndarray:
        rows = np.empty(len(states), self.dtype)
        rows["planes"], rows["policy"] = self.simulator.planes(states), -1
        return rows

    def examples(self, rows: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        planes, policy = (rows[name].astype(np.float32) for name in ("planes", "policy"))
        return symmetries_of(self.simulator.game).scramble(planes, policy, rng)


def _precision_for(game: Game) -> type:
    """Half of it will do for large planes of small numbers. A score may grow beyond any sample."""
    sample = survey(game).planes
    is_small = np.abs(sample).max() <= (1 if game.has_returns else 1000)
    is_worth_it = is_small and sample[0].size > 32
    return (
        np.float16
        if is_worth_it and np.allclose(sample, sample.astype("f2"), 0, 1e-3)
        else np.float32
    )
