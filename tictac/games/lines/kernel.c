// The engine's kernel for k in a row, on any board, with or without gravity.
//
// A window is a straight run of k cells. Its code has two bits for each of them: EMPTY, X, O, or,
// with gravity, PLAYABLE for the cell that a mark would now fall into. A move is a cell.

#include "../../engine/c/nnue.h"

enum { MAX_SIDE = 15, MAX_K = 6, MAX_MOVES = MAX_SIDE * MAX_SIDE, MAX_PLIES = MAX_MOVES };
enum { MAX_WINDOWS = 728, MAX_CODES = 1 << 2 * MAX_K, MAX_PATTERNS = 1395, WORDS = 4 };
enum { EMPTY, X, O, PLAYABLE };
enum { DEAD = 0 };  // The pattern of every window that both players have a mark in.
enum { EMBEDDING = 8, POOLED = 16 };

// A tally counts windows in three fields: those that X, or O, could complete now, and full lines.
enum { THREAT_BITS = 10, ALL_THREATS = (1 << THREAT_BITS) - 1, LINE_SHIFT = 2 * THREAT_BITS };

// The trust in the static evaluation, at the start and on a full board. Games tuned these.
enum { FIRST_TRUST = 128, LAST_TRUST = 32, USUAL_REPLIES = 5 };

// What a move adds to the code of one window, by player.
typedef struct {
    uint16_t window;
    int16_t changes[2];
} Touch;

typedef struct {
    int rows, columns, k, cells, windows, patterns;
    bool has_gravity;
    uint8_t cells_of[MAX_WINDOWS][MAX_K];
    uint8_t column_of[MAX_MOVES], touch_counts[MAX_MOVES];
    Touch touches[MAX_MOVES][8 * MAX_K];
    uint16_t pattern_of[2][MAX_CODES];  // By the player who looks, and code.
    uint32_t tallies[MAX_CODES];
    uint64_t keys[2][MAX_MOVES];
} Rules;

typedef struct {
    uint64_t marks[2][WORDS];  // By player, with a bit for each cell.
    uint8_t plies;
    int8_t result;
    uint8_t unused[6];
} Board;

typedef struct {
    Board board;
    uint32_t tally;
    uint8_t heights[MAX_SIDE + 1];  // The marks in each column.
    uint16_t codes[MAX_WINDOWS];    // It comes last, since only its used part is copied.
} Position;

typedef struct {
    float pooled[MAX_PATTERNS][LANES];
} Scratch;

#include "../../engine/c/kernel.h"

INLINE int threats_of(uint32_t tally, int player) {
    return tally >> THREAT_BITS * player & ALL_THREATS;
}

#include "board.c"
#include "network.c"

// Hints for the selective search

INLINE int trust_in(const Rules *rules, const Position *position) {
    return FIRST_TRUST + (LAST_TRUST - FIRST_TRUST) * position->board.plies / rules->cells;
}

// A threat leaves one reply.
INLINE int count_replies(const Rules *rules, const Position *position, Move move) {
    return threats_of(tally_after(rules, position, move), mover(&position->board)) ? 1
                                                                                   : USUAL_REPLIES;
}

INLINE int own_reduction(const Rules *rules, const Position *position, Move move) { return 0; }

INLINE int eval_slot(const Rules *rules, const Position *position, Move move) {
    return rules->has_gravity && rules->columns <= CACHED_EVALS ? rules->column_of[move] : -1;
}

INLINE int killer_slot(const Position *position) { return position->board.plies; }

#include "../../engine/c/engine.c"
