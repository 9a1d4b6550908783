// Principal variation search, steered by the network.
//
// Every move gets a static evaluation before it is searched. In a selective search that orders the
// moves, reduces the unlikely ones, and stands in for a search that could hardly change the result.
// A search that is not selective, and as deep as the game can last, is a proof.

typedef struct {
    int32_t is_stopped;  // Another thread may set this at any time. It must come first.
    bool is_selective;
    int thread;  // 0 for the search whose result counts, and from 1 for those that help it.
    const Network *network;
    Table table;
    int64_t nodes, max_nodes, next_check;  // A node is a move that has been evaluated.
    double deadline;
    int depth;            // Of the last finished iteration.
    int64_t depth_nodes;  // The nodes that it took to get that far.
    Move best_move;       // At the root, so far.
    int score;
    uint64_t keys[MAX_PLIES + 1];
    Move killers[2][KILLER_SLOTS];  // The last good move at the horizon.
    Reductions reductions;
    _Alignas(CACHE_LINE) uint64_t claims[CLAIMS];
    Frame frames[MAX_PLIES + 1];
} Search;

// What `alpha_beta` knows of the position in hand.
typedef struct {
    Frame *frame;
    int ply, trust, count;
    bool is_principal;         // Whether its window is wider than a null window.
    int16_t evals[MAX_MOVES];  // Beside the frame's moves.
    Entry entry;               // What the table had, and will get.
} Node;

static int alpha_beta(Search *search, int ply, int depth, int alpha, int beta);

INLINE bool is_stopped(Search *search) {
    return __atomic_load_n(&search->is_stopped, __ATOMIC_RELAXED);
}

INLINE bool is_out_of_budget(Search *search) {
    if (search->nodes >= search->next_check) {
        search->next_check = MIN(search->nodes + CLOCK_INTERVAL, search->max_nodes);
        if (search->nodes >= search->max_nodes || seconds_now() >= search->deadline)
            __atomic_store_n(&search->is_stopped, true, __ATOMIC_RELAXED);
    }
    return is_stopped(search);
}

INLINE void make_move(Search *search, int ply, Move move) {
    Frame *frame = &search->frames[ply];
    descend(search->network, frame, move);
    search->keys[ply + 1] = hash_after(&search->network->rules, search->keys[ply], &frame->position,
                                       move, &frame[1].position);
    __builtin_prefetch(slot_of(&search->table, search->keys[ply + 1]));
}

INLINE bool move_to_front(Move *moves, int count, Move move) {
    for (int i = 0; i < count; i++) {
        if (moves[i] != move) continue;
        moves[i] = moves[0];
        moves[0] = move;
        return true;
    }
    return false;
}

// The last ply: the best static evaluation of a move, or the first that reaches beta.
static int search_horizon(Search *search, int ply, int beta) {
    Frame *frame = &search->frames[ply];
    int count = list_moves(&search->network->rules, &frame->position, frame->moves);
    Move *killer = &search->killers[mover(&frame->position.board)][killer_slot(&frame->position)];
    move_to_front(frame->moves, count, *killer);
    prefetch_moves(search->network, frame, 0, count);
    int best = -INFINITE;
    for (int i = 0; i < count && best < beta; i++) {
        search->nodes++;
        int score = later(static_eval(search->network, frame, frame->moves[i], true).score, ply);
        if (score > best) {
            best = score;
            *killer = frame->moves[i];
        }
    }
    return best;
}

INLINE int cached_eval(const Search *search, const Node *node, Move move) {
    int slot = eval_slot(&search->network->rules, &node->frame->position, move);
    return slot < 0 ? NO_EVAL : node->entry.evals[slot];
}

// Each iteration meets the same moves again, so their evaluations are kept. One still is a node.
INLINE int evaluate_once(Search *search, Node *node, Move move) {
    int slot = eval_slot(&search->network->rules, &node->frame->position, move);
    int score = cached_eval(search, node, move);
    if (score == NO_EVAL) score = static_eval(search->network, node->frame, move, true).score;
    if (slot >= 0) node->entry.evals[slot] = (int16_t)score;
    search->nodes++;
    return later(score, node->ply);
}

