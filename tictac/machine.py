"""This computer's cores, and who gets them first."""

import os
import sys
from contextlib import suppress

_POLITENESS = 10


def core_count() -> int:
    """How many cores this process may use."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def give_way() -> None:
    """Lowers the calling thread's priority. Only Linux can do so for one thread of a process."""
    if sys.platform == "linux":
        with suppress(OSError):
            os.nice(_POLITENESS)
