// A bot for CodinGame's ultimate tic-tac-toe. `tictac export` puts the engine before this, and the
// weights. It writes the score of each move to stderr.
//
//   gcc bot.c -lm && ./a.out [DEPTH]    With a depth it ignores the clock.

#include "kernel.c"
#include "../../engine/c/packed_weights.c"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// The site allows 1,000 ms for the first move and 100 for each other.
#define FIRST_SECONDS 0.85
#define LATER_SECONDS 0.088
enum { TABLE_BITS = 19 };

typedef struct {
    Rules rules;
    Network *network;
    Search *search;
    char cells[81];
    int plies, forced;
} Bot;

// The memory is touched now, so that no move waits for the system to hand it over.
static void *allocate(size_t size) {
    void *memory = aligned_alloc(CACHE_LINE, (size / CACHE_LINE + 1) * CACHE_LINE);
    if (!memory) exit(1);
    return memset(memory, 0, size);
}

static void set_bot(Bot *bot) {
    int32_t counts_boards = 1;
    tt_set_rules(&bot->rules, &counts_boards, 1);
    size_t count = weight_count(&bot->rules);
    float *weights = allocate(count * sizeof *weights);
    unpack_weights(weights);
    bot->network = allocate(tt_network_size(&bot->rules));
    bot->search = allocate(tt_search_size(TABLE_BITS));
    if (tt_fold(bot->network, &bot->rules, weights, count) ||
        tt_set_search(bot->search, TABLE_BITS))
        exit(1);
    memset(bot->cells, '.', sizeof bot->cells);
    bot->forced = -1;
}

static void mark(Bot *bot, int cell) {
    bot->cells[cell] = "XO"[bot->plies++ % 2];
    bot->forced = cell / 9 % 3 * 3 + cell % 3;
}

static bool read_cell(int *cell) {
    int row, column;
    if (scanf("%d %d", &row, &column) != 2 || row > 8 || column > 8) return false;
    *cell = row < 0 || column < 0 ? -1 : 9 * row + column;
    return true;
}

// The best of the moves on offer, which may be fewer than the legal ones.
static int choose(Bot *bot, const bool *is_offered, int offers, double seconds, int depth) {
    static Report report;
    Board board;
    Position position;
    Move moves[MAX_MOVES];
    if (tt_set_board(&bot->rules, &board, bot->cells, 81, bot->forced))
        tt_set_board(&bot->rules, &board, bot->cells, 81, -1);
    set_position(&bot->rules, &position, &board);
    bool has_all = list_moves(&bot->rules, &position, moves) == offers;
    bot->search->is_stopped = report.move_count = 0;
    bool has_searched = !tt_search(bot->search, bot->network, &board, depth ? 1e9 : seconds, 1e18,
                                   offers == 1 ? 1 : depth, !has_all, &report);

    int best = has_searched && has_all && is_offered[report.best_move] ? report.best_move : -1;
    int score = has_all ? bot->search->score : -INFINITE;
    for (int i = 0; i < report.move_count; i++) {
        if (!is_offered[report.moves[i]] || report.scores[i] <= score) continue;
        best = report.moves[i];
        score = report.scores[i];
    }
    for (int cell = 0; best < 0 && cell < 81; cell++) best = is_offered[cell] ? cell : -1;
    double value =
        magnitude(score) >= DECIDED ? sign(score) : hyperbolic_tangent((double)score / UNIT);
    fprintf(stderr, "score %+.4f depth %d nodes %lld\n", value, bot->search->depth,
            (long long)report.nodes);
    return best;
}

int main(int argc, char **argv) {
    static Bot bot;
    double began = seconds_now();
    set_bot(&bot);
    double seconds =
        MAX(FIRST_SECONDS - (seconds_now() - began), 0.01);  // The start may be on the clock.

    for (int last, offers; read_cell(&last) && scanf("%d", &offers) == 1 && offers > 0;
         seconds = LATER_SECONDS) {
        began = seconds_now();
        bool is_offered[81] = {false};
        for (int i = 0, cell; i < offers; i++) {
            if (!read_cell(&cell) || cell < 0) return 1;
            is_offered[cell] = true;
        }
        if (last >= 0) mark(&bot, last);
        int cell = choose(&bot, is_offered, offers, seconds - (seconds_now() - began),
                          argc > 1 ? atoi(argv[1]) : 0);
        mark(&bot, cell);
        printf("%d %d\n", cell / 9, cell % 9);
        fflush(stdout);
    }
    return 0;
}
