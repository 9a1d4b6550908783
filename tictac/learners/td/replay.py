"""The replay buffer: the newest positions, in a fixed amount of memory."""

from typing import Any

import numpy as np

from tictac.engine import batch
from tictac.engine.board import BOARD
from tictac.errors import RunError
from tictac.runs.checkpoint import Arrays

_SMALLEST_WINDOW = 10_000
_COLUMNS: dict[str, Any] = {"boards": BOARD, "targets": np.float32, "births": np.int32}


class Replay:
    """A ring of positions, each with its target and its birth: the step of the net that played."""

    def __init__(self, capacity: int, saved: Arrays) -> None:
        try:
            self._columns = {name: np.zeros(capacity, kind) for name, kind in _COLUMNS.items()}
        except MemoryError:
            size = capacity * sum(np.dtype(kind).itemsize for kind in _COLUMNS.values()) / 2**30
            raise RunError(
                f"a replay buffer of {capacity:,} positions needs {size:.1f} GB, which is more "
                "than this process may have. Lower replay."
            ) from None
        self._capacity = capacity
        self.total = int(saved["replay.total"]) if saved else 0
        """How many positions have ever been added."""
        for name, column in self._columns.items() if saved else ():
            filled, kept = column[: self.total], saved[f"replay.{name}"]
            if (kept.shape, kept.dtype) != (filled.shape, filled.dtype):
                raise RunError(f"the checkpoint does not fit the run's settings, at replay {name}.")
            filled[:] = kept

    def add(self, boards: np.ndarray, targets: np.ndarray, step: int) -> None:
        """Overwrites the oldest positions."""
        slots = (self.total + np.arange(len(boards))) % self._capacity
        self._columns["boards"].put(slots, boards)
        self._columns["targets"].put(slots, targets)
        self._columns["births"].put(slots, step)
        self.total += len(boards)

    def sample(self, size: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray, float]:
        """Boards under random symmetries, their targets, and their mean birth.

        They come from the newest third of the run: early on, older games are far worse.
        """
        window = min(self._capacity, self.total, max(self.total // 3, _SMALLEST_WINDOW))
        slots = (self.total - 1 - rng.integers(window, size=size)) % self._capacity
        boards, targets, births = (column.take(slots) for column in self._columns.values())
        turned = np.empty_like(boards)
        batch.turn(boards, rng.integers(8, size=size), turned)
        return turned, targets, float(births.mean())

    def state(self) -> Arrays:
        """What `saved` must hold."""
        filled = {f"replay.{name}": column[: self.total] for name, column in self._columns.items()}
        return filled | {"replay.total": np.array(self.total)}
