// A kernel as the host of the best-first search, with the pattern network for its values.

enum { SEATS = 2 };

#include "best_first.c"

enum { EVAL_STEP = 8, EVAL_STEPS = 2 * MAX_EVAL / EVAL_STEP + 1 };

// The way from a root to the last leaf, most of which the next one shares.
typedef struct {
    Frame frames[MAX_PLIES + 1];
    int32_t path[MAX_PLIES + 1];  // The node of each frame.
    int known;                    // How many frames below the root still match the path.
    float values[EVAL_STEPS];     // The tanh of an evaluation.
} Walk;

INLINE float value_of(const Walk *walk, int eval) {
    return walk->values[(eval + MAX_EVAL + EVAL_STEP / 2) / EVAL_STEP];
}

// Brings the frames to a leaf, and returns its own.
INLINE Frame *walk_to(Walk *walk, const Network *network, const TreeNode *nodes, int32_t leaf) {
    int ply = 0;
    for (int32_t at = walk->path[0]; at != leaf; ply++) {
        at = nodes[at].favourite;
        if (ply < walk->known && walk->path[ply + 1] == at) continue;
        descend(network, &walk->frames[ply], (Move)nodes[at].move);
        walk->path[ply + 1] = at;
        walk->known = ply + 1;
    }
    return &walk->frames[ply];
}

// Writes a child for each move of a frame, and returns their number.
INLINE int write_children(const Walk *walk, const Network *network, Frame *frame, bool finds_mates,
                          TreeNode *children) {
    int seat = mover(&frame->position.board);
    int count = list_moves(&network->rules, &frame->position, frame->moves);
    prefetch_moves(network, frame, 0, count);
    for (int i = 0; i < count; i++) {
        Eval eval = static_eval(network, frame, frame->moves[i], finds_mates);
        float value = eval.is_certain ? (float)sign(eval.score) : value_of(walk, eval.score);
        int plies = eval.is_certain && eval.score ? MATE - magnitude(eval.score) - 1 : 0;
        children[i] = (TreeNode){.values = {seat ? -value : value, seat ? value : -value},
                                 .move = frame->moves[i],
                                 .plies = (uint16_t)plies,
                                 .seat = !seat,
                                 .is_solved = eval.is_certain,
                                 .is_proved = eval.is_certain};
    }
    return count;
}

EXPORT size_t tt_walk_size(void) { return sizeof(Walk); }

EXPORT int tt_set_walk(Walk *walk) {
    for (int i = 0; i < EVAL_STEPS; i++)
        walk->values[i] = (float)hyperbolic_tangent((double)(i * EVAL_STEP - MAX_EVAL) / UNIT);
    return 0;
}

// Gives each tree this many more nodes, or solves it. The first `count` nodes are the roots, with
// their boards. Returns how many nodes are then used.
EXPORT int tt_grow(Walk *walk, const Network *network, const Tuning *tuning, TreeNode *nodes,
                   int used, int capacity, const Board *boards, int count, int budget,
                   int finds_mates) {
    if (!are_sound(&network->rules, boards, count, false)) return BAD_BOARD;
    if (budget < 1 || used + (int64_t)count * (budget + (int64_t)MAX_MOVES) > capacity)
        return BAD_ARGUMENT;
    for (int32_t root = 0; root < count; root++) {
        set_root(network, walk->frames, &boards[root]);
        walk->path[0] = root;
        walk->known = 0;
        nodes[root].is_solved &= nodes[root].count > 0;  // A mate that is foreseen must be played.
        for (int goal = used + budget; used < goal && !nodes[root].is_solved;) {
            int32_t leaf = select_leaf(nodes, root);
            Frame *frame = walk_to(walk, network, nodes, leaf);
            int children = write_children(walk, network, frame, finds_mates, &nodes[used]);
            adopt(tuning, nodes, leaf, used, children);
            used += children;
            count_visit(nodes, leaf);
            back_up(tuning, nodes, leaf);
        }
    }
    return used;
}

// The network's own value of each board, for the player to move.
EXPORT int tt_evaluate(Walk *walk, const Network *network, const Board *boards, int count,
                       float *values) {
    if (!are_sound(&network->rules, boards, count, false)) return BAD_BOARD;
    for (int i = 0; i < count; i++) {
        const Frame *root = walk->frames;
        set_root(network, walk->frames, &boards[i]);
        int eval = evaluate(network, &root->position, &root->accumulators[mover(&boards[i])]);
        values[i] = value_of(walk, eval);
    }
    return 0;
}

// Makes a legal move on each board. The moves are those of the nodes.
EXPORT int tt_play(const Rules *rules, Board *boards, int count, const int32_t *moves) {
    if (!are_sound(rules, boards, count, false)) return BAD_BOARD;
    for (int i = 0; i < count; i++) {
        Position position, after;
        Move legal[MAX_MOVES];
        set_position(rules, &position, &boards[i]);
        int left = list_moves(rules, &position, legal);
        while (left && legal[left - 1] != moves[i]) left--;
        if (!left) return BAD_ARGUMENT;
        play(rules, &position, legal[left - 1], &after);
        boards[i] = after.board;
    }
    return 0;
}
