"""What any game's Keras networks can use. Importing this loads TensorFlow."""

from tictac.support.chatter import quietly
from tictac.support.errors import SettingError


def _backend() -> str:
    try:
        with quietly():
            import keras
    except ModuleNotFoundError as error:  # Keras imports its back end at once
        if error.name in ("keras", "tensorflow"):
            raise
        return str(error.name)
    return str(keras.backend.backend())


if (_name := _backend()) != "tensorflow":
    raise SettingError(
        f"Keras is set to the back end {_name}, and tictac's networks need TensorFlow. Set the "
        "environment variable KERAS_BACKEND=tensorflow before Keras is imported."
    )
