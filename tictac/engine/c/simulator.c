// A user's rules in C, for batches of positions. It is engine/simulator.py's `CSimulator`.

#include "tictac_rules.h"

enum { BROKEN_PROMISE = -4 };
enum { NOT_ENDED, WON, DRAWN, CUT_OFF };

// The rules, with what they may leave out filled in.
typedef struct {
    const Rules *rules;
    int32_t *moves, *rolls;  // Each has room for `move_count`, like the next two.
    double *move_chances, *roll_chances;
    uint8_t *culprit;  // The state in which the rules have broken a promise.
    int32_t players, max_plies, plane_size;
} Simulator;

// Some positions, as columns.
typedef struct {
    uint8_t *states;
    int32_t *plies, *seats, *rolls, *ends;
    double *returns;
} Batch;

INLINE State *state_at(const Simulator *game, const uint8_t *states, int row) {
    return (State *)(states + (size_t)row * game->rules->state_size);
}

static int blame(const Simulator *game, const State *state) {
    __builtin_memcpy(game->culprit, state, game->rules->state_size);
    return BROKEN_PROMISE;
}

// How a game has ended, given what the players have won. A win pays, if nothing else does.
static int end_of(const Simulator *game, int outcome, double *returns) {
    int players = game->players, leaders = 0;
    if (outcome < OVER || outcome >= players || (outcome == OVER && !game->rules->returns))
        return BROKEN_PROMISE;
    if (outcome >= 0 && !game->rules->returns)
        for (int s = 0; s < players; s++) returns[s] = s == outcome ? 1 : -1.0 / (players - 1);
    double best = returns[0];
    for (int s = 0; s < players; s++) best = MAX(best, returns[s]);
    for (int s = 0; s < players; s++) leaders += returns[s] == best;
    return outcome == DRAW || (outcome == OVER && leaders > 1) ? DRAWN : WON;
}

// Fills in a row from its state and its plies.
INLINE int describe(const Simulator *game, const Batch *batch, int row) {
    const Rules *rules = game->rules;
    const State *state = state_at(game, batch->states, row);
    double *returns = batch->returns + (size_t)row * (size_t)game->players, total = 0;
    for (int s = 0; s < game->players; s++) returns[s] = 0;
    if (rules->returns) {
        rules->returns(state, returns);
        for (int s = 0; s < game->players; s++) total += returns[s];
    }
    int outcome = rules->outcome(state), seat = 0, rolls = 0;
    int end = batch->plies[row] < game->max_plies ? NOT_ENDED : CUT_OFF;
    if (outcome != GOES_ON) end = end_of(game, outcome, returns);
    if (end == NOT_ENDED) {
        seat = rules->turn(state);
        if (rules->chances) rolls = rules->chances(state, game->rolls, game->roll_chances);
    }
    if (end < 0 || seat < 0 || seat >= game->players || rolls < 0 || !__builtin_isfinite(total))
        return blame(game, state);
    batch->seats[row] = seat, batch->rolls[row] = rolls, batch->ends[row] = end;
    return 0;
}

// Systematic sampling, from a number in [0, 1): at most `most` of the rolls keep a probability.
static int thin(int32_t *rolls, double *chances, int count, int most, double offset) {
    double total = 0, sum = 0;
    int kept = 0, drawn = 0;
    for (int i = 0; i < count; i++) total += chances[i];
    for (int i = 0; i < count && total > 0; i++) {
        int draws = (int)(most * ((sum += chances[i]) / total) + offset) - drawn;
        double chance = count > most ? (double)draws / most : chances[i];
        drawn += draws;
        if (chance > 0) rolls[kept] = rolls[i], chances[kept++] = chance;
    }
    return kept;
}

// Lists the moves of an unfinished position, or its rolls, and returns their number.
INLINE int list_offers(const Simulator *game, const Batch *batch, int row, int most_rolls,
                       uint64_t *seed) {
    const State *state = state_at(game, batch->states, row);
    int count;
    if (batch->rolls[row]) {
        count = game->rules->chances(state, game->moves, game->move_chances);
        double offset = (double)(split_mix((*seed)++) >> 32) * 0x1p-32;
        count = thin(game->moves, game->move_chances, count, most_rolls, offset);
    } else {
        count = game->rules->legal_moves(state, game->moves);
    }
    bool is_sound = count > 0 && count <= game->rules->move_count;
    for (int i = 0; is_sound && i < count; i++)
        is_sound = game->moves[i] >= 0 && game->moves[i] < game->rules->move_count;
    return is_sound ? count : blame(game, state);
}

// Writes the position after a move to a row of `after`.
INLINE int make_move(const Simulator *game, const Batch *before, int origin, int move,
                     const Batch *after, int row) {
    State *state = state_at(game, after->states, row);
    __builtin_memcpy(state, state_at(game, before->states, origin), game->rules->state_size);
    game->rules->play(state, move);
    after->plies[row] = before->plies[origin] + 1;
    return describe(game, after, row);
}

INLINE void write_planes(const Simulator *game, const State *state, float *planes) {
    __builtin_memset(planes, 0, (size_t)game->plane_size * sizeof(float));
    game->rules->planes(state, planes);
}

EXPORT int tt_describe(const Simulator *game, const Batch *batch, int count) {
    for (int row = 0; row < count; row++)
        if (describe(game, batch, row)) return BROKEN_PROMISE;
    return 0;
}

// Returns the number of all successors. It has written them only if they fit the `capacity`.
EXPORT int tt_simulate(const Simulator *game, const Batch *before, int count, int most_rolls,
                       uint64_t seed, const Batch *after, int capacity, int32_t *origins,
                       int32_t *moves, double *chances) {
    int row = 0;
    for (int origin = 0; origin < count; origin++) {
        int offers = list_offers(game, before, origin, most_rolls, &seed);
        if (offers < 0) return offers;
        for (int i = 0; i < offers && row + offers <= capacity; i++) {
            origins[row + i] = origin, moves[row + i] = game->moves[i];
            chances[row + i] = before->rolls[origin] ? game->move_chances[i] : 0;
            if (make_move(game, before, origin, game->moves[i], after, row + i))
                return BROKEN_PROMISE;
        }
        row += offers;
    }
    return row;
}

EXPORT int tt_write_planes(const Simulator *game, const uint8_t *states, int count, float *planes) {
    for (int row = 0; row < count; row++, planes += game->plane_size)
        write_planes(game, state_at(game, states, row), planes);
    return 0;
}
