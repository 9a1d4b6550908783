"""A compiled file of rules in C, as `Rules`."""

import ctypes
import math
import threading
from collections.abc import Iterator
from ctypes import CFUNCTYPE, c_char, c_char_p, c_double, c_float, c_int, c_size_t, c_void_p
from pathlib import Path
from typing import Any

import numpy as np

from tictac.core.dynamics import DRAW, OVER, BrokenPromise
from tictac.core.game import MAX_MOVE_COUNT, MAX_PLAYERS
from tictac.core.looks import MOST_CELLS
from tictac.core.rules import Rules
from tictac.engine.c_source import Source
from tictac.support.errors import RulesError, first_line

Text = c_char * 128
REQUIRED = "start", "turn", "legal_moves", "play", "outcome", "planes"
OPTIONAL = "chances", "returns", "move_name", "board", "move_cells", "caption"
ALIGNMENT = 16

_OUTCOMES = {-1: None, -2: DRAW, -3: OVER}
_MOST_BYTES, _MOST_NUMBERS, _MOST_SYMMETRIES = 2**16, 2**20, 1000


class Table(ctypes.Structure):
    """The `Rules` of tictac_rules.h."""

    _fields_ = (
        ("name", c_char_p),
        ("about", c_char_p),
        ("move_count", c_int),
        ("players", c_char_p * MAX_PLAYERS),
        ("player_count", c_int),
        ("max_plies", c_int),
        ("state_size", c_size_t),
        ("plane_shape", c_int * 4),
        ("prepare", CFUNCTYPE(None)),
        ("start", CFUNCTYPE(None, c_void_p)),
        ("turn", CFUNCTYPE(c_int, c_void_p)),
        ("legal_moves", CFUNCTYPE(c_int, c_void_p, c_void_p)),
        ("play", CFUNCTYPE(None, c_void_p, c_int)),
        ("outcome", CFUNCTYPE(c_int, c_void_p)),
        ("planes", CFUNCTYPE(None, c_void_p, c_void_p)),
        ("chances", CFUNCTYPE(c_int, c_void_p, c_void_p, c_void_p)),
        ("returns", CFUNCTYPE(None, c_void_p, c_void_p)),
        ("symmetry_count", c_int),
        ("symmetry", CFUNCTYPE(None, c_int, c_void_p, c_void_p, c_void_p)),
        ("move_name", CFUNCTYPE(None, c_int, c_void_p)),
        ("rows", c_int),
        ("columns", c_int),
        ("board", CFUNCTYPE(None, c_void_p, c_void_p)),
        ("tiling", c_char_p),
        ("points", ctypes.POINTER(c_double * 2)),
        ("edge_count", c_int),
        ("edges", ctypes.POINTER(c_int * 2)),
        ("move_cells", CFUNCTYPE(c_int, c_void_p, c_int, c_void_p)),
        ("caption", CFUNCTYPE(None, c_void_p, c_void_p)),
        ("player_colours", c_char_p * MAX_PLAYERS),
    )


