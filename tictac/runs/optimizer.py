"""A run's optimizer, which is the method's or the user's, and who sets its learning rate."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from copy import deepcopy
from typing import Any

import keras
import numpy as np

from tictac.runs.checkpoint import Arrays
from tictac.runs.user_network import without_names
from tictac.store import network_files
from tictac.store.formats import parse_json
from tictac.support.errors import RunError, SettingError, first_line, quoted

_CONFIG, _RATE = "user_optimizer", "user_learning_rate"


class RunOptimizer:
    """The method's schedule sets the rate, unless the user's optimizer or a callback does."""

    def __init__(self, given: Any, saved: Arrays) -> None:
        self._config = parse_json(str(saved.get(_CONFIG, "null")), "the run's optimizer", RunError)
        if given is not None:
            config = _config_of(given)
            if saved and without_names(config) != without_names(self._config):
                raise SettingError("it began with another optimizer. Choose another folder.")
            self._config = config
        self.builder = self._config and _builder(self._config, given)
        """Makes a fresh copy of the user's optimizer, if there is one."""
        self.keras: Any = self.builder and self.builder()
        self._rate = float(saved[_RATE]) if _RATE in saved else None
        self._is_steered = _RATE in saved

    @property
    def is_users(self) -> bool:
        """Whether the user has had a say in the optimizer, or in its rate."""
        return self._config is not None or self._is_steered

    def choose(self, default: Callable[[], Any]) -> Any:
        """The optimizer to train with: the user's, or else the method's `default`."""
        self.keras = self.keras or default()
        if self._is_steered:
            self.keras.learning_rate = self._rate
        return self.keras

    @property
    def fixed_rate(self) -> float | None:
        """The learning rate now; None if there is no optimizer, or it has a schedule of its own."""
        rate = self.keras and self.keras.get_config()["learning_rate"]
        return rate if isinstance(rate, float) else None

    def begin(self, lr: float | None, by_callbacks: bool) -> None:
        """Starts a call at `lr`, unless the rate is the user's. Callbacks may then take it over."""
        if by_callbacks and self.fixed_rate is None:
            cause = "the optimizer has its own schedule" if self.keras else "this method has none"
            raise SettingError(f"a callback sets the learning rate, but {cause}. Leave it out.")
        if lr:
            self.schedule(lr)
        self._is_steered |= by_callbacks

    def schedule(self, rate: float) -> None:
        """Sets the rate that the method wants, if that is still up to the method."""
        if not self.is_users and rate != self._rate:  # assigning a rate takes time
            self.keras.learning_rate = self._rate = rate

    @contextmanager
    def watching(self) -> Iterator[None]:
        """Notes whether a callback changes the rate meanwhile. If so, the schedule stops."""
        before = self.fixed_rate
        yield
        self._is_steered |= self.fixed_rate != before

    def state(self) -> Arrays:
        """The arrays for a checkpoint, beside the optimizer's own variables."""
        config = {_CONFIG: np.array(json.dumps(self._config))} if self._config else {}
        return config | ({_RATE: np.array(self.fixed_rate)} if self._is_steered else {})


def _config_of(optimizer: Any) -> dict[str, Any]:
    if isinstance(optimizer, str):
        try:
            optimizer = keras.optimizers.get(optimizer)
        except ValueError:
            raise SettingError(f"Keras has no optimizer named {quoted(optimizer)}.") from None
    if not isinstance(optimizer, keras.optimizers.Optimizer):
        raise SettingError(f"optimizer must be an optimizer of Keras 3, not {quoted(optimizer)}.")
    return json.loads(json.dumps(keras.saving.serialize_keras_object(optimizer)))


def _builder(config: dict[str, Any], given: Any) -> Callable[[], Any]:
    """Gives a function that rebuilds it. A user's class must be registered, or `given` again."""
    if objection := network_files.objection_to(config):
        raise RunError(f"the optimizer holds {objection}.")
    parts = [given, getattr(given, "_learning_rate", None)]
    own = {type(part).__name__: type(part) for part in parts}

    def build() -> Any:  # it passes a copy, since Keras changes what it is given
        return keras.saving.deserialize_keras_object(deepcopy(config), own, safe_mode=True)

    try:
        build()
    except (TypeError, ValueError) as error:
        raise SettingError(
            f"its optimizer cannot be rebuilt: {first_line(error)}. Give it again, as optimizer=."
        ) from None
    return build
