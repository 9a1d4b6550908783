"""The code that some rules consist of, and which of it a run has left untested.

This reads bytecode, which every function has, and in which comments, layout and the names of
local variables leave no trace.
"""

import dis
import hashlib
import inspect
import sys
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import pairwise
from types import CodeType, FrameType, FunctionType, ModuleType
from typing import Any, Self

import numpy as np

from tictac.core.rules import Rules
from tictac.support.errors import is_users_file

_METHODS = "start", "turn", "legal_moves", "play", "outcome", "planes", "chances", "returns"
_MUTATIONS = {"STORE_SUBSCR", "STORE_SLICE", "add", "append", "extend", "setdefault", "update"}
_WRAPPED = "__wrapped__", "__func__", "fget", "func"


class Program:
    """The user's own functions that the rules can reach, and the constants that those name."""

    def __init__(self, rules: Rules) -> None:
        self._rules, self._package = rules, type(rules).__module__.partition(".")[0]
        self._owners: list[Any] = []  # the user's classes, modules and objects
        self._uses: dict[FunctionType, list[tuple[str, Any]]] = {}
        for name in _METHODS:
            self._meet(inspect.getattr_static(rules, name))
        known = None
        while known != (known := (len(self._uses), len(self._owners))):
            for function in list(self._uses):
                self._uses[function] = list(self._names_in(function))
                for _, value in self._uses[function]:
                    self._meet(value)

    @property
    def functions(self) -> list[FunctionType]:
        """All those functions. There are none if the rules are tictac's own."""
        return list(self._uses)

    def digest(self, functions: Iterable[FunctionType] | None = None) -> str:
        """A digest of some functions, or of all, and of what they use. It is empty for none."""
        reached = list(self._uses if functions is None else functions)
        lines = set()
        for function in reached:  # the list grows as it is read
            lines.add(_text(function.__code__) + _text(function.__defaults__))
            for name, value in self._uses[function]:
                if self._is_constant(name, value):
                    lines.add(f"{name} = {_text(value)}")
                reached += [each for each in self._functions_in(value) if each not in reached]
        return hashlib.sha256(str(sorted(lines)).encode()).hexdigest()[:12] if lines else ""

    def _meet(self, value: Any) -> None:
        for function in self._functions_in(value):
            self._uses.setdefault(function, [])
        owner = value if isinstance(value, type | ModuleType) else type(value)
        if self._is_own(inspect.getmodule(owner)) and not any(value is o for o in self._owners):
            self._owners.append(value)

    def _functions_in(self, value: Any) -> list[FunctionType]:
        if isinstance(value, tuple | list | dict):
            entries = value.values() if isinstance(value, dict) else value
            return [f for each in entries if callable(each) for f in self._functions_in(each)]
        if isinstance(value, FunctionType) and self._is_own(value):
            return [value]
        inner = (getattr(value, name, None) for name in _WRAPPED)
        return next((self._functions_in(each) for each in inner if callable(each)), [])

    def _is_own(self, thing: FunctionType | ModuleType | None) -> bool:
        """Whether it is in one of the user's files, or in the package of the rules."""
        if isinstance(thing, FunctionType):
            module, file = thing.__module__ or "", thing.__code__.co_filename
        else:
            module, file = getattr(thing, "__name__", ""), getattr(thing, "__file__", "")
        if file == "<string>" and module != "__main__":  # as a dataclass's methods are
            return False
        is_in_package = module.partition(".")[0] == self._package != "tictac"
        return is_in_package or bool(file and is_users_file(file))

    def _names_in(self, function: FunctionType) -> Iterator[tuple[str, Any]]:
        """The variables and attributes that a function reads, with their values."""
        yield from inspect.getclosurevars(function).nonlocals.items()
        for code in nested(function.__code__):
            for before, step in pairwise(dis.get_instructions(code)):
                name, owners = step.argval, self._owners
                if step.opname == "LOAD_GLOBAL" and name in function.__globals__:
                    yield name, function.__globals__[name]
                elif step.opname in ("LOAD_ATTR", "LOAD_METHOD", "LOAD_SUPER_ATTR"):
                    if "super" in code.co_names:
                        owners = [*owners, self._rules, *type(self._rules).__mro__]
                    elif "self" in np.ravel(before.argval if "LOAD_" in before.opname else ""):
                        owners = [*owners, self._rules]
                    values = (_attribute(owner, name) for owner in owners)
                    yield from ((name, value) for value in values if value is not None)

    def _is_constant(self, name: str, value: Any) -> bool:
        """Whether a value is the same in every process. A counter or a cache is not."""
        for function in self._uses:
            steps = [s for code in nested(function.__code__) for s in dis.get_instructions(code)]
            named = [step for step in steps if isinstance(step.argval, str)]
            if any(
                s.argval == name and "STORE" in s.opname and "FAST" not in s.opname for s in named
            ):
                return False
            words = {step.opname for step in steps} | {step.argval for step in named}
            is_mutable = isinstance(value, list | dict | set | np.ndarray)
            if is_mutable and name in words and words & _MUTATIONS:
                return False
        return bool(_text(value))


