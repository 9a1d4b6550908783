"""In which order, and how deeply, a selective search looks at each move.

Reductions are in hundredths of a ply, and margins in scores. Games between variants tuned them.
"""

import numpy as np

from tictac.engine.board import BIT_COUNT, COMPLETING, MAX_PLIES, empty_cells, mover, split
from tictac.engine.evaluator import UNIT
from tictac.engine.jit import Record, inlined, widen

# Reductions of a move's first search
_PER_UNIT_BEHIND_BEST = 630
_PER_UNIT_BELOW_ALPHA = 1150
_MOST_ABOVE_ALPHA = 140  # a guess that is further above earns no more depth
_LATENESS = 108
_PER_LOG_MOVES = -110
_PER_LOG_REPLIES = 55
_REMEMBERED, _UNREMEMBERED = -25, 50  # by whether the memory has a best move
_ON_THE_MAIN_LINE = -60
_WINS_A_BOARD = -90
_FREES_THE_OPPONENT = 128
# And of its second
_PER_UNIT_ABOVE_ALPHA = 1120

_HOPELESS_MARGIN, _HOPELESS_PER_PLY = 88, 100
_SAFE_MARGIN, _SAFE_PER_PLY = 100, 277
_SINGULAR_MARGIN = 140
_MEMORY_PER_PLY = 255
_RANK_PER_LOG_REPLIES = -45
_PLIES_PER_HALVING, _BOARDS_PER_HALVING, _THREATS_PER_HALVING = 10.2, 6.7, 2.3  # of the trust
_MOST_THREATS = 3

_LOGS = np.log(np.arange(MAX_PLIES + 1).clip(1)).astype(np.float32)
_PLIES, _BOARDS, _THREATS = np.ogrid[: MAX_PLIES + 1, :10, : _MOST_THREATS + 1]
_HALVINGS = (
    (_PLIES.clip(10, 55) - 27.5) / _PLIES_PER_HALVING
    + (_BOARDS - 1) / _BOARDS_PER_HALVING
    + (_THREATS - 0.5) / _THREATS_PER_HALVING
)
_TRUST = (256 * 0.5**_HALVINGS).astype(np.int32)


@inlined
def trust_in(board: Record) -> int:
    """What a gap between guesses counts for, in 256ths.

    Guesses get far rougher as the game goes on, as boards close, and with each open board that
    would complete a big line.
    """
    threats = 0
    for player in range(2):
        threats += BIT_COUNT[widen(COMPLETING[board.won[player]]) & ~widen(board.closed)]
    plies, closed = np.uint8(board.plies), np.uint8(BIT_COUNT[board.closed])
    return widen(_TRUST[plies, closed, np.uint8(min(threats, _MOST_THREATS))])


@inlined
def _weigh(trust: int, gap: int) -> int:
    return gap * trust >> 8


@inlined
def _log_replies(board: Record, move: int) -> float:
    """About how much more choice than usual a move leaves. A free move counts as ten replies."""
    cell = split(move)[1]
    replies = 10 if board.closed >> cell & 1 else BIT_COUNT[empty_cells(board, cell)]
    return _LOGS[np.uint8(replies)] - 1.7


@inlined
def rank(board: Record, trust: int, move: int, guess: int) -> int:
    """The highest is searched first. A move that leaves fewer replies is cheaper to search."""
    return guess + int(_log_replies(board, move) * (_RANK_PER_LOG_REPLIES * 256 / trust))


@inlined
def common_reduction(count: int, is_remembered: bool, is_scout: bool) -> int:
    """The part of the reduction that all `count` moves of a position share."""
    reduction = int(_PER_LOG_MOVES * (_LOGS[count] - 2))
    reduction += _REMEMBERED if is_remembered else _UNREMEMBERED
    return reduction if is_scout else reduction + _ON_THE_MAIN_LINE


@inlined
def move_reduction(
    board: Record, trust: int, move: int, index: int, depth: int, behind_best: int
) -> int:
    """The part that is due to a move itself: its rank, its guess, and what it does."""
    small, cell = split(move)
    reduction = int(_LATENESS * _LOGS[index] * _LOGS[depth + 1])
    reduction += int(_PER_LOG_REPLIES * _log_replies(board, move))
    reduction += _weigh(trust, behind_best) * _PER_UNIT_BEHIND_BEST // UNIT
    reduction += _WINS_A_BOARD * (widen(COMPLETING[board.marks[mover(board), small]]) >> cell & 1)
    return reduction + _FREES_THE_OPPONENT * (widen(board.closed) >> cell & 1)


@inlined
def is_safe(trust: int, depth: int, above_beta: int) -> bool:
    """Whether a guess is so far above beta that a search would hardly bring it down."""
    return _weigh(trust, above_beta) >= _SAFE_MARGIN + _SAFE_PER_PLY * depth


@inlined
def is_singular(trust: int, above_the_rest: int) -> bool:
    """Whether everything hangs on the first move, which then deserves another ply."""
    return _weigh(trust, above_the_rest) >= _SINGULAR_MARGIN


@inlined
def first_depth(trust: int, depth: int, reduction: int, below_alpha: int) -> int:
    """How deeply to try a move that is not the first; 0 to trust its guess."""
    gap = _weigh(trust, below_alpha)
    reduction += max(-_MOST_ABOVE_ALPHA, min(gap, UNIT)) * _PER_UNIT_BELOW_ALPHA // UNIT
    reduced = depth - max(reduction, 0) // 100
    if reduced <= 0:
        return 0 if below_alpha >= 0 else 1
    return 0 if gap >= _HOPELESS_MARGIN + _HOPELESS_PER_PLY * reduced else reduced


@inlined
def second_depth(trust: int, depth: int, above_alpha: int) -> int:
    """How deeply to confirm a cut-off that a reduced search found: less, the clearer it is."""
    return depth - _weigh(trust, above_alpha) * _PER_UNIT_ABOVE_ALPHA // (100 * UNIT)


@inlined
def memory_margin(trust: int) -> int:
    """How far outside the window a remembered score must be, for each ply of depth it lacks."""
    return _MEMORY_PER_PLY * 256 // trust
