"""The user's own Python code as an agent."""

import importlib
import importlib.util
import os
import sys
from pathlib import Path
from types import ModuleType
from typing import Any

import cloudpickle

from tictac.agents.base import Agent
from tictac.errors import AgentError, MoveError, first_line, quoted
from tictac.core.game import Game, Position


class FunctionAgent(Agent):
    """Wraps a function from position to move, or an object with such a method `move`."""

    def __init__(self, name: str, game: Game, player: Any) -> None:
        super().__init__(name, game)
        self._player = player
        if isinstance(self._own_player, type):
            raise AgentError(f"{self.name} is a class. Give an instance of it, or a function.")
        if not callable(self._choose):
            raise AgentError(
                f"{self.name} is neither a function nor an object with a method `move`."
            )

    @property
    def _own_player(self) -> Any:
        return self._player.value if isinstance(self._player, Imported) else self._player

    @property
    def _choose(self) -> Any:
        return getattr(self._own_player, "move", self._own_player)

    def __getstate__(self) -> dict[str, Any]:
        # Unlike pickle, cloudpickle also copies a lambda, or a function of a script or a notebook.
        return vars(self) | {"_player": cloudpickle.dumps(self._player)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _player=cloudpickle.loads(state["_player"]))

    def _move(self, position: Position) -> int:
        try:
            answer = self._choose(position)
        except (Exception, SystemExit) as error:
            raise AgentError(f"{self.name} raised {_summary(error)} in {position}.") from error
        try:
            position.play(answer)
        except MoveError as error:
            raise AgentError(f"{self.name} moved illegally in {position}: {error}") from None
        return self.game.move_index(answer)


class Imported:
    """What a module or a file calls `name`. An unpickled copy imports it again."""

    def __init__(self, where: str, name: str, folder: str) -> None:
        self._origin = where, name, folder
        try:
            module = (_import_file if where.endswith(".py") else _import_module)(where, folder)
        except (Exception, SystemExit) as error:
            raise AgentError(f"cannot import {where}: {_summary(error)}.") from error
        if not hasattr(module, name):
            raise AgentError(f"{where} has nothing named {quoted(name)}.")
        self.value = getattr(module, name)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), self._origin


def import_player(reference: str) -> Any:
    """The agent that `MODULE:NAME` or `FILE.py:NAME` names, or a player for `FunctionAgent`."""
    where, _, name = reference.rpartition(":")
    if not where or not name:
        raise AgentError(
            f"write py:MODULE:NAME or py:FILE.py:NAME, not {quoted('py:' + reference)}."
        )
    imported = Imported(where, name, os.getcwd())
    return imported.value if isinstance(imported.value, Agent) else imported


def _import_module(name: str, folder: str) -> ModuleType:
    _make_importable(folder)
    return importlib.import_module(name)


def _import_file(path: str, folder: str) -> ModuleType:
    file = Path(folder, os.path.expanduser(path))
    spec = importlib.util.spec_from_file_location(f"_tictac_player_{file.stem}", file)
    assert spec and spec.loader  # for a path that ends in .py
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    _make_importable(str(file.parent))
    spec.loader.exec_module(module)
    cloudpickle.register_pickle_by_value(module)  # no other process can import it by this name
    return module


def _make_importable(folder: str) -> None:
    """For good, since an agent may import its neighbours as late as in its move."""
    if folder not in sys.path:
        sys.path.append(folder)


def _summary(error: BaseException) -> str:
    return f"{type(error).__name__} ({first_line(error)})"
