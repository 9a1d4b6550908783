"""Makes tf-agents importable. Import this first.

tf-agents is no longer released. It needs Keras 2, and the newest version that installs on
Python 3.12 also needs two names that TensorFlow has since dropped.
"""

import importlib
import io
import os
import pkgutil
import sys
import warnings
from contextlib import redirect_stderr
from importlib.metadata import version

from tictac.support.chatter import quietly
from tictac.support.errors import SettingError

LEGACY_KERAS = "TF_USE_LEGACY_KERAS"

if os.environ.get(LEGACY_KERAS) not in ("1", "true", "True"):
    raise SettingError(
        f"tf-agents needs Keras 2: set the environment variable {LEGACY_KERAS}=1 before "
        "TensorFlow is imported."
    )


def _restore_old_names() -> None:
    from tensorflow.python import trackable, training
    from tensorflow.python.util import nest

    old_name = "tensorflow.python.training.tracking"
    sys.modules[old_name] = training.tracking = trackable
    for module in pkgutil.iter_modules(trackable.__path__):
        if module.name in ("base", "data_structures"):
            moved = importlib.import_module(f"{trackable.__name__}.{module.name}")
            sys.modules[f"{old_name}.{module.name}"] = moved
    nest.is_sequence = nest.is_nested


with quietly():
    importlib.import_module("tensorflow")
if version("tf-agents").startswith("0.12."):
    _restore_old_names()

# Two complaints that no user can act on: gym's about its age, and NumPy's about every int spec.
with redirect_stderr(io.StringIO()):
    importlib.import_module("tf_agents")
warnings.filterwarnings("ignore", "invalid value encountered in cast", module="tf_agents")
