"""A user's file of rules in C, and what the compiler makes of it. Builds are cached by content."""

import linecache
import math
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Mapping, Sequence
from functools import cache
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from tictac.engine import build, native
from tictac.support.cache import cache_folder, cached_file, users_folder
from tictac.support.errors import RulesError, SettingError, first_line, missing_extra, quoted

C_FOLDER = build.PACKAGE / "engine" / "c"
HEADER = C_FOLDER / "tictac_rules.h"
SHARED = ("-shared", "-fPIC", "-s")

_LONGEST_PARAMETER = 20_000
_SECONDS = 600
# These are only warnings by default, but each is a fault for which Python would raise an error.
_ERRORS = """return-type uninitialized literal-conversion incompatible-pointer-types
invalid-source-encoding"""
_EXPORTS = """
#line 1 "<tictac>"
#ifdef _WIN32
#define TICTAC_EXPORT __declspec(dllexport)
#else
#define TICTAC_EXPORT __attribute__((visibility("default")))
#endif
TICTAC_EXPORT const Rules *const tictac_rules = &rules;
TICTAC_EXPORT const size_t tictac_state[] = {sizeof(State), _Alignof(State)};
"""


class Source:
    """A file with the values of its parameters, as it stood when this was made."""

    def __init__(self, file: Path, parameters: Mapping[str, Any]) -> None:
        if not find_spec("ziglang"):
            raise missing_extra("c", "a game in C")
        try:
            file.read_bytes()
        except (OSError, ValueError) as error:
            raise SettingError(f"cannot read {quoted(str(file))}: {first_line(error)}.") from None
        self.file, self.parameters = file.absolute(), dict(parameters)
        self.defines = {
            f"TICTAC_GIVEN_{name}": f"~, ({_parameter(name, value)})"
            for name, value in parameters.items()
        }
        """The macros from which `PARAMETER` takes the values."""
        self.text = self.preprocessed("-DNDEBUG")
        self._check_parameters()

    @property
    def files(self) -> list[Path]:
        """The file itself, and the user's own headers that it includes."""
        marks = re.findall(r'(?m)^# \d+ "([^<].*)"(?: [12])?$', self.text)
        paths = (self.file.parent / _unescaped(name) for name in marks)
        return [path for path in dict.fromkeys(paths) if path.name != HEADER.name]

    def preprocessed(self, *flags: str) -> str:
        """The file with its headers and parameters filled in. It is all that a build depends on."""
        defines = [f"-D{name}={value}" for name, value in self.defines.items()]
        header = ["-include", str(HEADER), "-I", str(C_FOLDER)]
        return self.compile("-E", *flags, *defines, *header, f"./{self.file.name}") + _EXPORTS

    def library(self) -> Path:
        """The rules as a shared library, compiled for speed on this processor."""
        return self.built(self.text, SHARED)

    def built(self, text: str, flags: Sequence[str], suffixes: str = ".c .so") -> Path:
        """What the compiler makes of a text. `suffixes` are those of the text and the result."""
        source, result = suffixes.split()

        def make(out: Path) -> None:
            out.with_suffix(source).write_bytes(text.encode(errors="surrogateescape"))
            self.compile(*flags, str(out.with_suffix(source)), "-o", str(out))

        try:
            return cached_file(ascii([compiler(), _flags(), flags, text]), result, make)
        except OSError as error:
            raise SettingError(f"cannot compile {self.file.name}: {first_line(error)}.") from None

    def made_of(self, text: str, name: str, flags: Sequence[str]) -> bytes:
        """What the compiler makes of a file of this name and text. It is not cached."""
        with tempfile.TemporaryDirectory(prefix="tictac-") as folder:
            (path := Path(folder, name)).write_bytes(text.encode(errors="surrogateescape"))
            self.compile(*flags, str(path), "-o", str(made := path.with_suffix(".out")))
            return made.read_bytes()

    def compile(self, *arguments: str) -> str:
        """Runs the compiler in the file's folder, and returns what it prints."""
        usual = build.FLAGS if "-target" in arguments else _flags()
        command = [sys.executable, "-P", "-m", "ziglang", "cc", *usual, *arguments]
        try:
            done = subprocess.run(
                command,
                cwd=self.file.parent if self.file.parent.is_dir() else None,
                env=_environment(),
                stdin=subprocess.DEVNULL,
                capture_output=True,
                timeout=_SECONDS,
            )
        except subprocess.TimeoutExpired:
            raise RulesError(f"{self.file.name} takes too long to compile.") from None
        if done.returncode:
            raise self._refusal(done.stderr.decode(errors="replace"))
        return done.stdout.decode(errors="surrogateescape")

    def _refusal(self, report: str) -> RulesError:
        """An error that quotes the first one in the compiler's report."""
        name = self.file.name
        errors = re.findall(r"(?m)^(.*?):(\d+):\d+: (?:fatal )?error: (.*?)(?: \[-W.*\])?$", report)
        if errors and errors[0][0] == "<tictac>":
            return RulesError(f"{name} must define `struct State`, and `const Rules rules`.")
        if errors:
            file, number, fault = errors[0]
            line = f", {shown_line(self.file.parent / file, int(number))}"
        else:
            fault, line = next(iter(re.findall(r"error: (.*)", report)), report.strip()[:300]), ""
        advice = " Save it as UTF-8." * bool(re.search("character encoding|UTF-", fault))
        more = f" There are {len(errors)} errors in all." * (len(errors) > 1)
        return RulesError(f"cannot compile {name}: {fault}{line}.{advice}{more}")

    def _check_parameters(self) -> None:
        code = b"".join(path.read_bytes() for path in self.files if path.is_file())
        code = re.sub(rb'(?s)//[^\r\n]*|/\*.*?\*/|"(?:\\.|[^"\\\n])*"', b" ", code)
        names = re.findall(r"\bPARAMETER\s*\(\s*(\w+)", code.decode(errors="replace"))
        for name in self.parameters:
            if name not in names:
                known = f"Its parameters are {', '.join(dict.fromkeys(names))}"
                raise SettingError(
                    f"{self.file.name} has no parameter {quoted(name)}. "
                    f"{known if names else 'It has none: declare one with PARAMETER'}."
                )


