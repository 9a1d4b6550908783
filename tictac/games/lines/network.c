// The pattern network of k in a row, folded into rows. network.py has it in Keras.
//
// There is a row for each pattern of each window, and one for each player to move. With gravity
// there is also one for each height of each column. A window's rows count from its empty pattern,
// so that the many empty windows add no rounding errors.

enum { EMPTY_WINDOW = 1 };

typedef struct {
    const float *embeddings, *pooled_embeddings;                // By pattern.
    const float *projections, *pooled_projection, *extra_rows;  // The kernel of the lanes.
    const float *bias;
    const HeadWeights *head;
} Weights;

static int height_rows(const Rules *rules) {
    return rules->has_gravity ? rules->columns * (rules->rows + 1) : 0;
}

static size_t row_count(const Rules *rules) {
    return (size_t)(rules->windows * rules->patterns + height_rows(rules) + 2);
}

static size_t weight_count(const Rules *rules, const float *numbers) {
    int inputs = rules->windows * EMBEDDING + POOLED + height_rows(rules) + 2;
    return (size_t)(rules->patterns * (EMBEDDING + POOLED) + (inputs + 1) * LANES) +
           sizeof(HeadWeights) / sizeof(float);
}

static Weights split_weights(const Rules *rules, const float *numbers) {
    Weights weights = {.embeddings = numbers};
    weights.pooled_embeddings = weights.embeddings + rules->patterns * EMBEDDING;
    weights.projections = weights.pooled_embeddings + rules->patterns * POOLED;
    weights.pooled_projection = weights.projections + rules->windows * EMBEDDING * LANES;
    weights.extra_rows = weights.pooled_projection + POOLED * LANES;
    weights.bias = weights.extra_rows + (height_rows(rules) + 2) * LANES;
    weights.head = (const HeadWeights *)(weights.bias + LANES);
    return weights;
}

INLINE const Row *window_row(const Network *network, int window, int pattern) {
    return &network->rows[window * network->rules.patterns + pattern];
}

// The rows of the heights, and then those of the two players.
INLINE const Row *extra_row(const Network *network, int index) {
    return window_row(network, network->rules.windows, index);
}

INLINE const Row *height_row(const Network *network, int column, int height) {
    return extra_row(network, column * (network->rules.rows + 1) + height);
}

// What a pattern in a window adds to the lanes, less `base`.
static void compute_row(const Network *network, const Weights *weights, int window, int pattern,
                        const float *base, float *sums) {
    for (int lane = 0; lane < LANES; lane++)
        sums[lane] = network->scratch.pooled[pattern][lane] - base[lane];
    add_product(sums, LANES, weights->embeddings + pattern * EMBEDDING, EMBEDDING,
                weights->projections + window * EMBEDDING * LANES);
}

// How far from 0 a lane's sum may get. Only a few windows are ever at their extremes together, so
// those add up as the root of their squares. `empty_board` gets the sums of the empty windows.
static float reach_of_lanes(const Network *network, const Weights *weights, float *empty_board) {
    const Rules *rules = &network->rules;
    const float zeros[LANES] = {0};
    float squares[LANES] = {0}, empty[LANES], sums[LANES], reach = 0;
    Range range;
    for (int window = 0; window < rules->windows; window++) {
        compute_row(network, weights, window, EMPTY_WINDOW, zeros, empty);
        for (int pattern = 0; pattern < rules->patterns; pattern++) {
            compute_row(network, weights, window, pattern, empty, sums);
            widen_range(&range, sums, pattern == 0);
        }
        for (int lane = 0; lane < LANES; lane++) {
            float extreme = MAX(-range.low[lane], range.high[lane]);
            squares[lane] += extreme * extreme;
            empty_board[lane] += empty[lane];
        }
    }
    for (int row = 0; row < height_rows(rules) + 2; row++)
        widen_range(&range, weights->extra_rows + row * LANES, row == 0);
    for (int lane = 0; lane < LANES; lane++)
        reach = MAX(reach, __builtin_fabsf(empty_board[lane]) + 2 * __builtin_sqrtf(squares[lane]));
    return reach + reach_of(&range) * (float)(1 + rules->has_gravity * rules->columns / 2);
}

static void store_row(Network *network, int index, float *sums, float scale) {
    for (int lane = 0; lane < LANES; lane++) sums[lane] *= scale;
    round_row(&network->rows[index], sums);
}

