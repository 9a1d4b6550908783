"""Making a run's settings from the options that are given, and from those that it has saved."""

import os
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import asdict, fields, replace
from itertools import chain
from typing import Any

from tictac.core.game import Game
from tictac.runs.settings import CUSTOM, Option, Settings
from tictac.store import migrations
from tictac.support import checks
from tictac.support.errors import RunError, SettingError, did_you_mean, quoted

BUDGETS = ("minutes", "games")
PER_CALL = (*BUDGETS, "workers", "ray")
"""The options that may differ when a run goes on."""


def options_of(kind: type[Settings]) -> dict[str, Option]:
    """A method's options, by name."""
    return {each.name: each.metadata["option"] for each in fields(kind) if each.metadata}


def full_name(kind: type[Settings], key: str) -> str:
    """The option that a name or an alias stands for."""
    known = options_of(kind)
    for name, option in known.items():
        if key in (name, option.alias):
            return name
    raise SettingError(f"{kind.method} has no option {quoted(key)}.{did_you_mean(key, known)}")


def check_options(kind: type[Settings], given: Mapping[str, Any]) -> dict[str, Any]:
    """The options that have a value, under their full names, each known and in range."""
    known, checked = options_of(kind), dict[str, Any]()
    for key, value in given.items():
        name = full_name(kind, key)
        if value is None:
            continue
        if name in checked:
            raise SettingError(f"{name} is given twice, once as {known[name].alias}.")
        checked[name] = _check(name, known[name], value)
    return checked


def new_settings(kind: type[Settings], given: Mapping[str, Any], game: Game) -> Settings:
    """The settings of a new run, from checked options."""
    recipe = kind.of_recipe(given.get("recipe", "tuned")).suited_to(game, given.get("net"))
    settings = _apply(recipe, {**given, "game": game.name}).spread_over_cores(given)
    settings.check(game)
    return settings


def resumed_settings(
    kind: type[Settings], given: Mapping[str, Any], config: Mapping[str, Any]
) -> Settings:
    """The saved settings with this call's budget. Any other change is refused."""
    if config.get("method") != kind.method:
        raise RunError(f"it is a run of {config.get('method')}, not {kind.method}.")
    settings = _saved_settings(kind, config)
    for name, value in given.items():
        if name not in PER_CALL and value != (saved := getattr(settings, name)):
            before = f"no {name}" if saved is None else f"{name} {saved}"
            raise SettingError(
                f"it was started with {before}, which cannot change to {value}. "
                "Choose another folder, with --init to keep the weights."
            )
    return _apply(settings, given)


def command_lines(settings: Settings, earlier: Sequence[str]) -> list[str]:
    """The commands of a run's `earlier` calls, and of this one, with the game as it is now named.

    Each spells out all of the run's options, so that it stays true when a default changes.
    """
    values = {name: getattr(settings, name) for name in options_of(type(settings)) if name != "ray"}
    flags = {
        name: [f"--{name.replace('_', '-')}", _word(value)]
        for name, value in values.items()
        if value is not None
    }
    lines = []
    for words in map(shlex.split, earlier):
        if "--game" in words:
            words[words.index("--game") + 1] = settings.game
        lacking = (each for name, each in flags.items() if name not in PER_CALL)
        lines.append([*words, *(word for each in lacking if each[0] not in words for word in each)])
    lines.append(["tictac", "train", settings.method, *chain(*flags.values())])
    return list(map(shlex.join, lines))


def _word(value: Any) -> str:
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)


def _saved_settings(kind: type[Settings], config: Mapping[str, Any]) -> Settings:
    last_call = config.get("last_call")
    config = migrations.run_config(config) | (last_call if isinstance(last_call, dict) else {})
    checked = options_of(kind).keys() - ({"net"} if config.get("net") == CUSTOM else set())
    check_options(kind, {name: config.get(name) for name in checked})
    base = kind.of_recipe(config.get("recipe", "tuned"))
    # The cluster is never taken from the file, since no file may make us call a server.
    saved = {name: config[name] for name in asdict(base) if name in config and name != "ray"}
    saved |= {name: tuple(value) for name, value in saved.items() if isinstance(value, list)}
    if config.get("ray"):
        saved.pop("workers", None)  # that was the cluster's number, not this machine's
    for name, value in saved.items():
        usual = getattr(base, name)
        if name not in options_of(kind):
            is_sound = type(value) is type(usual)
        else:
            is_sound = value is not None or usual is None or name in BUDGETS
        if not is_sound:
            raise RunError(f"its config.json is damaged: {name} is {quoted(value)}.")
    settings = replace(base, **saved)
    if not any(getattr(settings, name, None) for name in (*BUDGETS, "steps")):
        raise RunError("its config.json is damaged: it has no budget.")
    return settings


def _apply(settings: Settings, given: Mapping[str, Any]) -> Settings:
    if given.keys() & set(BUDGETS):  # one budget replaces both
        given = {name: None for name in BUDGETS if hasattr(settings, name)} | dict(given)
    return replace(settings, **given)


def _check(name: str, option: Option, value: Any) -> Any:
    if option.choices:
        return checks.choice(name, getattr(value, "name", value), option.choices)
    if option.kind is int:
        return checks.whole_number(name, value, option.low, option.high)
    if option.kind is float:
        return checks.number(name, value, option.low, option.high)
    value = getattr(value, "model_dir", value)  # a run
    if not isinstance(value, str | os.PathLike) or not os.fspath(value):
        raise SettingError(f"{name} must be a name or a path, not {quoted(value)}.")
    return os.fspath(value)
