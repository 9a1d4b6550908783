"""`tictac.sweep`: gives a grid's runs to a process on each core, and keeps track of them."""

import json
import logging
import os
import shutil
from collections.abc import Iterator
from concurrent.futures import as_completed
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from tictac import checks
from tictac.core import registry
from tictac.core.check import QUICK_GAMES, check_game
from tictac.core.game import Game
from tictac.errors import RunError, TictacError, first_line
from tictac.learners.methods import METHODS
from tictac.learners.sweeps.grid import Grid, Trial, lay_out
from tictac.learners.sweeps.results import Sweep
from tictac.learners.train import train
from tictac.machine import MAX_JOBS, ONE_CORE, core_count
from tictac.pool import Pool
from tictac.progress import progress_bar
from tictac.runs.checkpoint import read_checkpoint
from tictac.runs.folder import wait_until_free
from tictac.runs.options import options_of
from tictac.runs.run import open_run
from tictac.store.atomic import PARTIAL, replace_text
from tictac.store.formats import FORMAT, read_versioned

_LEDGER, _LOCK = "sweep.json", ".lock"
_log = logging.getLogger(__name__)


def sweep(
    method: str,
    out: str | os.PathLike[str] | None = None,
    *,
    seeds: int = 5,
    jobs: int | None = None,
    game: registry.GameLike | None = None,
    progress: bool = False,
    **options: Any,
) -> Sweep:
    """Trains each combination of the options that are lists, once for each of `seeds` seeds.

    The keywords are those of `train`. `jobs` runs train at once, each on one core; by default
    there is one for each core. The same call goes on with what `out` already holds, and tries any
    run that failed again. Ctrl-C ends it with the runs so far.

    >>> result = tictac.sweep("qlearn", "runs/grid", games=200, alpha=[0.1, 1], seeds=1)
    >>> [(row["alpha"], row["status"]) for row in result.rows]
    [(0.1, 'ok'), (1.0, 'ok')]
    """
    kind = METHODS[checks.choice("method", method, METHODS)]
    rules = registry.game(kind().game if game is None else game)
    grid = lay_out(kind, options, seeds, rules)
    jobs = checks.whole_number("jobs", core_count() if jobs is None else jobs, 1, MAX_JOBS)
    if not rules.is_built_in:
        check_game(rules, QUICK_GAMES)
    folder = checks.path("out", "runs/sweep" if out is None else out)
    shared = ({"workers": 0} if "workers" in options_of(kind) else {}) | grid.fixed
    try:
        with _claimed(folder):
            ledger = _Ledger(folder, method, rules, grid)
            trainer = f"{__name__}:Trainer", method, rules, folder, shared
            with closing(Pool(jobs, *trainer, env=ONE_CORE)) as pool:
                failures = _train_all(grid, ledger, pool, progress)
            result = Sweep.gather(folder, method, grid, ledger.finished, failures)
            result.write()
            return result
    except OSError as error:
        raise RunError(f"cannot write the sweep in {folder}: {first_line(error)}.") from error


def _train_all(grid: Grid, ledger: "_Ledger", pool: Pool, progress: bool) -> dict[str, str]:
    """Trains what has not finished, until Ctrl-C. Returns why each run that failed did."""
    waiting = [trial for trial in grid.trials if trial.folder not in ledger.finished]
    running = {pool.threads.submit(pool.call, "train", trial): trial for trial in waiting}
    done, total, failures = len(grid.trials) - len(waiting), len(grid.trials), {}

    def details() -> str:
        return f"{done} of {total} runs"

    with progress_bar("sweep", progress) as bar, suppress(KeyboardInterrupt):
        bar(done / total, details)
        for future in as_completed(running):
            trial, done = running[future], done + 1
            try:
                future.result()
                ledger.add(trial)
            except TictacError as error:
                failures[trial.folder] = str(error)
                _log.warning("The run %s failed: %s", trial.folder, error)
            bar(done / total, details)
    return failures


@contextmanager
def _claimed(folder: Path) -> Iterator[None]:
    """Holds a folder that is new, empty or a sweep's."""
    folder.mkdir(parents=True, exist_ok=True)
    names = {path.name for path in folder.iterdir()} - {_LOCK, f".{_LEDGER}{PARTIAL}", ".DS_Store"}
    if names and _LEDGER not in names:
        raise RunError(f"{folder} holds something other than a sweep. Choose another folder.")
    try:
        with FileLock(folder / _LOCK, timeout=0):
            yield
    except Timeout:
        raise RunError(f"another process is sweeping in {folder}.") from None


class _Ledger:
    """What a folder's sweep is, and which runs have finished. It may gain values and seeds."""

    def __init__(self, folder: Path, method: str, game: Game, grid: Grid) -> None:
        self._path, self.finished = folder / _LEDGER, set[str]()
        self._terms = {"method": method, "game": game.name, "rules": game.fingerprint}
        self._terms |= {"options": grid.fixed, "grid": sorted(grid.axes)}  # type: ignore[dict-item]
        if self._path.exists():
            saved = read_versioned(self._path, RunError)
            for key in (key for key, value in self._terms.items() if saved.get(key) != value):
                raise RunError(
                    f"{folder} holds another sweep, whose {key} was {saved.get(key)}. "
                    "Choose another folder."
                )
            self.finished = {name for name in saved.get("finished", ()) if (folder / name).is_dir()}
        self._write()

    def add(self, trial: Trial) -> None:
        self.finished.add(trial.folder)
        self._write()

    def _write(self) -> None:
        contents = {"format": FORMAT, **self._terms, "finished": sorted(self.finished)}
        replace_text(self._path, json.dumps(contents, indent=1) + "\n")


class Trainer:
    """Trains one run after another, in a process that loads TensorFlow once for them all."""

    def __init__(self, method: str, game: Game, folder: Path, options: dict[str, Any]) -> None:
        self._method, self._game, self._folder, self._options = method, game, folder, options

    def train(self, trial: Trial) -> None:
        """A run that was cut off gets the rest of its budget. One with no rest starts anew."""
        folder = self._folder / trial.folder
        wait_until_free(folder)  # a trainer outlives a killed sweep by a moment
        rest = _rest_of_budget(folder)
        if rest is None:
            shutil.rmtree(folder, ignore_errors=True)
        options: dict[str, Any] = self._options | trial.setting | (rest or {})
        train(self._method, folder, game=self._game, seed=trial.seed, **options)

    def close(self) -> None:
        """It holds nothing."""


def _rest_of_budget(folder: Path) -> dict[str, float] | None:
    """In `minutes` and `games`. A run counts its own `steps`."""
    try:
        config, checkpoint = open_run(folder).config, read_checkpoint(folder)
    except RunError:
        return None
    if checkpoint is None or checkpoint.notes["progress"] >= 1:
        return None
    counters = checkpoint.notes["counters"]
    done = {"minutes": counters["seconds"] / 60, "games": counters["games"]}
    return {name: max(config[name] - done[name], 0.001) for name in done if config.get(name)}
