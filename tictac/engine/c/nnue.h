// The pattern network as an NNUE: an efficiently updatable network, in 16-bit integers.
//
// Everything before the network's sum depends on one pattern of the board, so it is folded into a
// table with a row for each. A move changes few patterns: subtract their rows from the accumulator,
// and add the new ones. Only the small head is left to compute for each position.
#pragma once

#include "constants.h"
#include "vectors.h"

enum { ROW_VECTORS = LANES / SHORTS, HEAD_VECTORS = HIDDEN / BLOCKS };

typedef union {
    Shorts vectors[ROW_VECTORS];
    uint16_t lanes[LANES];
} Row;

// The head's weights as Keras has them.
typedef struct {
    float hidden[LANES][HIDDEN], hidden_bias[HIDDEN], output[HIDDEN], output_bias;
} HeadWeights;

typedef struct {
    Shorts cap, boost;
    Shorts hidden[LANES / 8][HEAD_VECTORS];  // As `set_weight` lays them out.
    Ints hidden_bias[HIDDEN / INTS];
    float output[HIDDEN], output_bias;
} Head;

// sum += added - removed
INLINE void swap_rows(Row *sum, const Row *removed, const Row *added) {
#pragma GCC unroll 16
    for (int i = 0; i < ROW_VECTORS; i++)
        sum->vectors[i] += added->vectors[i] - removed->vectors[i];
}

INLINE void add_row(Row *sum, const Row *added) {
#pragma GCC unroll 16
    for (int i = 0; i < ROW_VECTORS; i++) sum->vectors[i] += added->vectors[i];
}

INLINE void prefetch_row(const Row *row) {
    for (size_t at = 0; at < sizeof(Row); at += CACHE_LINE)
#ifdef __wasm__  // It has no such instruction, but the misses of several loads overlap too.
        (void)((const volatile char *)row)[at];
#else
        __builtin_prefetch((const char *)row + at);
#endif
}

// The output layer. The order of its additions is fixed, so that every build rounds alike.
INLINE float output_layer(const Head *head, const int32_t hidden[HIDDEN]) {
    typedef float Floats __attribute__((vector_size(16), aligned(4), may_alias));
    typedef int32_t Four __attribute__((vector_size(16), aligned(4), may_alias));
    Floats terms[HIDDEN / 4];
#pragma GCC unroll 4
    for (int i = 0; i < HIDDEN / 4; i++) {
        Four sums = ((const Four *)hidden)[i];
        terms[i] =
            __builtin_convertvector(sums & (sums > 0), Floats) * ((const Floats *)head->output)[i];
    }
    Floats sums = (terms[0] + terms[2]) + (terms[1] + terms[3]);
    return head->output_bias + ((sums[0] + sums[2]) + (sums[1] + sums[3]));
}

// The hidden layer, and where it wants the weight from a lane to a unit.

#ifdef __wasm_simd128__

// With vectors this narrow it pays to skip the pairs of lanes that are 0, as nearly half are.
INLINE void hidden_layer(const Head *head, const Row *x, Ints *hidden) {
    uint64_t pairs = 0;
    for (int i = 0; i < ROW_VECTORS; i += 4) pairs |= nonzero_pairs(x->vectors + i) << 4 * i;
    pairs |= pairs + (__builtin_popcountll(pairs) & 1);  // They are taken two at a time.
    for (int i = 0; i < HIDDEN / INTS; i++) hidden[i] = head->hidden_bias[i];
    while (pairs)
#pragma GCC unroll 2
        for (int left = 2; left; left--, pairs &= pairs - 1) {
            int pair = __builtin_ctzll(pairs);
            Shorts inputs = (Shorts)wasm_v128_load32_splat(x->lanes + 2 * pair);
            const Shorts *weights = (const Shorts *)head->hidden + pair * (HIDDEN / INTS);
            for (int i = 0; i < HIDDEN / INTS; i++) hidden[i] += multiply_pairs(inputs, weights[i]);
        }
}

INLINE void set_weight(Head *head, int lane, int unit, uint16_t weight) {
    head->hidden[lane / 8][lane % 8 / 2 * 4 + unit / 4][unit % 4 * 2 + lane % 2] = weight;
}

#else

INLINE void hidden_layer(const Head *head, const Row *x, Ints *hidden) {
    enum { AT_ONCE = MIN(HEAD_VECTORS, 8) };  // As many sums as fit in the registers.
#pragma GCC unroll 2
    for (int first = 0; first < HEAD_VECTORS; first += AT_ONCE) {
        Ints sums[AT_ONCE] = {0};
#pragma GCC unroll 2
        for (int block = 0; block < LANES / 8; block++) {
            Shorts inputs = repeat_block(x->lanes + 8 * block);
#pragma GCC unroll 8
            for (int i = 0; i < AT_ONCE; i++)
                sums[i] += multiply_pairs(inputs, head->hidden[block][first + i]);
        }
#pragma GCC unroll 2
        for (int i = 0; i < AT_ONCE; i += 4) {
            Ints totals = add_neighbours(add_neighbours(sums[i], sums[i + 1]),
                                         add_neighbours(sums[i + 2], sums[i + 3]));
            hidden[(first + i) / 4] = totals + head->hidden_bias[(first + i) / 4];
        }
    }
}

