// Which build this processor can run: 0 for the plain one, 1 for AVX2 or NEON, and 2 for AVX-512.
#if defined(__x86_64__)
#include <cpuid.h>

EXPORT int tt_vector_level(void) {
    unsigned a, b, c, d, features, saved, unused;
    unsigned basics = bit_OSXSAVE | bit_AVX | bit_FMA | bit_POPCNT;
    if (!__get_cpuid(1, &a, &b, &c, &d) || (c & basics) != basics) return 0;
    if (!__get_cpuid_count(7, 0, &a, &features, &c, &d)) return 0;
    __asm__("xgetbv" : "=a"(saved), "=d"(unused) : "c"(0));  // The registers that the system saves.
    unsigned avx2 = bit_AVX2 | bit_BMI | bit_BMI2;
    unsigned avx512 = bit_AVX512F | bit_AVX512BW | bit_AVX512CD | bit_AVX512DQ | bit_AVX512VL;
    if ((saved & 0x06) != 0x06 || (features & avx2) != avx2) return 0;
    return (saved & 0xE0) == 0xE0 && (features & avx512) == avx512 ? 2 : 1;
}
#else
EXPORT int tt_vector_level(void) { return 1; }
#endif