def shown_line(file: Path, number: int) -> str:
    """One of the user's lines, as an error shows it."""
    linecache.checkcache(str(file))
    code = linecache.getline(str(file), number).strip()[:200]
    return f"in {file.name}, line {number}" + f": `{code}`" * bool(code)


def literal(text: str) -> str:
    """Any text as a string literal of C. It is escaped so that it is safe even in a comment."""
    octets = text.encode(errors="replace")
    plain = re.sub(rb"[^\w .,:;()=+-]", lambda found: b"\\%03o" % found[0][0], octets)
    return f'"{plain.decode()}"'


@cache
def compiler() -> str:
    """The compiler's version and its target, without a hyphen."""
    return f"zig{metadata.version('ziglang')}_{build.Target.here().triple}".replace("-", "_")


def _parameter(name: str, value: Any) -> str:
    def written(value: Any) -> str:
        if isinstance(value, tuple | list):
            return f"{{{', '.join(map(written, value))}}}"
        if isinstance(value, str):
            return literal(value)
        if isinstance(value, int) and -(2**63) < value < 2**64:
            return f"{value:d}" + "u" * (value >= 2**63)
        if isinstance(value, float) and math.isfinite(value):
            return repr(value)
        raise SettingError(
            f"C cannot take {quoted(value)} for {name}. Give a number of at most 64 bits, True, "
            "False, a text, or a tuple of those."
        )

    text = written(value)
    if len(text) > _LONGEST_PARAMETER:
        raise SettingError(f"the value of {name} is too long. Put it in a header.")
    return text[1:-1] if isinstance(value, tuple | list) else text


def _unescaped(name: str) -> str:
    """A file's name, from the string in which the preprocessor writes it."""
    return os.fsdecode(os.fsencode(name).decode("unicode_escape").encode("latin-1"))


@cache
def _flags() -> list[str]:
    """The compiler's flags, for the instruction set that the engine uses on this processor."""
    target = build.Target.here()
    cpu = list(target.variants.values())[len(native.usable_builds(build.ANY_GAME)) - 1]
    errors = (f"-Werror={each}" for each in _ERRORS.split())
    return [*build.FLAGS, "-target", target.triple, f"-mcpu={cpu}", *errors]


def _environment() -> dict[str, str]:
    """zig keeps a cache of its own, which needs another place if the user's is not writable."""
    zigs = {} if users_folder() else {"ZIG_GLOBAL_CACHE_DIR": str(cache_folder() / "zig")}
    return {**zigs, **os.environ, "NO_COLOR": "1"}
