// A player of rules in C. It searches as search/searcher.py does, with the same tree and network.

enum { SEATS = TICTAC_BOT_PLAYERS };

#include "../../../engine/c/platform.h"
// The next three need that one.
#include "../../../engine/c/best_first.c"
#include "../../../engine/c/forward.c"
#include "../../../engine/c/simulator.c"
// These need all the others.
#include "../../../engine/c/hosting.c"
#include "../../../engine/c/levels.c"

typedef struct {
    State state;
    int32_t plies, seat, rolls, end, outcome;
    bool is_roll;
    double returns[SEATS];
} Spot;

typedef struct {
    Simulator game;
    Host host;
    Tuning tuning;
    Batch positions;
    int32_t moves[TICTAC_BOT_MOVE_COUNT], rolls[TICTAC_BOT_MOVE_COUNT];
    double move_chances[TICTAC_BOT_MOVE_COUNT], roll_chances[TICTAC_BOT_MOVE_COUNT];
    State culprit;
    Text cells[TICTAC_BOT_ROWS * TICTAC_BOT_COLUMNS + 1];
    void *network, *workspace;  // To be freed.
} Player;

#include "player.h"

enum { NODES_PER_LOOK = 64, LEAVES_PER_LOOK = 32 };  // At the clock.
enum { FIRST_CAPACITY = 1024, NODE_BYTES = sizeof(TreeNode) + sizeof(Spot) };

// Rules with a `prepare` have tables of their own, which the first bot fills for all.
static void prepare_once(void) {
#if TICTAC_HAS_PREPARE
    enum { UNTOUCHED, BEGUN, FINISHED };
    static int stage;
    int expected = UNTOUCHED;
    if (__atomic_compare_exchange_n(&stage, &expected, BEGUN, false, __ATOMIC_ACQUIRE,
                                    __ATOMIC_ACQUIRE)) {
        rules.prepare();
        __atomic_store_n(&stage, FINISHED, __ATOMIC_RELEASE);
    }
    while (__atomic_load_n(&stage, __ATOMIC_ACQUIRE) != FINISHED) continue;
#endif
}

// Makes room for twice as many nodes, if that is to be had.
static bool enlarge(Player *player) {
    Host *host = &player->host;
    Batch *rows = &player->positions;
    size_t count = MAX(2 * (size_t)host->capacity, (size_t)FIRST_CAPACITY);
    count = MIN(count, (size_t)TICTAC_BOT_MEMORY / NODE_BYTES);
    if (count <= (size_t)host->capacity) return false;
#define ENLARGE(array, width)                                             \
    do {                                                                  \
        void *larger = realloc(array, count * (width) * sizeof *(array)); \
        if (!larger) return false;                                        \
        array = (__typeof__(array))larger;                                \
    } while (0)
    ENLARGE(host->nodes, 1);
    ENLARGE(rows->states, sizeof(State));
    ENLARGE(rows->plies, 1);
    ENLARGE(rows->seats, 1);
    ENLARGE(rows->rolls, 1);
    ENLARGE(rows->ends, 1);
    ENLARGE(rows->returns, SEATS);
    host->capacity = (int32_t)count;
    return true;
}

static bool open_player(Player *player) {
    prepare_once();
    Program *network = (Program *)allocate_aligned(sizeof WORDS_OF_NETWORK, &player->network);
    if (!network) return false;
    memcpy(network, WORDS_OF_NETWORK, sizeof WORDS_OF_NETWORK);

    Simulator *game = &player->game;
    game->rules = &rules, game->culprit = (uint8_t *)&player->culprit;
    game->moves = player->moves, game->move_chances = player->move_chances;
    game->rolls = player->rolls, game->roll_chances = player->roll_chances;
    game->players = SEATS, game->max_plies = TICTAC_LONGEST_GAME,
    game->plane_size = network->inputs;

    Host *host = &player->host;
    TICTAC_SET_SEARCH;
    host->game = game, host->network = network;
    host->tuning = &player->tuning, host->positions = &player->positions;
    size_t size = (size_t)network->workspace_size * sizeof(float);
    host->workspace = (float *)allocate_aligned(size, &player->workspace);
    return host->workspace && enlarge(player);
}

static void close_player(Player *player) {
    const Batch *rows = &player->positions;
    void *blocks[] = {player->network, player->workspace, player->host.nodes,
                      rows->states,    rows->plies,       rows->seats,
                      rows->rolls,     rows->ends,        rows->returns};
    for (size_t i = 0; i < sizeof blocks / sizeof *blocks; i++) free(blocks[i]);
}

// The rules

static Batch batch_of(const Spot *given) {
    Spot *spot = (Spot *)given;
    Batch batch = {(uint8_t *)&spot->state,
                   &spot->plies,
                   &spot->seat,
                   &spot->rolls,
                   &spot->end,
                   spot->returns};
    return batch;
}

// Fills in what the simulator has no column for.
static int conclude(Spot *spot, int error) {
    if (error) return error;
    spot->is_roll = spot->rolls;
    if (spot->end != NOT_ENDED) spot->seat = clamp(rules.turn(&spot->state), 0, SEATS - 1);
    spot->outcome = spot->end == NOT_ENDED ? TICTAC_BOT_GOES_ON : TICTAC_BOT_DRAW;
    if (spot->end == WON) spot->outcome = rules.outcome(&spot->state);
    if (spot->outcome != OVER) return 0;
    spot->outcome = 0;
    for (int seat = 1; seat < SEATS; seat++)
        if (spot->returns[seat] > spot->returns[spot->outcome]) spot->outcome = seat;
    return 0;
}

