"""From `c:FILE.c(key=value,...)` to its `Rules`."""

import ctypes
import shlex
import threading
from pathlib import Path
from typing import Any

from tictac.core.fingerprint import code_of
from tictac.engine.c_code import CCode
from tictac.engine.c_rules import CRules
from tictac.engine.c_source import C_FOLDER, SHARED, Source
from tictac.support.errors import printable

code_of.register(CRules, CCode)

_loaded: dict[Path, CRules] = {}
_loading = threading.Lock()


def load(file: Path, parameters: dict[str, Any]) -> CRules:
    """Compiles a file of rules, unless that has been done. A process loads each build once."""
    source = Source(file, parameters)
    library = source.library()
    with _loading:
        if library not in _loaded:
            _leave_last_words(source)
            _loaded[library] = named(CRules, source, library)
        _loaded[library].source = source
        return _loaded[library]


def named(kind: type[CRules], source: Source, *arguments: Any) -> CRules:
    """Rules whose class has the file's name, which errors show, and its `about` as a docstring."""
    rules: CRules = type(source.file.name, (kind,), {"__module__": __name__})(source, *arguments)
    type(rules).__doc__ = rules.about
    return rules


def crash_advice(source: Source) -> str:
    """What to do when a process that runs these rules has died."""
    values = ",".join(f"{name}={value!r}" for name, value in source.parameters.items())
    game = shlex.quote(f"c:{source.file}" + f"({values})" * bool(values))
    return f"To look for the fault in {source.file.name}, run `tictac check {game} --games 5000`."


def _leave_last_words(source: Source) -> None:
    """Sets the advice that is printed if the C crashes, when Python can no longer say anything."""
    words = printable(f"A process has crashed. {crash_advice(source)}")
    library = source.built((C_FOLDER / "rules" / "last_words.c").read_text(), SHARED)
    ctypes.CDLL(str(library)).tictac_last_words(f"\n{words}\n".encode())
