// The rules of ultimate tic-tac-toe on bitboards.

static bool has_line_slowly(int cells) {
    for (int i = 0; i < 8; i++)
        if ((cells & LINES[i]) == LINES[i]) return true;
    return false;
}

// Numbers the patterns as patterns.py does: the open boards by their code, and then the three ends.
static void number_patterns(Rules *rules) {
    int open_boards = 0;
    for (int code = 0; code < CODES; code++) {
        int mine, theirs;
        decode(code, &mine, &theirs);
        int pattern = rules->has_line[mine]     ? WON
                      : rules->has_line[theirs] ? LOST
                      : (mine | theirs) == ALL  ? DRAWN
                                                : open_boards++;
        rules->patterns[code] = (uint16_t)pattern;
    }
}

// Static evaluations get far rougher as the game goes on, as boards close, and with each open board
// that would complete a big line.
static void set_trust(Rules *rules) {
    for (int plies = 0; plies <= MAX_PLIES; plies++)
        for (int closed = 0; closed <= 9; closed++)
            for (int threats = 0; threats <= MOST_THREATS; threats++) {
                double halvings = (clamp(plies, 10, 55) - 27.5) / PLIES_PER_HALVING +
                                  (closed - 1) / BOARDS_PER_HALVING +
                                  (threats - 0.5) / THREATS_PER_HALVING;
                rules->trust[plies][closed][threats] =
                    (int16_t)(FULL_TRUST * exponential(-LOG_2 * halvings));
            }
}

static void set_images(Rules *rules) {
    for (int cell = 0; cell < 9; cell++) {
        int row = cell / 3, column = cell % 3;
        for (int symmetry = 0; symmetry < 8; symmetry++) {
            int turned = symmetry < 4 ? row : column, other = symmetry < 4 ? column : row;
            for (int turns = symmetry % 4; turns; turns--) {
                int before = turned;
                turned = 2 - other;
                other = before;
            }
            rules->cell_images[symmetry][cell] = (uint8_t)(3 * turned + other);
        }
    }
    for (int symmetry = 0; symmetry < 8; symmetry++)
        for (int cells = 0; cells <= ALL; cells++) {
            int image = 0;
            for (int cell = 0; cell < 9; cell++)
                image |= (cells >> cell & 1) << rules->cell_images[symmetry][cell];
            rules->images[symmetry][cells] = (uint16_t)image;
        }
}

static bool set_rules(Rules *rules, const int32_t *parameters, int count) {
    if (count != 1) return false;
    rules->counts_boards = parameters[0];
    for (int cells = 0; cells <= ALL; cells++) {
        int ternary = 0, completing = 0;
        for (int cell = 8; cell >= 0; cell--) {
            ternary = 3 * ternary + (cells >> cell & 1);
            completing |= has_line_slowly(cells | 1 << cell) << cell;
        }
        rules->has_line[cells] = has_line_slowly(cells);
        rules->ternary[cells] = (uint16_t)ternary;
        rules->completing[cells] = (uint16_t)completing;
        rules->forced[cells] =
            (uint8_t)(bit_count((unsigned)cells) == 1 ? lowest_bit((unsigned)cells) : ANY_BOARD);
    }
    number_patterns(rules);
    set_trust(rules);
    set_images(rules);
    return true;
}

INLINE int cell_count(const Rules *rules) { return 81; }

INLINE int cell_of(const Rules *rules, Move move) {
    int small = small_of(move), cell = cell_in(move);
    return small / 3 * 27 + small % 3 * 3 + cell / 3 * 9 + cell % 3;
}

INLINE int result_of(const Rules *rules, int won, int lost, int closed) {
    if (rules->has_line[won]) return WIN;
    if (closed != ALL) return ONGOING;
    return rules->counts_boards ? sign(bit_count((unsigned)won) - bit_count((unsigned)lost)) : DRAW;
}

// Works out all that follows from the marks, but for the boards to play in.
static void settle(const Rules *rules, Board *board) {
    int plies = 0;
    board->won[0] = board->won[1] = board->closed = 0;
    for (int small = 0; small < 9; small++) {
        int x = board->marks[0][small], o = board->marks[1][small];
        board->won[0] |= rules->has_line[x] << small;
        board->won[1] |= rules->has_line[o] << small;
        board->closed |= (rules->has_line[x] || rules->has_line[o] || (x | o) == ALL) << small;
        plies += bit_count((unsigned)(x | o));
    }
    board->plies = (int8_t)plies;
    board->result = (int8_t)result_of(rules, board->won[!mover(board)], board->won[mover(board)],
                                      board->closed);
}

static void set_board(const Rules *rules, Board *board, const char *cells, int forced) {
    *board = (Board){.counts_boards = rules->counts_boards};
    for (int small = 0; small < 9; small++)
        for (int cell = 0; cell < 9; cell++) {
            char mark = cells[cell_of(rules, move_at(small, cell))];
            if (mark != '.') board->marks[mark == 'O'][small] |= 1 << cell;
        }
    settle(rules, board);
    if (board->result == ONGOING)
        board->playable = forced < 0 ? ALL & ~board->closed : 1 << MIN(forced, 9);
}

