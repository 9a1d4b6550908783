// Iterative deepening: for the best move alone, or for a true score of every move.

// What a search has found. Moves are cells in reading order. Python and JavaScript read this.
typedef struct {
    int64_t nodes, depth_nodes;
    int32_t best_move, is_exhaustive, move_count, line_length;
    int32_t moves[256], scores[256], line[256];
} Report;

// Starts a search with the static evaluation of each move. Returns the number of moves.
static int first_iteration(Search *search, const Board *board, int32_t *scores) {
    Frame *root = search->frames;
    set_root(search->network, root, board);
    search->keys[0] = hash(&search->network->rules, &root->position);
    int count = list_moves(&search->network->rules, &root->position, root->moves);
    search->score = -INFINITE;
    for (int i = 0; i < count; i++) {
        scores[i] = static_eval(search->network, root, root->moves[i], false).score;
        if (scores[i] <= search->score) continue;
        search->best_move = root->moves[i];
        search->score = scores[i];
    }
    search->nodes = search->depth_nodes = count;
    search->next_check = 0;
    search->depth = 1;
    return count;
}

static int longest_game(const Search *search) {
    return plies_left(&search->network->rules, &search->frames[0].position);
}

// One more iteration, in an aspiration window around the last score, which widens when it fails.
static void deepen(Search *search) {
    int width = search->depth >= FIRST_ASPIRATION_DEPTH ? ASPIRATION_WINDOW : 2 * INFINITE;
    int alpha = MAX(search->score - width, -INFINITE), beta = MIN(search->score + width, INFINITE);
    while (true) {
        int score = alpha_beta(search, 0, search->depth + 1, alpha, beta);
        if (is_stopped(search)) return;
        if (alpha < score && score < beta) break;
        width = MIN(2 * width, 2 * INFINITE);
        if (score <= alpha)
            alpha = MAX(score - width, -INFINITE);
        else
            beta = MIN(score + width, INFINITE);
    }
    search->depth++;
    search->depth_nodes = search->nodes;
}

// A selective search may have pruned a nearer win, so this looks at everything.
static void shorten_win(Search *search, int max_depth) {
    search->is_selective = false;
    for (int depth = 2; depth <= MIN(max_depth, MATE - search->score - 1) && !is_stopped(search);
         depth++)
        alpha_beta(search, 0, depth, search->score, INFINITE);
}

static void find_best_move(Search *search, const Board *board, int max_depth, Report *report) {
    if (first_iteration(search, board, report->scores) == 1) return;
    int longest = longest_game(search);
    while (search->depth < MIN(max_depth, longest) && magnitude(search->score) < DECIDED &&
           !is_stopped(search)) {
        // The iteration that reaches the end of the game must prune nothing, to be a proof.
        if (search->depth + 1 >= longest) search->is_selective = false;
        deepen(search);
    }
    if (search->score >= DECIDED) shorten_win(search, max_depth);
}

// Searches each move with an open window, one ply deeper. Returns whether to go on.
// A helper takes the moves from the other end, or from a place of its own.
static bool deepen_each(Search *search, int count, int32_t *scores) {
    int32_t deeper[MAX_MOVES];
    bool is_undecided = false;
    for (int done = 0; done < count; done++) {
        int i = ((search->thread % 2 ? count - 1 - done : done) + search->thread / 2 * 2) % count;
        deeper[i] = scores[i];
        if (magnitude(scores[i]) < DECIDED) {
            make_move(search, 0, search->frames[0].moves[i]);
            deeper[i] = -alpha_beta(search, 1, search->depth, -INFINITE, INFINITE);
            is_undecided |= magnitude(deeper[i]) < DECIDED;
        }
        if (is_stopped(search) || search->nodes > search->max_nodes) return false;
    }
    for (int i = 0; i < count; i++) scores[i] = deeper[i];
    search->depth++;
    return is_undecided;
}

// Follows the best move with those that the table knows.
static void report_line(Search *search, Report *report) {
    const Rules *rules = &search->network->rules;
    int ply = 0;
    for (Move move = search->best_move; move != NO_MOVE && ply <= search->depth;) {
        report->line[ply] = cell_of(rules, move);
        make_move(search, ply++, move);
        Frame *frame = &search->frames[ply];
        if (frame->position.board.result != ONGOING || search->depth == 1) break;
        Entry entry;
        probe(&search->table, search->keys[ply], &entry);
        int count = list_moves(rules, &frame->position, frame->moves);
        move = move_to_front(frame->moves, count, entry.move) ? entry.move : NO_MOVE;
        for (int i = 0; i < count; i++)  // A move that wins at once is never stored.
            if (static_eval(search->network, frame, frame->moves[i], false).score >= DECIDED)
                move = frame->moves[i];
    }
    report->line_length = ply;
}

static void score_every_move(Search *search, const Board *board, int max_depth, Report *report) {
    int count = first_iteration(search, board, report->scores), longest = longest_game(search);
    bool may_select = search->is_selective;
    while (search->depth < MIN(max_depth, longest)) {
        search->is_selective =
            may_select && search->depth >= THOROUGH_DEPTH && search->depth + 1 < longest;
        if (!deepen_each(search, count, report->scores)) break;
    }
    int best = 0;
    for (int i = 0; i < count; i++) {
        report->moves[i] = cell_of(&search->network->rules, search->frames[0].moves[i]);
        int lead = report->scores[i] - report->scores[best];
        if (lead > 0 || (lead == 0 && report->moves[i] < report->moves[best])) best = i;
    }
    search->best_move = search->frames[0].moves[best];
    report->move_count = count;
    report->is_exhaustive = search->depth >= longest;
    report_line(search, report);
}
