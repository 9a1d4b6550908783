// Backgammon without the cube. A gammon counts as one win.
//
//     tictac train td --game c:examples/backgammon.c --minutes 10 --out runs/backgammon
//     tictac play runs/backgammon,ms=100 --game c:examples/backgammon.c
//
// A roll is one move, and so is the whole play that follows it, as in `6-2, 24/18 13/11`. So the
// network values a position once, before the opponent rolls. X is whoever wins the opening roll.
#include <stdio.h>
#include <string.h>

#include "tictac_rules.h"

// Each player counts the points from their own side: checkers enter from 25 and leave at 0.
enum { OFF = 0, HOME = 6, BAR = 25, CHECKERS = 15 };

typedef uint32_t Points;  // A set, with a bit for each point.

typedef struct {
    uint8_t checkers[BAR + 1];
    // The rest follows from the checkers, and `put` keeps it up to date.
    int16_t pips;
    Points held;          // Where this side has checkers in play.
    Points blots, walls;  // Where it has one, and where more, as the *opponent* counts the points.
} Side;

struct State {
    Side sides[2];
    uint8_t seat, is_opening;
    uint8_t high, low;  // The dice, which are 0 until they are rolled.
};

static Points only(int point) { return (Points)1 << point; }
static Points up_to(int point) { return only(point + 1) - 1; }
static int highest(Points points) { return 31 - __builtin_clz(points | 1); }
static int lowest(Points points) { return __builtin_ctz(points); }
static int min(int a, int b) { return a < b ? a : b; }

// Adds checkers to a point, or takes them away.
static inline void put(Side *side, int point, int change) {
    int count = side->checkers[point] += change;
    side->pips += change * point;
    if (point == OFF) return;
    side->held = (side->held & ~only(point)) | (Points)(count > 0) << point;
    if (point == BAR) return;
    int facing = BAR - point;
    side->blots = (side->blots & ~only(facing)) | (Points)(count == 1) << facing;
    side->walls = (side->walls & ~only(facing)) | (Points)(count > 1) << facing;
}

// The points from which a die can move a checker.
static inline Points origins(Points held, Points walls, int die) {
    Points open = ~(walls << die) & ~up_to(die);
    if (held & only(BAR)) return open & only(BAR);
    if (highest(held) <= HOME) open |= only(min(die, highest(held)));  // Bearing off.
    return open & held;
}

// The numbers of the moves. The rolls come first, and then every play that could ever be legal.

enum { ROLLS = 21, OPENING_ROLLS = 15, PASS = ROLLS, MOVE_COUNT = 94700, SLOT_BITS = 18 };

static const uint8_t DICE[ROLLS][2] = {
    {2, 1}, {3, 1}, {3, 2}, {4, 1}, {4, 2}, {4, 3}, {5, 1}, {5, 2}, {5, 3}, {5, 4}, {6, 1},
    {6, 2}, {6, 3}, {6, 4}, {6, 5}, {1, 1}, {2, 2}, {3, 3}, {4, 4}, {5, 5}, {6, 6},
};

// Up to four steps, with a byte for each, from the lowest byte on. The steps of a play can always
// be made from the rearmost to the foremost, so that is the only order in which they are written.
typedef uint32_t Play;

static Play step(int from, int die) { return from << 3 | min(die, from); }
static int from_of(Play play) { return (play & 255) >> 3; }
static int to_of(Play play) { return from_of(play) - (play & 7); }

static Play plays[MOVE_COUNT];     // The play of each move. The pass has no steps.
static int slots[1 << SLOT_BITS];  // A hash table, with the move of each play.

static inline int *move_of(Play play) {
    uint32_t slot = play * 0x9E3779B1u >> (32 - SLOT_BITS);
    while (slots[slot] && plays[slots[slot]] != play) slot = (slot + 1) % (1 << SLOT_BITS);
    return &slots[slot];
}

// Numbers the plays that go on from `play`, whose checkers have come to the points `held`.
static void number_plays(int *count, Play play, int steps, Points held, int top, int die,
                         int next) {
    if (steps == (die == next ? 4 : 2)) return;
    for (int from = 1; from <= top; from++) {
        if (!(origins(held | only(from), 0, die) & only(from))) continue;
        Play longer = play | step(from, die) << 8 * steps;
        if (!*move_of(longer)) plays[*move_of(longer) = (*count)++] = longer;
        Points after = (held & ~only(from)) | only(to_of(step(from, die)));
        number_plays(count, longer, steps + 1, after, from - (die < next), next, die);
    }
}

