"""Running rules in C in a child process, so that a crash is reported with the moves before it.

A child process runs a sanitized build. Before each call it notes the function and the moves in a
file that both processes map, which the parent reads if the child dies or stands still.
"""

import ctypes
import mmap
import signal
import tempfile
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing, suppress
from ctypes import c_char, c_char_p, c_int, c_size_t, c_void_p
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import psutil

from tictac.core import registry
from tictac.core.dynamics import BrokenPromise
from tictac.core.game import MAX_PLIES, Game
from tictac.engine import c_games
from tictac.engine.c_code import CCode
from tictac.engine.c_rules import OPTIONAL, REQUIRED, CRules
from tictac.engine.c_source import C_FOLDER, SHARED, Source, shown_line
from tictac.support.errors import RulesError, quoted
from tictac.support.machine import ONE_CORE
from tictac.support.workers import Worker, WorkerDied

T = TypeVar("T")

SECONDS = {"prepare": 60.0, "others": 3.0}
"""The processor time that one call may take. One that only waits gets ten times as long."""

_TICK_SECONDS = 0.25
_SANITIZERS = """address array-bounds signed-integer-overflow integer-divide-by-zero shift-base
shift-exponent float-cast-overflow null alignment bool builtin vla-bound unreachable"""
# These go past zig, which would link a runtime of its own, to clang.
_SANITIZED = f"""-c -fPIC -O0 -g0 -fno-sanitize=undefined -ftrivial-auto-var-init=pattern
-Xclang -fsanitize={",".join(_SANITIZERS.split())} -Xclang -fsanitize-address-use-after-return=never
-Xclang -fno-sanitize-address-globals-dead-stripping -mllvm -asan-force-dynamic-shadow
-mllvm -asan-instrumentation-with-call-threshold=0 -mllvm -asan-opt-globals=0
-mllvm -asan-instrument-dynamic-allocas=0 -mllvm -asan-guard-against-version-mismatch=0"""
_LUCK = """rand rand_r random drand48 lrand48 mrand48 arc4random arc4random_uniform getrandom time
clock clock_gettime gettimeofday"""


class _Note(ctypes.Structure):
    """What the child is doing."""

    _fields_ = (
        ("calls", c_size_t),
        ("function", c_char * 16),
        ("game", c_int),
        ("move", c_int),
        ("plies", c_int),
        ("moves", c_int * (MAX_PLIES + 1)),
        ("verdict", c_char * 2048),
    )


def watched(job: Callable[..., T], games: Sequence[registry.GameLike]) -> T:
    """What a job makes of some games, in a child process. A fault in the C is a `RulesError`."""
    with tempfile.TemporaryDirectory(prefix="tictac-") as folder:
        (path := Path(folder, "note")).write_bytes(bytes(ctypes.sizeof(_Note)))
        worker = Worker(f"{__name__}:{_Child.__name__}", path, env=ONE_CORE)
        with ThreadPoolExecutor(1) as thread, closing(worker), _mapped(path) as memory:
            watch = _Watch(worker, thread, memory)
            for game in games:
                watch.load(game)
            return watch.call("run", job)


class _Watch:
    """In the parent: calls the child, kills it if it hangs, and explains why it has died."""

    def __init__(self, worker: Worker, thread: ThreadPoolExecutor, memory: mmap.mmap) -> None:
        self._worker, self._thread, self._memory = worker, thread, memory
        self._files: list[Path] = []
        self._names: list[tuple[list[str], str]] = []  # of each game's moves, and their separator

    def load(self, game: registry.GameLike) -> None:
        recipe = registry.c_recipe(game)
        self._files.append(recipe.file if recipe else Path())
        self._names.append(self.call("load", recipe or _portable(game)))

    def call(self, method: str, *arguments: Any) -> Any:
        answer = self._thread.submit(self._worker.call, method, *arguments)
        calls, began, ticks, fault = -1, 0.0, 0, None
        while wait([answer], _TICK_SECONDS).not_done:
            with suppress(psutil.Error):
                child, note = psutil.Process(self._worker.process.pid), self._note()
                used, ticks = sum(child.cpu_times()[:2]), ticks + 1
                if note.calls != calls or not note.function:
                    calls, began, ticks = note.calls, used, 0
                limit = SECONDS.get(note.function.decode(), SECONDS["others"])
                if used - began > limit or ticks * _TICK_SECONDS > 10 * limit:
                    fault = f"has not returned after {limit:g} seconds. It may loop for ever"
                    child.kill()
        try:
            return answer.result()
        except WorkerDied:
            if not self._note().function:
                raise
            raise self._error(self._note(), fault) from None

    def _note(self) -> _Note:
        return _Note.from_buffer_copy(self._memory)

    def _error(self, note: _Note, fault: str | None) -> RulesError:
        file, function, where = self._files[note.game], f"`{note.function.decode()}`", ""
        is_named = note.game < len(self._names)
        names, separator = self._names[note.game] if is_named else ([], "")
        if note.move >= 0:
            function += f" of {quoted(names[note.move]) if names else note.move}"
        if note.plies >= 0:
            line = separator.join(names[move] for move in note.moves[: note.plies])
            where = f" after the moves {line!r}," if note.plies else " at the start,"
        verdict, *place = note.verdict.decode(errors="replace").split("\n")
        if len(place) == 2:
            verdict += f", {shown_line(file.parent / place[0], int(place[1]))}"
        fault = fault or verdict or _death(self._worker.process.returncode)
        return RulesError(f"in {file.name},{where} {function} {fault}.")


def _portable(game: registry.GameLike) -> str | Game:
    return game if isinstance(game, str) else registry.game(game)


