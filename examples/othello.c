// Othello on bitboards. It is a port of `openspiel:othello`, with the same moves and planes.
//
//     tictac check c:examples/othello.c --against openspiel:othello
//     tictac train td --game c:examples/othello.c --minutes 2 --out runs/othello
#include <stdio.h>
#include <string.h>

#include "tictac_rules.h"

enum { SIDE = 8, CELLS = 64, PASS = 64, PLANES = 4 };

// A set of cells. Bit 0 is a1, at the top left, bit 1 is b1, and so on in reading order.
typedef uint64_t Cells;

struct State {
    Cells mine, theirs;  // The discs of the player to move, and those of the other.
    Cells legal;         // Where the player to move may put a disc.
    int64_t seat;        // As wide as the rest, so that the struct has no padding.
};

// How far a step goes along a row, a column and each diagonal.
static const int STEPS[4] = {1, SIDE, SIDE - 1, SIDE + 1};

static int count_of(Cells cells) { return __builtin_popcountll(cells); }

static Cells shift(Cells cells, int step) { return step > 0 ? cells << step : cells >> -step; }

// The unbroken runs of `discs` that begin one step from `ends`. Except in a column, a disc at the
// left or right edge cannot be enclosed, and leaving those out keeps a run from wrapping around.
static inline Cells runs(Cells ends, Cells discs, int step) {
    if (step != SIDE && step != -SIDE) discs &= 0x7E7E7E7E7E7E7E7E;
    Cells run = shift(ends, step) & discs, pairs = shift(discs, step) & discs;
    run |= shift(run, step) & discs;
    run |= shift(run, 2 * step) & pairs;
    return run | (shift(run, 2 * step) & pairs);
}

static Cells legal_cells(Cells mine, Cells theirs) {
    Cells beyond = 0;
    for (int line = 0; line < 4; line++) {
        int step = STEPS[line];
        beyond |= runs(mine, theirs, step) << step | runs(mine, theirs, -step) >> step;
    }
    return beyond & ~(mine | theirs);
}

static Cells flips(Cells disc, Cells mine, Cells theirs) {
    Cells flipped = 0;
    for (int line = 0; line < 4; line++) {
        int step = STEPS[line];
        Cells ahead = runs(disc, theirs, step), behind = runs(disc, theirs, -step);
        flipped |= (ahead << step & mine ? ahead : 0) | (behind >> step & mine ? behind : 0);
    }
    return flipped;
}

static void start(State *state) {
    state->mine = 1ull << 28 | 1ull << 35;    // e4 and d5
    state->theirs = 1ull << 27 | 1ull << 36;  // d4 and e5
    state->legal = legal_cells(state->mine, state->theirs);
}

static int turn(const State *state) { return (int)state->seat; }

static int legal_moves(const State *state, int *moves) {
    int count = 0;
    for (Cells left = state->legal; left; left &= left - 1) moves[count++] = __builtin_ctzll(left);
    if (!count) moves[count++] = PASS;
    return count;
}

static void play(State *state, int move) {
    Cells disc = move == PASS ? 0 : 1ull << move;
    Cells flipped = flips(disc, state->mine, state->theirs);
    Cells movers = state->mine | disc | flipped;
    state->mine = state->theirs ^ flipped;
    state->theirs = movers;
    state->legal = legal_cells(state->mine, state->theirs);
    state->seat ^= 1;
}

static int outcome(const State *state) {
    if (state->legal || legal_cells(state->theirs, state->mine)) return GOES_ON;
    int lead = count_of(state->mine) - count_of(state->theirs);
    if (lead == 0) return DRAW;
    return lead > 0 ? turn(state) : !turn(state);
}

// For each cell: whether it is empty, the mover's or the other's, and whether x is to move.
static void planes(const State *state, float *planes) {
    static const float LOOKS[2][3][PLANES] = {
        {{1, 0, 0, 1}, {0, 1, 0, 1}, {0, 0, 1, 1}},
        {{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}},
    };
    const State seen = *state;
    for (int cell = 0; cell < CELLS; cell++) {
        int owner = (seen.mine >> cell & 1) + 2 * (seen.theirs >> cell & 1);
        memcpy(planes + cell * PLANES, LOOKS[seen.seat][owner], sizeof(float[PLANES]));
    }
}

// The three bits of `number` mirror the rows, mirror the columns, and exchange the two.
static void symmetry(int number, const float *planes, float *view, int *moves) {
    for (int cell = 0; cell < CELLS; cell++) {
        int row = number & 1 ? SIDE - 1 - cell / SIDE : cell / SIDE;
        int column = number & 2 ? SIDE - 1 - cell % SIDE : cell % SIDE;
        moves[cell] = number & 4 ? column * SIDE + row : row * SIDE + column;
        memcpy(view + moves[cell] * PLANES, planes + cell * PLANES, sizeof(float[PLANES]));
    }
    moves[PASS] = PASS;
}

// How the game looks.

static Cells discs_of(const State *state, int seat) {
    return seat == state->seat ? state->mine : state->theirs;
}

static void move_name(int move, Text name) {
    if (move == PASS) {
        strcpy(name, "pass");
    } else {
        snprintf(name, sizeof(Text), "%c%d", 'a' + move % SIDE, 1 + move / SIDE);
    }
}

static void board(const State *state, Text *cells) {
    for (int cell = 0; cell < CELLS; cell++) {
        if (discs_of(state, 0) >> cell & 1) strcpy(cells[cell], "X");
        if (discs_of(state, 1) >> cell & 1) strcpy(cells[cell], "O");
    }
}

static int move_cells(const State *state, int move, int *cells) {
    (void)state;
    cells[0] = move;
    return move != PASS;
}

static void caption(const State *state, Text line) {
    snprintf(line, sizeof(Text), "Black %d, White %d", count_of(discs_of(state, 0)),
             count_of(discs_of(state, 1)));
}

const Rules rules = {
    .name = "othello",
    .about =
        "Place a disc so that it and another of yours enclose a straight line of your opponent's "
        "discs, which then turn to your colour. Pass only if you cannot. When neither player can "
        "move, whoever has more discs wins.",
    .move_count = CELLS + 1,
    .max_plies = 2 * CELLS,
    .state_size = sizeof(State),
    .plane_shape = {SIDE, SIDE, PLANES},
    .start = start,
    .turn = turn,
    .legal_moves = legal_moves,
    .play = play,
    .outcome = outcome,
    .planes = planes,
    .symmetry_count = 8,
    .symmetry = symmetry,
    .move_name = move_name,
    .rows = SIDE,
    .columns = SIDE,
    .board = board,
    .move_cells = move_cells,
    .caption = caption,
    .player_colours = {"black", "white"},
};