static void number_moves(void) {
    int count = PASS + 1;
    for (int roll = 0; roll < ROLLS; roll++) {
        number_plays(&count, 0, 0, 0, BAR, DICE[roll][0], DICE[roll][1]);
        number_plays(&count, 0, 0, 0, BAR, DICE[roll][1], DICE[roll][0]);
    }
}

// The legal plays. Each is found once, so there is no list of positions to search for repeats.

// Where a side has checkers, after the steps of `play` and before them `held`.
static inline Points held_after(const Side *side, Points held, Play play, int from, int die) {
    int left = side->checkers[from] - 1;
    for (; play; play >>= 8) left += (to_of(play) == from) - (from_of(play) == from);
    return (held ^ (Points)!left << from) | (only(from) >> die & ~only(OFF));
}

// Lists the ways to go on from `play` to a play of `length` steps, and returns the list's end.
static int *doubles(const State *state, Play play, int steps, int length, Points held, int top,
                    int *moves) {
    const Side *mine = &state->sides[state->seat], *theirs = &state->sides[!state->seat];
    int die = state->high;
    for (Points left = origins(held, theirs->walls, die) & up_to(top); left; left &= left - 1) {
        int from = lowest(left);
        Play longer = play | step(from, die) << 8 * steps;
        if (steps + 1 == length) {
            *moves++ = *move_of(longer);
        } else {
            Points after = held_after(mine, held, play, from, die);
            moves = doubles(state, longer, steps + 1, length, after, from, moves);
        }
    }
    return moves;
}

// Lists the plays of two different dice that use both, and returns the list's end.
static int *both_dice(const State *state, int *moves) {
    const Side *mine = &state->sides[state->seat], *theirs = &state->sides[!state->seat];
    int high = state->high, low = state->low;
    Points runners = 0;  // From where one checker can take the high die, hit nothing, and go on.
    for (Points left = origins(mine->held, theirs->walls, high); left; left &= left - 1) {
        int from = lowest(left);
        Points held = held_after(mine, mine->held, 0, from, high);
        Points seconds = origins(held, theirs->walls, low) & up_to(from);
        runners |= (seconds & ~theirs->blots) << high & only(from);
        for (; seconds; seconds &= seconds - 1) {
            *moves++ = *move_of(step(from, high) | step(lowest(seconds), low) << 8);
        }
    }
    // With the low die first, leave out what the other order has done: to bear off two checkers,
    // to move two from one point, and to run with one where neither way hits.
    Points firsts = origins(mine->held, theirs->walls, low) & ~up_to(low);
    for (; firsts; firsts &= firsts - 1) {
        int from = lowest(firsts);
        Points held = held_after(mine, mine->held, 0, from, low);
        Points repeat = (runners & only(from)) >> low & ~theirs->blots;
        Points seconds = origins(held, theirs->walls, high) & up_to(from - 1) & ~repeat;
        for (; seconds; seconds &= seconds - 1) {
            *moves++ = *move_of(step(from, low) | step(lowest(seconds), high) << 8);
        }
    }
    return moves;
}

static int *one_die(const State *state, int die, int *moves) {
    Points left = origins(state->sides[state->seat].held, state->sides[!state->seat].walls, die);
    for (; left; left &= left - 1) *moves++ = *move_of(step(lowest(left), die));
    return moves;
}

// A player must use as many dice as they can, and the higher if they can use either but not both.
static int legal_moves(const State *state, int *moves) {
    int *end = moves;
    if (state->high != state->low) end = both_dice(state, moves);
    for (int length = 4; state->high == state->low && length > 1 && end == moves; length--) {
        end = doubles(state, 0, 0, length, state->sides[state->seat].held, BAR, moves);
    }
    if (end == moves) end = one_die(state, state->high, moves);
    if (end == moves) end = one_die(state, state->low, moves);
    if (end == moves) *end++ = PASS;
    return (int)(end - moves);
}

