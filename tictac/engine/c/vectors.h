// The four vector operations that differ between instruction sets. All give the same integers.
#pragma once

#include "platform.h"

#if defined(__AVX512BW__)
#define VECTOR_BYTES 64
#elif defined(__AVX2__)
#define VECTOR_BYTES 32
#else
#define VECTOR_BYTES 16
#endif

// Sums of lanes may wrap round on the way to a result, which unsigned numbers are allowed to do.
typedef uint16_t Shorts __attribute__((vector_size(VECTOR_BYTES), may_alias));
typedef int32_t Ints __attribute__((vector_size(VECTOR_BYTES), may_alias));

// A vector is made of blocks of 128 bits.
enum { SHORTS = VECTOR_BYTES / 2, INTS = VECTOR_BYTES / 4, BLOCKS = VECTOR_BYTES / 16 };

// activate:        clips to [0, cap], multiplies by boost, and takes the upper half of the square
// repeat_block:    eight numbers, in every block
// multiply_pairs:  the sum of each two neighbouring products
// add_neighbours:  in each block, the two sums of neighbours in `a`, and then the two in `b`

#if VECTOR_BYTES == 64
#include <immintrin.h>

INLINE Shorts activate(Shorts sums, Shorts cap, Shorts boost) {
    __m512i capped = _mm512_min_epi16((__m512i)sums, (__m512i)cap);
    __m512i x = (__m512i)((Shorts)_mm512_max_epi16(capped, _mm512_setzero_si512()) * boost);
    return (Shorts)_mm512_mulhi_epu16(x, x);
}
INLINE Shorts repeat_block(const uint16_t *block) {
    return (Shorts)_mm512_broadcast_i32x4(_mm_load_si128((const __m128i *)block));
}
INLINE Ints multiply_pairs(Shorts a, Shorts b) {
    return (Ints)_mm512_madd_epi16((__m512i)a, (__m512i)b);
}
INLINE Ints add_neighbours(Ints a, Ints b) {
    return (Ints)_mm512_shuffle_ps((__m512)a, (__m512)b, 0x88) +
           (Ints)_mm512_shuffle_ps((__m512)a, (__m512)b, 0xDD);
}

#elif VECTOR_BYTES == 32
#include <immintrin.h>

INLINE Shorts activate(Shorts sums, Shorts cap, Shorts boost) {
    __m256i capped = _mm256_min_epi16((__m256i)sums, (__m256i)cap);
    __m256i x = (__m256i)((Shorts)_mm256_max_epi16(capped, _mm256_setzero_si256()) * boost);
    return (Shorts)_mm256_mulhi_epu16(x, x);
}
INLINE Shorts repeat_block(const uint16_t *block) {
    return (Shorts)_mm256_broadcastsi128_si256(_mm_load_si128((const __m128i *)block));
}
INLINE Ints multiply_pairs(Shorts a, Shorts b) {
    return (Ints)_mm256_madd_epi16((__m256i)a, (__m256i)b);
}
INLINE Ints add_neighbours(Ints a, Ints b) {
    return (Ints)_mm256_shuffle_ps((__m256)a, (__m256)b, 0x88) +
           (Ints)_mm256_shuffle_ps((__m256)a, (__m256)b, 0xDD);
}

#elif defined(__ARM_NEON) && !defined(TICTAC_PLAIN)
#include <arm_neon.h>

INLINE Shorts activate(Shorts sums, Shorts cap, Shorts boost) {
    int16x8_t clipped = vmaxq_s16(vminq_s16((int16x8_t)sums, (int16x8_t)cap), vdupq_n_s16(0));
    int16x8_t x = (int16x8_t)((Shorts)clipped * boost);
    return (Shorts)vqdmulhq_s16(x, x) >> 1;  // The instruction doubles its product.
}
INLINE Shorts repeat_block(const uint16_t *block) { return *(const Shorts *)block; }
INLINE Ints multiply_pairs(Shorts a, Shorts b) {
    int32x4_t low = vmull_s16(vget_low_s16((int16x8_t)a), vget_low_s16((int16x8_t)b));
    // These are not neighbours, but all the products of a block end in the same sum.
    return (Ints)vmlal_high_s16(low, (int16x8_t)a, (int16x8_t)b);
}
INLINE Ints add_neighbours(Ints a, Ints b) { return (Ints)vpaddq_s32((int32x4_t)a, (int32x4_t)b); }

