// The weights of a one-file bot. Each is one character from U+4E00 on, which holds 14 bits.

enum { FIRST_CHARACTER = 0x4E00, PACKED_ZERO = 1 << 13 };

static const struct {
    int count;
    float step;
} TENSORS[] = {TICTAC_TENSORS};

static const unsigned char PACKED_WEIGHTS[] = TICTAC_WEIGHTS;  // In UTF-8.

static void unpack_weights(float *weights) {
    const unsigned char *bytes = PACKED_WEIGHTS;
    for (size_t tensor = 0; tensor < sizeof TENSORS / sizeof *TENSORS; tensor++)
        for (int i = 0; i < TENSORS[tensor].count; i++, bytes += 3) {
            int character = (bytes[0] & 15) << 12 | (bytes[1] & 63) << 6 | (bytes[2] & 63);
            *weights++ = (float)(character - FIRST_CHARACTER - PACKED_ZERO) * TENSORS[tensor].step;
        }
}
