"""Importing what a user names as `py:MODULE:NAME` or `py:FILE.py:NAME`."""

import ast
import importlib
import os
import re
import sys
from pathlib import Path
from types import ModuleType
from typing import Any

import cloudpickle

from tictac.support.errors import SettingError, listed, quoted, summary

NO_LITERAL = SyntaxError, ValueError, TypeError, RecursionError, MemoryError
"""What `ast.literal_eval` may raise."""


class Imported:
    """Imports the `value` of `MODULE:NAME` or `FILE.py:NAME`. Unpickling imports it again."""

    def __init__(self, reference: str, folder: str | None = None) -> None:
        where, _, name = (reference + ":" * reference.endswith(".py")).rpartition(":")
        if not where:
            raise SettingError(
                f"write py:MODULE:NAME or py:FILE.py:NAME, not {quoted('py:' + reference)}."
            )
        folder = folder or os.getcwd()
        self._origin = reference, folder
        try:
            module = (_import_file if where.endswith(".py") else _import_module)(where, folder)
        except (Exception, SystemExit) as error:
            raise SettingError(f"cannot import {where}: {summary(error)}.") from error
        if not hasattr(module, name):
            raise SettingError(_missing(module, where, name))
        self.value = getattr(module, name)
        self.file = Path(getattr(module, "__file__", None) or "")

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), self._origin


def split_parameters(text: str) -> tuple[str, dict[str, Any]]:
    """Takes `FILE.py:NAME(key=value,...)` apart. The values are read as literals, and never run."""
    if not (parts := re.fullmatch(r"(.*?(?::\w+|\.c))\s*(\(.*\))\s*", text, re.DOTALL)):
        return text, {}
    try:
        call = ast.parse(f"_{parts[2]}", mode="eval").body
        if not isinstance(call, ast.Call) or not isinstance(call.func, ast.Name) or call.args:
            raise ValueError
        parameters = {each.arg: ast.literal_eval(each.value) for each in call.keywords if each.arg}
        if len(parameters) < len(call.keywords):
            raise ValueError
    except NO_LITERAL:
        raise SettingError(
            f"cannot read the parameters {quoted(parts[2])}. Write each once, as name=value, where "
            "the value is a literal such as 50, 0.5, True, 'text' or (1, 2)."
        ) from None
    return parts[1], parameters


def _missing(module: ModuleType, where: str, name: str) -> str:
    """Says that a module lacks a name, and which classes or functions it has."""
    own = {
        key: isinstance(each, type)
        for key, each in vars(module).items()
        if getattr(each, "__module__", None) == module.__name__ and not key.startswith("_")
    }
    names = listed(sorted(own, key=lambda key: not own[key]))
    fault = f"{where} has nothing named {quoted(name)}." if name else f"write py:{where}:NAME."
    advice = " Parameters go in brackets, as in NAME(key=value)." * ("=" in name)
    return fault + f" It defines {names}." * bool(names) + advice


def _import_module(name: str, folder: str) -> ModuleType:
    _make_importable(folder)
    return importlib.import_module(name)


def _import_file(path: str, folder: str) -> ModuleType:
    """Runs the file as it stands: cached bytecode would miss an edit made within a second."""
    file = Path(folder, os.path.expanduser(path))
    code = compile(file.read_bytes(), file, "exec")
    module = ModuleType(f"_tictac_user_{file.stem}")
    module.__file__ = str(file)
    sys.modules[module.__name__] = module
    _make_importable(str(file.parent))
    exec(code, vars(module))
    cloudpickle.register_pickle_by_value(module)  # no other process can import it by this name
    return module


def _make_importable(folder: str) -> None:
    """The folder stays on the path, since the code may import its neighbours at any later time."""
    if folder not in sys.path:
        sys.path.append(folder)


class Copied:
    """Holds a `value` that can then be pickled, even if a script or a notebook has defined it."""

    def __init__(self, value: Any) -> None:
        self.value = value

    def __getstate__(self) -> bytes:
        home = sys.modules.get(getattr(self.value, "__module__", ""))
        if home and not _can_be_found(home.__name__):
            cloudpickle.register_pickle_by_value(home)
        try:
            return bytes(cloudpickle.dumps(self.value))
        except Exception as error:
            raise SettingError(
                f"{quoted(self.value)} cannot be copied to another process: {summary(error)}. "
                "Put it in a file, and name it as py:FILE.py:NAME."
            ) from error

    def __setstate__(self, state: bytes) -> None:
        self.value = cloudpickle.loads(state)


def _can_be_found(module: str) -> bool:
    """Whether a new process could import a module of this name."""
    top = module.partition(".")[0]
    return any(finder.find_spec(top, None) for finder in sys.meta_path)
