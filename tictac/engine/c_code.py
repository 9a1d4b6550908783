"""The code that rules in C consist of, and which of it a run has left untested.

This reads LLVM's unoptimised form of the file, in which comments, layout and the names of local
variables leave no trace. It is to C what `core/rules_code.py` is to Python.
"""

import ctypes
import hashlib
import re
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property
from itertools import compress
from pathlib import Path

from tictac.engine.c_rules import CRules
from tictac.engine.c_source import SHARED, compiler

_AS_TEXT = ("-O0", "-g0", "-fno-sanitize=undefined", "-fno-stack-protector", "-S", "-emit-llvm")
_FUNCTION = re.compile(r"(?ms)^define [^@\n]*(@[\w.$]+)\(.*?^}$")
_DATUM = re.compile(r"(?m)^([@%][\w.$]+) = .*$")
_NAME = re.compile(r'c"[^"]*"|([@%][A-Za-z_.$][\w.$]*)')
_NOISE = re.compile(r'(c"[^"]*")| #\d+|, ![\w.]+ !\d+| *;.*')
_CONDITION = re.compile(
    r"(?m)^  (%\w+) = (?:[if]cmp [a-z ]*(?:i\d+|ptr|float|double) |call [a-z ]*i1 |.* to i1$).*$"
)
_SWITCH = re.compile(r"(?ms)^  switch (i\d+) (%\w+), .*?^  \]")

_counting = threading.Lock()
_loaded: dict[Path, tuple[CRules, bytes]] = {}  # with the marks that `prepare` has left


class CCode:
    """A `fingerprint.Code`. Each comparison counts as a branch, since C often does without one."""

    def __init__(self, rules: CRules) -> None:
        self._source, self.compiler = rules.source, compiler()
        self._text = self._source.built(self._source.text, _AS_TEXT, ".c .ll").read_text("latin-1")
        found = (*_FUNCTION.finditer(self._text), *_DATUM.finditer(self._text))
        self._parts = {each[1]: _NOISE.sub(r"\1", each[0]) for each in found}
        self._owners: list[str] = []  # the function of each mark
        self._entries: dict[str, int] = {}  # the first mark of each function
        self._prepared = self._marks = b""

    @property
    def imports(self) -> set[str]:
        """The functions of the C library that the file calls."""
        return set(re.findall(r"(?m)^declare [^@\n]*@(\w+)\(", self._text))

    def digest(self) -> str:
        return self._digest(self._parts)

    @contextmanager
    def covered(self) -> Iterator[CRules]:
        library = self._source.built(self._marked, SHARED, ".ll .so")
        with _counting:  # a library is loaded only once, and so are its marks
            if library not in _loaded:
                rules = CRules(self._source, library)
                _loaded[library] = rules, self._marks_of(rules).raw
            rules, self._prepared = _loaded[library]
            self._marks_of(rules).raw = self._prepared
            yield rules
            self._marks = self._marks_of(rules).raw

    def untested_digest(self) -> str:
        has_run = [name for name, first in self._entries.items() if self._marks[first]]
        unmarked = set(compress(self._owners, (not mark for mark in self._marks)))
        reached = self._reached(unmarked.intersection(self._reached(has_run)))
        if any(" global " in self._parts[name].partition("\n")[0] for name in reached):
            reached += compress(self._owners, self._prepared)  # whatever has filled the tables
        return self._digest(reached)

    def _marks_of(self, rules: CRules) -> ctypes.Array[ctypes.c_char]:
        return (ctypes.c_char * len(self._owners)).in_dll(rules.library, "tictac_marks")

    def _reached(self, names: Iterable[str]) -> list[str]:
        """Some functions, and all that they use."""
        reached = list(dict.fromkeys(names))
        for name in reached:  # the list grows as it is read
            uses = dict.fromkeys(_NAME.findall(self._parts[name]))
            reached += [each for each in uses if each in self._parts and each not in reached]
        return reached

    def _digest(self, names: Iterable[str]) -> str:
        """A digest of some parts. A string counts by its content, since LLVM only numbers them."""

        def unnumbered(found: re.Match[str]) -> str:
            is_string = (found[1] or "").startswith("@.str")
            return self._parts[found[1]].partition("=")[2] if is_string else found[0]

        reached = self._reached(names)
        lines = sorted(_NAME.sub(unnumbered, self._parts[name]) for name in reached)
        return hashlib.sha256(ascii(lines).encode()).hexdigest()[:12] if lines else ""

    @cached_property
    def _marked(self) -> str:
        """The code, with a mark for each function, and for each way that a condition can go."""
        text = _FUNCTION.sub(lambda found: self._with_marks(found[1], found[0]), self._text)
        export = "dllexport" * ("windows" in self.compiler)
        return f"{text}\n@tictac_marks = {export} global [{len(self._owners)} x i8] zeroinitializer"

    def _with_marks(self, function: str, code: str) -> str:
        def new_mark() -> str:
            self._owners.append(function)
            return f"ptr getelementptr (i8, ptr @tictac_marks, i64 {len(self._owners) - 1})"

        def noted(condition: str) -> str:
            mark = f"%mark{len(self._owners)}"
            choice = f"select i1 {condition}, {new_mark()}, {new_mark()}"
            return f"\n  {mark} = {choice}\n  store i8 1, ptr {mark}"

        def compared(switch: re.Match[str]) -> str:
            """A comparison for each case, and one for them all."""
            (kind, value), lines = switch.groups(), []
            name, cases = f"%case{switch.start()}", re.findall(r" (-?\d+), label", switch[0])
            for at, case in enumerate(cases):
                earlier = f"{name}.any{at - 1}" if at else "false"
                lines.append(
                    f"  {name}.{at} = icmp eq {kind} {value}, {case}{noted(f'{name}.{at}')}"
                )
                lines.append(f"  {name}.any{at} = or i1 {earlier}, {name}.{at}")
            return "\n".join([*lines, noted(f"{name}.any{at}") if cases else "", switch[0]])

        self._entries[function] = len(self._owners)
        code = code.replace("{\n", f"{{\n  store i8 1, {new_mark()}\n", 1)
        code = _CONDITION.sub(lambda found: found[0] + noted(found[1]), code)
        return _SWITCH.sub(compared, code)
