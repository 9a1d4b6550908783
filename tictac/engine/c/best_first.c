// Best-first search, for self-play: the tree grows where the best line is, and proves what it can.
//
// Each step walks to a leaf by PUCT, has the network evaluate every move there, and backs the news
// up. A node's value is mostly its best child's, tempered by the mean of the others, since the best
// of several noisy evaluations is too hopeful. A proved node is never visited again.

typedef struct {
    float value;  // For the player who made `move`.
    float prior;
    int32_t visits;
    int32_t first;  // The children lie side by side, from here.
    uint8_t count;
    uint8_t favourite;  // The child to visit next.
    Move move;
    bool is_proved;
} TreeNode;

enum { EVAL_STEP = 8, EVAL_STEPS = 2 * MAX_EVAL / EVAL_STEP + 1, TABULATED_VISITS = 256 };
#define NO_VALUE -9.0f

typedef struct {
    const Network *network;
    bool finds_mates;  // False for the plain network's choice.
    int32_t capacity, used;
    int64_t evaluations;          // What users know as nodes.
    int32_t path[MAX_PLIES + 1];  // The node of each frame, with the root first.
    int known;                    // How many frames below the root still match `path`.
    float values[EVAL_STEPS], odds[EVAL_STEPS], credits[TABULATED_VISITS];
    Frame frames[MAX_PLIES + 1];
    TreeNode nodes[];
} Tree;

static void set_tree(Tree *tree, int32_t capacity) {
    tree->capacity = capacity;
    for (int i = 0; i < EVAL_STEPS; i++) {
        tree->values[i] = (float)hyperbolic_tangent((double)(i * EVAL_STEP - MAX_EVAL) / UNIT);
        tree->odds[i] = (float)exponential(tree->values[i] / PRIOR_TEMPERATURE);
    }
    for (int visits = 0; visits < TABULATED_VISITS; visits++)
        tree->credits[visits] = (float)(CREDIT_FOR_VISITS * logarithm(1 + visits));
}

INLINE int step_of(int eval) { return (eval + MAX_EVAL + EVAL_STEP / 2) / EVAL_STEP; }

static void plant(Tree *tree, const Board *board) {
    set_root(tree->network, tree->frames, board);
    tree->nodes[0] = (TreeNode){0};
    tree->path[0] = tree->known = 0;
    tree->used = 1;
}

// Tree reuse: the child for `move` becomes the root, and keeps its subtree if there is room.
static void follow(Tree *tree, Move move, int evaluations) {
    const TreeNode *root = &tree->nodes[tree->path[0]];
    descend(tree->network, tree->frames, move);
    Board board = tree->frames[1].position.board;
    bool has_room = tree->used + evaluations + MAX_MOVES < tree->capacity;
    for (int i = root->first; has_room && i < root->first + root->count; i++) {
        if (tree->nodes[i].move != move || !tree->nodes[i].count) continue;
        set_root(tree->network, tree->frames, &board);
        tree->path[0] = i;
        tree->known = 0;
        return;
    }
    plant(tree, &board);
}

// Selection: follows the favourites to a leaf, and returns its ply. Most of the last walk holds.
INLINE int select_leaf(Tree *tree) {
    int ply = 0;
    for (const TreeNode *node = &tree->nodes[tree->path[0]]; node->count; ply++) {
        int index = node->first + node->favourite;
        node = &tree->nodes[index];
        if (ply < tree->known && tree->path[ply + 1] == index) continue;
        descend(tree->network, &tree->frames[ply], node->move);
        tree->path[ply + 1] = index;
        tree->known = ply + 1;
    }
    return ply;
}

// Expansion: a child for every move, whose prior is a softmax of the static evaluations.
INLINE void expand(Tree *tree, int ply) {
    Frame *frame = &tree->frames[ply];
    TreeNode *leaf = &tree->nodes[tree->path[ply]], *children = &tree->nodes[tree->used];
    int count = list_moves(&tree->network->rules, &frame->position, frame->moves);
    prefetch_moves(tree->network, frame, 0, count);
    leaf->first = tree->used;
    leaf->count = (uint8_t)count;
    tree->used += count;
    tree->evaluations += count;
    float total = 1e-30f;
    for (int i = 0; i < count; i++) {
        Eval eval = static_eval(tree->network, frame, frame->moves[i], tree->finds_mates);
        TreeNode child = {.move = frame->moves[i], .is_proved = eval.is_certain};
        if (eval.is_certain) {
            child.value =
                (float)sign(eval.score) * (2 - (float)(MATE - magnitude(eval.score)) * PLY_VALUE);
        } else {
            child.value = tree->values[step_of(eval.score)];
            child.prior = tree->odds[step_of(eval.score)];
        }
        total += child.prior;
        children[i] = child;
    }
    for (int i = 0; i < count; i++) children[i].prior /= total;
}

// Backup: counts a visit, and works out a node's value and its favourite from its children.
INLINE void back_up(Tree *tree, TreeNode *node) {
    float exploration = C_PUCT * __builtin_sqrtf((float)++node->visits);
    float best_open = NO_VALUE, best_proved = NO_VALUE, highest = NO_VALUE, total = 0, weights = 0;
    for (int i = 0; i < node->count; i++) {
        const TreeNode *child = &tree->nodes[node->first + i];
        if (child->is_proved) {
            best_proved = MAX(best_proved, child->value);
            continue;
        }
        float visits = (float)child->visits, weight = visits + child->prior * PRIOR_AS_VISITS;
        best_open = MAX(best_open, child->value);
        total += weight * child->value;
        weights += weight;
        float puct = child->value + exploration * (child->prior + LEAST_PRIOR) / (visits + 1);
        node->favourite = puct > highest ? (uint8_t)i : node->favourite;
        highest = MAX(highest, puct);
    }
    node->is_proved = best_proved > 1 || highest == NO_VALUE;
    if (node->is_proved) {
        node->value = (float)((best_proved > 0) - (best_proved < 0)) * PLY_VALUE - best_proved;
    } else {
        float tempered = best_open + SHARE_OF_MEAN * (total / weights - best_open);
        node->value = -MAX(tempered, best_proved);
    }
}

// Searches until it has made this many more evaluations, or has proved the root.
static void grow(Tree *tree, int evaluations) {
    const TreeNode *root = &tree->nodes[tree->path[0]];
    for (int64_t goal = tree->evaluations + evaluations;
         tree->evaluations < goal && !root->is_proved;) {
        int ply = select_leaf(tree);
        expand(tree, ply);
        for (; ply >= 0; ply--) back_up(tree, &tree->nodes[tree->path[ply]]);
    }
}

// The move to play: the best value, with some credit for having stood up to more visits.
static Move choose_move(const Tree *tree) {
    const TreeNode *root = &tree->nodes[tree->path[0]], *best = &tree->nodes[root->first];
    float highest = NO_VALUE;
    for (const TreeNode *child = best, *end = best + root->count; child < end; child++) {
        int visits = child->is_proved ? root->visits : child->visits;
        float credit = visits < TABULATED_VISITS
                           ? tree->credits[visits]
                           : (float)(CREDIT_FOR_VISITS * logarithm(1 + visits));
        if (child->value + credit <= highest) continue;
        highest = child->value + credit;
        best = child;
    }
    return best->move;
}
