"""`tictac.balance`: trains and plays each variant's players in a pool, and writes the report."""

import itertools
import math
import os
from collections.abc import Mapping
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any

from tictac.core import registry
from tictac.core.game import Game
from tictac.core.survey import survey
from tictac.learners.sweeps.ledger import Ledger
from tictac.learners.sweeps.sweep import run_all
from tictac.learners.td.settings import TD
from tictac.playtests.measures import Measures
from tictac.playtests.report import REPORT, RESULTS, Balance
from tictac.playtests.sessions import Notes, Playtester, Terms
from tictac.playtests.variants import Variant, lay_out
from tictac.runs.folder import claimed
from tictac.runs.options import check_options, new_settings
from tictac.search.forest import MOST_ROLLS
from tictac.support import checks
from tictac.support.errors import RunError, SettingError, quoted
from tictac.support.machine import MAX_JOBS, ONE_CORE, core_count
from tictac.support.pool import Pool
from tictac.support.progress import progress_bar
from tictac.support.workers import Worker

_PLAY_SHARE = 2 / 3  # of the time of the training
_FEWEST_NODES, _KERNEL_NODES = 100, 2000
_MINUTES, _KERNEL_MINUTES = 1.5, 3.0
_KERNEL_TRAINING = {"batch": 512, "nodes": 60, "reuse": 1.0}
"""Options for a game with a kernel. With td's defaults, a short run gets too few steps."""


