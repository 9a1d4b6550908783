"""One call of training: the clock, reports, checkpoints and exports that every method shares."""

import math
import threading
import time
from collections.abc import Callable, Iterator
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, NamedTuple

import keras
import numpy as np

import tictac
from tictac.core.game import Game
from tictac.exports.saved_model.publish import publish
from tictac.runs import user_network
from tictac.runs.callbacks import Callbacks
from tictac.runs.checkpoint import Arrays, Checkpoint, pack, unpack, write_checkpoint
from tictac.runs.folder import write_config
from tictac.runs.optimizer import RunOptimizer
from tictac.runs.options import command_lines
from tictac.runs.parent import copy_weights
from tictac.runs.reports import Reports
from tictac.runs.run import MODEL
from tictac.runs.schedule import Budget, Counters
from tictac.runs.settings import CUSTOM, Settings
from tictac.store.models import Model, find_model, network_file
from tictac.support.errors import RunError, SettingError
from tictac.support.machine import core_count
from tictac.support.progress import progress_bar

CHECKPOINT_SECONDS = 20
_CURVES_SECONDS = 60
_REPORT_GROWTH = 1.15  # reports grow further apart, since most happens early
_LINEAGE = ("command", "tictac", "cost", "parent")  # what a card repeats of the `init` model


class Given(NamedTuple):
    """The Keras objects that a user may bring to a run."""

    network: Any
    optimizer: Any
    callbacks: Any


