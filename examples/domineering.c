// domineering.c
// The tutorial's game, ported from its Python class.
#include "tictac_rules.h"

enum { SIDE = PARAMETER(side, 5), CELLS = SIDE * SIDE };

struct State {
    char cells[CELLS];  // 0 if empty, or else 'X' or 'O'.
    char seat;
};

static void start(State *state) { (void)state; }  // All zeros is the empty board, with x to move.

static int turn(const State *state) { return state->seat; }

static int legal_moves(const State *state, int *moves) {
    int step = state->seat == 0 ? SIDE : 1, count = 0;
    for (int at = 0; at < CELLS - step; at++) {
        bool fits = state->seat == 0 || at % SIDE < SIDE - 1;
        if (fits && !state->cells[at] && !state->cells[at + step]) moves[count++] = at;
    }
    return count;
}

static void play(State *state, int move) {
    int step = state->seat == 0 ? SIDE : 1;
    state->cells[move] = state->cells[move + step] = "XO"[turn(state)];
    state->seat ^= 1;
}

static int outcome(const State *state) {
    int moves[CELLS];
    return legal_moves(state, moves) ? GOES_ON : !state->seat;
}

static void planes(const State *state, float *planes) {
    for (int at = 0; at < CELLS; at++) {
        planes[2 * at] = !state->cells[at];
        planes[2 * at + 1] = state->seat == 0;
    }
}

static void board(const State *state, Text *cells) {
    for (int at = 0; at < CELLS; at++)
        if (state->cells[at]) cells[at][0] = state->cells[at];
}

const Rules rules = {
    .name = "domineering",
    .about = "X lays a domino downward from a cell, and O to the right. Whoever cannot move loses.",
    .move_count = CELLS,
    .state_size = sizeof(State),
    .plane_shape = {SIDE, SIDE, 2},
    .start = start,
    .turn = turn,
    .legal_moves = legal_moves,
    .play = play,
    .outcome = outcome,
    .planes = planes,
    .rows = SIDE,
    .columns = SIDE,
    .board = board,
};