static bool fold_rows(Network *network, const float *numbers) {
    const Rules *rules = &network->rules;
    const Weights weights = split_weights(rules, numbers);
    const float zeros[LANES] = {0};
    float empty_board[LANES], empty[LANES], sums[LANES];
    network->correction = 0;
    for (int pattern = 0; pattern < rules->patterns; pattern++) {
        float *pooled = network->scratch.pooled[pattern];
        __builtin_memset(pooled, 0, sizeof zeros);
        add_product(pooled, LANES, weights.pooled_embeddings + pattern * POOLED, POOLED,
                    weights.pooled_projection);
        for (int lane = 0; lane < LANES; lane++)
            pooled[lane] /= __builtin_sqrtf((float)rules->windows);
    }
    __builtin_memcpy(empty_board, weights.bias, sizeof empty_board);
    float scale =
        fold_head(&network->head, weights.head, reach_of_lanes(network, &weights, empty_board));
    if (scale == 0) return false;

    int index = 0;
    for (int window = 0; window < rules->windows; window++) {
        compute_row(network, &weights, window, EMPTY_WINDOW, zeros, empty);
        for (int pattern = 0; pattern < rules->patterns; pattern++) {
            compute_row(network, &weights, window, pattern, empty, sums);
            store_row(network, index++, sums, scale);
        }
    }
    for (int row = 0; row < height_rows(rules) + 2; row++) {
        const float *base = row < height_rows(rules) ? zeros : empty_board;
        for (int lane = 0; lane < LANES; lane++)
            sums[lane] = base[lane] + weights.extra_rows[row * LANES + lane];
        store_row(network, index++, sums, scale);
    }
    return true;
}

static void fill_accumulator(const Network *network, const Position *position, int player,
                             Row *sum) {
    const Rules *rules = &network->rules;
    *sum = *extra_row(network, height_rows(rules) + player);
    for (int window = 0; window < rules->windows; window++)
        add_row(sum,
                window_row(network, window, rules->pattern_of[player][position->codes[window]]));
    for (int column = 0; rules->has_gravity && column < rules->columns; column++)
        add_row(sum, height_row(network, column, position->heights[column]));
}

INLINE void update_accumulator(const Network *network, const Position *before, Move move,
                               const Position *after, int player, Row *sum) {
    const Rules *rules = &network->rules;
    const uint16_t *pattern_of = rules->pattern_of[player];
    int me = mover(&before->board), column = rules->column_of[move],
        height = before->heights[column];
    for (const Touch *touch = rules->touches[move], *end = touch + rules->touch_counts[move];
         touch < end; touch++) {
        int code = before->codes[touch->window], old = pattern_of[code];
        if (old == DEAD) continue;
        swap_rows(sum, window_row(network, touch->window, old),
                  window_row(network, touch->window, pattern_of[code + touch->changes[me]]));
    }
    if (rules->has_gravity)
        swap_rows(sum, height_row(network, column, height),
                  height_row(network, column, height + 1));
}

static int evaluate(const Network *network, const Position *position, const Row *accumulator) {
    return evaluate_head(&network->head, accumulator);
}

INLINE Eval evaluate_move(const Network *network, const Position *position, const Row *accumulator,
                          Move move, bool finds_mates) {
    uint32_t tally = tally_after(&network->rules, position, move);
    int them = !mover(&position->board),
        result = result_of(&network->rules, tally, position->board.plies + 1);
    if (result != ONGOING) return (Eval){result * (MATE - 1), true};
    if (finds_mates && threats_of(tally, them)) return (Eval){-(MATE - 2), true};
    Row sum = *accumulator;
    update_accumulator(network, position, move, NULL, them, &sum);
    return (Eval){-evaluate_head(&network->head, &sum), false};
}

// A move needs too many rows for fetching them early to pay.
INLINE void prefetch_move(const Network *network, const Position *position, Move move) {}

static int input_count(const Rules *rules) {
    return rules->windows + rules->has_gravity * rules->columns + 1;
}

static void write_inputs(const Rules *rules, const Board *board, int32_t *inputs) {
    Position position;
    set_position(rules, &position, board);
    for (int window = 0; window < rules->windows; window++)
        *inputs++ = rules->pattern_of[mover(board)][position.codes[window]];
    for (int column = 0; rules->has_gravity && column < rules->columns; column++)
        *inputs++ = position.heights[column];
    *inputs = mover(board);
}
