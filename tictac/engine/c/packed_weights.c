// The weights of a one-file bot. A character from U+4E00 on holds 15 bits, and a weight has 10.

enum { FIRST_CHARACTER = 0x4E00, PACKED_ZERO = 1 << 9 };

static const struct {
    int count;
    float step;
} TENSORS[] = {TICTAC_TENSORS};

static const unsigned char PACKED_WEIGHTS[] = TICTAC_WEIGHTS;  // In UTF-8.

static int packed_bits(const unsigned char *bytes) {
    return ((bytes[0] & 15) << 12 | (bytes[1] & 63) << 6 | (bytes[2] & 63)) - FIRST_CHARACTER;
}

// Returns their number, which is less than the size of PACKED_WEIGHTS.
static size_t unpack_weights(float *weights) {
    size_t at = 0;
    for (size_t tensor = 0; tensor < sizeof TENSORS / sizeof *TENSORS; tensor++)
        for (int i = 0; i < TENSORS[tensor].count; i++, at++) {
            const unsigned char *bytes = PACKED_WEIGHTS + at / 3 * 6;
            int three = packed_bits(bytes) << 15 | packed_bits(bytes + 3);
            int number = (three >> at % 3 * 10 & (2 * PACKED_ZERO - 1)) - PACKED_ZERO;
            weights[at] = (float)number * TENSORS[tensor].step;
        }
    return at;
}
