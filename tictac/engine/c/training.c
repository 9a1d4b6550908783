// The functions that training and the bench call. What engine.c says of its own holds for these.

enum { MAX_TREE_NODES = 1 << 26 };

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

// Best-first search and self-play

EXPORT size_t tt_tree_size(int capacity) {
    return sizeof(Tree) + sizeof(TreeNode) * (size_t)clamp(capacity, 0, MAX_TREE_NODES);
}

EXPORT int tt_set_tree(Tree *tree, int capacity) {
    if (capacity < 0 || capacity > MAX_TREE_NODES) return BAD_ARGUMENT;
    set_tree(tree, capacity);
    return 0;
}

static bool has_room(const Tree *tree, int nodes) {
    return nodes > 0 && nodes < tree->capacity - MAX_MOVES - 1;
}

// Makes the best move on each of some boards. At one node that is the plain network's choice.
EXPORT int tt_move_each(Tree *tree, const Network *network, Board *boards, int count, int nodes) {
    if (!are_sound(&network->rules, boards, count, false)) return BAD_BOARD;
    if (!has_room(tree, nodes)) return BAD_ARGUMENT;
    tree->network = network;
    tree->finds_mates = nodes > 1;
    for (int i = 0; i < count; i++) {
        plant(tree, &boards[i]);
        grow(tree, nodes);
        descend(network, tree->frames, choose_move(tree));
        boards[i] = tree->frames[1].position.board;
    }
    return 0;
}

// Plays games one after the other, and returns the number of their turns. There must be room for
// one turn in each cell of each game.
EXPORT int tt_self_play(Tree *tree, const Network *network, const Board *start, const Style *style,
                        uint64_t seed, int games, Board *boards, Turn *turns) {
    if (!are_sound(&network->rules, start, 1, false)) return BAD_BOARD;
    if (!has_room(tree, style->nodes) || style->fewest_opening_plies < 0 ||
        style->most_opening_plies < style->fewest_opening_plies ||
        style->most_opening_plies > 1 << 16)
        return BAD_ARGUMENT;
    tree->network = network;
    int total = 0;
    for (int game = 0; game < games; game++) {
        uint64_t dice = split_mix(seed + split_mix((uint64_t)game));
        total += play_game(tree, start, style, dice, boards + total, turns + total);
    }
    return total;
}
