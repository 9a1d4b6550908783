"""Counting this computer's cores, and sharing them among threads and processes."""

import os
import sys
from contextlib import suppress

THREAD_POOLS = ("TF_NUM_INTRAOP_THREADS", "TF_NUM_INTEROP_THREADS", "OPENBLAS_NUM_THREADS")
ONE_CORE = {
    **dict.fromkeys(THREAD_POOLS, "1"),
    "TF_ENABLE_ONEDNN_OPTS": "1",
    "CUDA_VISIBLE_DEVICES": "-1",
}
"""The environment of a worker process that runs networks."""

MAX_JOBS = 256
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
