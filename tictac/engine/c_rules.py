"""A compiled file of rules in C, as `Rules`."""

import ctypes
import threading
from collections.abc import Callable, Iterator
from ctypes import CFUNCTYPE, c_char_p, c_double, c_int, c_size_t, c_void_p
from pathlib import Path
from typing import Any

import numpy as np

from tictac.core.dynamics import DRAW, OVER, BrokenPromise
from tictac.core.game import MAX_PLAYERS
from tictac.core.rules import Rules

TEXT_BYTES = 128
_OUTCOMES = {-1: None, -2: DRAW, -3: OVER}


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
    )


class CRules(Rules):
    """A state is the bytes of the file's `State`."""

    def __init__(self, library: Path) -> None:
        self._library = ctypes.CDLL(str(library))
        self.table = table = Table.in_dll(self._library, "rules")
        """The engine calls the rules through this."""
        self.lock = threading.RLock()
        if table.prepare:
            table.prepare()
        self.name, self.move_count = table.name.decode(), table.move_count
        players = tuple(name.decode() for name in table.players if name) or Rules.players
        self.players = players[: table.player_count or None]
        self.max_plies = table.max_plies or Rules.max_plies
        self._shape = tuple(size for size in table.plane_shape if size)
        for optional in ("chances", "returns", "move_name", "board"):
            if getattr(table, optional):
                setattr(self, optional, getattr(self, f"_{optional}"))

    def start(self) -> bytes:
        state = np.zeros(self.table.state_size, np.uint8)
        self._call(self.table.start, state)
        return state.tobytes()

    def turn(self, state: bytes) -> str:
        return self._player(self._call(self.table.turn, state), "turn")

    def legal_moves(self, state: bytes) -> list[int]:
        moves = np.empty(self.move_count, np.intc)
        return moves[: self._call(self.table.legal_moves, state, moves)].tolist()

    def play(self, state: bytes, move: int) -> bytes:
        after = np.frombuffer(state, np.uint8).copy()
        self._call(self.table.play, after, move)
        return after.tobytes()

    def outcome(self, state: bytes) -> str | None:
        outcome = self._call(self.table.outcome, state)
        return _OUTCOMES[outcome] if outcome in _OUTCOMES else self._player(outcome, "outcome")

    def planes(self, state: bytes) -> np.ndarray:
        planes = np.zeros(self._shape, np.float32)
        self._call(self.table.planes, state, planes)
        return planes

    def symmetries(self, planes: np.ndarray) -> Iterator[tuple[np.ndarray, list[int]]]:
        planes = np.ascontiguousarray(planes, np.float32)
        for number in range(self.table.symmetry_count):
            view, moves = np.zeros_like(planes), np.zeros(self.move_count, np.intc)
            self._call(self.table.symmetry, number, planes, view, moves)
            yield view, moves.tolist()

    def _chances(self, state: bytes) -> dict[int, float] | None:
        rolls, odds = np.empty(self.move_count, np.intc), np.empty(self.move_count)
        count = self._call(self.table.chances, state, rolls, odds)
        return dict(zip(rolls[:count].tolist(), odds[:count].tolist(), strict=True)) or None

    def _returns(self, state: bytes) -> list[float]:
        returns = np.zeros(len(self.players))
        self._call(self.table.returns, state, returns)
        return returns.tolist()

    def _move_name(self, move: int) -> str:
        name = np.zeros(1, f"S{TEXT_BYTES}")
        self._call(self.table.move_name, move, name)
        return _text(name[0])

    def _board(self, state: bytes) -> list[list[str]]:
        cells = np.full((self.table.rows, self.table.columns), b".", f"S{TEXT_BYTES}")
        self._call(self.table.board, state, cells)
        return [list(map(_text, row)) for row in cells]

    def _player(self, seat: int, function: str) -> str:
        if not 0 <= seat < len(self.players):
            raise BrokenPromise(f"`{function}` returns {seat}, which is no seat")
        return self.players[seat]

    def _call(self, function: Callable[..., Any], *arguments: Any) -> Any:
        return function(*[a.ctypes.data if isinstance(a, np.ndarray) else a for a in arguments])


def _text(characters: bytes) -> str:
    return characters.partition(b"\0")[0].decode(errors="replace")
