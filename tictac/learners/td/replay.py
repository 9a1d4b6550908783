"""The replay buffer: the newest positions, in a fixed amount of memory."""

import numpy as np

from tictac.learners.td.rows import STATE
from tictac.runs.checkpoint import Arrays
from tictac.support.errors import RunError

ROWS = "replay.rows"
_SMALLEST_WINDOW = 3000


class Replay:
    """A ring of rows, each with its targets and its birth: the step of the net that played."""

    def __init__(self, capacity: int, rows: np.dtype, values: int, saved: Arrays) -> None:
        kinds = {"rows": rows, "targets": np.dtype(("f4", (values,))), "births": np.dtype("i4")}
        try:
            self._columns = {name: np.zeros(capacity, kind) for name, kind in kinds.items()}
        except MemoryError:
            size = capacity * sum(kind.itemsize for kind in kinds.values()) / 2**30
            raise RunError(
                f"a replay buffer of {capacity:,} positions needs {size:.1f} GB, which is more "
                "than this process may have. Lower replay."
            ) from None
        self._capacity = capacity
        self.total = int(saved["replay.total"]) if saved else 0
        """How many positions have ever been added."""
        self._first = int(saved.get("replay.first", 0))  # the number of the oldest that it knows
        if saved and saved[ROWS].dtype != rows and _holds_states(saved[ROWS].dtype):
            self._first = self.total  # they are the states of another port of the game
            return
        for name, column in self._columns.items() if saved else ():
            filled, kept = column[: self.total], saved[f"replay.{name}"]
            if (kept.shape, kept.dtype) != (filled.shape, filled.dtype):
                raise RunError(f"the checkpoint does not fit the run's settings, at replay {name}.")
            filled[:] = kept

    def __len__(self) -> int:
        return min(self._capacity, self.total - self._first)

    def add(self, rows: np.ndarray, targets: np.ndarray, step: int) -> None:
        """Overwrites the oldest rows."""
        slots = (self.total + np.arange(len(rows))) % self._capacity
        _as_bytes(self._columns["rows"])[slots] = _as_bytes(rows)
        self._columns["targets"][slots] = targets[:, : self._columns["targets"].shape[1]]
        self._columns["births"][slots] = step
        self.total += len(rows)

    def sample(self, size: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray, float]:
        """Rows, their targets, and their mean birth.

        They come from the newest tenth of the run, since older targets hold the network back.
        """
        window = min(len(self), max(self.total // 10, _SMALLEST_WINDOW))
        slots = (self.total - 1 - rng.integers(window, size=size)) % self._capacity
        rows, targets, births = (column.take(slots, 0) for column in self._columns.values())
        return rows, targets, float(births.mean())

    def state(self) -> Arrays:
        """What `saved` must hold."""
        filled = {f"replay.{name}": column[: self.total] for name, column in self._columns.items()}
        return filled | {
            "replay.total": np.array(self.total),
            "replay.first": np.array(self._first),
        }


def _holds_states(rows: np.dtype) -> bool:
    return any(name.startswith(f"{STATE} ") for name in rows.names or ())


def _as_bytes(rows: np.ndarray) -> np.ndarray:
    """NumPy copies these far faster than it does records."""
    return rows.view(f"V{rows.itemsize}")
