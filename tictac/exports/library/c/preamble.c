// The bot that tictac_bot.h describes: the rules, tictac's engine, and a network. tictac wrote this
// file, and a new export replaces it.

#ifndef _DEFAULT_SOURCE
#define _DEFAULT_SOURCE 1  // For clock_gettime.
#endif
#ifndef NDEBUG
#define NDEBUG
#endif

// The most bytes that one search may take.
#ifndef TICTAC_BOT_MEMORY
#define TICTAC_BOT_MEMORY (256 << 20)
#endif

// Floats round as they do in tictac only if no product is fused with a sum.
#ifdef __clang__
#pragma clang fp contract(off)
#else
#pragma GCC optimize("fp-contract=off")
#endif

// The engine is in GNU C, knows none of the rules' names, and has parts that a bot does not need.
#pragma GCC diagnostic ignored "-Wpedantic"
#pragma GCC diagnostic ignored "-Wshadow"
#pragma GCC diagnostic ignored "-Wunused-function"
#pragma GCC diagnostic ignored "-Wunused-parameter"

#ifdef __cplusplus
#define _Alignas alignas
#define _Alignof alignof
#define _Bool bool
#define _Static_assert static_assert
#define restrict __restrict
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"
#pragma GCC diagnostic ignored "-Wnarrowing"
#ifdef __clang__
#pragma GCC diagnostic ignored "-Wunknown-warning-option"
#pragma GCC diagnostic ignored "-Wc99-designator"
#pragma GCC diagnostic ignored "-Wdeprecated-anon-enum-enum-conversion"
#pragma GCC diagnostic ignored "-Wdeprecated-enum-float-conversion"
#pragma GCC diagnostic ignored "-Wmissing-braces"
#else
#pragma GCC diagnostic ignored "-Wpragmas"
#pragma GCC diagnostic ignored "-Wc++20-extensions"
#pragma GCC diagnostic ignored "-Wdeprecated-enum-enum-conversion"
#pragma GCC diagnostic ignored "-Wdeprecated-enum-float-conversion"
#pragma GCC diagnostic ignored "-Wenum-compare"
#pragma GCC diagnostic ignored "-Wextra"
#endif
#endif
