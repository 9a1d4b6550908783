// Best-first search: the tree grows where the best line is, and solves what it can.
//
// It knows no game and no network. Its host owns an array of nodes, and takes each round through
// three steps:
//
//   1. Selection walks from the root to a leaf, by PUCT.
//   2. Expansion gives the leaf the children that the host has written, each with its values.
//   3. Backup works out the values on the way back to the root.
//
// A node has a value for each seat, and each player picks the child that is best for their own
// (max^n). At a chance node the values are the mean over the rolls (expectimax). What is proved is
// kept apart from the values, and a solved node is never visited again.
//
// Whoever includes this defines SEATS, the most players that a game may have.

typedef struct {
    float values[SEATS];  // The final return that each seat can expect.
    float prior;          // For a roll, its probability.
    int32_t visits;
    int32_t parent, first, count;  // The children lie side by side, from `first`.
    int32_t favourite;             // The child to visit next.
    int32_t move;                  // In the host's numbering.
    int32_t rolls;                 // How many ways the dice can fall here; 0 if a player chooses.
    uint16_t plies;                // Until the end, once it is solved.
    uint8_t seat;                  // Of the player to move.
    bool is_solved;                // Nothing is left to search below it.
    bool is_proved;                // Nor do its values rest on a sample of rolls, or on a whim.
    bool is_busy;                  // Its leaves have all been handed out.
    bool is_rolled;                // A roll led here.
} TreeNode;

// How to search a game. The first three are in the units of its returns.
typedef struct {
    float exploration;
    float temperature;    // Of the softmax that makes priors of values.
    float visit_credit;   // What the move to play gains by the logarithm of its visits.
    float share_of_mean;  // How far a node's value lies from its best child's, toward the others'.
    float win, loss;      // The best and the worst return that there are, if the game has such.
} Tuning;

enum { NO_NODE = -1 };
#define NOTHING (-__builtin_inff())
#define LEAST_PRIOR 0.008f
#define PRIOR_AS_VISITS 0.45f

// How much a player likes a child. A quick proved win is best of all, and a quick loss worst.
INLINE float merit(const Tuning *tuning, const TreeNode *child, int seat) {
    float value = child->values[seat], haste = 1 - (float)child->plies * 0x1p-17f;
    if (!child->is_proved) return value;
    return value == tuning->win ? value + haste : value == tuning->loss ? value - haste : value;
}

// Step 1. Selection

INLINE int32_t select_leaf(const TreeNode *nodes, int32_t at) {
    while (nodes[at].count) at = nodes[at].favourite;
    return at;
}

INLINE void count_visit(TreeNode *nodes, int32_t at) {
    for (; at != NO_NODE; at = nodes[at].parent) nodes[at].visits++;
}

// Step 2. Expansion. A move's prior is a softmax of the values, and a roll comes with its own.

INLINE void adopt(const Tuning *tuning, TreeNode *nodes, int32_t at, int32_t first, int32_t count) {
    TreeNode *leaf = &nodes[at], *children = &nodes[first];
    leaf->first = first;
    leaf->count = count;
    float best = NOTHING, total = 1e-30f, sharpness = 1 / tuning->temperature;
    for (int i = 0; i < count; i++) {
        children[i].parent = at;
        children[i].is_rolled = leaf->rolls;
        if (!children[i].is_solved) best = MAX(best, children[i].values[leaf->seat]);
    }
    for (int i = 0; i < count; i++) {
        float gap = (children[i].values[leaf->seat] - best) * sharpness;
        if (!leaf->rolls) children[i].prior = children[i].is_solved ? 0 : rough_exponential(gap);
        total += children[i].prior;
    }
    for (int i = 0; i < count; i++) children[i].prior *= 1 / total;
}

// Step 3. Backup

