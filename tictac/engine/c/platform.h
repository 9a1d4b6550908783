// All that the engine needs of a system: a clock, and arithmetic that gives the same bits anywhere.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define INLINE static inline __attribute__((always_inline))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define CACHE_LINE 64

#if defined(__wasm__)
#define EXPORT __attribute__((visibility("default")))
__attribute__((import_module("host"), import_name("now"))) double seconds_now(void);

#elif defined(_WIN32)
#define EXPORT __declspec(dllexport)
__declspec(dllimport) int QueryPerformanceCounter(int64_t *ticks);
__declspec(dllimport) int QueryPerformanceFrequency(int64_t *ticks_per_second);

static inline double seconds_now(void) {
    int64_t ticks, ticks_per_second;
    QueryPerformanceCounter(&ticks);
    QueryPerformanceFrequency(&ticks_per_second);
    return (double)ticks / (double)ticks_per_second;
}

#else
#include <time.h>
#define EXPORT __attribute__((visibility("default")))

static inline double seconds_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}
#endif

INLINE int clamp(int value, int low, int high) { return MIN(MAX(value, low), high); }
INLINE int sign(int value) { return (value > 0) - (value < 0); }
INLINE int magnitude(int value) { return value < 0 ? -value : value; }
INLINE int bit_count(unsigned bits) { return __builtin_popcount(bits); }
INLINE int lowest_bit(unsigned bits) { return __builtin_ctz(bits); }

// a * b + c with one rounding.
INLINE float fused(float a, float b, float c) {
#if defined(__FMA__) || defined(__aarch64__)
    return __builtin_fmaf(a, b, c);
#else
    return (float)((double)a * b + c);
#endif
}

// The nearest integer to a number below 2^22, with halves going to the even one.
INLINE int32_t nearest(float value) {
    union {
        float number;
        uint32_t bits;
    } shifted = {value + 0x1.8p23f};
    return (int32_t)(shifted.bits - 0x4B400000u);
}

// The C library's exp and log differ in their last bits from system to system. These do not.
static inline double exponential(double x) {
    double sum = 1;
    for (int term = 20; term > 0; term--) sum = 1 + sum * x / (32 * term);
    for (int squaring = 0; squaring < 5; squaring++) sum *= sum;
    return sum;
}

#define LOG_2 0.6931471805599453

static inline double logarithm(double x) {
    int halvings = 0;
    for (; x > 1.5; x /= 2) halvings++;
    double ratio = (x - 1) / (x + 1), sum = 0;
    for (int odd = 25; odd > 0; odd -= 2) sum = 1.0 / odd + ratio * ratio * sum;
    return halvings * LOG_2 + 2 * ratio * sum;
}

static inline double hyperbolic_tangent(double x) { return 1 - 2 / (exponential(2 * x) + 1); }

// For a number that is not above 0. It is close wherever the result is large enough to matter.
INLINE float rough_exponential(float x) {
    float power = 1 + MAX(x, -40.0f) / 128;
    for (int squaring = 0; squaring < 7; squaring++) power *= power;
    return power;
}

// Within 0.006, for a number from 1 up. It takes the mantissa from a parabola.
INLINE float rough_logarithm(float x) {
    float halvings = 0;
    for (; x >= 2; x /= 2) halvings++;
    return (halvings + (x - 1) * (1 + 0.3466f * (2 - x))) * (float)LOG_2;
}

// The finaliser of SplitMix64, which serves for Zobrist keys and as a source of random numbers.
INLINE uint64_t split_mix(uint64_t bits) {
    bits += 0x9E3779B97F4A7C15u;
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9u;
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EBu;
    return bits ^ bits >> 31;
}