// A block holds one unit's weights for eight lanes.
INLINE void set_weight(Head *head, int lane, int unit, uint16_t weight) {
    head->hidden[lane / 8][unit / INTS * 4 + unit % 4][unit % INTS / 4 * 8 + lane % 8] = weight;
}

#endif

// The static evaluation, given the lanes' activations.
INLINE int evaluate_lanes(const Head *head, const Row *x) {
    Ints hidden[HIDDEN / INTS];
    hidden_layer(head, x, hidden);
    return clamp((int)output_layer(head, (const int32_t *)hidden), -MAX_EVAL, MAX_EVAL);
}

// The static evaluation for the player whose accumulator this is.
INLINE int evaluate_head(const Head *head, const Row *accumulator) {
    Row x;
#pragma GCC unroll 16
    for (int i = 0; i < ROW_VECTORS; i++)
        x.vectors[i] = activate(accumulator->vectors[i], head->cap, head->boost);
    return evaluate_lanes(head, &x);
}

// out += inputs @ kernel
INLINE void add_product(float *restrict out, int outputs, const float *inputs, int count,
                        const float *restrict kernel) {
    for (int i = 0; i < count; i++) {
        if (inputs[i] == 0) continue;
        for (int j = 0; j < outputs; j++)
            out[j] = fused(inputs[i], kernel[i * outputs + j], out[j]);
    }
}

INLINE void round_row(Row *row, const float sums[LANES]) {
    for (int lane = 0; lane < LANES; lane++) row->lanes[lane] = (uint16_t)nearest(sums[lane]);
}

// The lowest and the highest number that each lane has met.
typedef struct {
    float low[LANES], high[LANES];
} Range;

static void widen_range(Range *range, const float sums[LANES], bool is_first) {
    for (int lane = 0; lane < LANES; lane++) {
        range->low[lane] = is_first ? sums[lane] : MIN(range->low[lane], sums[lane]);
        range->high[lane] = is_first ? sums[lane] : MAX(range->high[lane], sums[lane]);
    }
}

INLINE void add_range(Range *total, const Range *range) {
    for (int lane = 0; lane < LANES; lane++) {
        total->low[lane] += range->low[lane];
        total->high[lane] += range->high[lane];
    }
}

// How far from 0 any lane gets.
static float reach_of(const Range *range) {
    float reach = 0;
    for (int lane = 0; lane < LANES; lane++)
        reach = MAX(reach, MAX(-range->low[lane], range->high[lane]));
    return reach;
}

// Quantizes one hidden unit, as finely as cannot overflow. Returns its share of the largest score.
static float fold_unit(Head *head, const HeadWeights *weights, int unit, float input_scale) {
    float largest = 0, total = 0, bias = weights->hidden_bias[unit];
    for (int lane = 0; lane < LANES; lane++) {
        float size = __builtin_fabsf(weights->hidden[lane][unit] / input_scale);
        largest = MAX(largest, size);
        total += size;
    }
    float room = 0x1p30f / (total * 0x1p14f + __builtin_fabsf(bias) + 1e-3f);
    float scale = MIN(0x7FFF / (largest + 1e-12f), room);
    for (int lane = 0; lane < LANES; lane++) {
        int32_t weight = nearest(weights->hidden[lane][unit] / input_scale * scale);
        set_weight(head, lane, unit, (uint16_t)weight);
    }
    double rounded_bias = ((double)(bias * scale) + 0x1.8p52) - 0x1.8p52;
    head->hidden_bias[unit / INTS][unit % INTS] = (int32_t)rounded_bias;
    head->output[unit] = weights->output[unit] * UNIT / scale;
    return __builtin_fabsf(head->output[unit]) * 0x1p31f;
}

// Quantizes the head for lanes whose sums stay within `reach` of 0. Returns what the lanes' weights
// must be multiplied by, or 0 if the weights are too large for 16 bits.
static float fold_head(Head *head, const HeadWeights *weights, float reach) {
    if (!(reach < MAX_REACH)) return 0;
    // The sums get as fine a scale as cannot overflow. Clipped, they are boosted to fill 15 bits.
    int boost = (int)reach / LANE_CAP + 1, cap = 0x7FFF / boost;
    for (int lane = 0; lane < SHORTS; lane++) {
        head->cap[lane] = (uint16_t)cap;
        head->boost[lane] = (uint16_t)boost;
    }
    double lane_scale = (double)cap / LANE_CAP, boosted = lane_scale * boost;
    head->output_bias = weights->output_bias * UNIT;
    float largest_score = __builtin_fabsf(head->output_bias);
    for (int unit = 0; unit < HIDDEN; unit++)
        largest_score += fold_unit(head, weights, unit, (float)(boosted * boosted / 0x1p16));
    return largest_score < 0x1p30f ? (float)lane_scale : 0;
}
