// A bot for CodinGame's ultimate tic-tac-toe. `tictac export` puts the engine before this, and the
// weights. It writes the score of each move to stderr. The contest's first league plays plain
// tic-tac-toe by the same protocol, on the cells of the top-left board, so the bot plays that too.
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

static void set_engine(Bot *bot) {
    int32_t counts_boards = 1;
    tt_set_rules(&bot->rules, &counts_boards, 1);
    float *weights = allocate(sizeof PACKED_WEIGHTS * sizeof *weights);
    size_t count = unpack_weights(weights);
    bot->network = allocate(tt_network_size(&bot->rules));
    bot->search = allocate(tt_search_size(TABLE_BITS));
    if (tt_fold(bot->network, &bot->rules, weights, count) ||
        tt_set_search(bot->search, TABLE_BITS))
        exit(1);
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

// The value of plain tic-tac-toe for the player to move, if one move in a hundred is random. That
// is too rare to outweigh a result, but it prefers quick wins, and the draws that set most traps.
static double plain_value(int mine, int theirs, int *best_move) {
    if (has_line_slowly(theirs)) return -1;
    if ((mine | theirs) == ALL) return 0;
    double best = -2, total = 0;
    for (int move = 0, reply; move < 9; move++) {
        if ((mine | theirs) >> move & 1) continue;
        double value = -plain_value(theirs, mine | 1 << move, &reply);
        total += value;
        if (value > best) best = value, *best_move = move;
    }
    return 0.99 * best + 0.01 * total / (9 - bit_count((unsigned)(mine | theirs)));
}

// The perfect move, if the marks and the offers together are the top-left board; or else -1.
// In ultimate that happens only after an opening in the top-left corner, where the two games cannot
// be told apart. Just one reply holds the plain game, so it is played in both.
static int choose_plainly(const Bot *bot, const bool *is_offered) {
    int marks[2] = {0}, me = bot->plies % 2, move = 0;
    for (int cell = 0; cell < 81; cell++) {
        int row = cell / 9, column = cell % 9, is_marked = bot->cells[cell] != '.';
        if (is_marked + is_offered[cell] != (row < 3 && column < 3)) return -1;
        if (is_marked) marks[bot->cells[cell] == 'O'] |= 1 << (3 * row + column);
    }
    fprintf(stderr, "plain score %+.4f\n", plain_value(marks[me], marks[!me], &move));
    return move / 3 * 9 + move % 3;
}

int main(int argc, char **argv) {
    static Bot bot = {.forced = -1};
    memset(bot.cells, '.', sizeof bot.cells);
    double seconds = FIRST_SECONDS;
    for (int last, offers; read_cell(&last) && scanf("%d", &offers) == 1 && offers > 0;
         seconds = LATER_SECONDS) {
        double began = seconds_now();
        bool is_offered[81] = {false};
        for (int i = 0, cell; i < offers; i++) {
            if (!read_cell(&cell) || cell < 0) return 1;
            is_offered[cell] = true;
        }
        if (last >= 0) mark(&bot, last);
        int cell = choose_plainly(&bot, is_offered);
        bool may_be_ultimate = cell < 0 || (bot.plies == 1 && last == 0);
        if (may_be_ultimate && !bot.search) set_engine(&bot);  // Only a first turn has the time.
        if (cell < 0)
            cell = choose(&bot, is_offered, offers, MAX(seconds - (seconds_now() - began), 0.01),
                          argc > 1 ? atoi(argv[1]) : 0);
        mark(&bot, cell);
        printf("%d %d\n", cell / 9, cell % 9);
        fflush(stdout);
    }
    return 0;
}
