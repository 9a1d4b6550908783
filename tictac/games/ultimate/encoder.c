// The pattern network's encoder, which embeds each pattern of a small board once, when a model
// loads. patterns.py has the same features.
//
// Its numbers begin with three sizes: of the features that it takes, of its first layer, and of its
// second layer or 0. Each layer's kernel and bias follow, and then those of the embedding.

enum { SIZES = 3, FEATURES = 103, MOST_WIDTH = 500, ONE = 128, SURE = 255 };

// How many numbers the encoder has, or 0 if its sizes are out of range.
static size_t encoder_count(const float *sizes) {
    int features = (int)sizes[0], first = (int)sizes[1], second = (int)sizes[2];
    if (features != clamp(features, 1, FEATURES) || first != clamp(first, 1, MOST_WIDTH) ||
        second != clamp(second, 0, MOST_WIDTH))
        return 0;
    return (size_t)(SIZES + (features + 1) * first + (first + 1) * second +
                    ((second ? second : first) + 1) * EMBEDDING);
}

// The code of a board after a player, 0 for me and 1 for them, has taken a cell.
INLINE int code_after(const Rules *rules, int code, int player, int cell) {
    return code + (player + 1) * rules->ternary[1 << cell];
}

// A player's chance to win each board, if its cells go to either player at random.
static void set_odds(const Rules *rules, int player, uint8_t *odds) {
    for (int code = CODES - 1, marks[2]; code >= 0; code--) {
        decode(code, &marks[0], &marks[1]);
        int total = SURE * rules->has_line[marks[player]], choices = 0;
        for (int cell = 0; cell < 9 && rules->patterns[code] < WON; cell++) {
            if ((marks[0] | marks[1]) >> cell & 1) continue;
            total +=
                odds[code_after(rules, code, 0, cell)] + odds[code_after(rules, code, 1, cell)];
            choices += 2;
        }
        odds[code] = (uint8_t)(total / MAX(choices, 1));
    }
}

INLINE float *write_cells(int cells, float *features) {
    for (int cell = 0; cell < 9; cell++) *features++ = (float)(cells >> cell & 1);
    return features;
}

// One player's prospects and outlook on an open board.
static void write_hopes(const Rules *rules, int code, int own, int other, const uint8_t *odds,
                        float *prospects, float *outlook) {
    int cells[3] = {0}, forks = 0, live_lines = 0;  // The cells are by the marks in their line.
    for (int i = 0; i < 8; i++) {
        if (LINES[i] & other) continue;
        int marks = bit_count((unsigned)(LINES[i] & own));
        if (marks == 1) forks |= cells[1] & LINES[i];
        cells[marks] |= LINES[i] & ~own;
        live_lines++;
    }
    for (int marks = 2; marks > 0; marks--) {
        prospects = write_cells(cells[marks], prospects);
        *prospects++ = cells[marks] != 0;
    }
    *prospects = live_lines == 0;

    outlook = write_cells(forks, outlook);
    *outlook++ = bit_count((unsigned)cells[2]) >= 2;
    *outlook++ = (float)odds[code] / ONE;
    for (int cell = 0; cell < 9; cell++) {
        if ((own | other) >> cell & 1) continue;
        int swing = odds[code_after(rules, code, 0, cell)] - odds[code_after(rules, code, 1, cell)];
        outlook[cell] = (float)magnitude(swing) / ONE;
    }
}

static void write_features(const Rules *rules, const Scratch *scratch, int code, float *features) {
    int pattern = rules->patterns[code], mine, theirs;
    if (pattern >= WON) {
        features[18 + pattern - WON] = 1;
        return;
    }
    decode(code, &mine, &theirs);
    write_cells(theirs, write_cells(mine, features));
    write_hopes(rules, code, mine, theirs, scratch->odds[0], features + 21, features + 63);
    write_hopes(rules, code, theirs, mine, scratch->odds[1], features + 42, features + 83);
}

// A layer whose kernel and bias begin at `weights`. Returns the weights that follow them.
INLINE const float *dense(float *out, int units, const float *inputs, int count,
                          const float *weights, bool is_rectified) {
    const float *bias = weights + count * units;
    for (int i = 0; i < units; i++) out[i] = bias[i];
    add_product(out, units, inputs, count, weights);
    for (int i = 0; is_rectified && i < units; i++) out[i] = MAX(out[i], 0);
    return bias + units;
}

static void embed_patterns(const Rules *rules, const float *numbers, Scratch *scratch) {
    for (int player = 0; player < 2; player++) set_odds(rules, player, scratch->odds[player]);
    bool has_end[3] = {false};
    for (int code = 0; code < CODES; code++) {
        int pattern = rules->patterns[code], layer = 0;
        if (pattern >= WON && has_end[pattern - WON]) continue;
        if (pattern >= WON) has_end[pattern - WON] = true;

        float units[SIZES][MOST_WIDTH];
        __builtin_memset(units[0], 0, FEATURES * sizeof(float));
        write_features(rules, scratch, code, units[0]);
        const float *weights = numbers + SIZES;
        for (; layer + 1 < SIZES && (int)numbers[layer + 1]; layer++)
            weights = dense(units[layer + 1], (int)numbers[layer + 1], units[layer],
                            (int)numbers[layer], weights, true);
        dense(scratch->embeddings[pattern], EMBEDDING, units[layer], (int)numbers[layer], weights,
              false);
    }
}
