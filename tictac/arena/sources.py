"""A digest of code and commands, with the modules that they import and the files that they name."""

import dis
import hashlib
import os
import re
import shutil
from collections.abc import Iterator
from contextlib import suppress
from importlib.util import find_spec
from itertools import accumulate, islice
from pathlib import Path
from types import CodeType

from tictac.core.rules_code import nested
from tictac.store.formats import MEGABYTE
from tictac.support.errors import is_users_file

_LARGEST_READ = 256 * MEGABYTE
_MOST_FILES = 10_000


class Sources:
    """Hashes code without running it. Files are looked for in a given `folder` and the current one.

    Logs and the `record` are left out, since the match itself changes them.
    """

    def __init__(self, record: Path) -> None:
        self.hash = hashlib.sha256()
        self._paths = {os.path.realpath(record)}

    def note(self, *plain: object) -> None:
        """Takes in plain values, whose `repr` shows all of them."""
        self.hash.update(ascii(plain).encode())

    def add_command(self, words: list[str]) -> None:
        """A program, and what its arguments name."""
        self._add_path(Path(shutil.which(words[0]) or words[0]))
        for word in words[1:]:
            self._add_path(Path(word))
            self._add_pieces(word, Path())

    def add_code(self, code: CodeType, folder: Path) -> None:
        """The instructions, without comments or line numbers, and what they import or name."""
        for each in nested(code):
            self.note(each.co_code, each.co_names, each.co_varnames, each.co_exceptiontable)
            self._add_constant(each.co_consts, folder)
            module = ""
            for step in dis.get_instructions(each):
                if step.opname == "IMPORT_NAME":
                    self._add_import(module := step.argval, folder)
                elif step.opname == "IMPORT_FROM":
                    self._add_import(f"{module}.{step.argval}", folder)

    def add_name(self, text: str, folder: Path) -> None:
        """The file, folder, module or environment variable that a text names, if there is one."""
        if re.fullmatch(r"[A-Z][A-Z0-9_]+", text):
            self.note(os.environ.get(text))
        if re.fullmatch(r"[^\W\d]\w*(\.\w+)*", text):
            self._add_import(text, folder)
        if re.search(r"\w", text):  # a dot is more often an empty cell than a folder
            for path in (os.path.join(folder, os.path.expanduser(text)), text):
                if os.path.exists(path):
                    self._add_path(Path(path))

    def add_stamp(self, path: Path) -> None:
        """A file's size and date, where reading it would take too long."""
        with suppress(OSError):
            self.note(path.name, path.stat().st_size, path.stat().st_mtime_ns)

    def _add_constant(self, constant: object, folder: Path) -> None:
        if isinstance(constant, tuple | frozenset):
            self.note(len(constant))
            for each in constant if isinstance(constant, tuple) else sorted(constant, key=repr):
                self._add_constant(each, folder)
        elif not isinstance(constant, CodeType):
            self.note(constant)
            if isinstance(constant, str):
                self.add_name(constant, folder)

    def _add_pieces(self, text: str, folder: Path) -> None:
        """Takes in each file named within a text, as in `--net=a.nn`, `-wa.nn` or `$HERE/bot`."""
        for piece in re.findall(r"\$\w+|[\w./\\~+-]+", re.sub(r"(?<=[)}\"])/", " ", text)):
            self.add_name(re.sub(r"\A(-.|\$)", "", piece), folder)
        for piece in re.findall(r"\$\w+/([\w./+-]+)", text):
            self.add_name(piece, folder)

    def _add_import(self, module: str, folder: Path) -> None:
        """The source of a user's module and of its packages, which need not be imported yet."""
        parts, folder = module.strip(".").split("."), folder.absolute()
        packages = (at for at in (folder, *folder.parents) if os.path.isfile(at / "__init__.py"))
        roots = [folder, *(package.parent for package in packages), Path()]
        with suppress(ImportError, ValueError):
            if spec := find_spec(parts[0]):
                places = [*(spec.submodule_search_locations or ()), spec.origin]
                roots += [Path(at).parent for at in places if at and not is_library(at)]
        for names in accumulate([part] for part in parts) if parts[0] != "tictac" else ():
            for path in (root.joinpath(*names) for root in roots):
                for source in (f"{path}.py", path / "__init__.py"):
                    if os.path.isfile(source):
                        self._add_path(Path(source))

    def _add_path(self, path: Path) -> None:
        with suppress(OSError):
            if not self._is_new(path):
                return
            if path.is_dir():
                for file in filter(self._counts, islice(_files_in(path), _MOST_FILES)):
                    self.add_stamp(file)
            elif path.stat().st_size > _LARGEST_READ:
                self.add_stamp(path)
            elif path.is_file() and (contents := path.read_bytes()):
                self._add_contents(contents, path.resolve())

    def _add_contents(self, contents: bytes, path: Path) -> None:
        """Takes in a file's contents. For a script, also all that it imports or names."""
        interpreter = contents.partition(b"\n")[0] if contents.startswith(b"#!") else b""
        if path.suffix == ".py" or b"python" in interpreter:
            with suppress(SyntaxError, ValueError):
                self.add_code(compile(contents, path, "exec"), path.parent)
                return
        self.note(hashlib.sha256(contents).digest())
        if interpreter or path.suffix == ".sh":
            script = re.sub(r"(?m)^\s*#.*", "", contents.decode(errors="replace"))
            self._add_pieces(script, path.parent)

    def _counts(self, path: Path) -> bool:
        return path.suffix != ".log" and os.path.realpath(path) not in self._paths

    def _is_new(self, path: Path) -> bool:
        is_new = self._counts(path)
        self._paths.add(os.path.realpath(path))
        return is_new


def is_library(file: str) -> bool:
    """Whether some source was installed, and is not the user's own."""
    return not is_users_file(file) or "site-packages" in file


def _files_in(folder: Path) -> Iterator[Path]:
    for parent, folders, files in os.walk(folder):
        folders[:] = sorted(name for name in folders if not name.startswith((".", "__pycache__")))
        yield from (Path(parent, name) for name in sorted(files))
