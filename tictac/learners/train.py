"""`tictac.train`: claims a run folder, settles the settings, and hands over to the method."""

import logging
import os
import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from typing import Any

from tictac.core import registry
from tictac.core.check import check_quickly
from tictac.core.game import Game
from tictac.engine.c_games import crash_advice
from tictac.engine.c_rules import CRules
from tictac.learners.methods import METHODS
from tictac.runs import folder as run_folder
from tictac.runs import sources
from tictac.runs.checkpoint import STATE, Checkpoint, read_checkpoint
from tictac.runs.options import check_options, new_settings, options_of, resumed_settings
from tictac.runs.run import CONFIG, MODEL, Run, open_run
from tictac.runs.settings import CUSTOM, Settings
from tictac.store.formats import read_versioned
from tictac.store.models import check_source, find_model, network_file, versions
from tictac.support import checks
from tictac.support.errors import RunError, SettingError, TictacError
from tictac.support.workers import WorkerDied

_log = logging.getLogger(__name__)


def train(
    method: str,
    out: str | os.PathLike[str] | None = None,
    *,
    game: registry.GameLike | None = None,
    network: Any = None,
    optimizer: Any = None,
    callbacks: Any = None,
    progress: bool = False,
    **options: Any,
) -> Run:
    """Trains, evaluates, plots and exports; or goes on with the run that `out` already holds.

    `method` is `td`, `dqn`, `transformer`, `qlearn` or `cmaes`, and the keywords are the options
    of `tictac train METHOD`. `td` and `transformer` also take a Keras `network` of your own, and
    train a copy of it; `output` says what it returns. They and `dqn` take a Keras `optimizer`,
    whose own learning rate then holds. Keras `callbacks` get each report as the end of an epoch.
    One that sets `model.stop_training` ends the run early, saved and exported, as Ctrl-C does.

    >>> tictac.train("qlearn", out="runs/table", games=20_000).metrics[-1]["unbeatable"]
    True
    """
    called, kind = time.monotonic(), METHODS[checks.choice("method", method, METHODS)]
    rules = None if game is None else registry.game(game)
    given = check_options(kind, options | {"game": rules and rules.name})
    _check_keras_objects(kind, given, network, optimizer)
    folder = checks.path("out", f"runs/{method}" if out is None else out)
    try:
        with run_folder.claimed(folder):
            settings, rules = _settle(folder, kind, given, rules, network is not None)
            checkpoint = _checkpoint(folder, settings)
            # Only now, so that a mistake is reported without the wait for TensorFlow.
            from tictac.networks.files import keras_model
            from tictac.runs.session import Given, Session

            network = keras_model(network) if network_file(network) else network
            own = Given(network, optimizer, callbacks)
            with _stop_on_signals() as stop:
                session = Session(folder, settings, rules, checkpoint, own, stop, progress, called)
                import_module(kind.trainer).train(settings, session)
    except WorkerDied as error:
        if not (rules and isinstance(rules.rules, CRules)):
            raise
        advice = f"{crash_advice(rules.rules.source)} The run goes on from its last checkpoint."
        raise WorkerDied(f"{error} {advice}") from None
    except MemoryError:
        raise RunError("there is too little memory for these settings. Lower batch.") from None
    return open_run(folder)


def _check_keras_objects(
    kind: type[Settings], given: dict[str, Any], network: Any, optimizer: Any
) -> None:
    if network is not None:
        if not kind.takes_network:
            raise SettingError(
                f"{kind.method} takes no network of your own; td and transformer do."
            )
        for name in given.keys() & {"net", "width", "depth", "dropout"}:
            raise SettingError(f"give either {name} or network, not both.")
    if optimizer is not None:
        if not kind.has_gradients:
            raise SettingError(f"{kind.method} has no gradients, so it takes no optimizer.")
        if "lr" in given:
            raise SettingError("give either lr or optimizer, which has its own learning rate.")


def _settle(
    folder: Path, kind: type[Settings], given: dict[str, Any], game: Game | None, is_own: bool
) -> tuple[Settings, Game]:
    """The settings and the game of a new run, or of the one that `folder` holds."""
    if not (folder / CONFIG).exists():
        game = game or registry.game(kind().game)
        if not game.is_built_in:
            check_quickly(game)
        net = CUSTOM if is_own else given.get("net") or _inherited_net(kind, given, game)
        return new_settings(kind, given | ({"net": net} if net else {}), game), game
    config = read_versioned(folder / CONFIG, RunError)
    try:
        identity = str(config.get("game")), str(config.get("fingerprint", ""))
        is_port = game and game.answers_to(*identity)
        settings = resumed_settings(
            kind, given | ({"game": identity[0]} if is_port else {}), config
        )
        if (folder / STATE).exists():
            _check_sources(folder, settings, config, given)
        game = registry.known_game(settings.game, identity[1], game, "it")
        return replace(settings, game=game.name), game
    except TictacError as error:
        raise type(error)(f"cannot go on with {folder}: {error}") from None


def _inherited_net(kind: type[Settings], given: dict[str, Any], game: Game) -> str | None:
    """The kind of the network that a run starts from. A port of a game may have another default."""
    init, option = given.get("init"), options_of(kind).get("net")
    if not init or not option or game.is_built_in or network_file(init):
        return None
    net = find_model(init).card["architecture"]
    return net if net in option.choices else None


def _check_sources(
    folder: Path, settings: Settings, config: dict[str, Any], given: dict[str, Any]
) -> None:
    """New data can be taught from here on, but a run cannot start again from a new model."""
    options = {"init": given.get("init"), "data": getattr(settings, "data", None)}
    changed = sources.changed(folder, type(settings), config, options)
    if "init" in changed:
        raise RunError(
            f"it started from {settings.init}, which is another network now. Choose another "
            "folder to start from that, or leave init out to go on."
        )
    if "data" in changed:
        _log.info("%s has changed, so its new rows are taught from here on.", options["data"])


def _checkpoint(folder: Path, settings: Settings) -> Checkpoint | None:
    """The checkpoint to go on from. With none, the model to start from is checked."""
    checkpoint = read_checkpoint(folder)
    if checkpoint is None and versions(folder / MODEL):
        raise RunError(
            f"cannot go on with {folder}: its checkpoint is gone. Start a new run from its "
            "model, with --init."
        )
    if (folder / CONFIG).exists():
        _log.info("%s holds a run: resuming from its checkpoint.", folder)
    if checkpoint is None and settings.init:
        check_source(settings.init)
    return checkpoint


@contextmanager
def _stop_on_signals() -> Iterator[threading.Event]:
    """Turns Ctrl-C and SIGTERM into an event. A second Ctrl-C interrupts at once."""
    stop = threading.Event()

    def handle(number: int, _frame: object) -> None:
        if stop.is_set() and number == signal.SIGINT:
            raise KeyboardInterrupt
        stop.set()

    may_handle = threading.current_thread() is threading.main_thread()
    numbers = (signal.SIGINT, signal.SIGTERM) if may_handle else ()
    previous = {number: signal.signal(number, handle) for number in numbers}
    try:
        yield stop
    finally:
        for number, handler in previous.items():
            signal.signal(number, signal.SIG_DFL if handler is None else handler)
