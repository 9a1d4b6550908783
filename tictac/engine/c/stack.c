// The line of play that a search is looking at: a frame for the root, and one for each ply below.

typedef struct {
    _Alignas(CACHE_LINE) Row accumulators[2];  // By player.
    Position position;
    bool is_accumulated[2];
    Move last_move;
    Move moves[MAX_MOVES];
} Frame;

static void set_root(const Network *network, Frame *root, const Board *board) {
    set_position(&network->rules, &root->position, board);
    for (int player = 0; player < 2; player++) {
        fill_accumulator(network, &root->position, player, &root->accumulators[player]);
        root->is_accumulated[player] = true;
    }
}

// Sets up the next frame. Its accumulators wait until they are needed, which is often never.
INLINE void descend(const Network *network, Frame *frame, Move move) {
    Frame *below = frame + 1;
    play(&network->rules, &frame->position, move, &below->position);
    below->last_move = move;
    below->is_accumulated[0] = below->is_accumulated[1] = false;
}

static void accumulate(const Network *network, Frame *frame, int player) {
    Frame *above = frame - 1;
    if (!above->is_accumulated[player]) accumulate(network, above, player);
    Row sum = above->accumulators[player];
    update_accumulator(network, &above->position, frame->last_move, &frame->position, player, &sum);
    frame->accumulators[player] = sum;
    frame->is_accumulated[player] = true;
}

// The accumulator with which a frame's moves are evaluated: that of the player who is to reply.
INLINE const Row *accumulator_of(const Network *network, Frame *frame) {
    int opponent = !mover(&frame->position.board);
    if (!frame->is_accumulated[opponent]) accumulate(network, frame, opponent);
    return &frame->accumulators[opponent];
}

// The static evaluation of a move, counted from its frame.
static Eval static_eval(const Network *network, Frame *frame, Move move, bool finds_mates) {
    return evaluate_move(network, &frame->position, accumulator_of(network, frame), move,
                         finds_mates);
}

INLINE void prefetch_moves(const Network *network, const Frame *frame, int first, int count) {
    for (int i = first; i < count; i++) prefetch_move(network, &frame->position, frame->moves[i]);
}

// A score as it counts from a position that is `plies` earlier: a forced end is further off there.
INLINE int later(int score, int plies) {
    return magnitude(score) >= DECIDED ? score - sign(score) * plies : score;
}
