// A player that tictac has trained, with the rules of its game, its search and five levels.
//
//     tictac_bot *bot = tictac_bot_new(1);
//     if (tictac_bot_set_position(bot, "start") < 0) puts(tictac_bot_error(bot));
//     while (tictac_bot_outcome(bot) == TICTAC_BOT_GOES_ON) {
//         int move = tictac_bot_is_roll(bot) ? tictac_bot_roll(bot)
//                                            : tictac_bot_choose(bot, 100, 0, 0, 3);
//         puts(tictac_bot_move_name(bot, move));
//         tictac_bot_play(bot, move);
//     }
//     tictac_bot_free(bot);
//
// Add tictac_bot.c to your program, and link it with -lm. It builds with GCC or Clang. With
// -mavx2 -mfma it is faster on the x86-64 processors that have those.
//
// A bot is for one thread at a time. Bots share nothing, so each may have a thread of its own.
// A text is in UTF-8. One that a bot returns is the bot's, and lasts until its next call.
#ifndef TICTAC_BOT_H
#define TICTAC_BOT_H

#include <stdint.h>

#ifndef TICTAC_BOT_API  // For a DLL, define it as __declspec(dllexport).
#define TICTAC_BOT_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

// The game's name, and a list of the names of its seats.
#define TICTAC_BOT_GAME TICTAC_GAME
#define TICTAC_BOT_SEATS TICTAC_SEATS

enum {
    TICTAC_BOT_PLAYERS = TICTAC_PLAYERS,
    TICTAC_BOT_MOVE_COUNT = TICTAC_MOVE_COUNT,  // The moves and the rolls are the numbers below it.
    TICTAC_BOT_ROWS = TICTAC_ROWS,              // Of the board. It is 0 if the rules draw none.
    TICTAC_BOT_COLUMNS = TICTAC_COLUMNS,
};

// What `tictac_bot_outcome` returns where no seat has won.
enum { TICTAC_BOT_GOES_ON = -1, TICTAC_BOT_DRAW = -2 };

// A call that fails returns one of these, and leaves the position as it was.
enum {
    TICTAC_BOT_BAD_ARGUMENT = -10,
    TICTAC_BOT_BAD_POSITION = -11,
    TICTAC_BOT_BAD_MOVE = -12,
    TICTAC_BOT_NO_CHOICE = -13,  // The game is over, or a roll comes next.
    TICTAC_BOT_NO_MEMORY = -14,
    TICTAC_BOT_BROKEN = -15,  // The rules have broken a promise, or the network gives no number.
};

typedef struct tictac_bot tictac_bot;

// A bot at the start of a game, or NULL if there is no memory. The seed decides its rolls, and the
// choices of its levels.
TICTAC_BOT_API tictac_bot *tictac_bot_new(uint64_t seed);
TICTAC_BOT_API void tictac_bot_free(tictac_bot *bot);

// Why the last call that failed did so, in a sentence.
TICTAC_BOT_API const char *tictac_bot_error(const tictac_bot *bot);

// The position

// Takes "start", or the names of the moves and rolls so far. In a built-in game it also takes a
// board as tictac writes it, such as "XX./OO./... x".
TICTAC_BOT_API int tictac_bot_set_position(tictac_bot *bot, const char *text);

// Lists the legal moves, or the rolls on offer, in ascending order. Returns their number, and
// writes no more of them than there is room for.
TICTAC_BOT_API int tictac_bot_legal_moves(tictac_bot *bot, int *moves, int room);

// Makes a legal move, or a roll.
TICTAC_BOT_API int tictac_bot_play(tictac_bot *bot, int move);

// The seat of the player who is to move or to roll, from 0.
TICTAC_BOT_API int tictac_bot_turn(const tictac_bot *bot);

// The winner's seat, TICTAC_BOT_DRAW or TICTAC_BOT_GOES_ON.
TICTAC_BOT_API int tictac_bot_outcome(const tictac_bot *bot);

// What a seat has won so far. In a game without a score, the winner gets 1 at the end.
TICTAC_BOT_API double tictac_bot_return(const tictac_bot *bot, int seat);

// What a cell of the board shows, in reading order. "." is empty, and " " is no cell.
TICTAC_BOT_API const char *tictac_bot_cell(tictac_bot *bot, int cell);

// A move's name, which is "" for a number that is no move, and the legal move that has a name.
TICTAC_BOT_API const char *tictac_bot_move_name(tictac_bot *bot, int move);
TICTAC_BOT_API int tictac_bot_find_move(tictac_bot *bot, const char *name);

// Luck

// 1 if a roll comes next, and else 0.
TICTAC_BOT_API int tictac_bot_is_roll(const tictac_bot *bot);

// The probability of a roll, which is 0 if it is not on offer.
TICTAC_BOT_API double tictac_bot_chance(const tictac_bot *bot, int roll);

// Draws a roll by its probability, and does not make it.
TICTAC_BOT_API int tictac_bot_roll(tictac_bot *bot);

// The player

// Chooses a move, and does not make it. The search ends at the first of `ms`, `nodes` and `depth`
// that it reaches. 0 sets no limit, and with none at all it takes 100 ms. The `level` is from 1, a
// beginner, to 5. At 0 it plays its best move, which `nodes` or `depth` make the same every time.
TICTAC_BOT_API int tictac_bot_choose(tictac_bot *bot, double ms, int nodes, int depth, int level);

// Searches likewise, and scores the moves that `tictac_bot_legal_moves` lists, in that order. A
// score is the final return that the mover can expect. Returns the number of legal moves.
TICTAC_BOT_API int tictac_bot_scores(tictac_bot *bot, double ms, int nodes, int depth,
                                     double *scores, int room);

#ifdef __cplusplus
}
#endif

#endif
