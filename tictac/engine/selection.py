"""How deeply a selective search looks at each move.

Reductions are in hundredths of a ply, and margins in scores. Games between variants tuned them.
"""

import numpy as np

from tictac.engine.board import BIT_COUNT, COMPLETING, MAX_PLIES, mover, split
from tictac.engine.evaluator import UNIT
from tictac.engine.jit import Record, inlined, widen

# Reductions of a move's first search
_PER_UNIT_BEHIND_BEST = 720
_PER_UNIT_BELOW_ALPHA = 1020
_MOST_ABOVE_ALPHA = 90  # a guess that is further above earns no more depth
_LATENESS = 115
_PER_LOG_MOVES = -90
_UNREMEMBERED = 63  # where the memory has no best move
_WINS_A_BOARD = -67
_FREES_THE_OPPONENT = 110
# And of its second
_PER_UNIT_ABOVE_ALPHA = 1060

_HOPELESS_MARGIN, _HOPELESS_PER_PLY = 73, 83
_SAFE_MARGIN, _SAFE_PER_PLY = 133, 280
_MEMORY_PER_PLY = 200
_PLIES_PER_HALVING, _BOARDS_PER_HALVING = 10.65, 6.7  # of the trust in a gap

_LOGS = np.log(np.arange(MAX_PLIES + 1).clip(1)).astype(np.float32)
_HALVINGS = np.add.outer(
    (np.arange(MAX_PLIES + 1).clip(10, 55) - 27) / _PLIES_PER_HALVING,
    (np.arange(10) - 1) / _BOARDS_PER_HALVING,
)
_TRUST = (256 * 0.5**_HALVINGS).astype(np.int32)
"""What a gap between scores counts for, in 256ths, by plies played and small boards closed."""


@inlined
def _weigh(board: Record, gap: int) -> int:
    """A gap between scores, scaled down as the game goes on: late guesses are far rougher."""
    return gap * _TRUST[np.uint8(board.plies), np.uint8(BIT_COUNT[board.closed])] >> 8


@inlined
def common_reduction(count: int, is_remembered: bool) -> int:
    """The part of the reduction that all `count` moves of a position share."""
    reduction = int(_PER_LOG_MOVES * (_LOGS[count] - 2))
    return reduction if is_remembered else reduction + _UNREMEMBERED


@inlined
def move_reduction(board: Record, move: int, index: int, depth: int, behind_best: int) -> int:
    """The part that is due to a move itself: its rank, its guess, and what it does."""
    small, cell = split(move)
    reduction = int(_LATENESS * _LOGS[index] * _LOGS[depth + 1])
    reduction += _weigh(board, behind_best) * _PER_UNIT_BEHIND_BEST // UNIT
    reduction += _WINS_A_BOARD * (widen(COMPLETING[board.marks[mover(board), small]]) >> cell & 1)
    return reduction + _FREES_THE_OPPONENT * (widen(board.closed) >> cell & 1)


@inlined
def is_safe(board: Record, depth: int, above_beta: int) -> bool:
    """Whether a guess is so far above beta that a search would hardly bring it down."""
    return _weigh(board, above_beta) >= _SAFE_MARGIN + _SAFE_PER_PLY * depth


@inlined
def first_depth(board: Record, depth: int, reduction: int, below_alpha: int) -> int:
    """How deeply to try a move that is not the first; 0 to trust its guess."""
    gap = _weigh(board, below_alpha)
    reduction += max(-_MOST_ABOVE_ALPHA, min(gap, UNIT)) * _PER_UNIT_BELOW_ALPHA // UNIT
    reduced = depth - max(reduction, 0) // 100
    if reduced <= 0:
        return 0 if below_alpha >= 0 else 1
    return 0 if gap >= _HOPELESS_MARGIN + _HOPELESS_PER_PLY * reduced else reduced


@inlined
def second_depth(board: Record, depth: int, above_alpha: int) -> int:
    """How deeply to confirm a cut-off that a reduced search found: less, the clearer it is."""
    return depth - _weigh(board, above_alpha) * _PER_UNIT_ABOVE_ALPHA // (100 * UNIT)


@inlined
def memory_margin(board: Record) -> int:
    """How far outside the window a remembered score must be, for each ply of depth it lacks."""
    return _MEMORY_PER_PLY * 256 // _weigh(board, 256)
