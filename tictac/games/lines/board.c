// The rules of k in a row, kept as the codes of the windows.

INLINE int mark_at(const Board *board, int cell) {
    return (int)(board->marks[0][cell / 64] >> cell % 64 & 1) * X +
           (int)(board->marks[1][cell / 64] >> cell % 64 & 1) * O;
}

INLINE void put_mark(Board *board, int player, int cell) {
    board->marks[player][cell / 64] |= (uint64_t)1 << cell % 64;
}

static void add_touch(Rules *rules, int cell, int window, int for_x, int for_o) {
    Touch *touches = rules->touches[cell];
    int count = rules->touch_counts[cell];
    if (!count || touches[count - 1].window != window)
        touches[count++] = (Touch){(uint16_t)window, {0, 0}};
    touches[count - 1].changes[0] += for_x;
    touches[count - 1].changes[1] += for_o;
    rules->touch_counts[cell] = (uint8_t)count;
}

static void add_window(Rules *rules, int first, int step) {
    int window = rules->windows++, before = rules->has_gravity ? PLAYABLE : EMPTY;
    for (int place = 0; place < rules->k; place++) {
        int cell = first + place * step, below = cell + rules->columns, unit = 1 << 2 * place;
        rules->cells_of[window][place] = (uint8_t)cell;
        add_touch(rules, cell, window, (X - before) * unit, (O - before) * unit);
        if (rules->has_gravity && below < rules->cells)
            add_touch(rules, below, window, PLAYABLE * unit, PLAYABLE * unit);
    }
}

// In the order of `windows` in Python: across, down, and then the two diagonals.
static void list_windows(Rules *rules) {
    static const int downs[4] = {0, 1, 1, 1}, acrosses[4] = {1, 0, 1, -1};
    for (int way = 0; way < 4; way++)
        for (int cell = 0; cell < rules->cells; cell++) {
            int row = cell / rules->columns + downs[way] * (rules->k - 1);
            int column = cell % rules->columns + acrosses[way] * (rules->k - 1);
            if (row < rules->rows && column >= 0 && column < rules->columns)
                add_window(rules, cell, downs[way] * rules->columns + acrosses[way]);
        }
}

// Numbers the patterns as patterns.py does: DEAD, and then the live windows by their code.
static void number_patterns(Rules *rules) {
    int codes = 1 << 2 * rules->k;
    rules->patterns = 1;
    for (int code = 0; code < codes; code++) {
        int counts[4] = {0};
        for (int place = 0; place < rules->k; place++) counts[code >> 2 * place & 3]++;
        bool is_live = !(counts[X] && counts[O]) && (rules->has_gravity || !counts[PLAYABLE]);
        rules->pattern_of[0][code] = (uint16_t)(is_live ? rules->patterns++ : DEAD);
        bool has_room = counts[rules->has_gravity ? PLAYABLE : EMPTY];
        for (int player = 0; player < 2; player++) {
            rules->tallies[code] += (uint32_t)(counts[X + player] == rules->k - 1 && has_room)
                                    << THREAT_BITS * player;
            rules->tallies[code] += (uint32_t)(counts[X + player] == rules->k) << LINE_SHIFT;
        }
    }
    for (int code = 0; code < codes; code++)  // O sees each X as an O, and each O as an X.
        rules->pattern_of[1][code] =
            rules->pattern_of[0][(code & 0x555) << 1 | (code >> 1 & 0x555)];
}

static bool set_rules(Rules *rules, const int32_t *parameters, int count) {
    if (count != 4) return false;
    int rows = parameters[0], columns = parameters[1], k = parameters[2];
    if (MIN(MIN(rows, columns), k) < 3 || MAX(rows, columns) > MAX_SIDE ||
        k > MIN(MAX(rows, columns), MAX_K))
        return false;
    __builtin_memset(rules, 0, sizeof *rules);
    rules->rows = rows;
    rules->columns = columns;
    rules->k = k;
    rules->has_gravity = parameters[3];
    rules->cells = rows * columns;
    for (int cell = 0; cell < rules->cells; cell++) {
        rules->column_of[cell] = (uint8_t)(cell % columns);
        for (int player = 0; player < 2; player++)
            rules->keys[player][cell] = split_mix((uint64_t)(2 * cell + player));
    }
    list_windows(rules);
    number_patterns(rules);
    return true;
}

INLINE int cell_count(const Rules *rules) { return rules->cells; }
INLINE int cell_of(const Rules *rules, Move move) { return move; }

INLINE int result_of(const Rules *rules, uint32_t tally, int plies) {
    return tally >> LINE_SHIFT ? WIN : plies == rules->cells ? DRAW : ONGOING;
}

static bool is_supported(const Rules *rules, const Board *board, int cell) {
    return cell + rules->columns >= rules->cells || mark_at(board, cell + rules->columns);
}

static void set_position(const Rules *rules, Position *position, const Board *board) {
    uint8_t digits[MAX_MOVES];
    position->board = *board;
    position->tally = 0;
    __builtin_memset(position->heights, 0, sizeof position->heights);
    for (int cell = 0; cell < rules->cells; cell++) {
        int mark = mark_at(board, cell);
        position->heights[rules->column_of[cell]] += mark != EMPTY;
        digits[cell] =
            (uint8_t)(!mark && rules->has_gravity && is_supported(rules, board, cell) ? PLAYABLE
                                                                                      : mark);
    }
    for (int window = 0; window < rules->windows; window++) {
        int code = 0;
        for (int place = 0; place < rules->k; place++)
            code |= digits[rules->cells_of[window][place]] << 2 * place;
        position->codes[window] = (uint16_t)code;
        position->tally += rules->tallies[code];
    }
}

