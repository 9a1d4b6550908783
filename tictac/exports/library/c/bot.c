// The functions of the header, for any game.

#include "player.h"

enum { USUAL_MS = 100, TOP_LEVEL = 5, DEEPEST = 1000, LONGEST_QUOTE = 60, LONGEST_LIST = 120 };

// Where a game stands, with its legal moves or its rolls in ascending order.
typedef struct {
    Spot spot;
    int count;
    Offer offers[TICTAC_BOT_MOVE_COUNT];
} Standing;

struct tictac_bot {
    Player player;
    Standing standings[2];
    Standing *now, *next;  // A call works on the next, and swaps the two once it has succeeded.
    double scores[TICTAC_BOT_MOVE_COUNT], weights[TICTAC_BOT_MOVE_COUNT];
    uint64_t seed;
    char name[TEXT_SIZE], error[4 * TEXT_SIZE];
    void *memory;  // What was allocated, of which the bot is the aligned part.
};

// Errors

__attribute__((format(printf, 3, 4))) static int fail(tictac_bot *bot, int error,
                                                      const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(bot->error, sizeof bot->error, format, arguments);
    va_end(arguments);
    return error;
}

// Passes a player's answer on, and words it if it is an error.
static int worded(tictac_bot *bot, int answer) {
    if (answer >= 0) return answer;
    if (answer == TICTAC_BOT_NO_MEMORY) return fail(bot, answer, "There is too little memory.");
    return fail(bot, TICTAC_BOT_BROKEN,
                "The rules have broken a promise, or the network gives no number. "
                "`tictac check` can look for the fault.");
}

// How many bytes of a text a message shows. It never cuts a character in two.
static int quotable(const char *text, size_t length) {
    if (length <= LONGEST_QUOTE) return (int)length;
    int shown = LONGEST_QUOTE;
    while (shown && (text[shown] & 0xC0) == 0x80) shown--;
    return shown;
}

static int refuse_move(tictac_bot *bot, const Standing *standing, int move) {
    char name[TEXT_SIZE], list[LONGEST_LIST + 2 * TEXT_SIZE] = "";
    for (int i = 0; i < standing->count; i++) {
        bool is_full = strlen(list) > LONGEST_LIST;
        write_name(standing->offers[i].move, name);
        strcat(strcat(list, i ? TICTAC_SEPARATOR : ""), is_full ? "..." : name);
        if (is_full) break;
    }
    write_name(move, name);
    if (!standing->count)
        return fail(bot, TICTAC_BOT_BAD_MOVE, "'%s' is not legal here: the game is over.", name);
    return fail(bot, TICTAC_BOT_BAD_MOVE, "'%s' is not legal here: the %s are %s.", name,
                standing->spot.is_roll ? "rolls on offer" : "legal moves", list);
}

const char *tictac_bot_error(const tictac_bot *bot) {
    return bot ? bot->error : "There is no bot.";
}

// Moves

static int compare_offers(const void *one, const void *other) {
    return ((const Offer *)one)->move - ((const Offer *)other)->move;
}

static int list_in_order(tictac_bot *bot, Standing *standing) {
    bool goes_on = standing->spot.outcome == TICTAC_BOT_GOES_ON;
    standing->count = goes_on ? write_offers(&bot->player, &standing->spot, standing->offers) : 0;
    if (standing->count < 0) return standing->count;
    qsort(standing->offers, (size_t)standing->count, sizeof(Offer), compare_offers);
    return 0;
}

static const Offer *offer_of(const Standing *standing, int move) {
    for (int i = 0; i < standing->count; i++)
        if (standing->offers[i].move == move) return &standing->offers[i];
    return NULL;
}

// Sets the next standing to what follows a move.
static int step_ahead(tictac_bot *bot, const Standing *before, int move) {
    Spot spot = before->spot;
    int error = advance(&bot->player, &spot, move, &bot->next->spot);
    return worded(bot, error ? error : list_in_order(bot, bot->next));
}

static int go_to_next(tictac_bot *bot) {
    Standing *next = bot->next;
    bot->next = bot->now, bot->now = next;
    return 0;
}

int tictac_bot_legal_moves(tictac_bot *bot, int *moves, int room) {
    if (!bot) return TICTAC_BOT_BAD_ARGUMENT;
    for (int i = 0; moves && i < MIN(bot->now->count, room); i++)
        moves[i] = bot->now->offers[i].move;
    return bot->now->count;
}

int tictac_bot_play(tictac_bot *bot, int move) {
    if (!bot) return TICTAC_BOT_BAD_ARGUMENT;
    if (move < 0 || move >= TICTAC_BOT_MOVE_COUNT)
        return fail(bot, TICTAC_BOT_BAD_MOVE, "%d is no move: the moves are 0 to %d.", move,
                    TICTAC_BOT_MOVE_COUNT - 1);
    if (!offer_of(bot->now, move)) return refuse_move(bot, bot->now, move);
    int error = step_ahead(bot, bot->now, move);
    return error ? error : go_to_next(bot);
}

// Texts, which are read as core/notation.py reads them

