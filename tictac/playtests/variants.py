"""From parameters with several values to the variants of a game, each of which is checked."""

import ast
import itertools
import json
import math
import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np

from tictac.core import registry
from tictac.core.check import check_quickly
from tictac.core.game import Game
from tictac.core.imports import NO_LITERAL, split_parameters
from tictac.learners.sweeps.grid import Trial
from tictac.store.cards import public_game
from tictac.support.errors import SettingError, TictacError, quoted

MAX_VARIANTS = 32

_CONSTANTS = {"true": True, "false": False, "none": None}


class Variant(NamedTuple):
    """A game with one value for each parameter that varies."""

    parameters: dict[str, Any]
    game: Game

    @property
    def name(self) -> str:
        """What a report calls it, such as `goal=50 seats=3`."""
        return _pairs(self.parameters) or self.game.name

    @property
    def constants(self) -> str:
        """The values that the game's name gives to the parameters that do not vary."""
        is_own = self.game.text.startswith(("py:", "c:"))  # any other has them in its title
        given = split_parameters(public_game(self.game.text))[1] if is_own else {}
        return _pairs({name: each for name, each in given.items() if name not in self.parameters})

    @property
    def folder(self) -> str:
        """The name of the folder that holds its runs."""
        return self.run(0).partition("/")[0]

    def run(self, seed: int) -> str:
        """The folder of one of its players."""
        return Trial(dict(sorted(self.parameters.items())), seed).folder


def lay_out(base: registry.GameLike, vary: Mapping[str, Any]) -> list[Variant]:
    """A checked variant for every combination of the values."""
    if not isinstance(vary, Mapping):
        raise SettingError(f'vary takes a dict, such as {{"goal": [50, 100]}}, not {quoted(vary)}.')
    axes = {name: _values(name, given) for name, given in vary.items()}
    if (count := math.prod(map(len, axes.values()))) > MAX_VARIANTS:
        raise SettingError(f"that is {count:,} variants, and a playtest may have {MAX_VARIANTS}.")
    grid = (dict(zip(axes, values, strict=True)) for values in itertools.product(*axes.values()))
    return [_checked(base, parameters) for parameters in grid]


def _checked(base: registry.GameLike, parameters: dict[str, Any]) -> Variant:
    try:
        game = registry.variant(base, parameters)
        if not game.is_built_in:
            check_quickly(game)
    except TictacError as error:
        if not parameters:
            raise
        raise type(error)(f"with {_pairs(parameters)}: {error}") from error
    return Variant(parameters, game)


def _values(name: str, given: Any) -> list[Any]:
    if not (isinstance(name, str) and name.isidentifier()):
        raise SettingError(f"{quoted(name)} is no name of a parameter.")
    given = _read(name, given) if isinstance(given, str) else given
    if not isinstance(given, list | tuple | range | np.ndarray):
        raise SettingError(f"give {name} a list of values, not {quoted(given)}.")
    if not 0 < len(given) <= MAX_VARIANTS:
        raise SettingError(f"{name} takes 1 to {MAX_VARIANTS} values, not {len(given):,}.")
    values = [
        each.tolist() if isinstance(each, np.generic | np.ndarray) else each for each in given
    ]
    for at, value in enumerate(values):
        try:
            json.dumps(ast.literal_eval(repr(value)))
        except NO_LITERAL:
            raise SettingError(
                f"a value of {name} must be a literal such as 50, 0.5, True, 'text' or (1, 2), "
                f"not {quoted(value)}."
            ) from None
        if str(value) in map(str, values[:at]):
            raise SettingError(f"{name} has the value {quoted(value)} twice.")
    return values


def _read(name: str, text: str) -> list[Any]:
    """Reads literals between commas. Without brackets or quotes, a bare word is a text."""
    if not re.search(r"""[][(){}'"]""", text):
        if all(words := [word.strip() for word in text.split(",")]):
            return list(map(_word, words))
    else:
        with suppress(*NO_LITERAL):
            return list(ast.literal_eval(f"[{text}]"))
    raise SettingError(
        f"cannot read the values {quoted(text)} of {name}. Write them with commas between them, "
        "as in 50,100 or true,false or short,long or (1,2),(3,4)."
    )


def _word(word: str) -> Any:
    with suppress(*NO_LITERAL):
        return ast.literal_eval(word)
    return _CONSTANTS.get(word.lower(), word)


def _pairs(parameters: dict[str, Any]) -> str:
    return " ".join(f"{name}={value}" for name, value in parameters.items())