static void set_board(const Rules *rules, Board *board, const char *cells, int detail) {
    Position position;
    *board = (Board){0};
    for (int cell = 0; cell < rules->cells; cell++) {
        if (cells[cell] == '.') continue;
        put_mark(board, cells[cell] == 'O', cell);
        board->plies++;
    }
    set_position(rules, &position, board);
    board->result = (int8_t)result_of(rules, position.tally, board->plies);
}

// A line that the board does not own up to does no harm, so the windows are not looked at.
static bool is_sound(const Rules *rules, const Board *board) {
    int marks = 0, bits = 0;
    for (int cell = 0; cell < rules->cells; cell++) {
        int mark = mark_at(board, cell);
        if (mark == X + O || (mark && rules->has_gravity && !is_supported(rules, board, cell)))
            return false;
        marks += mark != EMPTY;
    }
    for (int word = 0; word < WORDS; word++)
        bits += __builtin_popcountll(board->marks[0][word]) +
                __builtin_popcountll(board->marks[1][word]);
    bool is_over = board->result == WIN || board->result == DRAW;
    return marks == bits && marks == board->plies &&
           (is_over || (board->result == ONGOING && marks < rules->cells));
}

INLINE int list_moves(const Rules *rules, const Position *position, Move *moves) {
    int count = 0;
    if (rules->has_gravity) {
        for (int column = 0; column < rules->columns; column++) {
            int cell = rules->cells - rules->columns * (position->heights[column] + 1) + column;
            if (cell >= 0) moves[count++] = (Move)cell;
        }
        return count;
    }
    for (int word = 0; 64 * word < rules->cells; word++) {
        uint64_t empty = ~(position->board.marks[0][word] | position->board.marks[1][word]);
        for (; empty && 64 * word + __builtin_ctzll(empty) < rules->cells; empty &= empty - 1)
            moves[count++] = (Move)(64 * word + __builtin_ctzll(empty));
    }
    return count;
}

INLINE uint32_t tally_after(const Rules *rules, const Position *position, Move move) {
    uint32_t tally = position->tally;
    int me = mover(&position->board);
    for (const Touch *touch = rules->touches[move], *end = touch + rules->touch_counts[move];
         touch < end; touch++) {
        int code = position->codes[touch->window];
        tally += rules->tallies[code + touch->changes[me]] - rules->tallies[code];
    }
    return tally;
}

INLINE void play(const Rules *rules, const Position *before, Move move, Position *after) {
    int me = mover(&before->board);
    __builtin_memcpy(after, before,
                     offsetof(Position, codes) + sizeof *after->codes * (size_t)rules->windows);
    for (int i = 0; i < rules->touch_counts[move]; i++)
        after->codes[rules->touches[move][i].window] += rules->touches[move][i].changes[me];
    put_mark(&after->board, me, move);
    after->heights[rules->column_of[move]]++;
    after->tally = tally_after(rules, before, move);
    after->board.result = (int8_t)result_of(rules, after->tally, ++after->board.plies);
}

INLINE int plies_left(const Rules *rules, const Position *position) {
    return rules->cells - position->board.plies;
}

INLINE int material(const Rules *rules, const Board *board, int player) { return 0; }

static uint64_t hash(const Rules *rules, const Position *position) {
    uint64_t key = split_mix(2 * MAX_MOVES);
    for (int cell = 0; cell < rules->cells; cell++) {
        int mark = mark_at(&position->board, cell);
        if (mark) key ^= rules->keys[mark - X][cell];
    }
    return key;
}

INLINE uint64_t hash_after(const Rules *rules, uint64_t key, const Position *before, Move move,
                           const Position *after) {
    return key ^ rules->keys[mover(&before->board)][move];
}

static int symmetry_count(const Rules *rules) {
    return rules->has_gravity ? 2 : rules->rows == rules->columns ? 8 : 4;
}

// A symmetry's three bits mirror the columns, mirror the rows, and swap rows with columns.
static void transform(const Rules *rules, const Board *board, int symmetry, Board *image) {
    *image = (Board){.plies = board->plies, .result = board->result};
    for (int row = 0; row < rules->rows; row++)
        for (int column = 0; column < rules->columns; column++) {
            int mark = mark_at(board, row * rules->columns + column);
            int across = symmetry & 1 ? rules->columns - 1 - column : column;
            int down = symmetry & 2 ? rules->rows - 1 - row : row;
            if (mark)
                put_mark(
                    image, mark - X,
                    symmetry & 4 ? across * rules->columns + down : down * rules->columns + across);
        }
}

static int plane_count(const Rules *rules) { return 3; }

static void write_planes(const Rules *rules, const Board *board, float *planes) {
    for (int cell = 0; cell < rules->cells; cell++, planes += 3) {
        int mark = mark_at(board, cell);
        planes[0] = mark == X + mover(board);
        planes[1] = mark == O - mover(board);
        planes[2] = !mark && board->result == ONGOING &&
                    (!rules->has_gravity || is_supported(rules, board, cell));
    }
}
