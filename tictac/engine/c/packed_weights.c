// The weights of a one-file bot, as a stream of bits. Each character from U+4E00 on holds 15.

enum { FIRST_CHARACTER = 0x4E00, CHARACTER_BITS = 15, WEIGHT_BITS = TICTAC_BITS };

static const struct {
    int count;
    float step;
} TENSORS[] = {TICTAC_TENSORS};

static const unsigned char PACKED_WEIGHTS[] = TICTAC_WEIGHTS;  // In UTF-8.

// Returns their number, which is less than the size of PACKED_WEIGHTS.
static size_t unpack_weights(float *weights) {
    const unsigned char *bytes = PACKED_WEIGHTS;
    int bits = 0, bit_total = 0, zero = 1 << (WEIGHT_BITS - 1);
    size_t count = 0;
    for (size_t tensor = 0; tensor < sizeof TENSORS / sizeof *TENSORS; tensor++)
        for (int i = 0; i < TENSORS[tensor].count; i++) {
            for (; bit_total < WEIGHT_BITS; bit_total += CHARACTER_BITS, bytes += 3) {
                int character = (bytes[0] & 15) << 12 | (bytes[1] & 63) << 6 | (bytes[2] & 63);
                bits |= (character - FIRST_CHARACTER) << bit_total;
            }
            weights[count++] = (float)(bits % (2 * zero) - zero) * TENSORS[tensor].step;
            bits >>= WEIGHT_BITS;
            bit_total -= WEIGHT_BITS;
        }
    return count;
}
