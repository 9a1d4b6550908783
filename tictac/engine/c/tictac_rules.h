// The rules of a game in C. It says what a `tictac.Rules` class says, under the same names.
//
// A file includes this header, and defines `struct State` and one constant named `rules`:
//
//     #include "tictac_rules.h"
//
//     enum { STONES = PARAMETER(stones, 22) };
//
//     struct State { int stones, seat; };
//
//     static void start(State *state) { state->stones = STONES; }
//     static int turn(const State *state) { return state->seat; }
//     static int legal_moves(const State *state, int *moves) {
//         int count = 0;
//         for (int move = 0; move < 3 && move < state->stones; move++) moves[count++] = move;
//         return count;
//     }
//     static void play(State *state, int move) { state->stones -= move + 1, state->seat ^= 1; }
//     static int outcome(const State *state) { return state->stones ? GOES_ON : !state->seat; }
//     static void planes(const State *state, float *planes) { planes[state->stones] = 1; }
//
//     const Rules rules = {
//         .name = "nim", .move_count = 3, .state_size = sizeof(State), .plane_shape = {STONES + 1},
//         .start = start, .turn = turn, .legal_moves = legal_moves, .play = play,
//         .outcome = outcome, .planes = planes,
//     };
//
// The game is then `c:nim.c`, or `c:nim.c(stones=30)`. To prove a port right, run
//
//     tictac check c:nim.c --against py:nim.py:Nim
//
// What differs from Python:
//
//   - A state is a plain struct with no pointers. States are copied and compared byte by byte.
//   - A player is a seat, from 0, and not a name.
//   - A function that returns a list in Python fills an array here, and returns its length.
//   - No function may change a global or static variable, except `prepare`.
#ifndef TICTAC_RULES_H
#define TICTAC_RULES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct State State;

// What `outcome` returns where no seat has won. They are Python's None, "draw" and "over".
enum { GOES_ON = -1, DRAW = -2, OVER = -3 };

// Room for a string in UTF-8. Fill it with `snprintf(text, sizeof(Text), ...)`.
typedef char Text[128];

// Leave out whatever is marked optional.
typedef struct {
    const char *name;
    const char *about;       // Optional: how to play, as in the docstring of the class.
    int move_count;          // The moves and the rolls are the numbers from 0 to move_count - 1.
    const char *players[8];  // Optional: the names of the seats, which are otherwise x and o.
    int player_count;        // Optional: only this many of those names play.
    int max_plies;           // Optional: a game that gets this long is a draw. It is 1000.
    size_t state_size;       // sizeof(State)
    int plane_shape[4];      // Such as {200}, or {8, 8, 2} for rows, columns and planes.

    // Optional: fills any tables, once, before all else is called.
    void (*prepare)(void);
    // Sets up a state, whose bytes are all 0, for the beginning of a game.
    void (*start)(State *state);
    // The seat of the player who is to move, or to roll.
    int (*turn)(const State *state);
    // Lists the moves that the player may choose from, in any order. There must be at least one.
    int (*legal_moves)(const State *state, int *moves);
    // Makes a legal move or a roll. The state is a copy, so change it in place.
    void (*play)(State *state, int move);
    // The winner's seat, DRAW or GOES_ON. With `returns` it may be OVER: the highest then wins.
    int (*outcome)(const State *state);
    // A network's input, as the player to move sees the state. The numbers are all 0 at first, and
    // lie in the order of NumPy's `ravel`.
    void (*planes)(const State *state, float *planes);

    // Optional: where luck decides what comes next, lists the rolls, with probabilities that sum
    // to 1. Elsewhere it returns 0.
    int (*chances)(const State *state, int *rolls, double *probabilities);
    // Optional: what each seat has won so far. The numbers are all 0 at first.
    void (*returns)(const State *state, double *returns);
    // Optional: the views of some planes that are equally good, from 0 to symmetry_count - 1. It
    // writes one view, and the permutation of all the moves that goes with it.
    int symmetry_count;
    void (*symmetry)(int number, const float *planes, float *view, int *moves);

    // How the game looks. All of it is optional.

    void (*move_name)(int move, Text name);
    // The cells in reading order, each of up to four characters. They are all "." at first, which
    // is empty, and " " is no cell. Each player's initial is a piece in that player's colour.
    int rows, columns;
    void (*board)(const State *state, Text *cells);
    const char *tiling;         // "square" or "hex"
    const double (*points)[2];  // An x and a y for each cell, on a board that is no grid.
    int edge_count;
    const int (*edges)[2];  // The pairs of cells that a line joins.
    // Lists the cells that a person picks to make a move, in order. A move with none gets a button.
    int (*move_cells)(const State *state, int move, int *cells);
    // A line of text, such as the score.
    void (*caption)(const State *state, Text line);
    const char *player_colours[8];  // What a picture calls the seats, such as "black" and "white".
} Rules;

// The value that the game's name gives to a parameter, as in `c:nim.c(stones=30)`, or else the
// fallback. It is a constant, so it may size an array. True is 1, a text is a string, and a tuple
// is a list, as in `int heaps[] = {PARAMETER(heaps, 3, 4, 5)}`. Check it with `_Static_assert`.
#define PARAMETER(name, ...) TICTAC_PICK(TICTAC_GIVEN_##name, (__VA_ARGS__), )

// A parameter that is given is defined as `~, (value)`, which pushes the fallback to third place.
#define TICTAC_PICK(...) TICTAC_SECOND(__VA_ARGS__)
#define TICTAC_SECOND(first, second, ...) TICTAC_UNWRAP second
#define TICTAC_UNWRAP(...) __VA_ARGS__

#endif
