// A player of a built-in game, whose kernel comes before this. It searches by alpha-beta with the
// pattern network or, in a small game, looks any network's scores up in a table.

#include "../../../engine/c/player.c"

enum { CELLS = TICTAC_BOT_MOVE_COUNT };

typedef struct {
    Board board;
    bool is_swapped;  // A kernel's X starts, so in a game that O has started its X stands for O.
    bool is_roll;
    int plies, seat, outcome;
    double returns[2];
} Spot;

typedef struct {
    Rules rules;
    Network *network;
    Search *search;
    int table_bits;
    void *network_memory, *search_memory;
} Player;

#include "player.h"

// As in engine/searcher.py.
enum { NODES_PER_MS = 10000, NODES_PER_ENTRY = 4, FEWEST_TABLE_BITS = 19, MOST_PLANES = 8 };

static bool open_player(Player *player) {
    static const int32_t PARAMETERS[] = {TICTAC_PARAMETERS};
    set_rules(&player->rules, PARAMETERS, sizeof PARAMETERS / sizeof *PARAMETERS);
    if (TICTAC_HAS_TABLE) return true;
    size_t size = tt_network_size(&player->rules);
    player->network = (Network *)allocate_aligned(size, &player->network_memory);
    float *weights = (float *)malloc(sizeof WORDS_OF_NETWORK);
    if (weights) memcpy(weights, WORDS_OF_NETWORK, sizeof WORDS_OF_NETWORK);
    bool is_ready = player->network && weights &&
                    !tt_fold(player->network, &player->rules, weights, sizeof WORDS_OF_NETWORK / 4);
    free(weights);
    return is_ready;
}

static void close_player(Player *player) {
    free(player->network_memory);
    free(player->search_memory);
}

// The rules

static int conclude(Spot *spot) {
    int result = spot->board.result == ONGOING ? DRAW : spot->board.result;
    spot->plies = spot->board.plies, spot->seat = mover(&spot->board) ^ spot->is_swapped;
    spot->returns[spot->seat] = -result, spot->returns[!spot->seat] = result;
    spot->outcome = spot->board.result == ONGOING ? TICTAC_BOT_GOES_ON : TICTAC_BOT_DRAW;
    if (result != DRAW) spot->outcome = spot->seat ^ (result == WIN);
    return 0;
}

static int set_start(Player *player, Spot *spot) {
    char cells[CELLS];
    memset(cells, '.', CELLS);
    memset(spot, 0, sizeof *spot);
    set_board(&player->rules, &spot->board, cells, -1);
    return conclude(spot);
}

// Whether one player's marks win the game by themselves.
static bool wins_alone(const Rules *rules, const char *cells, char mark) {
    char own[CELLS];
    Board board;
    int count = 0;
    for (int cell = 0; cell < CELLS; cell++) count += cells[cell] == mark;
    for (int cell = 0; cell < CELLS; cell++)
        own[cell] = cells[cell] == mark ? "OX"[count % 2] : '.';
    set_board(rules, &board, own, -1);
    return board.result == WIN;
}

// Sets up the letters of a board: its cells, any player to move, and any detail.
static const char *set_up(const Rules *rules, char *letters, Spot *spot) {
    int lead = 0, turn = letters[CELLS], detail = letters[CELLS + 1];
    for (int cell = 0; cell < CELLS; cell++)
        lead += (letters[cell] == 'X') - (letters[cell] == 'O');
    if (!turn && !*TICTAC_DETAILS)
        turn = lead > 0 || (!lead && wins_alone(rules, letters, 'X')) ? 'O' : 'X';
    bool has_detail = detail && strchr(TICTAC_DETAILS, detail) && !letters[CELLS + 2];
    if ((turn != 'X' && turn != 'O') || (*TICTAC_DETAILS ? !has_detail : detail))
        return "after its cells comes " TICTAC_AFTER_CELLS;
    if (lead != 0 && lead != (turn == 'X' ? -1 : 1)) return "the players have not taken turns";
    if (wins_alone(rules, letters, (char)turn)) return "the player to move has already won";

    memset(spot, 0, sizeof *spot);
    spot->is_swapped = (lead == 0) != (turn == 'X');
    if (spot->is_swapped && !TICTAC_MAY_O_START)
        return "the marks say that O started, but X starts";
    for (int cell = 0; cell < CELLS && spot->is_swapped; cell++)
        if (letters[cell] != '.') letters[cell] = letters[cell] == 'X' ? 'O' : 'X';
    set_board(rules, &spot->board, letters, detail >= '1' ? detail - '1' : -1);
    conclude(spot);
    return is_sound(rules, &spot->board) ? NULL : "it breaks the rules of the game";
}