#elif defined(__wasm_simd128__)
#include <wasm_simd128.h>

INLINE Shorts activate(Shorts sums, Shorts cap, Shorts boost) {
    v128_t clipped = wasm_i16x8_max(wasm_i16x8_min((v128_t)sums, (v128_t)cap), wasm_i16x8_splat(0));
    v128_t x = (v128_t)((Shorts)clipped * boost);
    v128_t odd = wasm_u32x4_shr(x, 16), high = wasm_i32x4_dot_i16x8(odd, odd);
    v128_t low = wasm_u32x4_shr(wasm_i32x4_sub(wasm_i32x4_dot_i16x8(x, x), high), 16);
    return (Shorts)wasm_i16x8_shuffle(low, high, 0, 9, 2, 11, 4, 13, 6, 15);
}
INLINE Ints multiply_pairs(Shorts a, Shorts b) {
    return (Ints)wasm_i32x4_dot_i16x8((v128_t)a, (v128_t)b);
}

// In place of the other two: a bit for each pair of numbers in four vectors that is not 0.
INLINE uint64_t nonzero_pairs(const Shorts *vectors) {
    const v128_t *v = (const v128_t *)vectors;
    v128_t bytes = wasm_i8x16_narrow_i16x8(wasm_i16x8_narrow_i32x4(v[0], v[1]),
                                           wasm_i16x8_narrow_i32x4(v[2], v[3]));
    return wasm_i8x16_bitmask(wasm_i8x16_gt(bytes, wasm_i8x16_splat(0)));
}

#elif defined(__SSE2__) && !defined(TICTAC_PLAIN)
#include <emmintrin.h>

INLINE Shorts activate(Shorts sums, Shorts cap, Shorts boost) {
    __m128i capped = _mm_min_epi16((__m128i)sums, (__m128i)cap);
    __m128i x = (__m128i)((Shorts)_mm_max_epi16(capped, _mm_setzero_si128()) * boost);
    return (Shorts)_mm_mulhi_epu16(x, x);
}
INLINE Shorts repeat_block(const uint16_t *block) { return *(const Shorts *)block; }
INLINE Ints multiply_pairs(Shorts a, Shorts b) {
    return (Ints)_mm_madd_epi16((__m128i)a, (__m128i)b);
}
INLINE Ints add_neighbours(Ints a, Ints b) {
    return (Ints)_mm_shuffle_ps((__m128)a, (__m128)b, 0x88) +
           (Ints)_mm_shuffle_ps((__m128)a, (__m128)b, 0xDD);
}

#else

INLINE Shorts activate(Shorts sums, Shorts cap, Shorts boost) {
    for (int lane = 0; lane < SHORTS; lane++) {
        int x = clamp((int16_t)sums[lane], 0, cap[lane]) * boost[lane];
        sums[lane] = (uint16_t)(x * x >> 16);
    }
    return sums;
}
INLINE Shorts repeat_block(const uint16_t *block) { return *(const Shorts *)block; }
INLINE Ints multiply_pairs(Shorts a, Shorts b) {
    Ints sums = {0};
    for (int lane = 0; lane < SHORTS; lane++) sums[lane / 2] += (int16_t)a[lane] * (int16_t)b[lane];
    return sums;
}
INLINE Ints add_neighbours(Ints a, Ints b) {
    return (Ints){a[0] + a[1], a[2] + a[3], b[0] + b[1], b[2] + b[3]};
}

#endif