def balance(
    game: registry.GameLike,
    out: str | os.PathLike[str] | None = None,
    *,
    vary: Mapping[str, Any] | None = None,
    minutes: float | None = None,
    games: int | None = None,
    nodes: int | None = None,
    seeds: int = 4,
    seed: int = 0,
    jobs: int | None = None,
    training: Mapping[str, Any] | None = None,
    progress: bool = False,
) -> Balance:
    """Playtests a game, or each combination of the values that `vary` has for its parameters.

    A variant gets `seeds` players, which share its `minutes` of training on one core. They play
    `games` games against themselves, searching `nodes` for a move; by default as many games as fit
    into two thirds of that time. `training` has further options of `train td`, where `games`
    takes the place of the minutes. The same call goes on with what `out` already holds.

    >>> result = tictac.balance("ttt", "runs/ttt", minutes=0.01, games=10, seeds=2, jobs=1)
    >>> result.rows[0]["findings"][0]
    'With perfect play the game is a draw.'
    """
    minutes = None if minutes is None else checks.number("minutes", minutes, 0.001, 10**7)
    seeds = checks.whole_number("seeds", seeds, 2, 100)
    seed = checks.whole_number("seed", seed, 0, checks.MAX_SEED - seeds)
    games = None if games is None else checks.whole_number("games", games, 2, 10**6)
    nodes = None if nodes is None else checks.whole_number("nodes", nodes, 10, 10**6)
    jobs = checks.whole_number("jobs", core_count() if jobs is None else jobs, 1, MAX_JOBS)
    folder = checks.path("out", "runs/balance" if out is None else out)
    variants = lay_out(game, {} if vary is None else vary)
    has_kernel = all(variant.game.parts.kernel for variant in variants)
    minutes = minutes or (_KERNEL_MINUTES if has_kernel else _MINUTES)
    options = _options(training or {}, max(minutes / seeds, 0.001))
    options = _KERNEL_TRAINING | options if has_kernel else options
    for variant in variants:
        new_settings(TD, options, variant.game)

    nodes = nodes or max(_usual_nodes(variant.game) for variant in variants)
    players = [
        Terms(nodes, games and (games + at) // seeds, 60 * _PLAY_SHARE * minutes / seeds, seed + at)
        for at in range(seeds)
    ]
    players = [each for each in players if each.games != 0]
    with claimed(folder, _Ledger.noun, _Ledger.file):
        terms = {"method": TD.method, "minutes": minutes, "seeds": seeds, "training": options}
        ledger = _Ledger(folder, terms, variants)
        measures, failures = _playtest(folder, variants, options, players, jobs, progress)
        result = Balance.of(folder, measures, failures, players)
        ledger.replace(result.files())
        return result


def _playtest(
    folder: Path,
    variants: list[Variant],
    options: dict[str, Any],
    players: list[Terms],
    jobs: int,
    progress: bool,
) -> tuple[list[Measures], dict[str, str]]:
    """The measures of the variants that were played, and the reason why each other one failed."""
    calls: dict[str, tuple[Any, ...]] = {}
    files: dict[str, Path] = {}
    answers: dict[str, Any] = {}
    for variant, terms in itertools.product(variants, players):
        recipe, run = variant.game.recipe, variant.run(terms.seed)
        files[run] = folder / run / terms.file
        if files[run].exists():
            answers[run] = Notes.read(files[run])
        else:
            calls[run] = "playtest", recipe, folder / run, options | {"seed": terms.seed}, terms
    calls |= {variant.folder: ("solve", variant.game.recipe) for variant in variants}

    def keep(name: str, answer: Any) -> None:
        if name in files:
            answer.write(files[name])
        answers[name] = answer

    hire = partial(Worker, f"{Playtester.__module__}:Playtester", env=ONE_CORE)
    with closing(Pool(jobs, hire)) as pool, progress_bar("balance", progress) as bar:
        failures = run_all(calls, pool, keep, bar, len(files) + len(variants), "jobs")
    if calls.keys() - answers.keys() - failures.keys():
        raise KeyboardInterrupt

    measures, reasons = [], {}
    for variant in variants:
        runs = [variant.run(terms.seed) for terms in players]
        if failed := [failures[name] for name in (*runs, variant.folder) if name in failures]:
            reasons[variant.name] = failed[0]
        else:
            notes = [answers[run] for run in runs]
            measures.append(Measures(variant, notes, answers[variant.folder]))
    if not measures:
        raise RunError(f"no variant could be played: {next(iter(reasons.values()))}")
    return measures, reasons


def _options(training: Mapping[str, Any], minutes: float) -> dict[str, Any]:
    """The options of each player's run, except for its seed."""
    if not isinstance(training, Mapping):
        raise SettingError(f"training takes a dict of td's options, not {quoted(training)}.")
    options = check_options(TD, training)
    for name in options.keys() & {"game", "seed", "minutes", "init", "workers", "ray"}:
        raise SettingError(f"training takes no {name}: the playtest decides that for each player.")
    return options | {"workers": 0} | ({} if "games" in options else {"minutes": minutes})


def _usual_nodes(game: Game) -> int:
    """The default search. It sees past a roll, and a tenth of it still looks one move ahead."""
    if game.parts.kernel:
        return _KERNEL_NODES
    sample = survey(game)
    rolls = min(max(len(each.chances() or ()) for each in sample.positions), MOST_ROLLS)
    return max(_FEWEST_NODES, 50 * math.ceil(max(10, 1.5 * rolls) * sample.branching / 50))


class _Ledger(Ledger):
    """A playtest may be called again with other variants, games or nodes, but the same training."""

    noun, file, results = "playtest", "balance.json", (REPORT, RESULTS)

    def __init__(self, folder: Path, terms: dict[str, Any], variants: list[Variant]) -> None:
        super().__init__(folder, rules=dict)
        self._check_terms(terms)
        rules = dict(self.saved.get("rules", {}))
        for variant in variants:
            game = variant.game
            saved = rules.setdefault(variant.folder, own := f"{game.name} {game.fingerprint}")
            name, _, fingerprint = str(saved).rpartition(" ")
            if saved != own and not (name == game.name and game.fits(fingerprint)):
                raise RunError(
                    f"the players in {folder / variant.folder} learned other rules than "
                    f"{variant.name} has now. Choose another folder."
                )
        self._check_own_files()
        self.note(**terms, rules=rules)
