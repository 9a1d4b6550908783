// The engine's kernel for ultimate tic-tac-toe.
//
// A set of cells, or of small boards, is nine bits in reading order. A pattern is a small board
// from one player's side: every open board has its own, and a closed one is won, lost or drawn.

#include "../../engine/c/nnue.h"

enum { MAX_MOVES = 81, MAX_PLIES = 81 };
enum { ALL = 0777, ANY_BOARD = 9, CODES = 19683, EMBEDDING = 32 };
enum { EMPTY = 0, WON = 11093, LOST, DRAWN, PATTERNS };
static const int LINES[8] = {0007, 0070, 0700, 0111, 0222, 0444, 0421, 0124};

// Games between variants tuned these. The reductions are in hundredths of a ply.
enum { WINS_A_BOARD = -90, FREES_THE_OPPONENT = 128, REPLIES_WHEN_FREE = 10, MOST_THREATS = 3 };
enum { CORRECTION = 110 };
#define PLIES_PER_HALVING 10.2  // Of the trust in the static evaluation.
#define BOARDS_PER_HALVING 6.7
#define THREATS_PER_HALVING 2.3

typedef struct {
    bool counts_boards;
    bool has_line[ALL + 1];
    uint8_t forced[ALL + 1];       // The board to play in, given the playable ones.
    uint16_t completing[ALL + 1];  // The cells that would give a set of cells a line.
    uint16_t ternary[ALL + 1];     // A board's code is ternary[mine] + 2 * ternary[theirs].
    uint16_t patterns[CODES];
    int16_t trust[MAX_PLIES + 1][10][MOST_THREATS + 1];
    uint8_t cell_images[8][9];  // By symmetry.
    uint16_t images[8][ALL + 1];
} Rules;

typedef struct {
    uint16_t marks[2][9];  // By player and small board.
    uint16_t won[2];       // Small boards, by player.
    uint16_t closed;
    uint16_t playable;  // The small boards that the mover may play in.
    int8_t plies;
    int8_t result;
    uint8_t counts_boards;
    uint8_t unused;
} Board;

typedef struct {
    Board board;
    uint16_t patterns[2][9];
    int open_cells;
} Position;

typedef struct {
    float embeddings[PATTERNS][EMBEDDING];
    uint8_t odds[2][CODES];
} Scratch;

#include "../../engine/c/kernel.h"

INLINE Move move_at(int small, int cell) { return (Move)(16 * small + cell); }
INLINE int small_of(Move move) { return move >> 4; }
INLINE int cell_in(Move move) { return move & 15; }

INLINE unsigned empty_cells(const Board *board, int small) {
    return ALL & ~(unsigned)(board->marks[0][small] | board->marks[1][small]);
}

INLINE int pattern_of(const Rules *rules, int mine, int theirs) {
    return rules->patterns[rules->ternary[mine] + 2 * rules->ternary[theirs]];
}

static void decode(int code, int *mine, int *theirs) {
    *mine = *theirs = 0;
    for (int cell = 0; cell < 9; cell++, code /= 3) {
        *mine |= (code % 3 == 1) << cell;
        *theirs |= (code % 3 == 2) << cell;
    }
}

#include "board.c"
#include "encoder.c"
#include "network.c"

// Hints for the selective search

INLINE int trust_in(const Rules *rules, const Position *position) {
    const Board *board = &position->board;
    unsigned open = ALL & ~(unsigned)board->closed;
    int threats = bit_count(rules->completing[board->won[0]] & open) +
                  bit_count(rules->completing[board->won[1]] & open);
    return rules->trust[board->plies][bit_count(board->closed)][MIN(threats, MOST_THREATS)];
}

INLINE int count_replies(const Rules *rules, const Position *position, Move move) {
    int target = cell_in(move);
    return position->board.closed >> target & 1 ? REPLIES_WHEN_FREE
                                                : bit_count(empty_cells(&position->board, target));
}

INLINE int own_reduction(const Rules *rules, const Position *position, Move move) {
    const Board *board = &position->board;
    int cell = cell_in(move),
        completing = rules->completing[board->marks[mover(board)][small_of(move)]];
    return WINS_A_BOARD * (completing >> cell & 1) +
           FREES_THE_OPPONENT * (board->closed >> cell & 1);
}

// A free move has too many evaluations to keep.
INLINE int eval_slot(const Rules *rules, const Position *position, Move move) {
    return rules->forced[position->board.playable] == ANY_BOARD ? -1 : cell_in(move);
}

INLINE int killer_slot(const Position *position) { return position->board.playable; }

#include "../../engine/c/engine.c"
