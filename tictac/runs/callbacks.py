"""A user's Keras callbacks. To them, each report of a run is the end of an epoch."""

import math
from collections.abc import Sequence
from functools import partial
from typing import Any

import keras
import numpy as np

from tictac.support.errors import RunError, SettingError, did_you_mean, quoted, summary

_BATCH_HOOKS = ("on_batch_begin", "on_batch_end", "on_train_batch_begin", "on_train_batch_end")
_RATE_SETTERS = (keras.callbacks.LearningRateScheduler, keras.callbacks.ReduceLROnPlateau)


class Callbacks:
    """Passes each new report of a run to the callbacks. Those of earlier calls are not passed."""

    def __init__(
        self, given: Sequence[Any] | None, reports: list[dict[str, Any]], trains_network: bool
    ) -> None:
        """`trains_network` is False for a method whose Keras network is only a copy to look at."""
        given = given.callbacks if isinstance(given, keras.callbacks.CallbackList) else given
        self._callbacks = list(given) if isinstance(given, list | tuple) else [given] * bool(given)
        for each in self._callbacks:
            _check(each)
        self._reports, self._told, self._trains_network = reports, len(reports), trains_network
        self._network: Any = None
        self.want_to_stop = False
        self.set_the_rate = any(isinstance(each, _RATE_SETTERS) for each in self._callbacks)
        self.chose_weights = False
        """Whether they have put the weights to export in the network, at the end of the run."""

    def begin(self, network: keras.Model, optimizer: Any) -> None:
        """Gives them their `model`, and calls `on_train_begin`."""
        self._network, self._optimizer = network, optimizer
        self._call("set_params", {"verbose": 0, "epochs": None, "steps": None})
        self._call("set_model", network)
        self._call("on_train_begin", {})

    def catch_up(self, snapshot: Sequence[np.ndarray] | None = None) -> None:
        """Calls `on_epoch_begin` and `on_epoch_end` for each new report, with its numbers.

        If the report measured an earlier `snapshot`, their model has its weights meanwhile.
        """
        while self._callbacks and self._network is not None and self._told < len(self._reports):
            epoch, self._told = self._told, self._told + 1
            latest = self._network.get_weights()
            self._network.set_weights(shown := snapshot or latest)
            try:
                self._call("on_epoch_begin", epoch, {})
                self._call("on_epoch_end", epoch, self._logs(epoch))
            finally:
                if self._has_weights(shown):
                    self._network.set_weights(latest)

    def end(self) -> None:
        """Calls `on_train_end`."""
        latest = self._network.get_weights()
        self._call("on_train_end", self._logs(-1))
        restores = any(getattr(each, "restore_best_weights", False) for each in self._callbacks)
        self.chose_weights = restores or not self._has_weights(latest)

    def _logs(self, epoch: int) -> dict[str, Any]:
        """A report as Keras's `logs`. They have every key, since a logger's columns are fixed.

        A measure that has no value yet is NaN. The loss is then infinite, so that any real loss is
        better.
        """
        return {
            key: (math.inf if key == "loss" else math.nan) if value is None else value
            for key, value in self._reports[epoch].items()
        }

    def _has_weights(self, weights: Sequence[np.ndarray]) -> bool:
        return all(
            map(partial(np.array_equal, equal_nan=True), self._network.get_weights(), weights)
        )

    def _call(self, hook: str, *arguments: Any) -> None:
        """Calls a hook of each callback. The network has an optimizer only during the call.

        Callbacks expect to find one there, but an exported network must not hold it.
        """
        for callback in self._callbacks:
            name, weights = type(callback).__name__, self._network.get_weights()
            if hook == "on_epoch_end":
                _prepare_monitor(callback, arguments[-1])
            attributes = vars(self._network)
            attributes.update(optimizer=self._optimizer, stop_training=False)
            try:
                getattr(callback, hook)(*arguments)
            except Exception as error:
                raise RunError(
                    f"the callback {name} raised {summary(error)}. "
                    "The same call goes on from the checkpoint."
                ) from error
            finally:
                del attributes["optimizer"]
                self.want_to_stop |= bool(attributes.pop("stop_training"))
            if not (self._trains_network or hook == "on_train_end" or self._has_weights(weights)):
                raise RunError(
                    f"the callback {name} changed the weights in {hook}, but this method trains "
                    "its own copy of them. Change them in on_train_end, or start from init."
                )


def _check(callback: Any) -> None:
    """Refuses a callback that would silently do nothing here, or do harm."""
    name = type(callback).__name__
    if not isinstance(callback, keras.callbacks.Callback):
        raise SettingError(
            f"callbacks takes a list of keras.callbacks.Callback, not {quoted(callback)}. "
            "Wrap a function in keras.callbacks.LambdaCallback(on_epoch_end=...)."
        )
    if isinstance(callback, keras.callbacks.BackupAndRestore):
        raise SettingError(f"leave {name} out: a run goes on from its own checkpoint.")
    if isinstance(callback, keras.callbacks.SwapEMAWeights):
        raise SettingError(f"leave {name} out: a run has no validation step to swap weights for.")
    for use in _uses_of_batches(callback):
        raise SettingError(
            f"{name} works by batches, through its {use}, but a run calls callbacks only at its "
            "reports. Make it work by epochs, since each report is the end of one."
        )


def _uses_of_batches(callback: keras.callbacks.Callback) -> list[str]:
    """The options and hooks by which a callback works on batches.

    Keras's own callbacks have batch hooks too, but those do nothing unless an option asks.
    """
    options = [
        key for key in ("save_freq", "update_freq") if getattr(callback, key, "epoch") != "epoch"
    ]
    options += ["profile_batch"] if getattr(callback, "_should_trace", False) else []
    homes = {hook: str(getattr(getattr(callback, hook), "__module__", "")) for hook in _BATCH_HOOKS}
    return options + [hook for hook, home in homes.items() if not home.startswith("keras.")]


def _prepare_monitor(callback: keras.callbacks.Callback, logs: dict[str, Any]) -> None:
    """Makes a measure that has no value yet the worst possible, since nothing improves on NaN."""
    key = getattr(callback, "monitor", None)
    if not isinstance(key, str) or not getattr(callback, "save_best_only", True):
        return
    if key not in logs:
        raise RunError(
            f"{type(callback).__name__} monitors {quoted(key)}, which this run does not report."
            f"{did_you_mean(key, logs)} It reports {', '.join(logs)}."
        )
    if isinstance(logs[key], float) and not math.isfinite(logs[key]):
        logs[key] = -math.inf if getattr(callback, "mode", None) == "max" else math.inf