// The course of a game.

static void start(State *state) {
    for (Side *side = state->sides; side < state->sides + 2; side++) {
        put(side, 24, 2), put(side, 13, 5), put(side, 8, 3), put(side, 6, 5);
    }
    state->is_opening = true;
}

static int turn(const State *state) { return state->seat; }

static int chances(const State *state, int *rolls, double *probabilities) {
    if (state->high) return 0;
    int count = state->is_opening ? OPENING_ROLLS : ROLLS;
    for (int roll = 0; roll < count; roll++) {
        rolls[roll] = roll;
        probabilities[roll] = (roll < OPENING_ROLLS ? 2.0 : 1.0) / (state->is_opening ? 30 : 36);
    }
    return count;
}

static void play(State *state, int move) {
    if (move < ROLLS) {
        state->high = DICE[move][0], state->low = DICE[move][1], state->is_opening = false;
        return;
    }
    Side *mine = &state->sides[state->seat], *theirs = &state->sides[!state->seat];
    for (Play steps = plays[move]; steps; steps >>= 8) {
        int to = to_of(steps);
        put(mine, from_of(steps), -1), put(mine, to, 1);
        if (theirs->blots & only(to)) put(theirs, BAR - to, -1), put(theirs, BAR, 1);
    }
    state->high = state->low = 0;
    state->seat ^= 1;
}

static int outcome(const State *state) {
    if (state->sides[!state->seat].held) return GOES_ON;
    return !state->seat;
}

// What the network sees. It is not shown the dice, since it values positions before the roll.

enum { UNITS = 4, SIDE_INPUTS = BAR * UNITS + 1, HINTS = PARAMETER(hints, true) ? 12 : 0 };

static float units[CHECKERS + 1][UNITS];  // Tesauro's code for the checkers on a point.
static float escapes[1 << 12];            // By the walls on the 12 points ahead of a checker.

static void prepare(void) {
    number_moves();
    for (int count = 0; count <= CHECKERS; count++) {
        for (int unit = 0; unit < 3; unit++) units[count][unit] = count > unit;
        units[count][3] = count > 3 ? (count - 3) / 4.0f : 0;
    }
    for (Points walls = 0; walls < 1 << 12; walls++) {
        int ways = 0;
        for (int roll = 0; roll < 36; roll++) {
            Points one = only(12) >> (1 + roll / 6), other = only(12) >> (1 + roll % 6);
            Points both = one >> (1 + roll % 6);
            ways += ~walls & both && ~walls & (one | other);
        }
        escapes[walls] = ways / 36.0f;
    }
}

// What a player would count, and a small network is slow to work out from the checkers.
static void hints(const Side *mine, const Side *theirs, float *hints) {
    bool is_race = highest(mine->held) + highest(theirs->held) < BAR;
    float lead = (theirs->pips - mine->pips + 4) / (20 + (mine->pips + theirs->pips) / 4.0f);
    *hints++ = is_race;
    *hints++ = 0.5f + 0.5f * lead / (0.5f + (lead < 0 ? -lead : lead));

    for (int each = 0; each < 2; each++) {
        const Side *side = each ? theirs : mine, *other = each ? mine : theirs;
        int rearmost = highest(side->held), closed = __builtin_popcount(other->walls >> 19);
        *hints++ = side->pips / 200.0f;
        *hints++ = rearmost / 25.0f;
        *hints++ = 1 - escapes[(uint64_t)other->walls << 12 >> rearmost & 0xFFF];
        *hints++ = side->checkers[BAR] ? closed * closed / 36.0f : 0;  // The chance to stay out.
    }

    // The mover's shots: how many rolls hit a blot, and how many pips the opponent then loses.
    int on_bar = mine->checkers[BAR], shots = 0, loss = 0;
    Points reached[7], ready[7];  // Where one die leads, and what may then take the other.
    for (int die = 1; die <= 6; die++) {
        reached[die] = (on_bar ? only(BAR) : mine->held) >> die & ~theirs->walls;
        Points entered = reached[die] ? (mine->held & ~only(BAR)) | reached[die] : 0;
        ready[die] = on_bar > 1 ? 0 : entered;
    }
    for (int high = 1; high <= 6; high++) {
        for (int low = 1; low <= high; low++) {
            Points hits = reached[high] | reached[low] | ready[high] >> low | ready[low] >> high;
            for (int more = 0; high == low && more < 2; more++) {
                hits |= (hits & ~theirs->walls) >> high;
            }
            int ways = high == low ? 1 : 2, pips = highest(hits & theirs->blots);
            shots += ways * (pips > 0), loss += ways * pips;
        }
    }
    *hints++ = shots / 36.0f;
    *hints++ = loss / (36 * 16.0f);
}

