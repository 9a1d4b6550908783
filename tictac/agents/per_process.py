"""State that belongs to one process, such as a lock or a running program."""

import os
from collections.abc import Callable
from typing import Any, Generic, TypeVar

T = TypeVar("T")


class PerProcess(Generic[T]):
    """Holds a value made by `make`. A forked child, or an unpickled copy, makes its own."""

    def __init__(self, make: Callable[[], T]) -> None:
        self._make = make
        self._values: dict[int, T] = {}

    def get(self) -> T:
        """This process's value."""
        pid = os.getpid()
        if pid not in self._values:
            self._values.setdefault(pid, self._make())  # of two threads, the first one wins
        return self._values[pid]

    def set(self, value: T) -> None:
        """Replaces this process's value."""
        self._values[os.getpid()] = value

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._make,)


def nothing() -> None:
    """The `make` of a value that is None until it is set."""
