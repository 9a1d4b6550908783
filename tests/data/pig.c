// Pig for the tests of the C host. With `scores` a player's return is what they have banked.
#include "tictac_rules.h"

enum { GOAL = PARAMETER(goal, 100), SEATS = PARAMETER(seats, 2), FAULT = PARAMETER(fault, 0) };
enum { ROLL, HOLD };

struct State {
    int banked[SEATS], pot, seat, is_rolling;
};

static bool is_faulty(const State *state, int fault) { return FAULT == fault && state->pot == 47; }

static void start(State *state) { (void)state; }

static int turn(const State *state) { return is_faulty(state, 1) ? SEATS : state->seat; }

static int chances(const State *state, int *rolls, double *probabilities) {
    for (int face = 0; face < 6; face++) rolls[face] = 2 + face, probabilities[face] = 1.0 / 6;
    return 6 * state->is_rolling;
}

static int legal_moves(const State *state, int *moves) {
    moves[0] = ROLL, moves[1] = is_faulty(state, 2) ? 8 : HOLD;
    return is_faulty(state, 3) ? 0 : state->pot ? 2 : 1;
}

static void play(State *state, int move) {
    state->is_rolling = move == ROLL;
    if (move == HOLD) state->banked[state->seat] += state->pot;
    if (move == HOLD || move == 2) state->pot = 0, state->seat = (state->seat + 1) % SEATS;
    if (move > 2) state->pot += move - 1;
}

static int outcome(const State *state) {
    if (state->banked[state->seat] + state->pot < GOAL) return GOES_ON;
    return PARAMETER(scores, false) ? OVER : state->seat;
}

static void returns(const State *state, double *returns) {
    for (int seat = 0; seat < SEATS; seat++) returns[seat] = state->banked[seat];
}

static void planes(const State *state, float *planes) {
    for (int i = 0; i < SEATS; i++) planes[i] = state->banked[(state->seat + i) % SEATS];
    planes[SEATS] = state->pot, planes[SEATS + 1] = state->is_rolling;
}

const Rules rules = {
    .name = "pig",
    .move_count = 8,
    .players = {"red", "blue", "green", "gold"},
    .player_count = SEATS,
    .max_plies = PARAMETER(max_plies, 1000),
    .state_size = sizeof(State),
    .plane_shape = {SEATS + 2},
    .start = start,
    .turn = turn,
    .legal_moves = legal_moves,
    .play = play,
    .outcome = outcome,
    .planes = planes,
    .chances = chances,
    .returns = PARAMETER(scores, false) ? returns : NULL,
};
