// The engine's constants. Games between variants tuned those of the search.
#pragma once

// A score is the network's output before its tanh, in 1/1024ths, or else a forced end.
enum {
    UNIT = 1024,
    MAX_EVAL = 8 * UNIT,
    MATE = 30000,          // A win `n` plies from the root scores MATE - n.
    DECIDED = MATE - 300,  // Any score beyond this, either way, is a forced end.
    INFINITE = 32000,
    NO_EVAL = -32768,
    NO_MOVE = 255,
};

// How a game stands, for the player who moved last.
enum { LOSS = -1, DRAW = 0, WIN = 1, ONGOING = 2 };

// What a function that Python or JavaScript calls may answer in place of a result.
enum { BAD_ARGUMENT = -1, BAD_BOARD = -2, BAD_WEIGHTS = -3 };

// The network's head. A lane's activation is its sum, clipped to [0, LANE_CAP], squared.
enum { LANES = 128, HIDDEN = 16, LANE_CAP = 6, MAX_REACH = 10000 };

// Alpha-beta
enum {
    CLOCK_INTERVAL = 1024,  // Nodes between two looks at the clock.
    ASPIRATION_WINDOW = 40,
    FIRST_ASPIRATION_DEPTH = 4,
    FIRST_SINGULAR_DEPTH = 4,
    THOROUGH_DEPTH =
        5,             // An analysis prunes nothing this near, to know short wins by their length.
    FEW_PLIES = 6,     // With no more than these left in the game, pruning saves nothing.
    CACHED_EVALS = 9,  // The static evaluations of moves that fit in an entry of the table.
    MOST_MISSING_PLIES = 2,
    CLAIMS = 4096,
    FIRST_CLAIMED_DEPTH = 5,  // A shallower search costs less than a claim on it.
    MOST_SURPRISE = 1500,     // A score that is further from an evaluation corrects it no more.
};

// Margins, in scores. Each is weighed by the trust in the static evaluation, in 256ths.
enum {
    FULL_TRUST = 256,
    FUTILITY_MARGIN = 88,
    FUTILITY_PER_PLY = 100,
    REVERSE_FUTILITY_MARGIN = 100,
    REVERSE_FUTILITY_PER_PLY = 277,
    SINGULAR_MARGIN = 140,
    TABLE_MARGIN_PER_PLY = 255,
    ORDER_PER_LOG_REPLIES = -45,
};

// Late move reductions (LMR), in hundredths of a ply.
enum {
    LMR_LATENESS = 108,
    LMR_PER_UNIT_BEHIND_BEST = 630,
    LMR_PER_UNIT_BELOW_ALPHA = 1150,
    LMR_MOST_ABOVE_ALPHA = 140,  // A move that looks better still earns no more depth.
    LMR_PER_LOG_MOVES = -110,
    LMR_PER_LOG_REPLIES = 55,
    LMR_WITH_TABLE_MOVE = -25,
    LMR_WITHOUT_TABLE_MOVE = 50,
    LMR_ON_PRINCIPAL_VARIATION = -60,
    RESEARCH_PER_UNIT_ABOVE_ALPHA = 1120,
};
