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
#include "best_first.c"
#include "self_play.c"

enum { MAX_TREE_NODES = 1 << 26, MAX_TABLE_BITS = 24 };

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

// Writes the board after each legal move, its cell and what it captures. Returns their number.
// There must be room for one move in each cell of each board.
EXPORT int tt_successors(const Rules *rules, const Board *boards, int count, Board *successors,
                         int32_t *origins, int32_t *cells, int32_t *gains) {
    if (!are_sound(rules, boards, count, false)) return BAD_BOARD;
    int total = 0;
    for (int i = 0; i < count; i++) {
        Position position, after;
        Move moves[MAX_MOVES];
        set_position(rules, &position, &boards[i]);
        int player = mover(&boards[i]), move_count = list_moves(rules, &position, moves);
        for (int j = 0; j < move_count; j++, total++) {
            play(rules, &position, moves[j], &after);
            successors[total] = after.board;
            origins[total] = i;
            cells[total] = cell_of(rules, moves[j]);
            gains[total] =
                material(rules, &after.board, player) - material(rules, &boards[i], player);
        }
    }
    return total;
}

static int64_t perft(const Rules *rules, const Position *position, int depth) {
    if (position->board.result != ONGOING) return 0;
    Move moves[MAX_MOVES];
    int count = list_moves(rules, position, moves);
    if (depth <= 1) return count;
    int64_t total = 0;
    for (int i = 0; i < count; i++) {
        Position after;
        play(rules, position, moves[i], &after);
        total += perft(rules, &after, depth - 1);
    }
    return total;
}

// How many sequences of `depth` moves start from a board.
EXPORT int64_t tt_perft(const Rules *rules, const Board *board, int depth) {
    if (!is_sound(rules, board)) return BAD_BOARD;
    Position position;
    set_position(rules, &position, board);
    return perft(rules, &position, depth);
}

// A network's inputs

EXPORT int tt_input_count(const Rules *rules) { return input_count(rules); }

// Puts each board under the symmetry that its number picks.
EXPORT int tt_transform(const Rules *rules, Board *boards, int count, const uint32_t *numbers) {
    if (!are_sound(rules, boards, count, true)) return BAD_BOARD;
    for (int i = 0; i < count; i++) {
        Board board = boards[i];
        transform(rules, &board, (int)(numbers[i] % (uint32_t)symmetry_count(rules)), &boards[i]);
    }
    return 0;
}

EXPORT int tt_inputs(const Rules *rules, const Board *boards, int count, int32_t *inputs) {
    if (!are_sound(rules, boards, count, true)) return BAD_BOARD;
    for (int i = 0; i < count; i++, inputs += input_count(rules))
        write_inputs(rules, &boards[i], inputs);
    return 0;
}

EXPORT int tt_planes(const Rules *rules, const Board *boards, int count, float *planes, int size) {
    if (size != cell_count(rules) * plane_count(rules)) return BAD_ARGUMENT;
    if (!are_sound(rules, boards, count, true)) return BAD_BOARD;
    for (int i = 0; i < count; i++, planes += size) write_planes(rules, &boards[i], planes);
    return 0;
}

// The network

EXPORT size_t tt_network_size(const Rules *rules) {
    return sizeof(Network) + row_count(rules) * sizeof(Row);
}

EXPORT int tt_fold(Network *network, const Rules *rules, const float *weights, size_t count) {
    if (count != weight_count(rules)) return BAD_ARGUMENT;
    for (size_t i = 0; i < count; i++)
        if (!(__builtin_fabsf(weights[i]) < MAX_REACH)) return BAD_WEIGHTS;
    network->rules = *rules;
    return fold_rows(network, weights) ? 0 : BAD_WEIGHTS;
}

// Alpha-beta

EXPORT size_t tt_search_size(int table_bits) {
    return sizeof(Search) + (sizeof(Entry) << clamp(table_bits, 0, MAX_TABLE_BITS));
}

EXPORT int tt_set_search(Search *search, int table_bits) {
    if (table_bits < 0 || table_bits > MAX_TABLE_BITS) return BAD_ARGUMENT;
    search->table = (Table){(Entry *)(search + 1), ((uint64_t)1 << table_bits) - 1, 0};
    set_reductions(&search->reductions);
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

// Best-first search and self-play

EXPORT size_t tt_tree_size(int capacity) {
    return sizeof(Tree) + sizeof(TreeNode) * (size_t)clamp(capacity, 0, MAX_TREE_NODES);
}

EXPORT int tt_set_tree(Tree *tree, int capacity) {
    if (capacity < 0 || capacity > MAX_TREE_NODES) return BAD_ARGUMENT;
    set_tree(tree, capacity);
    return 0;
}

static bool has_room(const Tree *tree, int nodes) {
    return nodes > 0 && nodes < tree->capacity - MAX_MOVES - 1;
}

// Makes the best move on each of some boards. At one node that is the plain network's choice.
EXPORT int tt_move_each(Tree *tree, const Network *network, Board *boards, int count, int nodes) {
    if (!are_sound(&network->rules, boards, count, false)) return BAD_BOARD;
    if (!has_room(tree, nodes)) return BAD_ARGUMENT;
    tree->network = network;
    tree->is_wary = nodes > 1;
    for (int i = 0; i < count; i++) {
        plant(tree, &boards[i]);
        grow(tree, nodes);
        descend(network, tree->frames, choose_move(tree));
        boards[i] = tree->frames[1].position.board;
    }
    return 0;
}

// Plays games one after the other, and returns the number of their turns. There must be room for
// one turn in each cell of each game.
EXPORT int tt_self_play(Tree *tree, const Network *network, const Board *start, const Style *style,
                        uint64_t seed, int games, Board *boards, Turn *turns) {
    if (!are_sound(&network->rules, start, 1, false)) return BAD_BOARD;
    if (!has_room(tree, style->nodes) || style->fewest_opening_plies < 0 ||
        style->most_opening_plies < style->fewest_opening_plies ||
        style->most_opening_plies > 1 << 16)
        return BAD_ARGUMENT;
    tree->network = network;
    int total = 0;
    for (int game = 0; game < games; game++) {
        uint64_t dice = split_mix(seed + split_mix((uint64_t)game));
        total += play_game(tree, start, style, dice, boards + total, turns + total);
    }
    return total;
}

// Which build this processor can run: 0 for the plain one, 1 for AVX2 or NEON, and 2 for AVX-512.
#if defined(__x86_64__)
#include <cpuid.h>

EXPORT int tt_vector_level(void) {
    unsigned a, b, c, d, features, saved, unused;
    unsigned basics = bit_OSXSAVE | bit_AVX | bit_FMA | bit_POPCNT;
    if (!__get_cpuid(1, &a, &b, &c, &d) || (c & basics) != basics) return 0;
    if (!__get_cpuid_count(7, 0, &a, &features, &c, &d)) return 0;
    __asm__("xgetbv" : "=a"(saved), "=d"(unused) : "c"(0));  // The registers that the system saves.
    unsigned avx2 = bit_AVX2 | bit_BMI | bit_BMI2;
    unsigned avx512 = bit_AVX512F | bit_AVX512BW | bit_AVX512CD | bit_AVX512DQ | bit_AVX512VL;
    if ((saved & 0x06) != 0x06 || (features & avx2) != avx2) return 0;
    return (saved & 0xE0) == 0xE0 && (features & avx512) == avx512 ? 2 : 1;
}
#else
EXPORT int tt_vector_level(void) { return 1; }
#endif
