"""Networks to and from `model.keras`. A file is checked first, and read in Keras's safe mode."""

import errno
import json
import math
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

import keras

from tictac.core import registry
from tictac.networks.interface import label
from tictac.store import network_files
from tictac.store.models import NETWORK, Model, find_model, network_file
from tictac.support import forks
from tictac.support.errors import DataError, ModelError, first_line


def keras_model(model: Any) -> keras.Model:
    """The network of an installed model, a run, a model folder or a `.keras` file.

    It takes `Game.planes`.

    >>> tictac.keras_model("ut3-td").count_params()
    54785
    """
    path = network_file(model)
    return read_file(path) if path else read_network(find_model(model))


def read_network(model: Model) -> keras.Model:
    """The network of one version, which remembers its game and the kind of its output."""
    return label(read_file(model.path / NETWORK), model.identity, model.card.get("output"))


def register_layers() -> list[ModuleType]:
    """Makes the layers of every built-in game known to Keras, and returns their modules."""
    return [import_module(module) for family in registry.families() for module in family.layers]


def read_file(path: Path) -> keras.Model:
    """The network in a `.keras` file."""
    forks.check_tensorflow()
    stored_bytes = network_files.check(path)
    register_layers()
    facts = network_files.read_label(path)
    try:
        with tempfile.TemporaryDirectory() as folder:
            network_files.copy_for_any_keras(path, copy := Path(folder, "model.keras"))
            if _claimed_weights(copy) <= stored_bytes:
                network = keras.saving.load_model(copy, compile=False, safe_mode=True)
                return label(network, *facts) if facts else network
    except Exception as error:  # a damaged archive fails in h5py or Keras, in many ways
        _blame_the_disk(error)
        raise ModelError(f"cannot load {path}: {first_line(error)}.") from None
    raise ModelError(f"{path} is damaged: its layers are larger than its weights.")


def _claimed_weights(path: Path) -> int:
    """How many weights a file's layers would have. A stateless scope gives them no memory."""
    with zipfile.ZipFile(path) as archive:
        config = json.loads(archive.read("config.json")) | {"compile_config": None}
    try:
        with keras.StatelessScope(initialize_variables=False):
            sketch = keras.saving.deserialize_keras_object(config, safe_mode=True)
    except ValueError:  # a layer that makes a variable from a value cannot be sketched
        return 0
    return sum(math.prod(weights.shape) for weights in sketch.weights)


def write_network(network: keras.Model, path: Path) -> None:
    """Saves a network to a `.keras` file."""
    with tempfile.TemporaryDirectory() as folder:
        try:
            keras.saving.save_model(network, own := Path(folder, "model.keras"), zipped=True)
        except OSError as error:
            _blame_the_disk(error)
            raise
        network_files.copy_for_any_keras(own, path)


def to_bytes(network: keras.Model) -> bytes:
    """The contents of a `.keras` file."""
    with _scratch_file() as path:
        write_network(network, path)
        return path.read_bytes()


def from_bytes(contents: bytes) -> keras.Model:
    """The inverse of `to_bytes`."""
    forks.check_tensorflow()
    with _scratch_file() as path:
        path.write_bytes(contents)
        return read_file(path)


def reloaded(network: keras.Model) -> keras.Model:
    """A copy of a network that has been through a file, as it must be to be played later."""
    return from_bytes(to_bytes(network))


@contextmanager
def _scratch_file() -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "model.keras"
        try:
            yield path
        except DataError:
            raise
        except Exception as error:
            _blame_the_disk(error)
            reason = first_line(error).removeprefix(f"cannot load {path}: ")
            raise ModelError(
                f"the network would not reload from a file: {reason}. Use built-in "
                "layers, or register yours with keras.saving.register_keras_serializable."
            ) from None


def _blame_the_disk(error: Exception) -> None:
    """Raises a `DataError` if the disk had no room, so that the network is not blamed."""
    if getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
        raise DataError(
            f"cannot write a temporary file in {tempfile.gettempdir()}: {first_line(error)}."
        ) from None
