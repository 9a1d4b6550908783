// In which order, and how deeply, a selective search looks at each move.

// Logarithms, and the reductions that are made of them.
typedef struct {
    double log_replies[MAX_MOVES + 1];  // How much more choice than usual this many replies are.
    int16_t for_replies[MAX_MOVES + 1], for_moves[MAX_MOVES + 1];
    int16_t for_lateness[MAX_PLIES + 2]
                        [MAX_MOVES];  // By depth, and by a move's place in the order.
} Reductions;

static void set_reductions(Reductions *reductions) {
    double logs[MAX(MAX_MOVES, MAX_PLIES) + 3];
    for (size_t n = 0; n < sizeof logs / sizeof *logs; n++)
        logs[n] = (float)logarithm((double)MAX(n, 1));
    for (int n = 0; n <= MAX_MOVES; n++) {
        reductions->log_replies[n] = logs[n] - 1.7;
        reductions->for_replies[n] = (int16_t)(LMR_PER_LOG_REPLIES * reductions->log_replies[n]);
        reductions->for_moves[n] = (int16_t)(LMR_PER_LOG_MOVES * (logs[n] - 2));
    }
    for (int depth = 0; depth < MAX_PLIES + 2; depth++)
        for (int n = 0; n < MAX_MOVES; n++)
            reductions->for_lateness[depth][n] =
                (int16_t)(LMR_LATENESS * logs[n] * logs[depth + 1]);
}

INLINE int weigh(int trust, int gap) { return gap * trust >> 8; }

// Reverse futility pruning: a static evaluation so far above beta that no search would undo it.
INLINE bool is_safely_above(int trust, int depth, int above_beta) {
    return weigh(trust, above_beta) >= REVERSE_FUTILITY_MARGIN + REVERSE_FUTILITY_PER_PLY * depth;
}

// Singular extension: everything hangs on a move that is far better than all the others.
INLINE bool is_singular(int trust, int above_the_rest) {
    return weigh(trust, above_the_rest) >= SINGULAR_MARGIN;
}

// Late move reductions and futility pruning: how deeply to try a move that is not the first.
// At 0 its static evaluation stands.
INLINE int reduced_depth(int trust, int depth, int reduction, int below_alpha) {
    int gap = weigh(trust, below_alpha);
    reduction += clamp(gap, -LMR_MOST_ABOVE_ALPHA, UNIT) * LMR_PER_UNIT_BELOW_ALPHA >> 10;
    int reduced = depth - MAX(reduction, 0) / 100;
    if (reduced <= 0) return below_alpha < 0;
    return gap >= FUTILITY_MARGIN + FUTILITY_PER_PLY * reduced ? 0 : reduced;
}

// How deeply to confirm a cut-off that a reduced search has found: less, the clearer it is.
INLINE int research_depth(int trust, int depth, int above_alpha) {
    return depth - weigh(trust, above_alpha) * RESEARCH_PER_UNIT_ABOVE_ALPHA / (100 * UNIT);
}