static bool is_sound(const Rules *rules, const Board *board) {
    for (int small = 0; small < 9; small++) {
        int x = board->marks[0][small], o = board->marks[1][small];
        if ((x | o) > ALL || (x & o)) return false;
    }
    Board settled = *board;
    settle(rules, &settled);
    return board->won[0] == settled.won[0] && board->won[1] == settled.won[1] &&
           board->closed == settled.closed && board->plies == settled.plies &&
           board->result == settled.result && !(board->playable & ~(ALL & ~board->closed)) &&
           (board->playable || board->result != ONGOING);
}

static void set_position(const Rules *rules, Position *position, const Board *board) {
    position->board = *board;
    position->open_cells = 0;
    for (int small = 0; small < 9; small++) {
        for (int player = 0; player < 2; player++)
            position->patterns[player][small] = (uint16_t)pattern_of(
                rules, board->marks[player][small], board->marks[!player][small]);
        if (!(board->closed >> small & 1))
            position->open_cells += bit_count(empty_cells(board, small));
    }
}

INLINE int list_moves(const Rules *rules, const Position *position, Move *moves) {
    int count = 0;
    for (unsigned smalls = position->board.playable; smalls; smalls &= smalls - 1) {
        int small = lowest_bit(smalls);
        for (unsigned cells = empty_cells(&position->board, small); cells; cells &= cells - 1)
            moves[count++] = move_at(small, lowest_bit(cells));
    }
    return count;
}

// What a move changes.
typedef struct {
    int cells, won;  // The mover's.
    int closed, playable, result;
} Change;

INLINE Change foresee(const Rules *rules, const Board *board, Move move) {
    int small = small_of(move), cell = cell_in(move), me = mover(board);
    Change change = {board->marks[me][small] | 1 << cell, board->won[me], board->closed, 0,
                     ONGOING};
    bool wins = rules->has_line[change.cells];
    if (wins || (change.cells | board->marks[!me][small]) == ALL) {
        change.won |= wins << small;
        change.closed |= 1 << small;
        change.result = result_of(rules, change.won, board->won[!me], change.closed);
        if (change.result != ONGOING) return change;
    }
    change.playable = change.closed >> cell & 1 ? ALL & ~change.closed : 1 << cell;
    return change;
}

INLINE void play(const Rules *rules, const Position *before, Move move, Position *after) {
    int small = small_of(move), me = mover(&before->board),
        theirs = before->board.marks[!me][small];
    Change change = foresee(rules, &before->board, move);
    *after = *before;
    after->board.marks[me][small] = (uint16_t)change.cells;
    after->board.won[me] = (uint16_t)change.won;
    after->board.closed = (uint16_t)change.closed;
    after->board.playable = (uint16_t)change.playable;
    after->board.result = (int8_t)change.result;
    after->board.plies++;
    after->patterns[me][small] = (uint16_t)pattern_of(rules, change.cells, theirs);
    after->patterns[!me][small] = (uint16_t)pattern_of(rules, theirs, change.cells);
    after->open_cells -=
        change.closed >> small & 1 ? bit_count(empty_cells(&before->board, small)) : 1;
}

INLINE int plies_left(const Rules *rules, const Position *position) { return position->open_cells; }

INLINE int material(const Rules *rules, const Board *board, int player) {
    return bit_count(board->won[player]);
}

// The hash goes by patterns, so it ignores the cells of closed boards, as the rules do.
INLINE uint64_t small_key(const Position *position, int small) {
    return split_mix((uint64_t)(16 * position->patterns[0][small] + small));
}

INLINE uint64_t turn_key(const Board *board) {
    return split_mix((uint64_t)(16 * (2 * board->playable + mover(board)) + 9));
}

static uint64_t hash(const Rules *rules, const Position *position) {
    uint64_t key = turn_key(&position->board);
    for (int small = 0; small < 9; small++) key ^= small_key(position, small);
    return key;
}

INLINE uint64_t hash_after(const Rules *rules, uint64_t key, const Position *before, Move move,
                           const Position *after) {
    key ^= small_key(before, small_of(move)) ^ small_key(after, small_of(move));
    return key ^ turn_key(&before->board) ^ turn_key(&after->board);
}

static int symmetry_count(const Rules *rules) { return 8; }

static void transform(const Rules *rules, const Board *board, int symmetry, Board *image) {
    const uint16_t *images = rules->images[symmetry];
    *image = *board;
    for (int player = 0; player < 2; player++) {
        image->won[player] = images[board->won[player]];
        for (int small = 0; small < 9; small++)
            image->marks[player][rules->cell_images[symmetry][small]] =
                images[board->marks[player][small]];
    }
    image->closed = images[board->closed];
    image->playable = images[board->playable];
}

static int plane_count(const Rules *rules) { return 6; }

static void write_planes(const Rules *rules, const Board *board, float *planes) {
    int me = mover(board);
    for (int small = 0; small < 9; small++) {
        int legal = board->playable >> small & 1 ? (int)empty_cells(board, small) : 0;
        int drawn = board->closed & ~board->won[0] & ~board->won[1];
        for (int cell = 0; cell < 9; cell++) {
            int bits[6] = {
                board->marks[me][small] >> cell, board->marks[!me][small] >> cell, legal >> cell,
                board->won[me] >> small,         board->won[!me] >> small,         drawn >> small};
            float *layers = planes + 6 * cell_of(rules, move_at(small, cell));
            for (int plane = 0; plane < 6; plane++) layers[plane] = (float)(bits[plane] & 1);
        }
    }
}
