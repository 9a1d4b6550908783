"""`tictac.sweep`: gives a grid's runs to a process on each core, and keeps track of them."""

import logging
import os
from collections.abc import Callable, Mapping
from concurrent.futures import as_completed
from contextlib import closing, suppress
from functools import partial
from operator import methodcaller
from pathlib import Path
from typing import Any

from tictac.core import registry
from tictac.core.check import check_quickly
from tictac.core.game import Game
from tictac.learners.methods import METHODS
from tictac.learners.sweeps.finishing import finish_run
from tictac.learners.sweeps.grid import Grid, Trial, lay_out, trials_in
from tictac.learners.sweeps.ledger import SweepLedger
from tictac.learners.sweeps.results import Sweep
from tictac.runs import sources
from tictac.runs.folder import claimed
from tictac.runs.options import options_of
from tictac.runs.run import CONFIG, open_run
from tictac.runs.settings import Settings
from tictac.support import checks
from tictac.support.errors import RunError, TictacError
from tictac.support.machine import MAX_JOBS, ONE_CORE, core_count
from tictac.support.pool import Pool
from tictac.support.progress import Report, progress_bar
from tictac.support.workers import Worker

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
    run that failed again. Ctrl-C ends it with the runs so far. The result has the runs that this
    call asks for, and `results.csv` also has any others that the folder holds.

    >>> result = tictac.sweep("qlearn", "runs/grid", games=200, alpha=[0.1, 1], seeds=1)
    >>> [(row["alpha"], row["status"]) for row in result.rows]
    [(0.1, 'ok'), (1.0, 'ok')]
    """
    kind = METHODS[checks.choice("method", method, METHODS)]
    rules = registry.game(kind().game if game is None else game)
    grid = lay_out(kind, options, seeds, rules)
    jobs = checks.whole_number("jobs", core_count() if jobs is None else jobs, 1, MAX_JOBS)
    if not rules.is_built_in:
        check_quickly(rules)
    folder = checks.path("out", "runs/sweep" if out is None else out)
    with claimed(folder, "sweep", SweepLedger.file):
        ledger = SweepLedger(folder, method, rules, grid)
        earlier = trials_in(folder, kind, ledger.grid.axes)
        grid = ledger.grid.ordered_like(earlier[0]) if earlier else ledger.grid
        _check_sources(folder, kind, grid)
        shared = ({"workers": 0} if "workers" in options_of(kind) else {}) | grid.fixed
        hire = partial(Worker, f"{__name__}:Trainer", method, rules, folder, shared, env=ONE_CORE)
        waiting = (trial for trial in grid.trials if trial.folder not in ledger.finished)
        calls = {trial.folder: ("train", trial) for trial in waiting}
        with closing(Pool(jobs, hire)) as pool, progress_bar("sweep", progress) as bar:
            failures = run_all(calls, pool, lambda run, _: ledger.add(run), bar, len(grid.trials))
        _check_sources(folder, kind, grid)  # they may have changed between two runs
        by_folder = {trial.folder: trial for trial in (*grid.trials, *earlier)}
        whole = grid._replace(trials=list(by_folder.values()))
        ledger.replace(Sweep.gather(folder, method, whole, ledger.finished, failures).files())
        return Sweep.gather(folder, method, grid, ledger.finished, failures)


def run_all(
    calls: Mapping[str, tuple[Any, ...]],
    pool: Pool,
    finished: Callable[[str, Any], object],
    bar: Report,
    total: int,
    noun: str = "runs",
) -> dict[str, str]:
    """Has the workers make some named calls, until Ctrl-C. Returns why each that failed did.

    `finished` gets each name with its answer. The bar shows the calls as the last of a `total`.
    """
    running = {pool.submit(methodcaller("call", *call)): name for name, call in calls.items()}
    done, failures = total - len(calls), {}

    def details() -> str:
        return f"{done} of {total} {noun}"

    with suppress(KeyboardInterrupt):
        bar(done / total, details)
        for future in as_completed(running):
            name, done = running[future], done + 1
            try:
                finished(name, future.result())
            except TictacError as error:
                failures[name] = str(error)
                _log.warning("The run %s failed: %s", name, error)
            bar(done / total, details)
    return failures


def _check_sources(folder: Path, kind: type[Settings], grid: Grid) -> None:
    """Refuses to show the results of files that have changed since as those of today's."""
    for trial in grid.trials:
        run, options = folder / trial.folder, grid.fixed | trial.setting
        if options.keys() & {"data", "init"} and (run / CONFIG).exists():
            for name in sources.changed(run, kind, open_run(run).config, options):
                raise RunError(
                    f"{options[name]} has changed since the run {run} learned from it. "
                    "Choose another folder, to train with it as it is now."
                )


class Trainer:
    """Trains one run after another, in a process that loads TensorFlow once for them all."""

    def __init__(self, method: str, game: Game, folder: Path, options: dict[str, Any]) -> None:
        self._method, self._game, self._folder, self._options = method, game, folder, options

    def train(self, trial: Trial) -> None:
        """Finishes one run."""
        options = self._options | trial.setting | {"seed": trial.seed}
        finish_run(self._method, self._folder / trial.folder, self._game, options)

    def close(self) -> None:
        """A worker must have this, but a trainer has nothing to release."""
