"""From a name, or a user's `Rules`, to a `Game`. A game is imported only when it is named."""

import os
import pkgutil
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cache, partial
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

from tictac.core.game import Game
from tictac.core.imports import Copied, Imported, split_parameters
from tictac.core.rules import Rules
from tictac.support.errors import RulesError, SettingError, did_you_mean, quoted, summary

GameLike: TypeAlias = str | Game | Rules

USUAL = "ut3"
"""The default game."""
USUAL_SMALL = "ttt"
"""The default game where one is needed that can be solved."""
UNNAMED = "py:FILE.py:NAME"
"""The `text` of rules that were given as a class or an object."""


class OwnAgent(NamedTuple):
    """An agent that only one game has. If its name ends in a colon, a command follows."""

    game: str
    build: str
    options: tuple[str, ...] = ()


@dataclass(frozen=True)
class Family:
    """What a module in `tictac.games` declares as its `FAMILY`."""

    build: str
    """The function from a name to a `Game`, as `module:attribute`."""
    names: tuple[str, ...] = ()
    prefix: str | None = None
    """It also builds every name that begins like this."""
    example: str | None = None
    """One such name."""
    vary: str | None = None
    """The function that rewrites a game's name with other values for some of its parameters."""
    agents: Mapping[str, OwnAgent] = field(default_factory=dict)
    layers: tuple[str, ...] = ()
    """The modules that register its Keras layers."""


@cache
def families() -> list[Family]:
    """All the built-in games."""
    package = import_module("tictac.games")
    names = [each.name for each in pkgutil.iter_modules(package.__path__) if each.name != "shared"]
    return [import_module(f"{package.__name__}.{name}").FAMILY for name in names]


def names() -> list[str]:
    """The built-in games that have a plain name."""
    return sorted(name for family in families() for name in family.names)


def family_of(name: str) -> Family | None:
    """The built-in family that builds a name, if any does. Such a name runs no code of a user's."""
    name = name.strip().lower()
    for family in families():
        if name in family.names or (family.prefix and name.startswith(family.prefix)):
            return family
    return None


def game(name: GameLike) -> Game:
    """The game of a built-in name, `openspiel:NAME`, `py:FILE.py:NAME`, `c:FILE.c` or your `Rules`.

    A class or a C file may be given parameters, as in `py:pig.py:Pig(goal=50,seats=3)`.

    >>> tictac.game("ut3").start().play("e5").legal_moves()
    [30, 31, 32, 39, 41, 48, 49, 50]
    """
    if isinstance(name, Game):
        return name
    if isinstance(name, Rules) or (isinstance(name, type) and issubclass(name, Rules)):
        return _users_game(Copied(name), UNNAMED, {})
    if isinstance(name, str) and name.startswith("py:"):
        reference, parameters = split_parameters(name.removeprefix("py:"))
        return _users_game(Imported(reference), name, parameters)
    if isinstance(name, str) and (recipe := c_recipe(name)):
        return recipe()
    if isinstance(name, str) and family_of(name):
        return _named_game(name.strip())
    examples = [family.example for family in families() if family.example]
    raise SettingError(
        f"no game named {quoted(name)}.{did_you_mean(name, names())} The games are "
        f"{', '.join([*names(), *examples])}, and your own as py:FILE.py:NAME or c:FILE.c."
    )


def variant(base: GameLike, parameters: dict[str, Any]) -> Game:
    """A game with other values, which must be literals, for some of its parameters."""
    if not parameters:
        return game(base)
    if isinstance(base, type) and issubclass(base, Rules):
        return _users_game(Copied(base), UNNAMED, parameters)
    text = base.text if isinstance(base, Game) else base
    if not isinstance(text, str) or text == UNNAMED:
        raise SettingError("to vary the parameters of your rules, give their class, not an object.")
    if text.startswith(("py:", "c:")):
        scheme, _, rest = text.partition(":")
        source, given = split_parameters(rest)
        pairs = (f"{name}={value!r}" for name, value in (given | parameters).items())
        return game(f"{scheme}:{source}({','.join(pairs)})")
    if not ((family := family_of(text)) and family.vary):
        raise SettingError(f"{game(text)} has no parameters to vary.")
    return game(pkgutil.resolve_name(family.vary)(text.strip(), parameters))


@cache
def _named_game(name: str) -> Game:
    family = family_of(name)
    assert family
    built: Game = pkgutil.resolve_name(family.build)(name)
    built.recipe = partial(_named_game, built.name)
    return built


def _users_game(source: Copied | Imported, text: str, parameters: dict[str, Any]) -> Game:
    rules = source.value
    if parameters and not isinstance(rules, type):
        raise SettingError(f"{quoted(text)} has parameters, so it must name a class.")
    if isinstance(rules, Game):
        return rules
    if isinstance(rules, type) and issubclass(rules, Rules):
        try:
            rules = rules(**parameters)
        except Exception as error:
            raise RulesError(f"cannot make a {rules.__name__}: {summary(error)}.") from error
    if not isinstance(rules, Rules):
        raise SettingError(f"{quoted(rules)} is no game: it must be a subclass of tictac.Rules.")
    built = Game(rules)
    built.recipe, built.text = partial(_users_game, source, text, parameters), text
    return built


@dataclass(frozen=True)
class CRecipe:
    """Makes a game whose rules are in C. Until it is called, none of that C has run."""

    text: str
    file: Path
    parameters: dict[str, Any]

    def __call__(self, load: Callable[..., Rules] | None = None) -> Game:
        load = load or pkgutil.resolve_name("tictac.engine.c_games:load")
        built = Game(load(self.file, self.parameters))
        built.recipe, built.text = self, self.text
        return built


def c_recipe(name: GameLike) -> CRecipe | None:
    """The recipe of a game, if it is in C."""
    if isinstance(recipe := getattr(name, "recipe", None), CRecipe):
        return recipe
    if not isinstance(name, str) or not name.startswith("c:"):
        return None
    file, parameters = split_parameters(name.removeprefix("c:"))
    if not file.endswith(".c"):
        raise SettingError(f"write c:FILE.c or c:FILE.c(name=value,...), not {quoted(name)}.")
    return CRecipe(name, Path(os.path.expanduser(file)).absolute(), parameters)


def known_game(name: str, fingerprint: str, given: Game | None, owner: str) -> Game:
    """The game that a saved file names, if its rules still fit the file's fingerprint.

    A user's own game must be `given`. `owner` is what an error calls the file.
    """
    if given is None:
        family = family_of(name)
        if family is None or (fingerprint and name.lower() in family.names):
            raise SettingError(
                f"{owner} plays {quoted(name)}, which is no built-in game. Give its rules with "
                "game= or --game, as py:FILE.py:NAME or c:FILE.c."
            )
        given = game(name)
    if not given.answers_to(name, fingerprint):
        raise SettingError(f"{owner} plays {name}, not {given}.")
    if not (difference := given.difference_from(fingerprint)):
        return given
    if given.parts.earlier_edition and (other := _earlier_edition(name)).fits(fingerprint):
        return other
    raise SettingError(
        f"{owner} learned other rules: these of {name} {difference}. Give the rules and parameters "
        "that it learned, or train a new model, which may start from this one with --init."
    )


@cache
def _earlier_edition(name: str) -> Game:
    build = _named_game(name).parts.earlier_edition
    assert build
    built: Game = build()
    built.recipe = partial(_earlier_edition, name)
    return built