// Move ordering: by static evaluation, with a bonus for leaving few replies, which is cheap.
static void order_moves(Search *search, Node *node, int first) {
    Move *moves = node->frame->moves;
    int16_t *evals = node->evals;
    if (cached_eval(search, node, moves[node->count - 1]) == NO_EVAL)
        prefetch_moves(search->network, node->frame, first, node->count);
    for (int i = first; i < node->count; i++)
        evals[i] = (int16_t)evaluate_once(search, node, moves[i]);

    int ranks[MAX_MOVES];
    double per_log_replies = (double)ORDER_PER_LOG_REPLIES * FULL_TRUST / node->trust;
    for (int i = first; i < node->count; i++) {
        Move move = moves[i];
        int eval = evals[i], rank = eval, place = i;
        int replies = count_replies(&search->network->rules, &node->frame->position, move);
        if (magnitude(eval) < DECIDED)
            rank += (int)(search->reductions.log_replies[replies] * per_log_replies);
        for (; place > first && ranks[place - 1] < rank; place--) {
            moves[place] = moves[place - 1];
            evals[place] = evals[place - 1];
            ranks[place] = ranks[place - 1];
        }
        moves[place] = move;
        evals[place] = (int16_t)eval;
        ranks[place] = rank;
    }
}

// The best static evaluation among the moves after the first, or INFINITE unless all are cached.
INLINE int best_of_the_rest(const Search *search, const Node *node) {
    if (cached_eval(search, node, node->frame->moves[0]) == NO_EVAL) return INFINITE;
    int best = -INFINITE;
    for (int i = 1; i < node->count; i++) {
        int eval = cached_eval(search, node, node->frame->moves[i]);
        best = MAX(best, eval == NO_EVAL ? INFINITE : eval);
    }
    return best;
}

// The part of a late move's reduction that is due to the move itself.
INLINE int move_reduction(const Search *search, const Node *node, int index, int depth,
                          int behind_best) {
    const Rules *rules = &search->network->rules;
    const Position *position = &node->frame->position;
    Move move = node->frame->moves[index];
    return search->reductions.for_lateness[depth][index] +
           search->reductions.for_replies[count_replies(rules, position, move)] +
           weigh(node->trust, behind_best) * LMR_PER_UNIT_BEHIND_BEST / UNIT +
           own_reduction(rules, position, move);
}

// Searches one move. Any but the first gets a null window at a reduced depth, and more only if it
// turns out better than alpha.
INLINE int search_move(Search *search, const Node *node, int index, int reduced, int full,
                       int alpha, int beta) {
    int below = node->ply + 1, score = 0;
    make_move(search, node->ply, node->frame->moves[index]);
    if (index > 0) {
        score = -alpha_beta(search, below, reduced, -alpha - 1, -alpha);
        if (score <= alpha) return score;
        int again = node->is_principal ? full : research_depth(node->trust, full, score - alpha);
        if (again > reduced) score = -alpha_beta(search, below, again, -alpha - 1, -alpha);
    }
    if (index == 0 || (alpha < score && score < beta))
        score = -alpha_beta(search, below, full, -beta, -alpha);
    return score;
}

// Moves a cached evaluation toward the score of a search, unless that is a bound on the wrong side.
INLINE void correct_eval(const Search *search, Node *node, int index, int score, int alpha,
                         int beta) {
    const Frame *frame = node->frame;
    int slot = eval_slot(&search->network->rules, &frame->position, frame->moves[index]);
    int eval = node->evals[index], surprise = clamp(score - eval, -MOST_SURPRISE, MOST_SURPRISE);
    if (slot < 0 || (surprise < 0 ? score >= beta : score <= alpha)) return;
    eval += surprise * search->network->correction / 256;
    node->entry.evals[slot] = (int16_t)clamp(eval, -MAX_EVAL, MAX_EVAL);
}

