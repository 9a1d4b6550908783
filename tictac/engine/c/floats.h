// Vectors of floats, and the two operations on them that differ between instruction sets.
#pragma once

#include "vectors.h"

typedef float Floats __attribute__((vector_size(VECTOR_BYTES), aligned(4), may_alias));

enum { FLOATS = VECTOR_BYTES / 4 };

INLINE Floats *vector_at(const float *address) { return (Floats *)address; }

// sum + weights * input
INLINE Floats add_product(Floats sum, Floats weights, float input) {
#if defined(__clang__) && (defined(__FMA__) || defined(__aarch64__))
    Floats zeros = {0};
    return __builtin_elementwise_fma(weights, input - zeros, sum);
#else
    return sum + weights * input;
#endif
}

// A bit for each lane that is not 0.
INLINE uint64_t nonzero_lanes(Floats numbers) {
#if VECTOR_BYTES == 64
    return _mm512_cmp_ps_mask(numbers, _mm512_setzero_ps(), _CMP_NEQ_UQ);
#elif VECTOR_BYTES == 32
    return (uint64_t)_mm256_movemask_ps((__m256)(numbers != 0));
#elif defined(__wasm_simd128__)
    return wasm_i32x4_bitmask((v128_t)(numbers != 0));
#else
    Ints places = {1, 2, 4, 8}, bits = (Ints)(numbers != 0) & places;
    return (uint64_t)(bits[0] | bits[1] | bits[2] | bits[3]);
#endif
}
