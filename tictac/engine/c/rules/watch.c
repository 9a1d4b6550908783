// What the sanitizers call while `tictac check` runs a user's rules. zig has no runtime for ASan,
// and this one also knows our buffers. At the first fault it fills in `verdict`, and exits.

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "../platform.h"

enum { GAP = 1 << 20, FENCE = 64, PAINT = 0xA5, STACK = 1 << 26, VERDICT_BYTES = 2048 };

typedef struct {
    uintptr_t begin, size, size_with_gap;
    const char *name;
    uintptr_t unused[4];
} Block;  // As ASan describes a global variable.

static const Block *globals;
static Block buffers[16];
static size_t global_count, buffer_count;
static uintptr_t stack_end;
static bool is_prepared;
static char *verdict;

// ASan marks the gaps between local arrays here, with one byte for every eight of the stack.
uintptr_t __asan_shadow_memory_dynamic_address;
#define SHADOW(address) (*(int8_t *)(__asan_shadow_memory_dynamic_address + (address) / 8))

static void fail(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(verdict, VERDICT_BYTES, format, arguments);
    _Exit(1);
}

// The calls of c_watch.py.

EXPORT void tictac_watch(char *shared) {
    verdict = shared;
    stack_end = ((uintptr_t)__builtin_frame_address(0) + GAP) / 8 * 8;
    __asan_shadow_memory_dynamic_address =
        (uintptr_t)calloc(STACK / 8, 1) - (stack_end - STACK) / 8;
}

// A buffer amid unused memory. It is aligned to 16 bytes and no better, which is all that we
// promise.
EXPORT void *tictac_buffer(const char *name, size_t size) {
    char *begin = (char *)(((uintptr_t)calloc(size + 3 * GAP, 1) + GAP) / 64 * 64 + 80);
    memset(begin - FENCE, PAINT, FENCE), memset(begin + size, PAINT, FENCE);
    buffers[buffer_count++] = (Block){(uintptr_t)begin, size, size + GAP, strdup(name), {0}};
    is_prepared = true;
    return begin;
}

// The C library is not sanitized, so a `strcpy` that goes too far shows only in the fences.
EXPORT void tictac_inspect_fences(void) {
    for (const Block *buffer = buffers; buffer < buffers + buffer_count; buffer++) {
        const uint8_t *before = (uint8_t *)buffer->begin - FENCE;
        const uint8_t *after = (uint8_t *)buffer->begin + buffer->size;
        uint8_t damage = 0;
        for (int i = 0; i < FENCE; i++) damage |= (before[i] ^ PAINT) | (after[i] ^ PAINT);
        if (damage) fail("writes outside %s", buffer->name);
    }
}

// The address sanitizer.

static void inspect(uintptr_t first, size_t size, bool writes) {
    const char *verb = writes ? "writes" : "reads";
    if (stack_end - first <= STACK) {
        for (uintptr_t at = first; at < MIN(first + size, stack_end); at++)
            if (SHADOW(at) && SHADOW(at) <= (int)(at % 8)) fail("%s outside a local array", verb);
        return;
    }
    for (const Block *each = globals; each < globals + global_count; each++) {
        if (first - each->begin >= each->size_with_gap) continue;
        if (size > each->size || first - each->begin > each->size - size)
            fail("%s outside the array `%s`", verb, each->name);
        if (writes && is_prepared)
            fail(
                "changes the static variable `%s`, as only `prepare` may. A search visits states "
                "in any order, so keep it in the State, or make it local",
                each->name);
        return;
    }
    for (const Block *each = buffers; each < buffers + buffer_count; each++)
        if (first - each->begin + GAP < each->size_with_gap + GAP) {
            if (size <= each->size && first - each->begin <= each->size - size) return;
            fail("%s %s %s", verb, first < each->begin ? "before" : "past the end of", each->name);
        }
}

#define ACCESS(size)                                                   \
    void __asan_load##size(uintptr_t at) { inspect(at, size, false); } \
    void __asan_store##size(uintptr_t at) { inspect(at, size, true); }
#define SET_SHADOW(value) \
    void __asan_set_shadow_##value(void *at, size_t size) { memset(at, 0x##value, size); }
#define UNDEFINED(kind, what)                                                  \
    void __ubsan_handle_##kind(const Place *place) {                           \
        fail("%s\n%s\n%u", what, place->file ? place->file : "", place->line); \
    }

typedef struct {
    const char *file;
    unsigned line;
} Place;

// clang-format off
ACCESS(1) ACCESS(2) ACCESS(4) ACCESS(8) ACCESS(16)
SET_SHADOW(00) SET_SHADOW(f1) SET_SHADOW(f2) SET_SHADOW(f3)
void __asan_loadN(uintptr_t at, size_t size) { if (size) inspect(at, size, false); }
void __asan_storeN(uintptr_t at, size_t size) { if (size) inspect(at, size, true); }
void __asan_register_globals(const Block *all, size_t count) { globals = all, global_count = count; }
void __asan_unregister_globals(void) {}
void __asan_handle_no_return(void) {}
void __asan_init(void) {}

// The undefined-behaviour sanitizer. It tells the line.
UNDEFINED(out_of_bounds_abort, "uses an index outside its array")
UNDEFINED(add_overflow_abort, "overflows a signed integer")
UNDEFINED(sub_overflow_abort, "overflows a signed integer")
UNDEFINED(mul_overflow_abort, "overflows a signed integer")
UNDEFINED(negate_overflow_abort, "overflows a signed integer")
UNDEFINED(divrem_overflow_abort, "divides by zero")
UNDEFINED(shift_out_of_bounds_abort, "shifts too far for the type, as `1 << 40` does for want of `1ull`")
UNDEFINED(float_cast_overflow_abort, "turns a float into an integer that cannot hold it")
UNDEFINED(type_mismatch_v1_abort, "uses a null or misaligned pointer")
UNDEFINED(load_invalid_value_abort, "reads a bool that has not been set")
UNDEFINED(invalid_builtin_abort, "counts the leading or trailing zeros of 0")
UNDEFINED(vla_bound_not_positive_abort, "makes an array with no elements")
UNDEFINED(builtin_unreachable, "reaches code that is marked as unreachable")
// clang-format on

void *__asan_memset(void *to, int value, size_t size) {
    __asan_storeN((uintptr_t)to, size);
    return memset(to, value, size);
}

void *__asan_memmove(void *to, const void *from, size_t size) {
    __asan_loadN((uintptr_t)from, size), __asan_storeN((uintptr_t)to, size);
    return memmove(to, from, size);
}

void *__asan_memcpy(void *to, const void *from, size_t size) {
    return __asan_memmove(to, from, size);
}
