// What a game's kernel gives the engine: its board, its moves, its hash and its accumulator.
//
// A kernel is one file, `kernel.c` in the game's folder, which is compiled with the whole engine.
// It includes nnue.h, defines the constants and types below, includes this file, defines these
// functions, and then includes engine.c. The two players must take turns, and X must start.
//
//   MAX_MOVES, MAX_PLIES   at most 254
//   Rules      the game's parameters, and any tables that they lead to
//   Board      a position in few bytes, with the fields `plies` and `result`. Checkpoints hold it.
//   Position   a `board`, and whatever is kept up to date beside it during a search
//   Scratch    what `fold_rows` needs for itself
#pragma once

typedef uint8_t Move;  // In the kernel's own numbering.

typedef struct {
    Head head;
    int correction;  // How far a search moves a cached evaluation toward its own score, in 256ths.
    Rules rules;
    Scratch scratch;
    _Alignas(CACHE_LINE) Row rows[];
} Network;

// A move's score without search, for the player who makes it.
typedef struct {
    int score;
    bool is_certain;
} Eval;

// The rules
static bool set_rules(Rules *, const int32_t *parameters, int count);
INLINE int cell_count(const Rules *);
// `cells` has an X, an O or a dot for each cell. `detail` is what else a position says, or -1.
static void set_board(const Rules *, Board *, const char *cells, int detail);
// Whether a board from outside is consistent, so that no index made from it is out of range.
static bool is_sound(const Rules *, const Board *);
static void set_position(const Rules *, Position *, const Board *);
INLINE int list_moves(const Rules *, const Position *, Move *);
INLINE void play(const Rules *, const Position *before, Move, Position *after);
INLINE int cell_of(const Rules *, Move);                 // In reading order.
INLINE int plies_left(const Rules *, const Position *);  // At most.
INLINE int material(const Rules *, const Board *, int player);

// Zobrist hashing
static uint64_t hash(const Rules *, const Position *);
INLINE uint64_t hash_after(const Rules *, uint64_t key, const Position *before, Move,
                           const Position *after);

// The network. An accumulator is the sum of a position's rows, as one player sees it.
// The weights may begin with a few sizes. If those are out of range, the count is 0.
static size_t weight_count(const Rules *, const float *weights);
static size_t row_count(const Rules *);
static bool fold_rows(Network *, const float *weights);
static void fill_accumulator(const Network *, const Position *, int player, Row *);
INLINE void update_accumulator(const Network *, const Position *before, Move, const Position *after,
                               int player, Row *);
static int evaluate(const Network *, const Position *, const Row *movers_accumulator);
// It is certain if the move ends the game or, when `finds_mates`, leads to a quick forced end.
INLINE Eval evaluate_move(const Network *, const Position *, const Row *opponents_accumulator, Move,
                          bool finds_mates);
INLINE void prefetch_move(const Network *, const Position *, Move);

// Hints for the selective search
INLINE int trust_in(const Rules *, const Position *);  // What a gap between evaluations counts for.
INLINE int count_replies(const Rules *, const Position *, Move);  // Roughly; about 5 is usual.
INLINE int own_reduction(const Rules *, const Position *, Move);  // In hundredths of a ply.
INLINE int eval_slot(const Rules *, const Position *, Move);      // Below CACHED_EVALS, or -1.
INLINE int killer_slot(const Position *);                         // Below KILLER_SLOTS.
enum { KILLER_SLOTS = 512 };

// Training
static int symmetry_count(const Rules *);
static void transform(const Rules *, const Board *, int symmetry, Board *image);
static int input_count(const Rules *);
static void write_inputs(const Rules *, const Board *, int32_t *inputs);  // The pattern network's.
static int plane_count(const Rules *);
static void write_planes(const Rules *, const Board *, float *planes);

INLINE int mover(const Board *board) { return board->plies & 1; }  // 0 for X, and 1 for O.
