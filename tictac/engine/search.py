"""Principal-variation alpha-beta, steered by the network.

Every move is first guessed by the network. In a selective search that guess orders the moves,
decides how much less deeply the unlikely ones are searched, and stands in for a search that could
hardly change the result. A full search whose depth covers every empty cell is a proof.
"""

import numpy as np
from numba import from_dtype, int64

from tictac.engine import memory, selection
from tictac.engine.board import (
    FORCED_BOARD,
    MAX_PLIES,
    ONGOING,
    count_open_cells,
    list_moves,
    mover,
    play,
    split,
)
from tictac.engine.clock import now
from tictac.engine.evaluator import TABLES, update_sums
from tictac.engine.jit import Record, inlined, internal, recursive, widen
from tictac.engine.line import DECIDED, LINE, MATE, guess, later, prefetch_guesses
from tictac.engine.memory import EXACT, LOWER, MEMORY, NO_GUESS, UPPER
from tictac.games.patterns import ANY_BOARD

INFINITY = 32_000
_CLOCK_INTERVAL = 1024  # nodes between two looks at the clock
_FEW_CELLS = 6  # with no more than these empty, skipping moves saves nothing
_FIRST_EXTENDED_DEPTH = 4

SEARCH = np.dtype(
    [
        LINE,
        ("memory", MEMORY),
        ("keys", np.int64, (MAX_PLIES + 1,)),  # by ply
        ("guesses", np.int16, (MAX_PLIES + 1, 81)),  # by ply, beside the frame's moves
        ("ranks", np.int16, (81,)),  # of the moves that are being sorted
        ("known", np.int16, (MAX_PLIES + 1, 9)),  # by ply and cell: the guesses to remember
        ("replies", np.int8, (2, 512)),  # the last good move, by player and playable boards
        ("nodes", np.int64),  # moves guessed so far
        ("max_nodes", np.int64),
        ("deadline", np.float64),  # of time.perf_counter
        ("next_check", np.int64),  # in nodes
        ("depth", np.int64),  # of the last finished iteration
        ("depth_nodes", np.int64),  # the nodes that it took to get that far
        ("best_move", np.int64),  # at the root, so far
        ("score", np.int64),  # of that move
        ("selective", np.bool_),
        ("stopped", np.bool_),
    ],
    align=True,
)


@inlined
def _out_of_budget(search: Record) -> bool:
    if search.nodes >= search.next_check:
        search.next_check = min(search.nodes + _CLOCK_INTERVAL, search.max_nodes)
        if search.nodes >= search.max_nodes or search.deadline <= now():
            search.stopped = True
    return search.stopped


@inlined
def _guess(tables: Record, search: Record, ply: int, move: int) -> int:
    search.nodes += 1
    return later(guess(tables, search.frames[ply], move, True)[0], ply)


@inlined
def _guess_once(tables: Record, search: Record, ply: int, move: int) -> int:
    """Like `_guess`, but keeps the answer, since each iteration meets the same moves again.

    A free move has too many to keep. A kept guess counts as a node all the same.
    """
    frame, known, cell = search.frames[ply], search.known[ply], split(move)[1]
    if known[cell] == NO_GUESS or FORCED_BOARD[frame.board.playable] == ANY_BOARD:
        known[cell] = guess(tables, frame, move, True)[0]
    search.nodes += 1
    return later(known[cell], ply)


@internal
def enter(tables: Record, search: Record, ply: int, move: int) -> None:
    """Sets up the frame below `ply`: `line.descend`, with the key worked out half way."""
    frame, below = search.frames[ply], search.frames[ply + 1]
    below.board, small = frame.board, split(move)[0]
    play(below.board, move)
    key = search.keys[ply + 1] = memory.key_after(search.keys[ply], frame.board, below.board, small)
    memory.prefetch(search.memory, key)  # the wait overlaps the next step
    update_sums(tables, frame, below, small)


@inlined
def _to_front(moves: np.ndarray, count: int, move: int) -> bool:
    """Makes `move` the first of the moves, if it is among them."""
    for index in range(count):
        if moves[index] == move:
            moves[index], moves[0] = moves[0], move
            return True
    return False


@internal
def _rank_moves(
    tables: Record, search: Record, ply: int, first: int, count: int, trust: int
) -> None:
    """Guesses the moves from index `first` on, and sorts them with the most promising first."""
    frame, guesses, ranks = search.frames[ply], search.guesses[ply], search.ranks
    moves = frame.moves
    if search.known[ply, split(moves[count - 1])[1]] == NO_GUESS:
        prefetch_guesses(tables, frame, first, count)
    for index in range(first, count):
        guesses[index] = _guess_once(tables, search, ply, moves[index])
    for index in range(first, count):
        move, score = moves[index], widen(guesses[index])
        rank = score if abs(score) >= DECIDED else selection.rank(frame.board, trust, move, score)
        while index > first and ranks[index - 1] < rank:
            moves[index], guesses[index] = moves[index - 1], guesses[index - 1]
            ranks[index] = ranks[index - 1]
            index -= 1
        moves[index], guesses[index], ranks[index] = move, score, rank