// A solved choice is worth the mean of the best moves. A player with nothing to gain may take any
// of them, so unless they agree, the other seats' values are not proved.
static void solve_choice(const Tuning *tuning, TreeNode *nodes, TreeNode *node,
                         const TreeNode *best) {
    bool is_won = best->is_proved && best->values[node->seat] == tuning->win;
    bool is_proved = true, agree = true;
    float totals[SEATS] = {0}, ties = 0;
    for (const TreeNode *child = &nodes[node->first], *end = child + node->count; child < end;
         child++) {
        is_proved &= child->is_proved || is_won;
        if (merit(tuning, child, node->seat) != merit(tuning, best, node->seat)) continue;
        ties++;
        for (int s = 0; s < SEATS; s++) {
            totals[s] += child->values[s];
            agree &= child->values[s] == best->values[s];
        }
    }
    for (int s = 0; s < SEATS; s++) node->values[s] = agree ? best->values[s] : totals[s] / ties;
    node->is_proved = is_proved && agree;
    node->plies = (uint16_t)MIN(best->plies + 1, UINT16_MAX);
}

// A choice is worth its best child, tempered by the mean of the others, since the best of several
// noisy evaluations is too hopeful.
INLINE void revalue_choice(const Tuning *tuning, TreeNode *nodes, TreeNode *node) {
    int seat = node->seat;
    float exploration = tuning->exploration * __builtin_sqrtf((float)node->visits);
    float best_value = NOTHING, best_merit = NOTHING, highest = NOTHING;
    float totals[SEATS] = {0}, weights = 1e-30f;
    int32_t best_open = NO_NODE, best_solved = NO_NODE, favourite = NO_NODE;
    for (int32_t at = node->first; at < node->first + node->count; at++) {
        const TreeNode *child = &nodes[at];
        if (child->is_solved) {
            best_solved = merit(tuning, child, seat) > best_merit ? at : best_solved;
            best_merit = MAX(best_merit, merit(tuning, child, seat));
            continue;
        }
        float value = child->values[seat], visits = (float)child->visits;
        float weight = visits + child->prior * PRIOR_AS_VISITS;
        for (int s = 0; s < SEATS; s++) totals[s] += weight * child->values[s];
        weights += weight;
        best_open = value > best_value ? at : best_open;
        best_value = MAX(best_value, value);
        float puct = value + exploration * (child->prior + LEAST_PRIOR) / (visits + 1);
        puct = child->is_busy ? NOTHING : puct;
        favourite = puct > highest ? at : favourite;
        highest = MAX(highest, puct);
    }
    node->favourite = favourite;
    node->is_busy = favourite == NO_NODE;
    node->is_solved = best_open == NO_NODE || best_merit > tuning->win;
    if (node->is_solved) {
        solve_choice(tuning, nodes, node, &nodes[best_solved]);
        return;
    }
    for (int s = 0; s < SEATS; s++) {
        float value = nodes[best_open].values[s];
        node->values[s] = value + tuning->share_of_mean * (totals[s] / weights - value);
    }
    if (best_merit > node->values[seat])
        for (int s = 0; s < SEATS; s++) node->values[s] = nodes[best_solved].values[s];
}

// A roll is worth the mean over the dice, and is proved only if every way that they can fall is.
static void revalue_roll(TreeNode *nodes, TreeNode *node) {
    const TreeNode *first = &nodes[node->first];
    float surplus[SEATS] = {0}, highest = NOTHING;  // Over the first, so that equals sum exactly.
    node->favourite = NO_NODE;
    node->is_solved = true;
    node->is_proved = node->count == node->rolls;
    for (int32_t at = node->first; at < node->first + node->count; at++) {
        const TreeNode *child = &nodes[at];
        for (int s = 0; s < SEATS; s++)
            surplus[s] += child->prior * (child->values[s] - first->values[s]);
        node->is_solved &= child->is_solved;
        node->is_proved &= child->is_proved;
        node->plies = (uint16_t)MAX(node->plies, MIN(child->plies + 1, UINT16_MAX));
        float neglect = child->prior / (float)(child->visits + 1);
        if (child->is_solved || child->is_busy || neglect <= highest) continue;
        highest = neglect;
        node->favourite = at;
    }
    for (int s = 0; s < SEATS; s++) node->values[s] = first->values[s] + surplus[s];
    node->is_busy = node->favourite == NO_NODE;
}

INLINE void back_up(const Tuning *tuning, TreeNode *nodes, int32_t at) {
    for (; at != NO_NODE; at = nodes[at].parent) {
        if (nodes[at].rolls)
            revalue_roll(nodes, &nodes[at]);
        else
            revalue_choice(tuning, nodes, &nodes[at]);
    }
}