// The score of the frame at `ply`: exact between alpha and beta, and a bound outside.
static int alpha_beta(Search *search, int ply, int depth, int alpha, int beta) {
    const Rules *rules = &search->network->rules;
    Node node;
    node.frame = &search->frames[ply];
    node.ply = ply;
    node.is_principal = beta - alpha > 1;
    const Position *position = &node.frame->position;

    // Step 1. The end of the game, of the depth, or of the budget.
    if (position->board.result != ONGOING) return -position->board.result * (MATE - ply);
    if (depth <= 1) return search_horizon(search, ply, beta);
    if (is_out_of_budget(search)) return 0;

    // Step 2. Near the end of the game, and around a forced end, nothing is pruned.
    int longest = plies_left(rules, position);
    bool is_selective = search->is_selective && (depth < longest || longest > FEW_PLIES);
    bool may_prune = is_selective && alpha < DECIDED && beta > -DECIDED;
    if (!is_selective) depth = MIN(depth, longest);
    node.trust = trust_in(rules, position);

    // Step 3. Transposition table lookup. What comes first is done while the entry is on its way.
    node.count = list_moves(rules, position, node.frame->moves);
    accumulator_of(search->network, node.frame);
    if (probe(&search->table, search->keys[ply], &node.entry) && ply > 0) {
        int score = later(node.entry.score, ply), margin = 2 * INFINITE;
        if (may_prune && !node.is_principal)
            margin = TABLE_MARGIN_PER_PLY * FULL_TRUST / node.trust;
        if (cuts_off(&node.entry, score, depth, is_selective, alpha, beta, margin)) return score;
    }
    Move best_move = node.entry.move;

    // Step 4. Staged move ordering. The table's move often cuts off before the others are
    // evaluated.
    bool has_table_move = move_to_front(node.frame->moves, node.count, best_move);
    if (has_table_move) node.evals[0] = (int16_t)evaluate_once(search, &node, best_move);
    int common_reduction = search->reductions.for_moves[node.count] +
                           (has_table_move ? LMR_WITH_TABLE_MOVE : LMR_WITHOUT_TABLE_MOVE) +
                           (node.is_principal ? LMR_ON_PRINCIPAL_VARIATION : 0);
    bool may_extend = may_prune && depth >= FIRST_SINGULAR_DEPTH && ply < 2 * search->depth;

    int best = -INFINITE, best_eval = -INFINITE;
    Bound bound = UPPER_BOUND;
    uint8_t deferred[MAX_MOVES];
    for (int turn = 0, turns = node.count; turn < turns && bound != LOWER_BOUND; turn++) {
        if (turn == has_table_move) order_moves(search, &node, turn);
        int index = turn < node.count ? turn : deferred[turn - node.count];
        int score = node.evals[index], full = depth - 1, reduced = full;
        best_eval = MAX(best_eval, score);

        if (magnitude(score) >= DECIDED ||
            (may_prune && is_safely_above(node.trust, full, score - beta))) {
            // Step 5. Reverse futility pruning.
            reduced = 0;
        } else if (may_prune && best > -DECIDED) {
            // Step 6. Late move reductions and futility pruning.
            int own = move_reduction(search, &node, index, full, best_eval - score);
            reduced = reduced_depth(node.trust, full, common_reduction + own, alpha - score);
        } else if (may_extend && index == 0) {
            // Step 7. Singular extension.
            int lead = MIN(score, alpha) - best_of_the_rest(search, &node);
            if (is_singular(node.trust, lead)) full = reduced = depth;
        }

        // Step 8. Principal variation search. A move that another thread has claimed is deferred.
        if (reduced) {
            uint64_t key = 0;
            if (search->table.claims && index > 0 && reduced >= FIRST_CLAIMED_DEPTH) {
                key = search->keys[ply] ^ split_mix(node.frame->moves[index]);
                if (!claim(&search->table, key) && turn < node.count) {
                    deferred[turns++ - node.count] = (uint8_t)index;
                    continue;
                }
            }
            score = search_move(search, &node, index, reduced, full, alpha, beta);
            if (key) release(&search->table, key);
            if (is_stopped(search)) return 0;

            // Step 9. Later iterations order and reduce the move by what this one has found.
            if (may_prune) correct_eval(search, &node, index, score, alpha, beta);
        }

        // Step 10. A new best move, or a beta cut-off.
        best = MAX(best, score);
        if (score <= alpha) continue;
        alpha = score;
        best_move = node.frame->moves[index];
        bound = score < beta ? EXACT : LOWER_BOUND;
        if (ply == 0) {
            search->best_move = best_move;
            search->score = score;
        }
    }

    // Step 11. Transposition table store.
    node.entry.score = (int16_t)later(best, -ply);
    node.entry.move = best_move;
    node.entry.depth = (uint8_t)depth;
    node.entry.bound = (uint8_t)bound;
    node.entry.is_selective = is_selective;
    store(&search->table, search->keys[ply], &node.entry);
    return best;
}
