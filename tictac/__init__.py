"""Train game-playing networks in Keras, measure them, and export them for TF Serving.

The names in `__init__.pyi` are the whole public interface. Each is imported when it is first used,
so `import tictac` does not load TensorFlow.
"""

import lazy_loader

from tictac.support import forks  # noqa: F401 (it must be watching before any fork)

__version__ = "3.0.0"
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
