// Rules in C and a `Program` as the host of the best-first search, which then never leaves C.
//
// It grows a tree as search/forest.py does, but a leaf at a time, since nothing gains by a batch.

enum { NO_ROOM = -5, NOT_A_NUMBER = -6 };

// How far one tree has come in a search. Its choices have had `spent / choices` moves on average.
typedef struct {
    float spent, choices;
} Progress;

typedef struct {
    const Simulator *game;
    const Program *network;
    float *workspace;
    const Tuning *tuning;
    TreeNode *nodes;
    const Batch *positions;  // A row for each node.
    uint64_t seed;
    int32_t used, capacity;
    int32_t most_rolls;
    float overdraft;        // How many times its budget a tree may spend, to finish a roll.
    float lowest, highest;  // An estimate is clipped to these.
} Host;

// Adds what the network expects to what has been won. Its values begin with the mover's, and if it
// has only one, the others share its negative.
INLINE int estimate(const Host *host, int32_t at, bool follows) {
    const Simulator *game = host->game;
    TreeNode *node = &host->nodes[at];
    write_planes(game, state_at(game, host->positions->states, at), host->workspace);
    const float *outputs = forward(host->network, host->workspace, follows);
    for (int i = 0, seat = node->seat; i < game->players; i++, seat++) {
        bool is_own = i < host->network->outputs;
        float value = MIN(MAX(outputs[is_own ? i : 0], host->lowest), host->highest);
        if (is_own && !__builtin_isfinite(outputs[i])) return NOT_A_NUMBER;
        seat = seat == game->players ? 0 : seat;
        node->values[seat] += is_own ? value : value / (float)(1 - game->players);
    }
    return 0;
}

// Gives a leaf its children. The network values a position before its roll, so a choice that
// follows a roll has its value only from its own children.
static int expand(Host *host, int32_t leaf, int most_rolls, float *choices) {
    const Simulator *game = host->game;
    const Batch *positions = host->positions;
    int32_t first = host->used, count = list_offers(game, positions, leaf, most_rolls, &host->seed);
    if (count < 0 || count > host->capacity - first) return count < 0 ? count : NO_ROOM;
    bool is_roll = positions->rolls[leaf], follows = false;
    host->used += count;
    *choices += !is_roll;
    for (int32_t i = 0, at = first; i < count; i++, at++) {
        if (make_move(game, positions, leaf, game->moves[i], positions, at)) return BROKEN_PROMISE;
        TreeNode *child = &host->nodes[at];
        __builtin_memset(child, 0, sizeof *child);
        child->move = game->moves[i];
        child->prior = is_roll ? (float)game->move_chances[i] : 0;
        child->seat = (uint8_t)positions->seats[at];
        child->rolls = positions->rolls[at];
        child->is_solved = child->is_proved = positions->ends[at] != NOT_ENDED;
        const double *returns = positions->returns + (size_t)at * (size_t)game->players;
        for (int s = 0; s < game->players; s++) child->values[s] = (float)returns[s];
        if (child->is_solved || (is_roll && !child->rolls)) continue;
        if (estimate(host, at, follows)) return NOT_A_NUMBER;
        follows = true;
    }
    for (int32_t at = first; is_roll && at < first + count; at++) {
        TreeNode *child = &host->nodes[at];
        if (child->is_solved || child->rolls) continue;
        int error = expand(host, at, 1, choices);
        if (error) return error;
        revalue_choice(host->tuning, host->nodes, child);
    }
    adopt(host->tuning, host->nodes, leaf, first, count);
    return 0;
}

// Grows a tree until it has spent its budget, or is solved, or the nodes in use reach `pause`.
// Returns 1 in that last case. The root is expanded, if need be with a single roll.
static int grow_tree(Host *host, int32_t root, Progress *progress, float budget, float branching,
                     int32_t pause) {
    TreeNode *nodes = host->nodes;
    while (!nodes[root].is_solved && progress->spent < budget) {
        if (host->used >= pause && nodes[root].count) return 1;
        int32_t leaf = select_leaf(nodes, root), used = host->used;
        int rolls = MIN(nodes[leaf].rolls, host->most_rolls);
        if (progress->choices) branching = progress->spent / progress->choices;
        bool is_dear = (float)rolls * (1 + branching) > host->overdraft * budget - progress->spent;
        if (is_dear && leaf != root) break;
        float choices = 0;
        uint64_t seed = host->seed;
        int error = expand(host, leaf, is_dear ? 1 : rolls, &choices);
        if (error) {
            host->used = used, host->seed = seed;
            return error;
        }
        progress->spent += (float)(host->used - used);
        progress->choices += choices;
        count_visit(nodes, leaf);
        back_up(host->tuning, nodes, leaf);
        if (is_dear) break;
    }
    return 0;
}

// Grows the trees from `first` on, whose roots are the first nodes. Returns the one at which it has
// had to pause or has found no more room, or else their `count`.
EXPORT int tt_grow_trees(Host *host, Progress *progress, int first, int count, float budget,
                         float branching, int pause) {
    for (int root = first; root < count; root++) {
        int result = grow_tree(host, root, &progress[root], budget, branching, pause);
        if (result) return result == 1 || result == NO_ROOM ? root : result;
    }
    return count;
}