@inlined
def _best_of_the_rest(search: Record, ply: int, count: int) -> int:
    """The best guess among the moves after the first, or `INFINITY` unless all are known."""
    frame, best = search.frames[ply], -INFINITY
    if FORCED_BOARD[frame.board.playable] == ANY_BOARD:
        return INFINITY
    for move in frame.moves[1:count]:
        known = widen(search.known[ply, split(move)[1]])
        best = max(best, INFINITY if known == NO_GUESS else known)
    return best


@internal
def _search_last_ply(tables: Record, search: Record, ply: int, beta: int) -> int:
    """The best guess among a frame's moves, or the first that reaches `beta`."""
    frame = search.frames[ply]
    count = list_moves(frame.board, frame.moves)
    replies = search.replies[mover(frame.board)]
    _to_front(frame.moves, count, replies[frame.board.playable])
    prefetch_guesses(tables, frame, 0, count)
    best = -INFINITY
    for move in frame.moves[:count]:
        score = _guess(tables, search, ply, move)
        if score > best:
            best, replies[frame.board.playable] = score, move
            if best >= beta:
                break
    return best


@recursive(int64(from_dtype(TABLES), from_dtype(SEARCH), int64, int64, int64, int64))
def alpha_beta(tables: Record, search: Record, ply: int, depth: int, alpha: int, beta: int) -> int:
    """The score of the frame at `ply`: exact between `alpha` and `beta`, and a bound outside."""
    frame, guesses, key = search.frames[ply], search.guesses[ply], search.keys[ply]
    board = frame.board
    if board.result != ONGOING:
        return -board.result * (MATE - ply)
    if depth <= 1:
        return _search_last_ply(tables, search, ply, beta)
    if _out_of_budget(search):
        return 0
    longest = count_open_cells(board)
    selective = search.selective and (depth < longest or longest > _FEW_CELLS)
    if not selective:
        depth = min(depth, longest)
    may_skip = selective and alpha < DECIDED and beta > -DECIDED
    may_extend = may_skip and depth >= _FIRST_EXTENDED_DEPTH and ply < 2 * search.depth
    is_scout, trust = beta - alpha == 1, selection.trust_in(board)
    margin = selection.memory_margin(trust) if may_skip and is_scout else 2 * INFINITY
    known, is_settled, best_move = memory.recall(
        search.memory, key, ply, depth, selective, alpha, beta, margin
    )
    if is_settled and ply > 0:
        return known

    memory.recall_guesses(search.memory, key, search.known[ply])
    count = list_moves(board, frame.moves)
    # The remembered move often cuts off by itself, so the others are not guessed until it fails.
    first_unranked = int(_to_front(frame.moves, count, best_move))
    if first_unranked:
        guesses[0] = _guess_once(tables, search, ply, best_move)
    common = selection.common_reduction(count, first_unranked > 0, is_scout)
    best, best_guess, bound = -INFINITY, -INFINITY, UPPER
    for index in range(count):
        if index == first_unranked:
            _rank_moves(tables, search, ply, index, count, trust)
        move, score = frame.moves[index], widen(guesses[index])
        best_guess = max(best_guess, score)
        full = tried = depth - 1
        if abs(score) >= DECIDED or (may_skip and selection.is_safe(trust, full, score - beta)):
            tried = 0
        elif may_skip and best > -DECIDED:
            own = selection.move_reduction(board, trust, move, index, full, best_guess - score)
            tried = selection.first_depth(trust, full, common + own, alpha - score)
        elif may_extend and index == 0:
            lead = min(score, alpha) - _best_of_the_rest(search, ply, count)
            full = tried = depth if selection.is_singular(trust, lead) else full
        if tried:
            enter(tables, search, ply, move)
            if index > 0:
                score = -alpha_beta(tables, search, ply + 1, tried, -alpha - 1, -alpha)
                again = selection.second_depth(trust, full, score - alpha) if is_scout else full
                if score > alpha and again > tried:
                    score = -alpha_beta(tables, search, ply + 1, again, -alpha - 1, -alpha)
            if index == 0 or alpha < score < beta:
                score = -alpha_beta(tables, search, ply + 1, full, -beta, -alpha)
            if search.stopped:
                return 0
        best = max(best, score)
        if score > alpha:
            alpha, best_move, bound = score, move, EXACT if score < beta else LOWER
            if ply == 0:
                search.best_move, search.score = move, score
            if score >= beta:
                break
    memory.store(search.memory, key, ply, depth, selective, best_move, best, bound)
    memory.store_guesses(search.memory, key, search.known[ply])
    return best
