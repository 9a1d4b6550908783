"""From options with several values to the runs of a sweep, all checked before any starts."""

import itertools
import math
import os
import re
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote, unquote

import numpy as np

from tictac.core.game import Game
from tictac.runs.options import check_options, full_name, new_settings, options_of
from tictac.runs.run import CONFIG
from tictac.runs.settings import Option, Settings
from tictac.store.models import check_source
from tictac.support import checks
from tictac.support.errors import SettingError, quoted

MAX_RUNS = 1000


class Trial(NamedTuple):
    """One run of a sweep."""

    setting: dict[str, Any]
    """Its value of each option that varies."""
    seed: int

    @property
    def folder(self) -> str:
        """Its folder within the sweep's, with any unusual character of a value escaped."""
        pairs = (f"{name}-{quote(str(value), '')}" for name, value in self.setting.items())
        return f"{'_'.join(pairs) or 'default'}/seed-{self.seed}"


class Grid(NamedTuple):
    """All the runs. A seed's runs come together, so that early results cover every setting."""

    fixed: dict[str, Any]
    axes: dict[str, list[Any]]
    trials: list[Trial]

    def varying(self, names: Collection[str]) -> "Grid":
        """The same runs, with each fixed option of these `names` as an axis of one value."""
        moved = {name: value for name, value in self.fixed.items() if name in names}
        return Grid(
            {name: value for name, value in self.fixed.items() if name not in moved},
            self.axes | {name: [value] for name, value in moved.items()},
            [Trial(trial.setting | moved, trial.seed) for trial in self.trials],
        )

    def ordered_like(self, model: Trial) -> "Grid":
        """The same runs with their options in `model`'s order, which decides folders' names."""
        return self._replace(
            trials=[
                Trial({name: trial.setting[name] for name in model.setting}, trial.seed)
                for trial in self.trials
            ]
        )


def trials_in(folder: Path, kind: type[Settings], axes: Collection[str]) -> list[Trial]:
    """The runs that a sweep's folder holds, read from their folders' names, in order of seed."""
    options, trials = options_of(kind), []
    for path in sorted(folder.glob(f"*/seed-*/{CONFIG}")):
        pairs, seed = path.parts[-3], path.parts[-2].removeprefix("seed-")
        _, *words = re.split(f"(?:^|_)({'|'.join(axes)})-", pairs) if axes else [""]
        setting = {
            name: _typed(unquote(word), options[name])
            for name, word in zip(words[::2], words[1::2], strict=True)
        }
        if seed.isdecimal() and setting.keys() == set(axes):
            trial = Trial(setting, int(seed))
            trials += [trial] if folder / trial.folder == path.parent else []
    return sorted(trials, key=lambda trial: trial.seed)


def lay_out(kind: type[Settings], options: Mapping[str, Any], seeds: int, game: Game) -> Grid:
    """Every combination of the values, for `seeds` seeds from `seed`, or for a list of seeds."""
    lists: dict[str, list[Any]] = {}
    for key, given in options.items():
        name = full_name(kind, key)
        if values := _values(kind, name, given):
            if name in lists:
                raise SettingError(f"{name} is given twice.")
            lists[name] = values
    if "ray" in lists:
        raise SettingError("a sweep runs on this machine's cores, so it takes no ray.")
    first, *more = lists.pop("seed", [0])
    seeds = checks.whole_number("seeds", seeds, 1)
    count = (len(more) + 1 if more else seeds) * math.prod(map(len, lists.values()))
    if count > MAX_RUNS:
        raise SettingError(f"that is {count:,} runs, and a sweep may have {MAX_RUNS:,}.")

    axes = {name: values for name, values in lists.items() if len(values) > 1}
    fixed = {name: values[0] for name, values in lists.items() if name not in axes}
    grid = [dict(zip(axes, each, strict=True)) for each in itertools.product(*axes.values())]
    for setting in grid:
        new_settings(kind, check_options(kind, fixed | setting | {"game": game.name}), game)
    for source in lists.get("init", ()):
        check_source(source)
    for path in lists.get("data", ()):
        if not os.path.isfile(path):
            raise SettingError(f"there is no file {quoted(path)} to take the data from.")
    all_seeds = [first, *more] if more else range(first, first + seeds)
    return Grid(fixed, axes, [Trial(setting, seed) for seed in all_seeds for setting in grid])


def _values(kind: type[Settings], name: str, given: Any) -> list[Any]:
    """An option's different values, each checked, from a list or from a text with commas."""
    if isinstance(given, str) and not os.path.exists(given):
        given = [_typed(word.strip(), options_of(kind)[name]) for word in given.split(",")]
    values = given if isinstance(given, list | tuple | range | np.ndarray) else [given]
    if not 0 < len(values) <= MAX_RUNS:
        raise SettingError(f"{name} takes 1 to {MAX_RUNS:,} values, not {len(values):,}.")
    checked = [check_options(kind, {name: value}).get(name) for value in values]
    if None in checked and set(checked) != {None}:
        raise SettingError(f"{name} cannot have None among its values.")
    return [value for value in dict.fromkeys(checked) if value is not None]


def _typed(word: str, option: Option) -> Any:
    """A word as the option's type. One that does not convert is left for `check_options`."""
    try:
        return option.kind(word)
    except ValueError:
        return word