def _death(status: int | None) -> str:
    if status == -signal.SIGABRT:
        return "aborts, as a failed `assert` does"
    if status is not None and 0 <= status < 256:
        return f"ends the process, with the status {status}"
    return "crashes. Look for a stray pointer, a huge local array or an endless recursion"


class _Child:
    """In the child: loads the games, runs the job, and notes each call before it is made."""

    def __init__(self, path: Path) -> None:
        self._note = _Note.from_buffer(_mapped(path))
        self._path: list[_Traced] = []  # the states along the moves in the note
        self._games: list[Game] = []

    def load(self, given: registry.CRecipe | registry.GameLike) -> tuple[list[str], str]:
        """Adds a game, and returns the names of its moves and their separator."""
        game = given(self._load) if isinstance(given, registry.CRecipe) else registry.game(given)
        self._games.append(game)
        with game.blamed():
            names = game.notation.names
        return names, game.notation.separator(names)

    def run(self, job: Callable[..., T]) -> T:
        return job(*self._games)

    def close(self) -> None:
        """Every worker has this method. There is nothing to release."""

    def note(self, game: int, function: str, state: Any = None, move: int = -1) -> _Note:
        """Writes down what is about to be called. It writes only the moves that are new."""
        note, path = self._note, self._path
        note.calls += 1
        note.game, note.move, note.plies = game, move, getattr(state, "plies", -1)
        new = []
        while getattr(state, "plies", 0) and not (
            state.plies <= len(path) and path[state.plies - 1] is state
        ):
            new.append(state)
            note.moves[state.plies - 1], state = state.move, state.before
        if new:
            path[new[-1].plies - 1 :] = reversed(new)
        note.function = function.encode()
        return note

    def _load(self, file: Path, parameters: dict[str, Any]) -> CRules:
        note = partial(self.note, len(self._games))
        return c_games.named(_Sanitized, Source(file, parameters), note)


class _Traced(bytes):
    """A state that remembers the state and the move before it."""

    before: "_Traced"
    move: int
    plies: int = 0


class _Sanitized(CRules):
    """Rules built with the sanitizers. Each answer is compared with the fast build's."""

    def __init__(self, source: Source, note: Callable[..., _Note]) -> None:
        self._note, fast = note, source.library()
        code = source.built(source.preprocessed("-UNDEBUG"), _SANITIZED.split(), ".c .o")
        watch = C_FOLDER / "rules" / "watch.c"
        flags = *SHARED, f"-I{watch.parent}", str(code)
        super().__init__(source, source.built(watch.read_text(), flags))
        for name in sorted(CCode(self).imports.intersection(_LUCK.split())):
            raise RulesError(
                f"{source.file.name} calls `{name}`. The rules must give the same answer each "
                "time, or a search would see every roll to come: give their luck with `chances`."
            )
        noted = note("prepare")
        twin = CRules(source, fast)
        noted.function = b""
        optional = (name for name in OPTIONAL if getattr(self.table, name))
        for name in (*REQUIRED, *optional, "symmetries"):
            methods = getattr(self, name), getattr(twin, name)
            setattr(self, name, partial(self._answer, name, *methods))

    def _answer(self, name: str, own: Callable[..., T], twin: Callable[..., T], *given: Any) -> Any:
        state = given[0] if given and isinstance(given[0], bytes) else None
        move = given[-1] if given and isinstance(given[-1], int) else -1
        note = self._note(name.replace("symmetries", "symmetry"), state, move)
        try:
            answer = own(*given)
            self.library.tictac_inspect_fences()
            if state is not None and name != "play" and self._state.raw != state:
                raise BrokenPromise(f"`{name}` changes the state, which is const")
            if not _are_alike(answer, twin(*given)):
                raise BrokenPromise(
                    f"`{name}` answers otherwise when it is compiled for speed. It may use a "
                    "variable that it has not set, copy unset bytes to the state, or keep a "
                    "pointer there. Begin each local array and struct with `= {0}`"
                )
        finally:
            note.function = b""
        if name == "start" or (name == "play" and isinstance(state, _Traced)):
            answer = _Traced(answer)  # type: ignore[call-overload]
            if isinstance(state, _Traced):
                vars(answer).update(before=state, move=move, plies=state.plies + 1)
        return answer

    def _call(self, function: str, *arguments: Any) -> Any:
        if function != "prepare":
            return super()._call(function, *arguments)
        note = self._note(function)
        super()._call(function)
        note.function = b""
        return None

    def _buffer(self, name: str, kind: Any) -> Any:
        return kind.from_address(self.library.tictac_buffer(name.encode(), ctypes.sizeof(kind)))

    def _open(self, library: Path) -> ctypes.CDLL:
        opened, note = super()._open(library), self._note("")
        opened.tictac_buffer.restype, opened.tictac_buffer.argtypes = c_void_p, (c_char_p, c_size_t)
        opened.tictac_watch(ctypes.byref(note, _Note.verdict.offset))
        return opened


def _are_alike(one: Any, other: Any) -> bool:
    """Whether two answers are equal but for rounding, which may differ between two builds."""
    if isinstance(one, np.ndarray):
        return one.tobytes() == other.tobytes() or np.allclose(one, other, equal_nan=True)
    if isinstance(one, float):
        return bool(np.isclose(one, other, equal_nan=True))
    with suppress(ValueError):  # from the arrays within
        if one == other:
            return True
    if isinstance(one, dict) and isinstance(other, dict):
        one, other = list(one.items()), list(other.items())
    is_list = isinstance(one, list | tuple) and type(one) is type(other)
    return is_list and len(one) == len(other) and all(map(_are_alike, one, other))


def _mapped(path: Path) -> mmap.mmap:
    with path.open("r+b") as file:
        return mmap.mmap(file.fileno(), 0)