static int read_board(Player *player, const char *text, Spot *spot, const char **reason) {
    char letters[CELLS + 4] = "";
    for (int count = 0; *text && count < CELLS + 3; text++) {
        char letter = *text == 'x' ? 'X' : *text == 'o' ? 'O' : *text;
        if (!strchr("/|, \t\r\n", letter)) letters[count++] = letter;
    }
    size_t marks = strspn(letters, "XO.");
    if (marks < 2) return 0;  // It may be a list of moves.
    *reason = marks < CELLS ? "it needs an X, an O or a dot for each cell"
                            : set_up(&player->rules, letters, spot);
    return 1;
}

static int write_offers(Player *player, const Spot *spot, Offer *offers) {
    int32_t cells[MAX_MOVES];
    Board boards[MAX_MOVES];
    int count = list_successors(&player->rules, &spot->board, cells, boards);
    for (int i = 0; i < count; i++) offers[i].move = cells[i];
    return count;
}

static int advance(Player *player, const Spot *before, int move, Spot *after) {
    *after = *before;
    return tt_make_move(&player->rules, &after->board, move) ? TICTAC_BOT_BROKEN : conclude(after);
}

static void write_name(int move, char *name) {
    static const char NAMES[CELLS][8] = {TICTAC_NAMES};
    strcpy(name, NAMES[move]);
}

// For each cell: 1 for the mover's mark, 2 for the other's, and 0 for none.
static void write_marks(const Rules *rules, const Board *board, int *marks) {
    float planes[CELLS * MOST_PLANES];
    write_planes(rules, board, planes);
    for (int cell = 0, depth = plane_count(rules); cell < CELLS; cell++)
        marks[cell] = (int)(planes[cell * depth] + 2 * planes[cell * depth + 1]);
}

static const char *cell_text(Player *player, const Spot *spot, int cell) {
    int marks[CELLS];
    write_marks(&player->rules, &spot->board, marks);
    return !marks[cell] ? "." : marks[cell] == 1 + spot->seat ? "X" : "O";
}

// The search

// A row of the table has the marks as a number in base 3, and then a score for each cell.
static int look_up(const Player *player, const Spot *spot, double *scores) {
    int marks[CELLS], best = 0;
    uint32_t key = 0;
    write_marks(&player->rules, &spot->board, marks);
    for (int cell = 0; cell < CELLS; cell++) key = 3 * key + (uint32_t)marks[cell];
    for (size_t at = 0; at + CELLS < sizeof WORDS_OF_NETWORK / 4; at += 1 + CELLS) {
        if (WORDS_OF_NETWORK[at] != key) continue;
        float row[CELLS];
        memcpy(row, &WORDS_OF_NETWORK[at + 1], sizeof row);
        for (int cell = 0; cell < CELLS; cell++) {
            if (scores) scores[cell] = row[cell];
            if (!marks[cell] && (marks[best] || row[cell] > row[best] + TIE)) best = cell;
        }
        return best;
    }
    return TICTAC_BOT_BROKEN;
}

// Gives the transposition table the size that tictac would give it, as far as there is memory.
static bool size_table(Player *player, Limits limits) {
    double nodes = MIN(limits.seconds * 1000 * NODES_PER_MS, limits.nodes);
    int bits = FEWEST_TABLE_BITS;
    while (nodes < __builtin_inf() && bits < MAX_TABLE_BITS && nodes / NODES_PER_ENTRY >= 2 << bits)
        bits++;
    while (bits && tt_search_size(bits) > TICTAC_BOT_MEMORY) bits--;
    if (player->search && bits == player->table_bits) return true;
    free(player->search_memory);
    player->search = (Search *)allocate_aligned(tt_search_size(bits), &player->search_memory);
    player->table_bits = bits;
    return player->search && !tt_set_search(player->search, bits);
}

static int think(Player *player, const Spot *spot, Limits limits, double *scores) {
    if (TICTAC_HAS_TABLE) return look_up(player, spot, scores);
    if (!size_table(player, limits)) return TICTAC_BOT_NO_MEMORY;
    return tt_think(player->search, player->network, &spot->board, limits.seconds, limits.nodes,
                    limits.depth, scores);
}