class Coverage:
    """While this is entered, it notes which ways each branch of a program has gone."""

    def __init__(self, program: Program) -> None:
        self._codes = {each: list(nested(each.__code__)) for each in program.functions}
        self._open = {code: _branches(code) for codes in self._codes.values() for code in codes}
        self._ways: dict[tuple[CodeType, int], set[int]] = defaultdict(set)

    def untested(self) -> list[FunctionType]:
        """The functions that have not run, or that have a branch which has not gone both ways."""
        return [each for each, codes in self._codes.items() if self._open.keys() & codes]

    def __enter__(self) -> Self:
        self._before = sys.gettrace()
        sys._getframe().f_trace_opcodes = True  # Python 3.12 wants to know before it begins
        sys.settrace(self._on_call)
        return self

    def __exit__(self, *_: object) -> None:
        sys.settrace(self._before)

    def _on_call(self, frame: FrameType, *_: object) -> Callable[..., Any] | None:
        code, last = frame.f_code, None
        if not (branches := self._open.get(code)):
            self._open.pop(code, None)
            return None

        def on_step(frame: FrameType, *_: object) -> Callable[..., Any]:
            nonlocal last
            branch = branches.get(frame.f_lasti)
            if last is not None and branch != last:
                self._ways[code, last].add(frame.f_lasti)
                if len(self._ways[code, last]) > 1:
                    for offset in [at for at, each in branches.items() if each == last]:
                        del branches[offset]
                if not branches:
                    self._open.pop(code, None)
            last = branch
            return on_step

        frame.f_trace_opcodes, frame.f_trace_lines = True, False
        return on_step


def _branches(code: CodeType) -> dict[int, int]:
    """Maps the offset of each conditional jump, and of any `EXTENDED_ARG` before it, to its own."""
    return {
        each.offset: step.offset
        for before, step in pairwise(dis.get_instructions(code))
        if "_IF_" in step.opname or step.opname == "FOR_ITER"
        for each in ([before, step] if before.opname == "EXTENDED_ARG" else [step])
    }


def nested(code: CodeType) -> Iterator[CodeType]:
    """Some code, and that of the functions and comprehensions within it."""
    yield code
    for each in code.co_consts:
        yield from nested(each) if isinstance(each, CodeType) else ()


def _attribute(owner: Any, name: str) -> Any:
    """An attribute, read without running any code. A cached property counts as its function."""
    declared = inspect.getattr_static(type(owner), name, None)
    return declared if hasattr(declared, "func") else inspect.getattr_static(owner, name, None)


def _text(value: Any) -> str:
    """Plain data or code as a text that is the same in every process. Anything else is empty."""
    if isinstance(value, CodeType):
        steps = [s for s in dis.get_instructions(value) if s.opname not in ("NOP", "EXTENDED_ARG")]
        return str([(step.opname, _argument(step, steps)) for step in steps])
    if isinstance(value, np.ndarray | np.generic):
        return _text(value.tolist())
    if isinstance(value, dict):
        return _text(list(value.items()))
    if isinstance(value, tuple | list):
        return f"({','.join(map(_text, value))})"
    if isinstance(value, set | frozenset):
        return f"{{{','.join(sorted(map(_text, value)))}}}"
    return repr(value) if isinstance(value, int | float | str | bytes | range | None) else ""


def _argument(step: dis.Instruction, steps: list[dis.Instruction]) -> Any:
    if step.opcode in dis.hasconst or step.opcode in dis.hasname:
        return _text(step.argval)
    if step.opcode in dis.hasjrel:
        return sum(each.offset < step.argval for each in steps)
    return step.arg