// What a host calls. Each function works on many trees, which share the array of nodes.

// Picks leaves in each tree until they would cost its `batch` of new nodes, and returns their
// number. A move costs `branching`, and a roll that much for each way that the dice can fall, so
// a tree gets no leaf that would cost more than its `room`.
EXPORT int tt_select(const Tuning *tuning, TreeNode *nodes, const int32_t *roots, int count,
                     const float *batch, const float *room, const float *branching, int most_rolls,
                     int most_leaves, int32_t *leaves, int32_t *trees) {
    int total = 0;
    for (int tree = 0; tree < count; tree++) {
        const TreeNode *root = &nodes[roots[tree]];
        float cost = 0;
        for (int picked = 1; !root->is_solved && !root->is_busy && batch[tree] > 0; picked++) {
            int32_t leaf = select_leaf(nodes, roots[tree]);
            int rolls = MIN(nodes[leaf].rolls, most_rolls);
            cost += rolls ? (float)rolls * (1 + branching[tree]) : branching[tree];
            if (rolls && cost > room[tree]) break;
            count_visit(nodes, leaf);
            leaves[total] = leaf;
            trees[total++] = tree;
            if (cost + branching[tree] > batch[tree] || picked == most_leaves) break;
            nodes[leaf].is_busy = true;
            back_up(tuning, nodes, nodes[leaf].parent);
        }
    }
    return total;
}

// Gives each leaf its `counts` of the new nodes, which begin at `first`.
EXPORT int tt_adopt(const Tuning *tuning, TreeNode *nodes, const int32_t *leaves, int count,
                    const int32_t *counts, int first) {
    for (int i = 0; i < count; first += counts[i++])
        adopt(tuning, nodes, leaves[i], first, counts[i]);
    return 0;
}

EXPORT int tt_back_up(const Tuning *tuning, TreeNode *nodes, const int32_t *leaves, int count) {
    for (int i = 0; i < count; i++) {
        TreeNode *leaf = &nodes[leaves[i]];
        bool has_next_sibling = i + 1 < count && nodes[leaves[i + 1]].parent == leaf->parent;
        int32_t parent = leaf->parent;
        leaf->parent = has_next_sibling ? NO_NODE : parent;  // The sibling will pass the news on.
        back_up(tuning, nodes, leaves[i]);
        leaf->parent = parent;
    }
    return 0;
}

// The child to play at each node: the best, with some credit for having stood up to more visits.
EXPORT int tt_choose(const Tuning *tuning, const TreeNode *nodes, const int32_t *parents, int count,
                     int32_t *chosen) {
    for (int i = 0; i < count; i++) {
        const TreeNode *parent = &nodes[parents[i]];
        float highest = NOTHING;
        chosen[i] = parent->first;
        for (int32_t at = parent->first; at < parent->first + parent->count; at++) {
            int32_t visits = nodes[at].is_solved ? parent->visits : nodes[at].visits;
            float credit = visits ? tuning->visit_credit * rough_logarithm((float)visits + 1) : 0;
            float worth = merit(tuning, &nodes[at], parent->seat) + credit;
            bool wins_tie = worth == highest && nodes[at].prior > nodes[chosen[i]].prior;
            chosen[i] = worth > highest || wins_tie ? at : chosen[i];
            highest = MAX(highest, worth);
        }
    }
    return 0;
}

// Tree reuse: copies some nodes, and all below them, to the start of `kept`. Writes where each has
// come from, and returns their number.
EXPORT int tt_keep(const TreeNode *nodes, const int32_t *roots, int count, TreeNode *kept,
                   int32_t *origins) {
    for (int i = 0; i < count; i++) {
        kept[i] = nodes[origins[i] = roots[i]];
        kept[i].parent = NO_NODE;
    }
    for (int32_t at = 0; at < count; at++) {  // The count grows as the children are copied.
        TreeNode *node = &kept[at];
        for (int i = 0; i < node->count; i++) {
            kept[count + i] = nodes[origins[count + i] = node->first + i];
            kept[count + i].parent = at;
        }
        node->favourite += count - node->first;
        node->first = count;
        count += node->count;
    }
    return count;
}

EXPORT size_t tt_node_size(void) { return sizeof(TreeNode); }