static void planes(const State *state, float *planes) {
    const Side *mine = &state->sides[state->seat], *theirs = &state->sides[!state->seat];
    for (int point = 1; point <= BAR; point++, planes += 2 * UNITS) {
        memcpy(planes, units[mine->checkers[point]], sizeof units[0]);
        memcpy(planes + UNITS, units[theirs->checkers[point]], sizeof units[0]);
    }
    *planes++ = mine->checkers[OFF] / 15.0f;
    *planes++ = theirs->checkers[OFF] / 15.0f;
    if (HINTS > 0) hints(mine, theirs, planes);
}

// How the game looks.

static void move_name(int move, Text name) {
    if (move < ROLLS) snprintf(name, sizeof(Text), "%d-%d", DICE[move][0], DICE[move][1]);
    if (move == PASS) strcpy(name, "pass");
    char *end = name;
    for (Play steps = plays[move]; steps; steps >>= 8) {
        int from = from_of(steps), to = to_of(steps), times = 1;
        for (; (steps >> 8 & 255) == (steps & 255); steps >>= 8) times++;
        if (end > name) *end++ = ' ';
        end += from == BAR ? sprintf(end, "bar/") : sprintf(end, "%d/", from);
        end += to == OFF ? sprintf(end, "off") : sprintf(end, "%d", to);
        if (times > 1) end += sprintf(end, "(%d)", times);
    }
}

// Two rows of stacks, such as "X5". X goes from the top right around to the bottom right, and O the
// other way. The bar is in the middle, and the checkers that are off lie at the right.
enum { ROWS = 2, COLUMNS = 14, BAR_COLUMN = 6 };

static int cell_of(int seat, int point) {
    bool is_top = (point > 12) == (seat == 0);
    int column = point > 12 ? point - 13 : 12 - point;
    return !is_top * COLUMNS + (point == BAR ? BAR_COLUMN : column + (column >= BAR_COLUMN));
}

static void board(const State *state, Text *cells) {
    for (int seat = 0; seat < 2; seat++) {
        for (int point = OFF; point <= BAR; point++) {
            int count = state->sides[seat].checkers[point];
            if (count) sprintf(cells[cell_of(seat, point)], "%c%d", "XO"[seat], count);
        }
    }
}

static int move_cells(const State *state, int move, int *cells) {
    int count = 0;
    for (Play steps = plays[move]; steps; steps >>= 8) {
        cells[count++] = cell_of(state->seat, from_of(steps));
        cells[count++] = cell_of(state->seat, to_of(steps));
    }
    return count;
}

static void caption(const State *state, Text line) {
    if (state->high) line += sprintf(line, "%d-%d to play. ", state->high, state->low);
    sprintf(line, "Pips: White %d, Black %d", state->sides[0].pips, state->sides[1].pips);
}

const Rules rules = {
    .name = "backgammon",
    .about =
        "Race your 15 checkers down from point 24 to your home, points 6 to 1, and then bear them "
        "off. Each die moves one checker, and doubles count twice. Two checkers hold a point. One "
        "alone can be hit, and must enter again from the bar before any other moves.",
    .move_count = MOVE_COUNT,
    .max_plies = 2000,
    .state_size = sizeof(State),
    .plane_shape = {2 * SIDE_INPUTS + HINTS},
    .prepare = prepare,
    .start = start,
    .turn = turn,
    .legal_moves = legal_moves,
    .play = play,
    .outcome = outcome,
    .planes = planes,
    .chances = chances,
    .move_name = move_name,
    .rows = ROWS,
    .columns = COLUMNS,
    .board = board,
    .move_cells = move_cells,
    .caption = caption,
    .player_colours = {"white", "black"},
};