class CRules(Rules):
    """Rules whose state is the bytes of the file's `State`. Get them from `c_games.load`."""

    def __init__(self, source: Source, library: Path) -> None:
        self.source = source
        self.lock = threading.RLock()
        """Whoever calls the rules holds this, since the buffers are shared."""
        self.library = self._open(library)
        self.table = table = ctypes.POINTER(Table).in_dll(self.library, "tictac_rules").contents
        """The engine calls the rules through this."""
        size, alignment = (c_size_t * 2).in_dll(self.library, "tictac_state")
        if table.prepare:
            self._call("prepare")
        for fault in _faults(table, size, alignment):
            raise RulesError(f"in {source.file.name}, {fault}.")

        self.name, self.move_count = _text(table.name), table.move_count
        self.about = _text(table.about)
        players = tuple(_text(name) for name in table.players if name is not None)
        self.players = (players or Rules.players)[: table.player_count or None]
        self.max_plies = table.max_plies or Rules.max_plies
        self._shape, cells = tuple(filter(None, table.plane_shape)), table.rows * table.columns
        colours = [_text(name) for name in table.player_colours if name is not None]
        self.player_colours = colours[: table.player_count or None] or None
        self.tiling = _text(table.tiling) or "square"
        self.points = list(map(tuple, table.points[:cells])) if table.points else None
        self.edges = list(map(tuple, table.edges[: table.edge_count])) if table.edges else None
        for name in filter(lambda name: getattr(table, name), OPTIONAL):
            setattr(self, name, getattr(self, f"_{name}"))

        self._state = self._buffer("the state", c_char * size)
        self._moves = self._buffer("the list of moves", c_int * self.move_count)
        self._odds = self._buffer("the probabilities", c_double * self.move_count)
        self._scores = self._buffer("the returns", c_double * len(self.players))
        self._planes = self._buffer("the planes", c_float * math.prod(self._shape))
        self._view = self._buffer("the view", c_float * math.prod(self._shape))
        self._cells = self._buffer("the cells", Text * cells)
        self._picks = self._buffer("the list of cells", c_int * max(cells, 2))
        self._line = self._buffer("the text", Text)
        self._empty_board = b".".ljust(ctypes.sizeof(Text), b"\0") * cells

    def start(self) -> bytes:
        with self.lock:
            self._call("start", _zeroed(self._state))
            return self._state.raw

    def turn(self, state: bytes) -> str:
        return self._player(self._ask("turn", state), "turn")

    def legal_moves(self, state: bytes) -> list[int]:
        with self.lock:
            return self._listed("legal_moves", state, self._moves)

    def play(self, state: bytes, move: int) -> bytes:
        with self.lock:
            self._ask("play", state, move)
            return self._state.raw

    def outcome(self, state: bytes) -> str | None:
        outcome = self._ask("outcome", state)
        return _OUTCOMES[outcome] if outcome in _OUTCOMES else self._player(outcome, "outcome")

    def planes(self, state: bytes) -> np.ndarray:
        with self.lock:
            self._ask("planes", state, _zeroed(self._planes))
            return self._shaped(self._planes)

    def symmetries(self, planes: np.ndarray) -> list[tuple[np.ndarray, list[int]]]:
        views = []
        with self.lock:
            for number in range(self.table.symmetry_count):
                np.frombuffer(self._planes, np.float32)[:] = np.ravel(planes)
                buffers = self._planes, _zeroed(self._view), _zeroed(self._moves)
                self._call("symmetry", number, *buffers)
                views.append((self._shaped(self._view), self._moves[:]))
        return views

    def _chances(self, state: bytes) -> dict[int, float] | None:
        with self.lock:
            rolls = self._listed("chances", state, self._moves, self._odds)
            chances = dict(zip(rolls, self._odds[: len(rolls)], strict=True))
        if len(chances) < len(rolls):
            raise BrokenPromise("`chances` lists a roll twice. Add its probabilities up")
        return chances or None

    def _returns(self, state: bytes) -> list[float]:
        with self.lock:
            self._ask("returns", state, _zeroed(self._scores))
            return self._scores[:]

    def _move_name(self, move: int) -> str:
        with self.lock:
            self._call("move_name", move, _zeroed(self._line))
            return _text(self._line.value)

    def _board(self, state: bytes) -> list[list[str]]:
        with self.lock:
            ctypes.memmove(self._cells, self._empty_board, len(self._empty_board))
            self._ask("board", state, self._cells)
            cells, width = [_text(cell.value) for cell in self._cells], self.table.columns
        return [cells[at : at + width] for at in range(0, len(cells), width)]

    def _move_cells(self, state: bytes, move: int) -> list[int] | None:
        with self.lock:
            count = self._ask("move_cells", state, move, self._picks)
            return _first(count, self._picks, "move_cells") or None

    def _caption(self, state: bytes) -> str | None:
        with self.lock:
            self._ask("caption", state, _zeroed(self._line))
            return _text(self._line.value) or None

    def _player(self, seat: int, function: str) -> str:
        if not 0 <= seat < len(self.players):
            raise BrokenPromise(
                f"`{function}` returns {seat}, but the seats are 0 to {len(self.players) - 1}"
            )
        return self.players[seat]

    def _shaped(self, numbers: Any) -> np.ndarray:
        return np.frombuffer(numbers, np.float32).reshape(self._shape).copy()

    def _listed(self, function: str, state: bytes, *lists: Any) -> list[int]:
        return _first(self._ask(function, state, *lists), lists[0], function)

    def _ask(self, function: str, state: bytes, *arguments: Any) -> Any:
        with self.lock:
            self._state.raw = state
            return self._call(function, self._state, *arguments)

    def _call(self, function: str, *arguments: Any) -> Any:
        return getattr(self.table, function)(*arguments)

    def _buffer(self, name: str, kind: Any) -> Any:
        """An array that the rules are handed."""
        memory = bytearray(ctypes.sizeof(kind) + ALIGNMENT)
        return kind.from_buffer(memory, -ctypes.addressof(c_char.from_buffer(memory)) % ALIGNMENT)

    def _open(self, library: Path) -> ctypes.CDLL:
        try:
            return ctypes.CDLL(str(library))
        except OSError as error:
            reason = first_line(error).removeprefix(f"{library}: ")
            raise RulesError(f"cannot load {self.source.file.name}: {reason}.") from None


