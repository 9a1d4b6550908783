"""TensorFlow hangs in a process that was forked while it ran. This turns that into an error."""

import os
import sys

from tictac.support.errors import ModelError

_lost_its_threads = False


def check_tensorflow() -> None:
    """Call this before TensorFlow is asked to compute anything."""
    if _lost_its_threads:
        raise ModelError(
            "TensorFlow cannot run in a process that was forked after it had started. "
            'Start processes with multiprocessing.get_context("spawn").'
        )


def _note_fork() -> None:
    global _lost_its_threads
    # Importing TensorFlow is harmless. Its first computation makes the context, and the threads.
    eager = sys.modules.get("tensorflow.python.eager.context")
    context = eager and eager.context_safe()
    _lost_its_threads = bool(context and context._initialized)


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_note_fork)
