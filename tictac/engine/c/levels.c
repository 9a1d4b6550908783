// Scores, and how the five levels choose by them. Tests hold this file to agents/levels.py.

// As in core/scoring.py.
#define MAX_ESTIMATE 0.999
#define PLY_COST 1e-5
#define LONGEST_WAIT 100
#define TIE 1e-6

INLINE double proved_score(int result, int plies) {
    return result * (1 - PLY_COST * (MIN(plies, LONGEST_WAIT) - 1));
}

INLINE double as_estimate(double value) { return MAX(-MAX_ESTIMATE, MIN(MAX_ESTIMATE, value)); }

// One of the five levels, as the export writes it.
typedef struct {
    double temperature;  // How carelessly it chooses. The top level has 0.
    double depth;        // The most plies that it looks ahead, or 0 for any number.
    double opening_plies,
        opening_margin;  // So long, the top level plays any move so near the best.
} Level;

// Picks an index in proportion to its weight.
static int pick_by_weight(const double *weights, int count, double uniform) {
    double total = 0, sum = 0;
    for (int i = 0; i < count; i++) total += weights[i];
    int i = 0;
    while (i < count - 1 && (sum += weights[i]) <= uniform * total) i++;
    return i;
}

INLINE bool plays_its_best(const Level *level, int plies) {
    return !level->temperature && plies >= level->opening_plies;
}

// The lesser of a depth and the level's own, where 0 is no limit.
INLINE int depth_at(const Level *level, int depth) {
    return level->depth && (!depth || depth > level->depth) ? (int)level->depth : depth;
}

// Turns the scores of the legal moves into the weights by which a level picks one.
static void weigh_scores(const Level *level, int plies, double *scores, int count) {
    double best = scores[0], margin = plies < level->opening_plies ? level->opening_margin : TIE;
    for (int i = 0; i < count; i++) best = MAX(best, scores[i]);
    for (int i = 0; i < count; i++) {
        double cost = best - scores[i];
        scores[i] =
            level->temperature ? exponential(-MIN(cost / level->temperature, 100)) : cost <= margin;
    }
}