static bool is_blank(char letter) { return letter == ' ' || (letter >= '\t' && letter <= '\r'); }
static char lower(char letter) { return letter >= 'A' && letter <= 'Z' ? letter + 32 : letter; }

static const char *past_blanks(const char *text, const char *end) {
    while (text < end && is_blank(*text)) text++;
    return text;
}

static size_t trimmed_length(const char *text, const char *end) {
    while (end > text && is_blank(end[-1])) end--;
    return (size_t)(end - text);
}

static bool are_alike(const char *one, const char *other, size_t length, bool minds_case) {
    for (size_t i = 0; i < length; i++)
        if (minds_case ? one[i] != other[i] : lower(one[i]) != lower(other[i])) return false;
    return true;
}

static bool is_named(int move, const char *text, size_t length, bool minds_case) {
    char name[TEXT_SIZE];
    write_name(move, name);
    const char *end = name + strlen(name), *first = past_blanks(name, end);
    return trimmed_length(first, end) == length && are_alike(first, text, length, minds_case);
}

// The legal move of a name. A game may have very many moves, so the legal ones are tried first.
static int read_move(tictac_bot *bot, const Standing *standing, const char *text, const char *end) {
    text = past_blanks(text, end);
    size_t length = trimmed_length(text, end);
    for (int i = 0; i < standing->count; i++)
        if (is_named(standing->offers[i].move, text, length, true)) return standing->offers[i].move;
    for (int minds_case = 1; minds_case >= 0; minds_case--)
        for (int move = TICTAC_BOT_MOVE_COUNT - 1; move >= 0; move--)
            if (is_named(move, text, length, minds_case))
                return offer_of(standing, move) ? move : refuse_move(bot, standing, move);
    return fail(bot, TICTAC_BOT_BAD_MOVE, "'%.*s' is no move in this game.", quotable(text, length),
                text);
}

static const char *past_word(const char *text, const char *end, const char *word) {
    size_t length = strlen(word);
    bool is_there = (size_t)(end - text) >= length && are_alike(text, word, length, false) &&
                    (text + length == end || is_blank(text[length]));
    return is_there ? past_blanks(text + length, end) : text;
}

// Plays a list of moves on the next standing.
static int replay(tictac_bot *bot, const char *text, const char *end) {
    text = past_word(past_word(past_word(text, end, "start"), end, "moves:"), end, "moves");
    for (int number = 1; (text = past_blanks(text, end)) < end; text += text < end) {
        const char *name = text;
        text += strcspn(text, TICTAC_PARTING_LETTERS);
        if (text == name) continue;
        int move = read_move(bot, bot->next, name, text);
        if (move < 0) {
            char reason[sizeof bot->error];
            return fail(bot, TICTAC_BOT_BAD_POSITION, "At move %d, %s", number,
                        strcpy(reason, bot->error));
        }
        int error = step_ahead(bot, bot->next, move);
        if (error) return error;
        number++;
    }
    return 0;
}

int tictac_bot_set_position(tictac_bot *bot, const char *text) {
    if (!bot) return TICTAC_BOT_BAD_ARGUMENT;
    const char *end = text ? text + strlen(text) : NULL, *reason = NULL;
    if ((text = past_blanks(text, end)) == end)
        return fail(bot, TICTAC_BOT_BAD_POSITION,
                    "The position is empty. A game begins at 'start'.");
    int is_board = read_board(&bot->player, text, &bot->next->spot, &reason);
    if (reason) return fail(bot, TICTAC_BOT_BAD_POSITION, "That board cannot arise: %s.", reason);
    int error = is_board ? 0 : set_start(&bot->player, &bot->next->spot);
    error = worded(bot, error ? error : list_in_order(bot, bot->next));
    if (!error && !is_board) error = replay(bot, text, end);
    return error ? error : go_to_next(bot);
}

const char *tictac_bot_move_name(tictac_bot *bot, int move) {
    if (!bot || move < 0 || move >= TICTAC_BOT_MOVE_COUNT) return "";
    write_name(move, bot->name);
    return bot->name;
}

int tictac_bot_find_move(tictac_bot *bot, const char *name) {
    if (!bot) return TICTAC_BOT_BAD_ARGUMENT;
    name = name ? name : "";
    return read_move(bot, bot->now, name, name + strlen(name));
}

// The position

int tictac_bot_turn(const tictac_bot *bot) {
    return bot ? bot->now->spot.seat : TICTAC_BOT_BAD_ARGUMENT;
}

int tictac_bot_outcome(const tictac_bot *bot) {
    return bot ? bot->now->spot.outcome : TICTAC_BOT_BAD_ARGUMENT;
}

double tictac_bot_return(const tictac_bot *bot, int seat) {
    return bot && seat >= 0 && seat < TICTAC_BOT_PLAYERS ? bot->now->spot.returns[seat] : 0;
}

const char *tictac_bot_cell(tictac_bot *bot, int cell) {
    bool is_cell = bot && cell >= 0 && cell < TICTAC_BOT_ROWS * TICTAC_BOT_COLUMNS;
    return is_cell ? cell_text(&bot->player, &bot->now->spot, cell) : " ";
}

// Luck

