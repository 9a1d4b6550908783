"""The transposition table: what earlier searches found, in 16 to 512 MB."""

import numpy as np

from tictac.engine.board import mover, pattern_of
from tictac.engine.jit import Record, inlined, internal, new_box, record_reader, tail_address, widen
from tictac.engine.line import DECIDED, later
from tictac.engine.simd import prefetch_line

EXACT, LOWER, UPPER = 0, 1, 2
NO_MOVE = -1
NO_GUESS = -(2**15)
_FEWEST_ENTRIES, _MOST_ENTRIES = 1 << 19, 1 << 24
_NODES_PER_ENTRY = 4
_MOST_MISSING_PLIES = 2

_ENTRY = np.dtype(
    [
        ("key", np.int64),
        ("score", np.int16),
        ("move", np.int8),
        ("depth", np.int8),
        ("bound", np.int8),
        ("selective", np.bool_),
        ("guesses", np.int16, (9,)),  # by cell, when there is one board to play in
    ],
    align=True,
)
_ENTRY_BYTES = _ENTRY.itemsize
_entry_at = record_reader(_ENTRY)
MEMORY = np.dtype(
    [
        ("address", np.int64),  # of the entries: as a field, each size would need compiling
        ("index_mask", np.int64),
        ("salt", np.int64),  # mixed into the stored keys: changing it forgets everything
    ],
    align=True,
)


def new_box_with_memory(dtype: np.dtype, nodes: float) -> np.ndarray:
    """A boxed record whose `memory` field has the entries for searches of about `nodes`."""
    wanted = int(min(max(nodes / _NODES_PER_ENTRY, _FEWEST_ENTRIES), _MOST_ENTRIES))
    entries = 1 << wanted.bit_length() - 1
    box = new_box(dtype, tail=entries * _ENTRY_BYTES)
    box["memory"]["address"], box["memory"]["index_mask"] = tail_address(box), entries - 1
    return box


@inlined
def _entry(memory: Record, key: int) -> Record:
    return _entry_at(memory.address + (key & memory.index_mask) * _ENTRY_BYTES)


@inlined
def scramble(number: int) -> int:
    """The SplitMix64 finaliser: a number whose bits look unrelated to those of `number`."""
    bits = np.uint64(number) + np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ bits >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ bits >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return widen(bits ^ bits >> np.uint64(31))


@inlined
def _small_key(board: Record, small: int) -> int:
    return scramble(16 * pattern_of(board.marks[0, small], board.marks[1, small]) + small)


@inlined
def _turn_key(board: Record) -> int:
    return scramble(16 * (2 * board.playable + mover(board)) + 9)


@internal
def key_of(board: Record) -> int:
    """A position's hash. It ignores the cells of closed boards, as the rules do."""
    key = _turn_key(board)
    for small in range(9):
        key ^= _small_key(board, small)
    return key


@inlined
def key_after(key: int, before: Record, after: Record, small: int) -> int:
    """The hash of `after`, given that of `before`, which differs in one small board."""
    key ^= _small_key(before, small) ^ _small_key(after, small)
    return key ^ _turn_key(before) ^ _turn_key(after)


@inlined
def known_move(memory: Record, key: int) -> int:
    """The best move that was stored for a position, or `NO_MOVE`."""
    entry = _entry(memory, key)
    return widen(entry.move) if entry.key == key ^ memory.salt else NO_MOVE


@inlined
def recall(
    memory: Record,
    key: int,
    ply: int,
    depth: int,
    selective: bool,
    alpha: int,
    beta: int,
    margin: int,
) -> tuple[int, bool, int]:
    """The stored score, whether it makes this search needless, and the stored move.

    A score from a slightly shallower search will do, if it clears the window by `margin` a ply.
    """
    entry = _entry(memory, key)
    if entry.key != key ^ memory.salt:
        return 0, False, NO_MOVE
    score, missing = later(entry.score, ply), max(depth - entry.depth, 0)
    is_usable = missing <= _MOST_MISSING_PLIES and (selective or not entry.selective)
    # A forced end holds as a bound at any depth, though a deeper search may find a nearer one.
    is_high = score >= max(beta, DECIDED) or (is_usable and score - missing * margin >= beta)
    is_low = score <= min(alpha, -DECIDED) or (is_usable and score + missing * margin <= alpha)
    is_exact = is_usable and missing == 0 and entry.bound == EXACT
    is_settled = is_exact or (is_high and entry.bound != UPPER) or (is_low and entry.bound != LOWER)
    return score, is_settled, widen(entry.move)


@inlined
def recall_guesses(memory: Record, key: int, guesses: np.ndarray) -> None:
    """Sets `guesses` to the stored ones, which are `NO_GUESS` for moves not yet guessed."""
    entry = _entry(memory, key)
    for cell in range(9):
        guesses[cell] = entry.guesses[cell] if entry.key == key ^ memory.salt else NO_GUESS


@inlined
def store_guesses(memory: Record, key: int, guesses: np.ndarray) -> None:
    """Completes what `store` began."""
    entry = _entry(memory, key)
    for cell in range(9):
        entry.guesses[cell] = guesses[cell]


@inlined
def store(
    memory: Record,
    key: int,
    ply: int,
    depth: int,
    selective: bool,
    move: int,
    score: int,
    bound: int,
) -> None:
    """Remembers a result, in place of whatever had its slot."""
    entry = _entry(memory, key)
    entry.key, entry.score = key ^ memory.salt, later(score, -ply)
    entry.move, entry.depth, entry.selective, entry.bound = move, depth, selective, bound


@inlined
def prefetch(memory: Record, key: int) -> None:
    """Starts to fetch a key's entry into the processor's cache."""
    prefetch_line(_entry(memory, key).guesses)
