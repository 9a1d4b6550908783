"""Keeping TensorFlow's own lines off the terminal."""

import logging
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

LOG_LEVEL, ONLY_FATAL = "TF_CPP_MIN_LOG_LEVEL", "3"


@contextmanager
def quietly() -> Iterator[None]:
    """Silences what TensorFlow prints as it loads or converts, which ignores its log level."""
    if os.environ.get(LOG_LEVEL) != ONLY_FATAL:
        yield
        return
    for name in ("tensorflow", "absl"):
        logging.getLogger(name).addFilter(lambda record: record.levelno >= logging.ERROR)
    sys.stderr.flush()
    with open(os.dup(2), "wb") as stderr, open(os.devnull, "wb") as nowhere:
        os.dup2(nowhere.fileno(), 2)
        try:
            yield
        finally:
            os.dup2(stderr.fileno(), 2)
