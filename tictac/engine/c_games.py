"""From `c:FILE.c(key=value,...)` to a game."""

import hashlib
import tempfile
from pathlib import Path
from typing import Any

from tictac.engine import build
from tictac.engine.c_rules import CRules

HEADER = build.PACKAGE / "engine" / "c" / "tictac_rules.h"


def load(file: Path, parameters: dict[str, Any]) -> CRules:
    """Compiles a file of rules, unless that has been done, and loads it."""
    flags = [f"-DTICTAC_GIVEN_{name}=~,({int(value)})" for name, value in parameters.items()]
    digest = hashlib.sha256(file.read_bytes() + HEADER.read_bytes() + str(flags).encode())
    library = Path(tempfile.gettempdir(), f"tictac-{digest.hexdigest()[:16]}.so")
    if not library.exists():
        flags += ["-shared", "-fPIC", "-fvisibility=default", f"-I{HEADER.parent}"]
        build.compile_c(file, library, flags)
    return CRules(library)
