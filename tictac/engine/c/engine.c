// The engine, and the functions that Python and JavaScript call.
//
// The caller owns all memory, which must start on a cache line and be zeroed at first. The engine
// has no state of its own, so any number of threads may each use a search or a tree. Every board,
// weight and size that comes in is checked. A negative answer is one of the BAD_ constants.

#include "stack.c"
#include "transpositions.c"
#include "selectivity.c"
#include "alpha_beta.c"
#include "deepening.c"

enum { MAX_TABLE_BITS = 24 };

static bool are_sound(const Rules *rules, const Board *boards, int count, bool may_be_over) {
    for (int i = 0; i < count; i++)
        if (!is_sound(rules, &boards[i]) || (boards[i].result != ONGOING && !may_be_over))
            return false;
    return true;
}

// The rules

EXPORT size_t tt_rules_size(void) { return sizeof(Rules); }
EXPORT size_t tt_board_size(void) { return sizeof(Board); }

EXPORT int tt_set_rules(Rules *rules, const int32_t *parameters, int count) {
    return set_rules(rules, parameters, count) ? 0 : BAD_ARGUMENT;
}

EXPORT int tt_set_board(const Rules *rules, Board *board, const char *cells, int count,
                        int detail) {
    if (count != cell_count(rules)) return BAD_ARGUMENT;
    set_board(rules, board, cells, detail);
    return is_sound(rules, board) ? 0 : BAD_BOARD;
}

// The network

EXPORT size_t tt_network_size(const Rules *rules) {
    return sizeof(Network) + row_count(rules) * sizeof(Row);
}

EXPORT int tt_fold(Network *network, const Rules *rules, const float *weights, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (!(__builtin_fabsf(weights[i]) < MAX_REACH)) return BAD_WEIGHTS;
    if (count < LANES || count != weight_count(rules, weights)) return BAD_ARGUMENT;
    network->rules = *rules;
    return fold_rows(network, weights) ? 0 : BAD_WEIGHTS;
}

// Alpha-beta

EXPORT size_t tt_search_size(int table_bits) {
    return sizeof(Search) + (sizeof(Entry) << clamp(table_bits, 0, MAX_TABLE_BITS));
}

EXPORT int tt_set_search(Search *search, int table_bits) {
    if (table_bits < 0 || table_bits > MAX_TABLE_BITS) return BAD_ARGUMENT;
    search->table = (Table){(Entry *)(search + 1), ((uint64_t)1 << table_bits) - 1, 0, NULL};
    set_reductions(&search->reductions);
    return 0;
}

// A helper runs the same search in another thread, and fills the leader's table with what
// it finds. The leader's next `tt_forget` needs this to be called again.
EXPORT int tt_join(Search *helper, Search *leader, int thread) {
    if (thread < 1) return BAD_ARGUMENT;
    leader->table.claims = leader->claims;
    helper->table = leader->table;
    helper->thread = thread;
    return 0;
}

// Makes the next search run as a new one would.
EXPORT int tt_forget(Search *search) {
    search->table.salt++;
    __builtin_memset(search->killers, 0, sizeof search->killers);
    return 0;
}

// Finds the best move or, if `scores_all`, a score for every move. With a `depth` of 0 the search
// is selective, and ends only at another limit. The caller clears and sets `is_stopped`.
EXPORT int tt_search(Search *search, const Network *network, const Board *board, double seconds,
                     double nodes, int depth, int scores_all, Report *report) {
    if (!are_sound(&network->rules, board, 1, false)) return BAD_BOARD;
    if (!(nodes >= 0) || depth < 0) return BAD_ARGUMENT;
    search->network = network;
    search->deadline = seconds_now() + seconds;
    search->max_nodes = (int64_t)MIN(nodes, 0x1p62);
    search->is_selective = depth == 0;
    (scores_all ? score_every_move : find_best_move)(search, board, depth ? depth : MAX_PLIES,
                                                     report);
    report->best_move = cell_of(&network->rules, search->best_move);
    report->nodes = search->nodes;
    report->depth_nodes = search->depth_nodes;
    return 0;
}

// A bot in one source file has room only for what plays.
#ifndef TICTAC_ONE_FILE
#include "growing.c"
#include "training.c"
#include "processor.c"
#include "player.c"
#endif
