"""Iterative deepening: for the best move alone, or for a true score of every move."""

import numpy as np

from tictac.engine import memory
from tictac.engine.board import ONGOING, count_open_cells, list_moves
from tictac.engine.jit import Record, compiled, internal
from tictac.engine.line import DECIDED, MATE, guess, start_line
from tictac.engine.memory import NO_MOVE
from tictac.engine.search import INFINITY, SEARCH, alpha_beta, enter

_WINDOW = 40  # either side of the last score, doubled whenever the new one falls outside
_FIRST_WINDOW_DEPTH = 4
_THOROUGH_DEPTH = 5
"""An analysis skips nothing up to this depth, so it knows short wins by their true length."""

ROOT_MOVE = np.dtype([("move", np.int8), ("score", np.int64), ("next_score", np.int64)], align=True)


def new_search(nodes: float) -> np.ndarray:
    """The working memory of one search of about `nodes` at a time, boxed in an array of one.

    As a bare record, it would take numba two milliseconds a call to receive.
    """
    return memory.new_box_with_memory(SEARCH, nodes)


def forget(search: np.ndarray) -> None:
    """Makes the next search run as a new record's would."""
    search["memory"]["salt"] += 1
    search["replies"] = 0


@internal
def _first_iteration(tables: Record, search: Record, board: Record, moves: np.ndarray) -> int:
    """Starts a search with the plain network's score of each move, and returns their number."""
    root = search.frames[0]
    start_line(tables, search.frames, board)
    search.keys[0] = memory.key_of(board)
    moves = moves[: list_moves(board, root.moves)]
    search.score = -INFINITY
    for index in range(len(moves)):
        entry = moves[index]
        entry.move, entry.score = (
            root.moves[index],
            guess(tables, root, root.moves[index], False)[0],
        )
        if entry.score > search.score:
            search.best_move, search.score = entry.move, entry.score
    search.nodes, search.next_check, search.depth = len(moves), 0, 1
    return len(moves)


@internal
def _next_is_last(search: Record) -> bool:
    """Whether the next iteration covers every empty cell. It must skip nothing, to be a proof."""
    return search.depth + 1 >= count_open_cells(search.frames[0].board)


@compiled
def find_move(
    tables: Record, boxed: np.ndarray, board: Record, max_depth: int, moves: np.ndarray
) -> int:
    """The best move. `moves` is scratch space: 81 of `ROOT_MOVE`."""
    search = boxed[0]
    if _first_iteration(tables, search, board, moves) == 1:
        return search.best_move
    last = min(max_depth, count_open_cells(board))
    while search.depth < last and abs(search.score) < DECIDED and not search.stopped:
        search.selective &= not _next_is_last(search)
        _search_in_window(tables, search)
    if search.score >= DECIDED:
        _shorten_win(tables, search, max_depth)
    return search.best_move


@internal
def _search_in_window(tables: Record, search: Record) -> None:
    """One more iteration. A narrow window around the last score cuts off much sooner."""
    width = _WINDOW if search.depth >= _FIRST_WINDOW_DEPTH else 2 * INFINITY
    alpha, beta = max(search.score - width, -INFINITY), min(search.score + width, INFINITY)
    while True:
        score = alpha_beta(tables, search, 0, search.depth + 1, alpha, beta)
        if search.stopped:
            return
        if alpha < score < beta:
            search.depth, search.depth_nodes = search.depth + 1, search.nodes
            return
        width *= 2
        if score <= alpha:
            alpha = max(score - width, -INFINITY)
        else:
            beta = min(score + width, INFINITY)


@internal
def _shorten_win(tables: Record, search: Record, max_depth: int) -> None:
    """A selective search may have skipped a nearer win, so this looks at everything."""
    search.selective, depth = False, 2
    while depth <= min(max_depth, MATE - search.score - 1) and not search.stopped:
        alpha_beta(tables, search, 0, depth, search.score, INFINITY)
        depth += 1


@compiled
def score_moves(
    tables: Record, boxed: np.ndarray, board: Record, max_depth: int, moves: np.ndarray
) -> int:
    """Fills `moves` with the legal moves, scored at one depth, and returns their number."""
    search = boxed[0]
    moves = moves[: _first_iteration(tables, search, board, moves)]
    last, may_select, undecided = min(max_depth, count_open_cells(board)), search.selective, True
    while search.depth < last and undecided:
        is_thorough = search.depth < _THOROUGH_DEPTH or _next_is_last(search)
        search.selective, undecided = may_select and not is_thorough, False
        for entry in moves:
            entry.next_score = entry.score
            if abs(entry.score) < DECIDED:
                enter(tables, search, 0, entry.move)
                entry.next_score = -alpha_beta(tables, search, 1, search.depth, -INFINITY, INFINITY)
                undecided |= abs(entry.next_score) < DECIDED
            if search.stopped or search.nodes > search.max_nodes:
                return len(moves)
        for entry in moves:
            entry.score = entry.next_score
        search.depth += 1
    return len(moves)


@compiled
def is_exhaustive(boxed: np.ndarray) -> bool:
    """Whether the last search saw every game to its end."""
    search = boxed[0]
    return search.depth >= count_open_cells(search.frames[0].board)


@compiled
def expected_line(tables: Record, boxed: np.ndarray, move: int, line: np.ndarray) -> int:
    """Fills `line` with `move` and the best play that is known after it, and returns its length."""
    search = boxed[0]
    ply = 0
    while move != NO_MOVE and ply < search.depth + 1:
        line[ply] = move
        enter(tables, search, ply, move)
        ply += 1
        frame = search.frames[ply]
        if frame.board.result != ONGOING or search.depth == 1:
            break
        move = memory.known_move(search.memory, search.keys[ply])
        for reply in frame.moves[: list_moves(frame.board, frame.moves)]:
            if guess(tables, frame, reply, False)[0] >= DECIDED:  # these are never stored
                move = reply
    return ply
