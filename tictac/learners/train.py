"""`tictac.train`: claims a run folder, settles the settings, and hands over to the method."""

import logging
import os
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from typing import Any

from tictac import checks
from tictac.core import registry
from tictac.core.check import QUICK_GAMES, check_game
from tictac.core.game import Game
from tictac.errors import RunError, SettingError, TictacError, first_line
from tictac.learners.methods import METHODS
from tictac.runs import folder as run_folder
from tictac.runs.checkpoint import Checkpoint, read_checkpoint
from tictac.runs.options import check_options, new_settings, resumed_settings
from tictac.runs.run import CONFIG, MODEL, Run, open_run
from tictac.runs.settings import CUSTOM, Settings
from tictac.store.formats import read_versioned
from tictac.store.models import find_model, versions

_log = logging.getLogger(__name__)


def train(
    method: str,
    out: str | os.PathLike[str] | None = None,
    *,
    game: registry.GameLike | None = None,
    network: Any = None,
    progress: bool = False,
    **options: Any,
) -> Run:
    """Trains, evaluates, plots and exports; or goes on with the run that `out` already holds.

    `method` is `td`, `dqn`, `transformer`, `qlearn` or `cmaes`, and the keywords are the options
    of `tictac train METHOD`. `td` and `transformer` also take a Keras `network` of your own, and
    train a copy of it; `output` says what it returns. Ctrl-C and SIGTERM end the run early, saved
    and exported.

    >>> tictac.train("qlearn", out="runs/table", games=20_000).metrics[-1]["unbeatable"]
    True
    """
    kind = METHODS[checks.choice("method", method, METHODS)]
    rules = None if game is None else registry.game(game)
    given = check_options(kind, options | {"game": rules and rules.name})
    if network is not None and not kind.takes_network:
        raise SettingError(f"{method} takes no network of your own; td and transformer do.")
    if network is not None and "net" in given:
        raise SettingError("give either net or network, not both.")
    folder = checks.path("out", f"runs/{method}" if out is None else out)
    try:
        with run_folder.claimed(folder):
            settings, rules = _settle(folder, kind, given, rules, network is not None)
            checkpoint = _checkpoint(folder, settings)
            # Only now, so that a mistake is reported without the wait for TensorFlow.
            from tictac.runs.session import Session

            with _stop_on_signals() as stop:
                session = Session(folder, settings, rules, checkpoint, network, stop, progress)
                import_module(kind.trainer).train(settings, session)
    except MemoryError:
        raise RunError("there is too little memory for these settings. Lower batch.") from None
    except OSError as error:
        raise RunError(f"cannot write the run in {folder}: {first_line(error)}.") from error
    return open_run(folder)


def _settle(
    folder: Path, kind: type[Settings], given: dict[str, Any], game: Game | None, is_own: bool
) -> tuple[Settings, Game]:
    """The settings and the game of a new run, or of the one that `folder` holds."""
    if not (folder / CONFIG).exists():
        game = game or registry.game(kind().game)
        if not game.is_built_in:
            check_game(game, QUICK_GAMES)
        return new_settings(kind, given | ({"net": CUSTOM} if is_own else {}), game), game
    config = read_versioned(folder / CONFIG, RunError)
    try:
        settings = resumed_settings(kind, given, config)
        return settings, registry.known_game(
            settings.game, config.get("fingerprint", ""), game, "it"
        )
    except TictacError as error:
        raise type(error)(f"cannot go on with {folder}: {error}") from None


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
        find_model(settings.init).check_network()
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
