"""A digest of what an agent is made of, by which a record knows who has played its games.

Two agents that play alike may get different fingerprints. That is the safe error, since it only
means that some games are played again.
"""

import hashlib
import hmac
import io
import logging
import os
import random
import re
import secrets
import sys
import threading
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from types import FunctionType, MethodType, ModuleType
from typing import Any

import numpy as np
import platformdirs

import tictac
from tictac.agents.base import Agent
from tictac.agents.protocols import ProgramAgent
from tictac.arena.sources import Sources, is_library
from tictac.core.fingerprint import code_of
from tictac.core.game import Game
from tictac.core.registry import c_recipe
from tictac.core.rules_code import nested
from tictac.store.models import is_keras_model

_KEY_BYTES = 32
_MOST_NAMES = 5000  # more texts than this are data, and are not looked up as names of files
_PLUMBING = (
    *(random.Random, np.random.Generator, np.random.RandomState),
    *(type(threading.Lock()), type(threading.RLock()), io.IOBase, logging.Logger),
)
"""These are left out, since they differ from one process to the next while the agent does not."""


def fingerprint(agent: Agent, record: Path) -> str:
    """The digest of an agent and its game's rules, for one `record` file.

    A command or a user's code may hold a short secret, which trial and error would find from a
    plain digest. So their digests are signed with a key that stays in the user's home.
    """
    digest = _Digest(record)
    try:
        digest.add(tictac.__version__, agent)
    except Exception:  # an object that cannot be looked into is never known to be the same
        return ""
    key = _own_key() if digest.is_private else b""
    return hmac.new(key, digest.hash.digest(), "sha256").hexdigest()[:16]


class _Digest(Sources):
    """Takes in objects, and all the code and data that they lead to."""

    def __init__(self, record: Path) -> None:
        super().__init__(record)
        self.is_private = False
        """Whether it has met a command, or code that is not tictac's."""
        self._seen: dict[int, tuple[int, object]] = {}
        self._texts: set[str] = set()
        self._folder = Path()
        """The folder of the source file that was met last."""

    def add(self, *things: Any) -> None:
        for thing in things:
            self.note(type(thing).__name__)
            if isinstance(thing, str | os.PathLike):
                self._add_text(thing)
            elif thing is None or isinstance(thing, int | float | bytes | np.generic):
                self.note(thing)
            elif id(thing) in self._seen:
                self.note(self._seen[id(thing)][0])
            elif not isinstance(thing, _PLUMBING):
                self._seen[id(thing)] = len(self._seen), thing  # holding it keeps its id its own
                self.add(*self._parts(thing))
                self.note("end")

    def _add_text(self, thing: str | os.PathLike[str]) -> None:
        """Takes in a text, and any file that it names, but never the whole folder of a script."""
        self.note(text := os.fspath(thing))
        if self.is_private and text not in self._texts and len(self._texts) < _MOST_NAMES:
            self._texts.add(text)
            if text != str(self._folder):
                self.add_name(text, self._folder)

    def _parts(self, thing: Any) -> Iterator[Any]:
        match thing:
            case _ if type(thing) in (list, tuple):
                yield from thing
            case set() | frozenset():
                yield from sorted(thing, key=repr)
            case _ if thing is os.environ or thing is sys.modules:
                pass
            case Mapping() if type(thing).__module__ in ("builtins", "collections"):
                yield from (each for pair in thing.items() for each in pair)
            case np.ndarray() if not thing.dtype.hasobject:
                self.note(thing.dtype.str, thing.shape, hashlib.sha256(thing.tobytes()).digest())
            case Game():
                self.note(thing.name)
                if c_recipe(thing):
                    self.note(code_of(thing.rules).digest())
                elif not type(thing.rules).__module__.startswith("tictac."):
                    yield thing.rules
            case Agent():
                if isinstance(thing, ProgramAgent):
                    self.is_private = True
                    self.add_command(thing.command)
                elif thing.name.startswith("py:"):
                    self.is_private = True
                    self.add_name(thing.name.removeprefix("py:").rpartition(":")[0], Path())
                yield from (type(thing), thing.seed, thing.makeup())
            case ModuleType():
                if self._is_users(getattr(thing, "__file__", None) or "", thing.__name__):
                    yield _attributes(thing)
            case type():
                home = sys.modules.get(thing.__module__)
                self.note(thing.__qualname__)
                if self._is_users(getattr(home, "__file__", None) or "", thing.__module__):
                    yield from (thing.__bases__, _attributes(thing))
            case FunctionType():
                yield from self._function_parts(thing)
            case MethodType():
                yield from (thing.__func__, thing.__self__)
            case property():
                yield thing.fget
            case cached_property():
                yield thing.func
            case _ if is_keras_model(thing):
                self.is_private = True
                yield from (thing.get_weights(), _layout(thing))
            case _ if hasattr(thing, "__wrapped__"):
                yield thing.__wrapped__
            case _ if type(thing).__name__ in ("member_descriptor", "_tuplegetter", "_abc_data"):
                pass
            case re.Pattern() | np.ufunc():
                self.note(thing)
            case _:
                yield from (type(thing), *_pickled(thing))

    def _is_users(self, file: str, module: str) -> bool:
        """Whether code is the user's own. A library's is known by when it was installed."""
        package = module.partition(".")[0]
        if package == "tictac" or (not file and package in sys.stdlib_module_names):
            return False
        self.is_private = True
        if is_library(file):
            self.add_stamp(Path(file))
            return False
        self._folder = Path(file).absolute().parent if os.path.isfile(file) else self._folder
        return True

    def _function_parts(self, function: FunctionType) -> Iterator[Any]:
        code, scope = function.__code__, function.__globals__
        self.note(function.__qualname__)
        if self._is_users(scope.get("__file__", ""), scope.get("__name__", "")):
            self.add_code(code, self._folder)
            names = sorted({name for each in nested(code) for name in each.co_names})
            yield {name: scope[name] for name in names if name in scope}
        yield from (function.__defaults__, function.__kwdefaults__, vars(function))
        yield from (cell.cell_contents for cell in function.__closure__ or ())


def _attributes(owner: ModuleType | type) -> dict[str, Any]:
    """What a module or a class defines, without Python's own notes on it."""
    return {
        name: value
        for name, value in vars(owner).items()
        if not name.startswith("__") or isinstance(value, FunctionType)
    }


def _layout(layer: Any) -> list[Any]:
    """A Keras layer's class and settings, without the names, which are numbered as they come."""
    if is_keras_model(layer):
        return [type(layer), *map(_layout, layer.layers)]
    return [type(layer), layer.get_config() | {"name": None}]


def _pickled(thing: Any) -> list[Any]:
    """What pickle would save of an object."""
    saved = thing.__reduce_ex__(4)
    if isinstance(saved, str):
        return [saved]
    return [list(each) if isinstance(each, Iterator) else each for each in saved]


def _own_key() -> bytes:
    """This user's key, which is made on first use. If it cannot be saved, it is new each time."""
    path = platformdirs.user_state_path("tictac", appauthor=False) / "record.key"
    key = secrets.token_bytes(_KEY_BYTES)
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch(0o600)
        with path.open("a+b") as file:
            if not file.tell():
                file.write(key)
            file.seek(0)  # of two processes that make one at once, the first one wins
            key = file.read(_KEY_BYTES)
    return key
