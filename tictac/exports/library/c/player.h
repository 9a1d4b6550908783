// What a bot needs of a game's rules and search. with_kernel.c and with_rules.c each define these
// functions, and before them two types:
//
//   Player   the rules, the network, and the memory of a search
//   Spot     a position, which `=` copies. It has the fields `plies`, `seat`, `outcome`, `is_roll`
//            and `returns`.
//
// A function that fails returns one of the header's errors.

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// A search ends at the first of these. They are infinite, and the depth is 0, where there is none.
typedef struct {
    double seconds, nodes;
    int depth;
} Limits;

// A legal move, or a roll.
typedef struct {
    int move;
    double chance;
} Offer;

enum { TEXT_SIZE = 128 };

// The bits of the network's numbers, or of its table of scores.
static const uint32_t WORDS_OF_NETWORK[] = {TICTAC_WORDS};

static bool open_player(Player *);  // Its bytes are all 0 at first.
static void close_player(Player *);

static int set_start(Player *, Spot *);
// Returns 0 if a text is no board, and 1 once it has read one. Otherwise it gives a `reason`.
static int read_board(Player *, const char *text, Spot *, const char **reason);
// In any order, in a game that is not over. Returns their number.
static int write_offers(Player *, const Spot *, Offer *);
static int advance(Player *, const Spot *before, int move, Spot *after);

static void write_name(int move, char *name);
static const char *cell_text(Player *, const Spot *, int cell);

// Returns the best move. Given `scores`, it also writes that of each legal move, by its number.
static int think(Player *, const Spot *, Limits, double *scores);

// Zeroed memory that starts on a cache line, or NULL. `memory` gets what is to be freed.
static void *allocate_aligned(size_t size, void **memory) {
    char *bytes = (char *)(*memory = calloc(size + CACHE_LINE, 1));
    return bytes ? bytes + (CACHE_LINE - (uintptr_t)bytes % CACHE_LINE) : NULL;
}
