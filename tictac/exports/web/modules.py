"""The files that some rules in Python consist of. They are read, and none is run."""

import ast
import importlib.util
import os
import sys
from collections.abc import Iterator
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path

from tictac.core.game import Game
from tictac.core.imports import split_parameters
from tictac.core.registry import UNNAMED
from tictac.support.errors import ModelError, first_line, is_users_file

_ON_A_SITE = {"numpy", "tictac"}
_NEVER_TRUE = {"__name__ == '__main__'", "TYPE_CHECKING", "typing.TYPE_CHECKING"}
_IMPORT_ERRORS = {"ImportError", "ModuleNotFoundError"}


class CannotShip(ModelError):
    """Rules that need what a site cannot have."""


class Modules:
    """The rules' own module, and those of the user's that it imports, directly or not.

    An import does not count if only a script runs it, or a function that nothing mentions.
    """

    def __init__(self, game: Game) -> None:
        if game.text == UNNAMED:
            raise CannotShip(f"a site needs the file of its rules. Give them as {UNNAMED}")
        self.files: dict[str, Path] = {}
        """By their paths on the site."""
        self.needs: dict[str, str] = {}
        """The modules of Python's own that they import, each with a place that does so."""
        self._mentioned: set[str] = set()
        self._waiting: list[tuple[ast.FunctionDef, Path, str]] = []
        text = game.text.removeprefix("py:")
        where, _, name = split_parameters(text)[0].rpartition(":")
        self._mentioned.add(name)
        self._own_package = where.partition(".")[0]
        if where.endswith(".py"):
            file, self._own_package = game.recipe.args[0].file, ""  # type: ignore[attr-defined]
            self._take(file.name, file, "")
            text = file.name + text.removeprefix(where)
        else:
            self._import(where, "the game's name", is_optional=False)
        self.text = f"py:{text}"
        """The game's name on the site, which has no path of this machine."""
        while called := [each for each in self._waiting if each[0].name in self._mentioned]:
            self._waiting = [each for each in self._waiting if each not in called]
            for function, file, package in called:
                self._visit(function, file, package)

    def _take(self, name: str, file: Path, package: str) -> None:
        if name in self.files:
            return
        self.files[name] = file
        try:
            tree = ast.parse(file.read_bytes())
        except (OSError, SyntaxError, ValueError) as error:
            raise CannotShip(f"{name} cannot be read: {first_line(error)}") from None
        for node in tree.body:
            if isinstance(node, ast.FunctionDef) and not node.decorator_list:
                self._waiting.append((node, file, package))
            else:
                self._visit(node, file, package)

    def _visit(self, root: ast.AST, file: Path, package: str) -> None:
        for node, is_optional in _running(root):
            if isinstance(node, ast.Name | ast.Attribute):
                self._mentioned.add(node.id if isinstance(node, ast.Name) else node.attr)
            if not isinstance(node, ast.Import | ast.ImportFrom):
                continue
            where = f"{file.name}, line {node.lineno},"
            self._mentioned.update(each.name for each in node.names)
            if isinstance(node, ast.Import):
                for each in node.names:
                    self._import(each.name, where, is_optional)
            elif package or not node.level:
                base = importlib.util.resolve_name("." * node.level + (node.module or ""), package)
                self._import(base, where, is_optional)
                for each in node.names:  # which may be modules too
                    self._import(f"{base}.{each.name}", where, is_optional=True)

    def _import(self, name: str, where: str, is_optional: bool) -> None:
        top = name.partition(".")[0]
        specs = [] if top in _ON_A_SITE else list(_specs(name))
        if specs and (top == self._own_package or _is_users(specs[0])):
            for spec in filter(lambda spec: spec.has_location, specs):
                file, is_package = Path(str(spec.origin)), spec.name == spec.parent
                if file.suffix != ".py":
                    raise CannotShip(f"{where} imports {spec.name}, which is not written in Python")
                path = spec.name.replace(".", "/") + "/__init__" * is_package + ".py"
                self._take(path, file, str(spec.parent))
        elif is_optional:
            return
        elif top in sys.stdlib_module_names or top in _ON_A_SITE:
            self.needs.setdefault(name, where)
        else:
            raise CannotShip(
                f"{where} imports {top}, and a site has only NumPy, Python's own library and "
                "your own modules"
            )


def _running(node: ast.AST, is_optional: bool = False) -> Iterator[tuple[ast.AST, bool]]:
    """The nodes that may run in an imported module, and whether an import may fail there."""
    yield node, is_optional
    is_skipped = isinstance(node, ast.If) and ast.unparse(node.test) in _NEVER_TRUE
    caught = (ast.walk(each.type) for each in getattr(node, "handlers", ()) if each.type)
    is_guarded = any(getattr(each, "id", "") in _IMPORT_ERRORS for kind in caught for each in kind)
    for child in node.orelse if is_skipped else ast.iter_child_nodes(node):  # type: ignore[attr-defined]
        yield from _running(child, is_optional or (is_guarded and child in node.body))  # type: ignore[attr-defined]


def _specs(name: str) -> Iterator[ModuleSpec]:
    """Of each package on the way to a module, and of the module, as far as they exist."""
    top, *rest = name.split(".")
    spec = None if top == "__main__" else importlib.util.find_spec(top)
    while spec:
        yield spec
        if not (rest and spec.submodule_search_locations):
            return
        folders = list(spec.submodule_search_locations)
        spec = PathFinder.find_spec(f"{spec.name}.{rest.pop(0)}", folders)


def _is_users(spec: ModuleSpec) -> bool:
    place = spec.origin or next(iter(spec.submodule_search_locations or ()), "")
    is_installed = {"site-packages", "dist-packages", "lib-dynload"} & {*Path(place).parts}
    return os.path.exists(place) and is_users_file(place) and not is_installed
