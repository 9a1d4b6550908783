"""A user's Keras callbacks. To them, each report of a run is the end of an epoch."""

from collections.abc import Sequence
from typing import Any

import keras

from tictac.errors import RunError, SettingError, quoted, summary


class Callbacks:
    """Tells callbacks of the reports that a run adds to those that it began with."""

    def __init__(self, given: Sequence[Any] | None, reports: list[dict[str, Any]]) -> None:
        self._callbacks = list(given) if isinstance(given, list | tuple) else [given] * bool(given)
        for each in self._callbacks:
            if not isinstance(each, keras.callbacks.Callback):
                raise SettingError(
                    f"callbacks takes a list of keras.callbacks.Callback, not {quoted(each)}. "
                    "Wrap a function in keras.callbacks.LambdaCallback(on_epoch_end=...)."
                )
        self._reports, self._told = reports, len(reports)
        self._network: Any = None
        self.want_to_stop = False

    def begin(self, network: keras.Model, optimizer: Any) -> None:
        """Gives them their `model`, and calls `on_train_begin`."""
        self._network, self._optimizer = network, optimizer
        self._call("set_params", {"verbose": 0, "epochs": None, "steps": None})
        self._call("set_model", network)
        self._call("on_train_begin", {})

    def catch_up(self) -> None:
        """Calls `on_epoch_begin` and `on_epoch_end` for each new report, with its numbers."""
        while self._network is not None and self._told < len(self._reports):
            epoch, self._told = self._told, self._told + 1
            self._call("on_epoch_begin", epoch, {})
            self._call("on_epoch_end", epoch, self._logs(epoch))

    def end(self) -> None:
        """Calls `on_train_end`."""
        self._call("on_train_end", self._logs(-1))

    def _logs(self, epoch: int) -> dict[str, Any]:
        """A measure with no value yet is NaN, since a logger takes its columns from the first."""
        report = self._reports[epoch]
        return {key: float("nan") if value is None else value for key, value in report.items()}

    def _call(self, hook: str, *arguments: Any) -> None:
        """Only meanwhile does the network have an optimizer, which an export must not hold."""
        for callback in self._callbacks:
            attributes = vars(self._network)
            attributes.update(optimizer=self._optimizer, stop_training=False)
            try:
                getattr(callback, hook)(*arguments)
            except Exception as error:
                raise RunError(
                    f"the callback {type(callback).__name__} raised {summary(error)}. "
                    "The same call goes on from the checkpoint."
                ) from error
            finally:
                del attributes["optimizer"]
                self.want_to_stop |= bool(attributes.pop("stop_training"))
