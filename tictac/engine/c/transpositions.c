// The transposition table: what earlier searches found. An entry always replaces the last.

typedef enum { EXACT, LOWER_BOUND, UPPER_BOUND } Bound;

typedef struct {
    uint64_t key;
    int16_t score;
    Move move;
    uint8_t depth, bound;
    bool is_selective;
    int16_t evals[CACHED_EVALS];  // Of the moves, by `eval_slot`.
} Entry;

typedef struct {
    Entry *entries;
    uint64_t index_mask;
    uint64_t salt;  // It is mixed into the stored keys, so changing it forgets everything.
} Table;

INLINE Entry *slot_of(const Table *table, uint64_t key) {
    return &table->entries[key & table->index_mask];
}

INLINE const Entry *probe(const Table *table, uint64_t key) {
    const Entry *entry = slot_of(table, key);
    return entry->key == (key ^ table->salt) ? entry : NULL;
}

// Whether an entry makes a search needless. One from a slightly shallower search will do, if its
// score clears the window by `margin` for each ply that it lacks.
INLINE bool cuts_off(const Entry *entry, int score, int depth, bool is_selective, int alpha,
                     int beta, int margin) {
    int missing = MAX(depth - entry->depth, 0);
    bool is_usable = missing <= MOST_MISSING_PLIES && (is_selective || !entry->is_selective);
    // A forced end holds as a bound at any depth, though a deeper search may find a nearer one.
    bool is_high = score >= MAX(beta, DECIDED) || (is_usable && score - missing * margin >= beta);
    bool is_low = score <= MIN(alpha, -DECIDED) || (is_usable && score + missing * margin <= alpha);
    return (is_usable && missing == 0 && entry->bound == EXACT) ||
           (is_high && entry->bound != UPPER_BOUND) || (is_low && entry->bound != LOWER_BOUND);
}