static int set_start(Player *player, Spot *spot) {
    memset(spot, 0, sizeof *spot);
    rules.start(&spot->state);
    Batch batch = batch_of(spot);
    return conclude(spot, describe(&player->game, &batch, 0));
}

static int read_board(Player *player, const char *text, Spot *spot, const char **reason) {
    return 0;
}

static int write_offers(Player *player, const Spot *spot, Offer *offers) {
    Batch batch = batch_of(spot);
    uint64_t seed = 0;
    int count = list_offers(&player->game, &batch, 0, TICTAC_BOT_MOVE_COUNT, &seed);
    for (int i = 0; i < count; i++)
        offers[i].move = player->moves[i], offers[i].chance = player->move_chances[i];
    return count;
}

static int advance(Player *player, const Spot *before, int move, Spot *after) {
    Batch from = batch_of(before), to = batch_of(after);
    return conclude(after, make_move(&player->game, &from, 0, move, &to, 0));
}

static void write_name(int move, char *name) {
    memset(name, 0, sizeof(Text));
    if (rules.move_name)
        rules.move_name(move, name);
    else
        snprintf(name, sizeof(Text), "%d", move);
}

static void write_cells(Player *player, const Spot *spot) {
    memset(player->cells, 0, sizeof player->cells);
    for (int i = 0; i < TICTAC_BOT_ROWS * TICTAC_BOT_COLUMNS; i++) player->cells[i][0] = '.';
    if (rules.board) rules.board(&spot->state, player->cells);
}

static const char *cell_text(Player *player, const Spot *spot, int cell) {
    write_cells(player, spot);
    return player->cells[cell];
}

// The search

static void plant(Player *player, const Spot *spot) {
    const Batch *rows = &player->positions;
    TreeNode *root = player->host.nodes;
    memcpy(rows->states, &spot->state, sizeof(State));
    memcpy(rows->returns, spot->returns, sizeof spot->returns);
    *rows->plies = spot->plies, *rows->seats = spot->seat, *rows->rolls = 0,
    *rows->ends = spot->end;
    memset(root, 0, sizeof *root);
    root->parent = NO_NODE, root->seat = (uint8_t)spot->seat;
    player->host.used = 1, player->host.seed = TICTAC_SEED_OF_SAMPLES;
}

static int grow_best_first(Player *player, double nodes, double deadline) {
    Host *host = &player->host;
    Progress progress = {0, 0};
    while (true) {
        int answer = grow_tree(host, 0, &progress, (float)nodes, 2, host->used + NODES_PER_LOOK);
        bool may_go_on = answer == NO_ROOM ? enlarge(player) : answer > 0;
        if (!may_go_on || (host->nodes->count && seconds_now() >= deadline)) return MIN(answer, 0);
    }
}

// Whether a node is a leaf that nothing above it had solved when this ply began.
static bool is_open(const TreeNode *nodes, int32_t at) {
    if (nodes[at].count) return false;
    while (at != NO_NODE && !nodes[at].is_solved) at = nodes[at].parent;
    return at == NO_NODE;
}

// Iterative deepening, a whole ply at a time. Only a ply that is finished is backed up.
static int grow_evenly(Player *player, Limits limits, double deadline) {
    Host *host = &player->host;
    for (int32_t ply = 0, first = 0; ply < limits.depth && first < host->used; ply++) {
        int32_t end = host->used, leaves = 0;
        for (int32_t leaf = first; leaf < end; leaf++) {
            if (!is_open(host->nodes, leaf)) continue;
            bool looks = ply && leaves++ % LEAVES_PER_LOOK == 0;
            if (looks && (host->used > limits.nodes || seconds_now() >= deadline)) return 0;
            int32_t used = host->used, error;
            float choices = 0;
            while ((error = expand(host, leaf, host->most_rolls, &choices)) == NO_ROOM &&
                   enlarge(player))
                host->used = used;
            if (error) return error;
        }
        for (int32_t at = end - 1; at >= 0; at--) {
            TreeNode *node = &host->nodes[at];
            if (!node->count || node->is_solved) continue;
            if (node->rolls)
                revalue_roll(host->nodes, node);
            else
                revalue_choice(host->tuning, host->nodes, node);
        }
        first = end;
    }
    return 0;
}

static double score_of(const TreeNode *child, int seat) {
    double value = child->values[seat];
    if (TICTAC_HAS_RETURNS) return value;
    bool is_decided = child->is_proved && (value == 1 || value == -1);
    return is_decided ? proved_score((int)value, child->plies + 1) : as_estimate(value);
}

static int think(Player *player, const Spot *spot, Limits limits, double *scores) {
    double deadline = seconds_now() + limits.seconds;
    Host *host = &player->host;
    Tuning tuning = {TICTAC_TUNING};
    if (limits.depth) tuning.visit_credit = tuning.share_of_mean = 0;
    player->tuning = tuning;
    plant(player, spot);
    int error = limits.depth ? grow_evenly(player, limits, deadline)
                             : grow_best_first(player, limits.nodes, deadline);
    const TreeNode *root = host->nodes;
    if (error && (error != NO_ROOM || !root->count))
        return error == NO_ROOM ? TICTAC_BOT_NO_MEMORY : TICTAC_BOT_BROKEN;
    for (int32_t at = root->first; scores && at < root->first + root->count; at++)
        scores[host->nodes[at].move] = score_of(&host->nodes[at], spot->seat);
    int32_t chosen = 0, parent = 0;
    tt_choose(host->tuning, host->nodes, &parent, 1, &chosen);
    return host->nodes[chosen].move;
}
