// Tests the bot against what tictac found, and then has it play a game against itself.
//
//     cc -O2 tictac_bot_example.c tictac_bot.c -lm -o example && ./example
#include <stdio.h>

#include "tictac_bot.h"

// Some positions, each with its number of legal moves and their best score, one move ahead.
static const struct {
    const char *position;
    int count;
    double score;
} CASES[] = {TICTAC_CASES};

static const double TOLERANCE = TICTAC_TOLERANCE;

static int failure(const char *reason, const char *detail) {
    fprintf(stderr, "The self-test has failed: %s %s\n", reason, detail);
    return 1;
}

static int test(tictac_bot *bot) {
    static double scores[TICTAC_BOT_MOVE_COUNT];
    for (size_t i = 0; i < sizeof CASES / sizeof *CASES; i++) {
        if (tictac_bot_set_position(bot, CASES[i].position) < 0)
            return failure("a position is refused.", tictac_bot_error(bot));
        int count = tictac_bot_scores(bot, 0, 0, 1, scores, TICTAC_BOT_MOVE_COUNT);
        if (count != CASES[i].count) return failure("the moves differ after", CASES[i].position);
        double best = scores[0];
        for (int j = 1; j < count; j++) best = scores[j] > best ? scores[j] : best;
        if (!(best > CASES[i].score - TOLERANCE && best < CASES[i].score + TOLERANCE))
            return failure("the scores differ after", CASES[i].position);
    }
    if (tictac_bot_set_position(bot, "") != TICTAC_BOT_BAD_POSITION)
        return failure("an empty position is taken.", "");
    return 0;
}

static int play_a_game(tictac_bot *bot) {
    tictac_bot_set_position(bot, "start");
    while (tictac_bot_outcome(bot) == TICTAC_BOT_GOES_ON) {
        int level = tictac_bot_turn(bot) == 0 ? 5 : 2;
        int move = tictac_bot_is_roll(bot) ? tictac_bot_roll(bot)
                                           : tictac_bot_choose(bot, 0, 1000, 0, level);
        if (move < 0 || tictac_bot_play(bot, move) < 0)
            return failure("a move fails.", tictac_bot_error(bot));
        printf("%s\n", tictac_bot_move_name(bot, move));
    }
    for (int row = 0; row < TICTAC_BOT_ROWS; row++) {
        for (int column = 0; column < TICTAC_BOT_COLUMNS; column++)
            printf("%4s", tictac_bot_cell(bot, row * TICTAC_BOT_COLUMNS + column));
        puts("");
    }
    for (int seat = 0; seat < TICTAC_BOT_PLAYERS; seat++)
        printf("Seat %d has won %g.\n", seat, tictac_bot_return(bot, seat));
    return 0;
}

int main(void) {
    tictac_bot *bot = tictac_bot_new(1);
    int status = bot ? test(bot) || play_a_game(bot) : failure("there is no memory.", "");
    tictac_bot_free(bot);
    if (status == 0) puts("The self-test has passed.");
    return status;
}