static double draw_uniform(tictac_bot *bot) {
    return (double)(split_mix(bot->seed++) >> 11) * 0x1p-53;
}

int tictac_bot_is_roll(const tictac_bot *bot) { return bot && bot->now->spot.is_roll; }

double tictac_bot_chance(const tictac_bot *bot, int roll) {
    const Offer *offer = tictac_bot_is_roll(bot) ? offer_of(bot->now, roll) : NULL;
    return offer ? offer->chance : 0;
}

int tictac_bot_roll(tictac_bot *bot) {
    if (!bot) return TICTAC_BOT_BAD_ARGUMENT;
    const Standing *now = bot->now;
    if (!now->spot.is_roll) return fail(bot, TICTAC_BOT_BAD_MOVE, "No roll comes next.");
    for (int i = 0; i < now->count; i++) bot->weights[i] = now->offers[i].chance;
    return now->offers[pick_by_weight(bot->weights, now->count, draw_uniform(bot))].move;
}

// The player

static int set_limits(tictac_bot *bot, double ms, int nodes, int depth, Limits *limits) {
    if (!bot) return TICTAC_BOT_BAD_ARGUMENT;
    if (!(ms >= 0 && ms < __builtin_inf()) || nodes < 0 || depth < 0)
        return fail(bot, TICTAC_BOT_BAD_ARGUMENT,
                    "ms, nodes and depth must be finite, and above 0, or else 0 for no limit.");
    if (!bot->now->count || bot->now->spot.is_roll)
        return fail(bot, TICTAC_BOT_NO_CHOICE, "There is no move to choose: %s.",
                    bot->now->count ? "a roll comes next" : "the game is over");
    limits->seconds = ms ? ms / 1000 : nodes || depth ? __builtin_inf() : USUAL_MS / 1000.0;
    limits->nodes = nodes ? nodes : __builtin_inf();
    limits->depth = MIN(depth, DEEPEST);
    return 0;
}

// Gives a weight to each move that wins at once, and returns their number.
static int weigh_wins(tictac_bot *bot) {
    const Standing *now = bot->now;
    int wins = 0;
    for (int i = 0; i < now->count && !TICTAC_HAS_RETURNS; i++) {
        Spot *after = &bot->next->spot;
        int error = advance(&bot->player, &now->spot, now->offers[i].move, after);
        if (error) return error;
        bot->weights[i] = after->outcome == now->spot.seat;
        wins += after->outcome == now->spot.seat;
    }
    return wins;
}

static int choose_at(tictac_bot *bot, const Level *level, Limits limits) {
    const Standing *now = bot->now;
    int wins = weigh_wins(bot);
    if (wins < 0) return wins;
    if (!wins) {
        bool plays_best = plays_its_best(level, now->spot.plies);
        limits.depth = depth_at(level, limits.depth);
        int best = think(&bot->player, &now->spot, limits, plays_best ? NULL : bot->scores);
        if (best < 0 || plays_best) return best;
        for (int i = 0; i < now->count; i++) bot->weights[i] = bot->scores[now->offers[i].move];
        weigh_scores(level, now->spot.plies, bot->weights, now->count);
    }
    return now->offers[pick_by_weight(bot->weights, now->count, draw_uniform(bot))].move;
}

int tictac_bot_choose(tictac_bot *bot, double ms, int nodes, int depth, int level) {
    static const Level LEVELS[TOP_LEVEL] = {TICTAC_LEVELS};
    Limits limits;
    int error = set_limits(bot, ms, nodes, depth, &limits);
    if (error) return error;
    if (level < 0 || level > TOP_LEVEL)
        return fail(bot, TICTAC_BOT_BAD_ARGUMENT, "The level must be from 1 to 5, or else 0.");
    if (bot->now->count == 1) return bot->now->offers[0].move;
    return worded(bot, level ? choose_at(bot, &LEVELS[level - 1], limits)
                             : think(&bot->player, &bot->now->spot, limits, NULL));
}

int tictac_bot_scores(tictac_bot *bot, double ms, int nodes, int depth, double *scores, int room) {
    Limits limits;
    int answer = set_limits(bot, ms, nodes, depth, &limits);
    if (!answer) answer = worded(bot, think(&bot->player, &bot->now->spot, limits, bot->scores));
    if (answer < 0) return answer;
    for (int i = 0; scores && i < MIN(bot->now->count, room); i++)
        scores[i] = bot->scores[bot->now->offers[i].move];
    return bot->now->count;
}

// Beginning and end

tictac_bot *tictac_bot_new(uint64_t seed) {
    void *memory;
    tictac_bot *bot = (tictac_bot *)allocate_aligned(sizeof *bot, &memory);
    if (!bot) return NULL;
    bot->memory = memory, bot->seed = split_mix(seed);
    bot->now = &bot->standings[0], bot->next = &bot->standings[1];
    if (open_player(&bot->player) && !tictac_bot_set_position(bot, "start")) return bot;
    tictac_bot_free(bot);
    return NULL;
}

void tictac_bot_free(tictac_bot *bot) {
    if (!bot) return;
    close_player(&bot->player);
    free(bot->memory);
}