class Session:
    """A method builds its network, calls `adopt`, and does its work inside `loop`."""

    def __init__(
        self,
        folder: Path,
        settings: Settings,
        game: Game,
        checkpoint: Checkpoint | None,
        given: Given,
        stop: threading.Event,
        show_progress: bool,
        called: float,
    ) -> None:
        """`called` is when the command began, by `time.monotonic`."""
        self.folder, self.game, self.stop = folder, game, stop
        notes, self.saved = checkpoint or ({}, {})
        """`saved` is what the method's `state` returned, if this run goes on from a checkpoint."""
        try:
            output = getattr(settings, "output", None)
            self._own = user_network.settle(given.network, self.game, output, self.saved)
            self.optimizer = RunOptimizer(given.optimizer, self.saved)
        except SettingError as error:
            if not checkpoint:
                raise
            raise SettingError(f"cannot go on with {folder}: {error}") from None
        if self._own:
            settings = replace(settings, net=CUSTOM)  # type: ignore[call-arg]
        elif getattr(settings, "net", None) == CUSTOM:
            raise RunError(
                f"cannot go on with {folder}: it has no checkpoint. Give your network again."
            )
        self._settings, self._show_progress, self._called = settings, show_progress, called
        self.user_network = self._own.copy if self._own else None
        self.parent: Model | None = None
        """The model that `init` names, in a run's first call."""
        self.rng = np.random.default_rng(settings.seed)
        self.counters = Counters(**notes.get("counters", {}))
        self.budget = Budget.plan(settings, self.counters, notes.get("progress", 0.0))
        self._commands = command_lines(replace(settings, game=game.text), notes.get("commands", []))
        self._lineage: dict[str, Any] | None = notes.get("parent")
        title = f"{settings.method} on {settings.game} ({settings.recipe})"
        self._reports = Reports(folder, title, notes.get("reports", []))
        self._callbacks = Callbacks(given.callbacks, self._reports.history, settings.takes_network)
        self._losses: list[float] = []
        self._began: float | None = None
        self._rng_state = notes.get("rng", {})

    def adopt(self, network: keras.Model) -> keras.Model:
        """Gives the run's network its weights: from the checkpoint, or else from `init`."""
        self._network = network
        if self.saved:
            unpack("network", network.weights, self.saved)
            self.rng.bit_generator.state = self._rng_state  # building the network has advanced it
        elif source := self._settings.init:
            copy_weights(source, network, self.game)
            self.parent = None if network_file(source) else find_model(source)
            card = self.parent.card if self.parent else {"command": None}
            self._lineage = {key: card[key] for key in _LINEAGE if key in card}
        return network

    def loop(
        self,
        state: Callable[[], Arrays],
        measure: Callable[[], dict[str, Any]] | None = None,
        finish: Callable[[], object] | None = None,
    ) -> Iterator[float]:
        """Yields the run's progress, from 0 to 1, until the budget is spent or a signal comes.

        Each turn should take a second at most. Between turns the network and `state()` go into
        checkpoints, and `measure()` into reports. A method without one calls `report` by itself,
        and its `finish` makes the last report and calls `end`.
        """
        self.optimizer.begin(getattr(self._settings, "lr", None), self._callbacks.set_the_rate)
        write_config(self.folder, self._settings, self.game, self.budget.totals())
        self._reports.open()
        self._state, self.saved = state, {}
        self.budget = self.budget.after_start_up(time.monotonic() - self._called)
        self._began = time.monotonic() - self.budget.start.seconds
        next_report = next_checkpoint = 0.0
        next_curves = self.counters.seconds + CHECKPOINT_SECONDS
        self._tell(self._callbacks.begin, self._network, self.optimizer.keras)
        self._tell(self._callbacks.catch_up)
        with progress_bar(self._reports.title, self._show_progress) as bar:
            while self._spent() < 1 and not self.stop.is_set():
                if measure and self.counters.step >= next_report:
                    next_report = self.counters.step * _REPORT_GROWTH + 1
                    self.report(measure())
                    if self.stop.is_set():
                        break
                if self.counters.seconds >= next_checkpoint:
                    next_checkpoint = self.counters.seconds + CHECKPOINT_SECONDS
                    self.checkpoint()
                if self.counters.seconds >= next_curves:
                    next_curves = self.counters.seconds + _CURVES_SECONDS
                    self.draw_curves()
                bar(self.budget.spent(self.counters), self._headline)
                yield self.budget.progress(self.counters)
            if measure and not self._is_reported():
                self.report(measure())
            self.checkpoint()
            (finish or self.end)()
            bar(self.budget.spent(self.counters), self._headline)

    def count(self, steps: int = 0, games: int = 0, loss: float | None = None) -> None:
        """Notes work that was done. A loss that is not a number ends the run."""
        self.counters.step += steps
        self.counters.games += games
        if loss is not None:
            if not math.isfinite(loss):
                raise self._diverged(f"the loss became {loss}")
            self._losses.append(loss)

    def left(self, counter: str, at_most: int) -> int:
        """How much more of `step` or `games` this call may do, up to `at_most`."""
        return self.budget.left(self.counters, counter, at_most)

    def must_stop(self) -> bool:
        """Whether a signal has come, or the time is up."""
        return self.stop.is_set() or self.seconds_left() <= 0

    def seconds_left(self) -> float:
        """The seconds that are left of this call's budget; infinite if it has no time limit."""
        return self.budget.limits.get("seconds", math.inf) - self.tick()

    def tick(self) -> float:
        """Brings the training time up to date, and returns it."""
        if self._began is not None:
            self.counters.seconds = time.monotonic() - self._began
        return self.counters.seconds

    def report(self, measures: dict[str, Any], snapshot: list[np.ndarray] | None = None) -> None:
        """Adds a line to the metrics, with the mean loss since the last one.

        A measure of None, for which nothing has happened since, keeps its last value.
        `snapshot` is the weights that were measured, if the network has learned more since.
        """
        loss, self._losses = np.mean(self._losses) if self._losses else None, []
        report = {**asdict(self.counters), "loss": loss, **measures}
        last = self._reports.history[-1] if self._reports.history else {}
        self._reports.add({k: last.get(k) if v is None else v for k, v in report.items()})
        self._tell(self._callbacks.catch_up, snapshot)

    def end(self) -> bool:
        """Tells the callbacks that the last report has been made.

        Returns whether they have chosen the weights to export, which the network then has.
        """
        self._tell(self._callbacks.end)
        return self._callbacks.chose_weights

    def draw_curves(self) -> None:
        """Plots the reports so far. The loop and `export` do this by themselves."""
        self._reports.draw()

    def checkpoint(self) -> None:
        """Saves all that is needed to go on."""
        self._check_weights(self._network)
        notes = {
            "counters": asdict(self.counters),
            "progress": self.budget.progress(self.counters),
            "rng": self.rng.bit_generator.state,
            "commands": self._commands,
            "parent": self._lineage,
            "reports": self._reports.history,
        }
        arrays = self._state() | pack("network", self._network.weights)
        arrays |= self.optimizer.state()
        arrays |= self._own.state if self._own else {}
        write_checkpoint(self.folder, Checkpoint(notes, arrays))

    def cost(self) -> dict[str, float]:
        """What the run has taken so far, as a card gives it."""
        return asdict(self.counters) | {"seconds": round(self.counters.seconds, 1)}

    def export(self, network: keras.Model, strength: dict[str, Any], **facts: Any) -> None:
        """Publishes a network as the run's next version. `facts` go on its card."""
        self._check_weights(network)
        self.draw_curves()
        is_users = self.optimizer.is_users or self._callbacks.chose_weights
        is_by_command = self.user_network is None and not is_users
        card = {
            "method": self._settings.method,
            "recipe": self._settings.recipe,
            "architecture": network.name if self.user_network is None else CUSTOM,
            "command": " && ".join(self._commands) if is_by_command else None,
            "tictac": tictac.__version__,
            "cost": self.cost() | {"cores": core_count()} | facts.pop("cost", {}),
            "strength": strength,
        }
        if self._lineage:
            card["parent"] = self._lineage
        publish(self.folder / MODEL, self.game, network, card | facts)

    def _tell(self, news: Callable[..., None], *arguments: Any) -> None:
        """Lets the callbacks steer. If one fails, the run is saved as it stands."""
        try:
            with self.optimizer.watching():
                news(*arguments)
        except RunError:
            self.checkpoint()
            raise
        if self._callbacks.want_to_stop:
            self.stop.set()

    def _is_reported(self) -> bool:
        return any(report["step"] == self.counters.step for report in self._reports.history[-1:])

    def _spent(self) -> float:
        self.tick()
        return self.budget.spent(self.counters)

    def _headline(self) -> str:
        now, losses = asdict(self.counters), self._losses[-100:]
        return self._reports.headline(now | ({"loss": np.mean(losses)} if losses else {}))

    def _check_weights(self, network: keras.Model) -> None:
        if not all(np.isfinite(weights).all() for weights in network.get_weights()):
            raise self._diverged("some weights became NaN or infinite")

    def _diverged(self, symptom: str) -> RunError:
        return RunError(
            f"{symptom} at step {self.counters.step:,}, so nothing more was saved or exported. "
            "Start a new run with a lower lr."
        )
