// The transposition table: what earlier searches found. An entry always replaces the last.
//
// Threads share it without locks. An entry's first word is its key mixed with all its other words,
// so one that two threads have written at once matches no position (Hyatt and Mann, 2002).

typedef enum { EXACT, LOWER_BOUND, UPPER_BOUND } Bound;

typedef union {
    uint64_t words[4];
    struct {
        uint64_t seal;
        int16_t score;
        Move move;
        uint8_t depth, bound;
        bool is_selective;
        int16_t evals[CACHED_EVALS];  // Of the moves, by `eval_slot`.
    };
} Entry;

typedef struct {
    Entry *entries;
    uint64_t index_mask;
    uint64_t salt;     // It is mixed into the stored keys, so changing it forgets everything.
    uint64_t *claims;  // The moves that threads are searching now, or NULL for a lone search.
} Table;

INLINE Entry *slot_of(const Table *table, uint64_t key) {
    return &table->entries[key & table->index_mask];
}

INLINE uint64_t seal_of(const Table *table, uint64_t key, const Entry *entry) {
    return key ^ table->salt ^ entry->words[1] ^ entry->words[2] ^ entry->words[3];
}

// Copies a position's entry. If there is none, the copy knows no move and no evaluation.
INLINE bool probe(const Table *table, uint64_t key, Entry *entry) {
    for (int i = 0; i < 4; i++)
        entry->words[i] = __atomic_load_n(&slot_of(table, key)->words[i], __ATOMIC_RELAXED);
    if (entry->seal == seal_of(table, key, entry)) return true;
    entry->move = NO_MOVE;
    for (int slot = 0; slot < CACHED_EVALS; slot++) entry->evals[slot] = NO_EVAL;
    return false;
}

INLINE void store(const Table *table, uint64_t key, Entry *entry) {
    entry->seal = seal_of(table, key, entry);
    for (int i = 0; i < 4; i++)
        __atomic_store_n(&slot_of(table, key)->words[i], entry->words[i], __ATOMIC_RELAXED);
}

// ABDADA, as Tom Kerrigan simplified it. A thread claims a move while it searches it, so that the
// others turn to its siblings. This returns false if the move was claimed already.
INLINE bool claim(const Table *table, uint64_t key) {
    return __atomic_exchange_n(&table->claims[key % CLAIMS], key, __ATOMIC_RELAXED) != key;
}

INLINE void release(const Table *table, uint64_t key) {
    __atomic_store_n(&table->claims[key % CLAIMS], 0, __ATOMIC_RELAXED);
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