def _faults(table: Table, size: int, alignment: int) -> Iterator[str]:
    """The faults in a file's table that must be found before any of its rules are called."""
    if missing := [name for name in ("name", *REQUIRED) if not getattr(table, name)]:
        yield f"`rules` lacks {', '.join(f'`.{name}`' for name in missing)}"
    if table.state_size != size:
        yield f"`.state_size` is {table.state_size}. Set it to sizeof(State), which is {size}"
    if not 0 < size <= _MOST_BYTES or alignment > ALIGNMENT:
        yield f"a State may have 1 to {_MOST_BYTES:,} bytes, aligned to at most {ALIGNMENT}"
    shape = np.trim_zeros(table.plane_shape[:], "b")
    if not shape or min(shape) < 1 or math.prod(shape) > _MOST_NUMBERS:
        yield f"`.plane_shape` is {shape}. It needs 1 to {_MOST_NUMBERS:,} numbers in all"
    named = sum(name is not None for name in table.players)
    if None in table.players[:named]:
        yield "`.players` has a gap"
    cells = table.rows * table.columns
    for name, lowest, highest in (
        ("move_count", 1, MAX_MOVE_COUNT),
        ("player_count", 0, named or len(Rules.players)),
        ("symmetry_count", 0, _MOST_SYMMETRIES),
        ("rows", 0, MOST_CELLS),
        ("columns", 0, MOST_CELLS // max(table.rows, 1)),
        ("edge_count", 0, cells * cells),
    ):
        if not lowest <= getattr(table, name) <= highest:
            yield f"`.{name}` is {getattr(table, name)}, but must be from {lowest} to {highest:,}"
    for group in ("symmetry symmetry_count", "board rows columns", "edges edge_count"):
        given = {bool(getattr(table, name)): name for name in group.split()}
        if len(given) > 1:
            yield f"`.{given[True]}` needs `.{given[False]}`"
    for name in ("tiling", "points", "move_cells"):
        if getattr(table, name) and not table.board:
            yield f"`.{name}` needs `.board`"


def _first(count: int, array: Any, function: str) -> list[int]:
    if not 0 <= count <= len(array):
        raise BrokenPromise(
            f"`{function}` returns {count}, but must return the length of its list, which has "
            f"room for {len(array)}"
        )
    return array[:count]


def _zeroed(array: Any) -> Any:
    ctypes.memset(array, 0, ctypes.sizeof(array))
    return array


def _text(characters: bytes | None) -> str:
    return (characters or b"").decode(errors="replace")
