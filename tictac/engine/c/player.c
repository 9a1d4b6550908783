// A referee and a player, for a program that has no Python: the browser, or an app.
//
// A move is a cell in reading order. `scores` has a number for each cell: in [-1, 1] for a legal
// move, and NOT_LEGAL for every other.

#include "levels.c"

#define NOT_LEGAL (-2.0)

// The referee

// Lists the legal moves in ascending order, and the board that each leads to. Returns their number.
static int list_successors(const Rules *rules, const Board *board, int32_t *cells, Board *boards) {
    if (!is_sound(rules, board)) return BAD_BOARD;
    Position position, after;
    Move moves[MAX_MOVES];
    set_position(rules, &position, board);
    int count = board->result == ONGOING ? list_moves(rules, &position, moves) : 0;
    for (int i = 0; i < count; i++) {
        int rank = 0;
        for (int j = 0; j < count; j++) rank += cell_of(rules, moves[j]) < cell_of(rules, moves[i]);
        play(rules, &position, moves[i], &after);
        cells[rank] = cell_of(rules, moves[i]);
        boards[rank] = after.board;
    }
    return count;
}

// Makes a move on a board, if it is legal.
EXPORT int tt_make_move(const Rules *rules, Board *board, int cell) {
    int32_t cells[MAX_MOVES];
    Board boards[MAX_MOVES];
    for (int i = list_successors(rules, board, cells, boards) - 1; i >= 0; i--) {
        if (cells[i] != cell) continue;
        *board = boards[i];
        return 0;
    }
    return BAD_ARGUMENT;
}

// Writes some planes for each cell: the mover's mark, the other's mark, whether it is a legal move,
// and then the game's own. Returns how many there are.
EXPORT int tt_read_board(const Rules *rules, const Board *board, float *planes) {
    if (!is_sound(rules, board)) return BAD_BOARD;
    write_planes(rules, board, planes);
    return plane_count(rules);
}

// LOSS, DRAW, WIN or ONGOING, for the player who moved last.
EXPORT int tt_result(const Board *board) { return board->result; }

// The player

static double score_as_value(int score) {
    if (magnitude(score) >= DECIDED) return proved_score(sign(score), MATE - magnitude(score));
    return as_estimate(hyperbolic_tangent((double)score / UNIT));
}

// Scores every move. Each search starts afresh, so it depends only on its board and its limits.
// With no `scores` it finds only the best move, which is quicker. Returns that move.
EXPORT int tt_think(Search *search, const Network *network, const Board *board, double seconds,
                    double nodes, int depth, double *scores) {
    Report report;
    tt_forget(search);
    search->is_stopped = false;
    int error = tt_search(search, network, board, seconds, nodes, depth, scores != NULL, &report);
    if (error) return error;
    if (scores) {
        for (int cell = 0; cell < cell_count(&network->rules); cell++) scores[cell] = NOT_LEGAL;
        for (int i = 0; i < report.move_count; i++)
            scores[report.moves[i]] = score_as_value(report.scores[i]);
    }
    return report.best_move;
}

// A level's move, given a `uniform` random number in [0, 1). No level misses a win in one.
// It thinks as `tt_think` does or, with no `search`, goes by the `scores` that it is given.
EXPORT int tt_level_move(const Level *level, double uniform, const Rules *rules, Search *search,
                         const Network *network, const Board *board, double seconds, double nodes,
                         int depth, double *scores) {
    int32_t cells[MAX_MOVES];
    Board boards[MAX_MOVES];
    double weights[MAX_MOVES], wins = 0;
    int count = list_successors(rules, board, cells, boards);
    if (count <= 0) return BAD_BOARD;
    for (int i = 0; i < count; i++) wins += weights[i] = boards[i].result == WIN;
    if (wins) return cells[pick_by_weight(weights, count, uniform)];

    if (search) {
        bool plays_best = plays_its_best(level, board->plies);
        int move = tt_think(search, network, board, seconds, nodes, depth_at(level, depth),
                            plays_best ? NULL : scores);
        if (move < 0 || plays_best) return move;
    }
    for (int i = 0; i < count; i++) weights[i] = scores[cells[i]];
    weigh_scores(level, board->plies, weights, count);
    return cells[pick_by_weight(weights, count, uniform)];
}
