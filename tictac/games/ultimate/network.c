// The pattern network of ultimate tic-tac-toe, folded into rows. network.py has it in Keras.
//
// There is a row for each pattern of each small board, one for each pattern of the board to play
// in, and one for which board that is.

enum { SENT_TO = 9, TABLES = 10 };

// What follows the encoder.
typedef struct {
    float projections[TABLES][EMBEDDING][LANES], places[10][LANES], lanes_bias[LANES];
    HeadWeights head;
} Weights;

static size_t weight_count(const Rules *rules, const float *numbers) {
    size_t own = encoder_count(numbers);
    return own ? own + sizeof(Weights) / sizeof(float) : 0;
}

static size_t row_count(const Rules *rules) { return TABLES * PATTERNS + 10; }

INLINE const Row *row_of(const Network *network, int table, int pattern) {
    return &network->rows[table * PATTERNS + pattern];
}

// How far from 0 a lane's sum can get, were every board to hold its most extreme pattern. A sample
// of the patterns will do, since ten extremes never meet.
static float reach_of_lanes(const Network *network, const Weights *weights) {
    Range total = {0}, range;
    for (int table = 0; table < TABLES; table++) {
        for (int pattern = 0; pattern < PATTERNS; pattern++) {
            if (pattern % 16 && pattern < WON) continue;
            float sums[LANES] = {0};
            add_product(sums, LANES, network->scratch.embeddings[pattern], EMBEDDING,
                        (const float *)weights->projections[table]);
            widen_range(&range, sums, pattern == 0);
        }
        add_range(&total, &range);
    }
    float place = 0;
    for (int board = 0; board < 10; board++)
        for (int lane = 0; lane < LANES; lane++)
            place = MAX(place,
                        __builtin_fabsf(weights->places[board][lane] + weights->lanes_bias[lane]));
    return reach_of(&total) + place;
}

static void fold_table(Network *network, const Weights *weights, int table, float scale) {
    float projection[EMBEDDING][LANES];
    for (int i = 0; i < EMBEDDING; i++)
        for (int lane = 0; lane < LANES; lane++)
            projection[i][lane] = weights->projections[table][i][lane] * scale;
    for (int pattern = 0; pattern < PATTERNS; pattern++) {
        float sums[LANES] = {0};
        add_product(sums, LANES, network->scratch.embeddings[pattern], EMBEDDING,
                    (const float *)projection);
        round_row(&network->rows[table * PATTERNS + pattern], sums);
    }
}

static bool fold_rows(Network *network, const float *numbers) {
    const Weights *weights = (const Weights *)(numbers + encoder_count(numbers));
    embed_patterns(&network->rules, numbers, &network->scratch);
    // A model that is older than the outlook is older than corrections too, and plays as it did.
    network->correction = (int)numbers[0] == FEATURES ? CORRECTION : 0;
    float scale = fold_head(&network->head, &weights->head, reach_of_lanes(network, weights));
    if (scale == 0) return false;
    for (int table = 0; table < TABLES; table++) fold_table(network, weights, table, scale);
    for (int board = 0; board < 10; board++) {
        float sums[LANES];
        for (int lane = 0; lane < LANES; lane++)
            sums[lane] = (weights->places[board][lane] + weights->lanes_bias[lane]) * scale;
        round_row(&network->rows[TABLES * PATTERNS + board], sums);
    }
    return true;
}

static void fill_accumulator(const Network *network, const Position *position, int player,
                             Row *sum) {
    *sum = *row_of(network, 0, position->patterns[player][0]);
    for (int small = 1; small < 9; small++)
        add_row(sum, row_of(network, small, position->patterns[player][small]));
}

INLINE void update_accumulator(const Network *network, const Position *before, Move move,
                               const Position *after, int player, Row *sum) {
    int small = small_of(move);
    swap_rows(sum, row_of(network, small, before->patterns[player][small]),
              row_of(network, small, after->patterns[player][small]));
}

// The board to play in changes with every move, so its rows stay out of the accumulator.
// The sums are activated as they are made, since a whole row of narrow vectors fills the registers.
INLINE int evaluate_turn(const Network *network, const Row *sum, const Row *removed,
                         const Row *added, int forced, int sent_to) {
    const Row *sent = row_of(network, SENT_TO, sent_to), *place = row_of(network, TABLES, forced);
    Shorts cap = network->head.cap, boost = network->head.boost;
    Row x;
#pragma GCC unroll 4
    for (int i = 0; i < ROW_VECTORS; i++) {
        Shorts change = added->vectors[i] - removed->vectors[i];
        Shorts turn = sent->vectors[i] + place->vectors[i];
        x.vectors[i] = activate(sum->vectors[i] + change + turn, cap, boost);
    }
    return evaluate_lanes(&network->head, &x);
}

static int evaluate(const Network *network, const Position *position, const Row *accumulator) {
    int forced = network->rules.forced[position->board.playable];
    int sent_to = forced == ANY_BOARD ? EMPTY : position->patterns[mover(&position->board)][forced];
    return evaluate_turn(network, accumulator, accumulator, accumulator, forced, sent_to);
}

// Whether the opponent could complete the big line, once a move has made this change.
INLINE bool opponent_can_win(const Rules *rules, const Board *board, int small, Change change) {
    int me = mover(board);
    for (unsigned targets = rules->completing[board->won[!me]] & (unsigned)change.playable; targets;
         targets &= targets - 1) {
        int target = lowest_bit(targets),
            taken = target == small ? change.cells : board->marks[me][target];
        if (rules->completing[board->marks[!me][target]] & ~taken) return true;
    }
    return false;
}

INLINE Eval evaluate_move(const Network *network, const Position *position, const Row *accumulator,
                          Move move, bool finds_mates) {
    const Rules *rules = &network->rules;
    const Board *board = &position->board;
    int small = small_of(move), them = !mover(board);
    Change change = foresee(rules, board, move);
    if (change.result != ONGOING) return (Eval){change.result * (MATE - 1), true};
    if (finds_mates && opponent_can_win(rules, board, small, change))
        return (Eval){-(MATE - 2), true};

    int pattern = pattern_of(rules, board->marks[them][small], change.cells);
    int forced = rules->forced[change.playable];
    int sent_to = forced == ANY_BOARD ? EMPTY
                  : forced == small   ? pattern
                                      : position->patterns[them][forced];
    const Row *removed = row_of(network, small, position->patterns[them][small]);
    const Row *added = row_of(network, small, pattern);
    return (Eval){-evaluate_turn(network, accumulator, removed, added, forced, sent_to), false};
}

INLINE void prefetch_move(const Network *network, const Position *position, Move move) {
    const Board *board = &position->board;
    int small = small_of(move), me = mover(board),
        cells = board->marks[me][small] | 1 << cell_in(move);
    prefetch_row(
        row_of(network, small, pattern_of(&network->rules, board->marks[!me][small], cells)));
    prefetch_row(row_of(network, SENT_TO, position->patterns[!me][cell_in(move)]));
}

static int input_count(const Rules *rules) { return 11; }

static void write_inputs(const Rules *rules, const Board *board, int32_t *inputs) {
    int me = mover(board), forced = rules->forced[board->playable];
    for (int small = 0; small < 9; small++)
        inputs[small] = pattern_of(rules, board->marks[me][small], board->marks[!me][small]);
    inputs[9] = forced == ANY_BOARD ? EMPTY : inputs[forced];
    inputs[10] = forced;
}
