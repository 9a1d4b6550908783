// The functions that training and the bench call. What engine.c says of its own holds for these.

// Writes the board after each legal move, its cell and what it captures. Returns their number.
// There must be room for one move in each cell of each board.
EXPORT int tt_successors(const Rules *rules, const Board *boards, int count, Board *successors,
                         int32_t *origins, int32_t *cells, int32_t *gains) {
    if (!are_sound(rules, boards, count, false)) return BAD_BOARD;
    int total = 0;
    for (int i = 0; i < count; i++) {
        Position position, after;
        Move moves[MAX_MOVES];
        set_position(rules, &position, &boards[i]);
        int player = mover(&boards[i]), move_count = list_moves(rules, &position, moves);
        for (int j = 0; j < move_count; j++, total++) {
            play(rules, &position, moves[j], &after);
            successors[total] = after.board;
            origins[total] = i;
            cells[total] = cell_of(rules, moves[j]);
            gains[total] =
                material(rules, &after.board, player) - material(rules, &boards[i], player);
        }
    }
    return total;
}

static int64_t perft(const Rules *rules, const Position *position, int depth) {
    if (position->board.result != ONGOING) return 0;
    Move moves[MAX_MOVES];
    int count = list_moves(rules, position, moves);
    if (depth <= 1) return count;
    int64_t total = 0;
    for (int i = 0; i < count; i++) {
        Position after;
        play(rules, position, moves[i], &after);
        total += perft(rules, &after, depth - 1);
    }
    return total;
}

// How many sequences of `depth` moves start from a board.
EXPORT int64_t tt_perft(const Rules *rules, const Board *board, int depth) {
    if (!is_sound(rules, board)) return BAD_BOARD;
    Position position;
    set_position(rules, &position, board);
    return perft(rules, &position, depth);
}

// A network's inputs

EXPORT int tt_input_count(const Rules *rules) { return input_count(rules); }

// Puts each board under the symmetry that its number picks.
EXPORT int tt_transform(const Rules *rules, Board *boards, int count, const uint32_t *numbers) {
    if (!are_sound(rules, boards, count, true)) return BAD_BOARD;
    for (int i = 0; i < count; i++) {
        Board board = boards[i];
        transform(rules, &board, (int)(numbers[i] % (uint32_t)symmetry_count(rules)), &boards[i]);
    }
    return 0;
}

EXPORT int tt_inputs(const Rules *rules, const Board *boards, int count, int32_t *inputs) {
    if (!are_sound(rules, boards, count, true)) return BAD_BOARD;
    for (int i = 0; i < count; i++, inputs += input_count(rules))
        write_inputs(rules, &boards[i], inputs);
    return 0;
}

EXPORT int tt_planes(const Rules *rules, const Board *boards, int count, float *planes, int size) {
    if (size != cell_count(rules) * plane_count(rules)) return BAD_ARGUMENT;
    if (!are_sound(rules, boards, count, true)) return BAD_BOARD;
    for (int i = 0; i < count; i++, planes += size) write_planes(rules, &boards[i], planes);
    return 0;
}
