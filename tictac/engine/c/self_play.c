// Self-play: whole games with the best-first search, and what each turn teaches.

typedef struct {
    int32_t nodes;
    int32_t fewest_opening_plies, most_opening_plies;  // A game opens with random moves.
    float epsilon, length_scaling;
} Style;

typedef struct {
    float estimate;    // The network's value of the position.
    float best;        // The search's.
    int8_t result;     // ONGOING, unless this is the game's last turn.
    bool is_explored;  // Whether another move than the best was made.
} Turn;

INLINE int roll(uint64_t dice, int sides) {
    return (int)((dice & 0xFFFFFFFFFFFFu) % (uint64_t)sides);
}

// A node's value as a target: a forced end is worth less, the longer the whole game.
static float target_of(const Rules *rules, float value, int plies, float length_scaling) {
    if (__builtin_fabsf(value) <= 1) return value;
    float length = (float)plies + (2 - __builtin_fabsf(value)) / PLY_VALUE - 1;
    return (value > 0 ? 1.0f : -1.0f) * (1 - length_scaling * length / (float)cell_count(rules));
}

// Plays one game. Writes a board and a turn for each ply, and returns their number.
static int play_game(Tree *tree, const Board *start, const Style *style, uint64_t dice,
                     Board *boards, Turn *turns) {
    const Network *network = tree->network;
    Frame *root = tree->frames;
    int choices = style->most_opening_plies - style->fewest_opening_plies + 1;
    int opening = style->fewest_opening_plies + roll(dice, choices);
    tree->finds_mates = true;
    plant(tree, start);
    for (int ply = 0;; ply++) {
        grow(tree, style->nodes);
        Move best = choose_move(tree), move = best;
        dice = split_mix(dice);
        if (ply < opening || (float)roll(dice, 1 << 24) < style->epsilon * 0x1p24f) {
            int count = list_moves(&network->rules, &root->position, root->moves);
            move = root->moves[roll(split_mix(dice + 1), count)];
        }
        boards[ply] = root->position.board;
        int eval = evaluate(network, &root->position, &root->accumulators[mover(&boards[ply])]);
        float value = -tree->nodes[tree->path[0]].value;
        follow(tree, move, style->nodes);
        turns[ply] = (Turn){
            .estimate = tree->values[step_of(eval)],
            .best = target_of(&network->rules, value, boards[ply].plies, style->length_scaling),
            .result = root->position.board.result,
            .is_explored = move != best,
        };
        if (turns[ply].result != ONGOING) return ply + 1;
    }
}
