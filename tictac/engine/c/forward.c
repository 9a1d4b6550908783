// The forward pass of a Keras network, for one position at a time.
//
// engine/program.py writes a network as a list of steps, with their numbers. Each step reads and
// writes floats in a workspace, which begins with the planes. Every array is followed by room for
// a vector more, so no loop needs an end of its own for the last few numbers.

#include "floats.h"

enum { DENSE, CONVOLVE, SCALE, CLIP, TANH, ADD, MULTIPLY, GATHER, PICK };

typedef struct {
    int32_t kind;
    int32_t from, other, to;  // Places in the workspace.
    int32_t inputs, outputs;  // For a convolution, those of one cell.
    int32_t numbers;          // Where its own begin: rows of `stride` floats.
    int32_t stride;
    int32_t rows, columns, span;  // A convolution's board, and the width of its kernel.
} Step;

// The steps follow this, and then the numbers.
typedef struct {
    int32_t step_count, numbers_offset;
    int32_t inputs, outputs, result;  // The last is a place in the workspace.
    int32_t scratch, workspace_size;
} Program;

enum { REGISTERS = 8 };  // How many sums grow side by side, which hides the latency of each.

// Dense layers. Most inputs are 0, so only the rows of the others are added up.

typedef struct {
    float input;
    int32_t row;  // Where its weights begin.
} __attribute__((may_alias)) Term;

// Lists the inputs that are not 0, and pads the list to a multiple of REGISTERS.
INLINE int list_terms(const Step *step, const float *inputs, Term *terms) {
    int count = 0, size = step->inputs, stride = step->stride;
    for (int first = 0; first < size; first += 64) {
        int left = MIN(size - first, 64);
        uint64_t bits = 0;
        for (int i = 0; i < left; i += FLOATS)
            bits |= nonzero_lanes(*vector_at(inputs + first + i)) << i;
        for (bits &= ~0ull >> (64 - left); bits; bits &= bits - 1) {
            int at = first + __builtin_ctzll(bits);
            terms[count].input = inputs[at];
            terms[count++].row = at * stride;
        }
    }
    __builtin_memset(&terms[count], 0, REGISTERS * sizeof(Term));
    return count;
}

// Adds the terms to `width` vectors of sums. A narrow tile takes several terms at once.
INLINE void add_terms(int width, const Term *terms, int count, const float *weights,
                      const float *start, float *outputs) {
    Floats sums[REGISTERS] = {{0}};
    for (int i = 0; i < width; i++) sums[i] = vector_at(start)[i];
    for (const Term *end = terms + count; terms < end; terms += REGISTERS / width)
        for (int i = 0; i < REGISTERS; i++) {
            Term term = terms[i / width];
            sums[i] = add_product(sums[i], vector_at(weights + term.row)[i % width], term.input);
        }
    for (int i = REGISTERS - 1; i >= width; i--) sums[i % width] += sums[i];
    for (int i = 0; i < width; i++) vector_at(outputs)[i] = sums[i];
}

// The first dense layer remembers its inputs. One move of a position is much like the next, so for
// a position that `follows` its sibling, only the differences are added to the last sums.
static void dense(const Step *step, const float *numbers, float *work, float *scratch,
                  bool follows) {
    const float *inputs = work + step->from, *start = numbers, *weights = numbers + step->stride;
    float *outputs = work + step->to, *last = work + step->other;
    for (int i = 0, size = step->other ? step->inputs : 0; i < size; i += FLOATS) {
        Floats now = *vector_at(inputs + i);
        *vector_at(scratch + i) = now - *vector_at(last + i);
        *vector_at(last + i) = now;
    }
    if (step->other && follows) inputs = scratch, start = outputs;
    Term *terms = (Term *)(scratch + step->inputs + FLOATS);
    int count = list_terms(step, inputs, terms), at = 0, end = step->outputs;
    for (; end - at > 7 * FLOATS; at += 8 * FLOATS)
        add_terms(8, terms, count, weights + at, start + at, outputs + at);
    for (; end - at > 3 * FLOATS; at += 4 * FLOATS)
        add_terms(4, terms, count, weights + at, start + at, outputs + at);
    for (; end - at > FLOATS; at += 2 * FLOATS)
        add_terms(2, terms, count, weights + at, start + at, outputs + at);
    if (at < end) add_terms(1, terms, count, weights + at, start + at, outputs + at);
}

// Convolutions, with the channels last. `other` is a copy of the board within a margin of zeros.

// One vector of channels, for REGISTERS cells. Each has the corner of its window in `corners`.
INLINE void convolve_cells(const Step *step, const float *numbers, const float *const *corners,
                           Floats *sums) {
    int run = step->span * step->inputs, line = (step->columns + step->span - 1) * step->inputs;
    for (int i = 0; i < REGISTERS; i++) sums[i] = *vector_at(numbers);
    for (ptrdiff_t row = 0; row < step->span; row++)
        for (ptrdiff_t at = row * line, end = at + run; at < end; at++) {
            Floats weights = *vector_at(numbers += step->stride);
            for (int i = 0; i < REGISTERS; i++)
                sums[i] = add_product(sums[i], weights, corners[i][at]);
        }
}

static void convolve(const Step *step, const float *numbers, float *work) {
    int depth = step->inputs, columns = step->columns, cells = step->rows * columns;
    int margin = step->span / 2, line = (columns + 2 * margin) * depth;
    float *padded = work + step->other;
    for (int row = 0; row < step->rows; row++)
        __builtin_memcpy(padded + (row + margin) * line + margin * depth,
                         work + step->from + row * columns * depth,
                         (size_t)(columns * depth) * sizeof(float));
    for (int first = 0; first < cells; first += REGISTERS) {
        const float *corners[REGISTERS];
        for (int i = 0; i < REGISTERS; i++) {
            int cell = MIN(first + i, cells - 1);
            corners[i] = padded + cell / columns * line + cell % columns * depth;
        }
        // The last channels come first, since their vector may spill over into the next cell.
        for (int at = (step->outputs - 1) / FLOATS * FLOATS; at >= 0; at -= FLOATS) {
            Floats sums[REGISTERS];
            convolve_cells(step, numbers + at, corners, sums);
            for (int i = 0; i < REGISTERS; i++)
                *vector_at(work + step->to + MIN(first + i, cells - 1) * step->outputs + at) =
                    sums[i];
        }
    }
}

// Within 1e-7.
INLINE float quick_tanh(float x) {
    double small = MIN(MAX(x, -10), 10) / 32.0;
    double power = 1 + small * (1 + small * (0.5 + small * (1.0 / 6 + small * (1.0 / 24))));
    for (int squaring = 0; squaring < 6; squaring++) power *= power;
    return (float)(1 - 2 / (power + 1));
}

// Picks one of `rows` heads: that whose centre, in the numbers, is nearest to the `other` inputs.
static void pick(const Step *step, const float *centres, float *work) {
    int nearest_head = 0;
    float least = __builtin_inff();
    for (int head = 0; head < step->rows; head++) {
        float distance = 0;
        for (int i = 0; i < step->inputs; i++) {
            float gap = work[step->other + i] - centres[head * step->stride + i];
            distance += gap * gap;
        }
        if (distance < least) least = distance, nearest_head = head;
    }
    for (int i = 0; i < step->outputs; i++)
        work[step->to + i] = work[step->from + nearest_head * step->outputs + i];
}

INLINE Floats select_lanes(Ints is_first, Floats first, Floats second) {
    return (Floats)((is_first & (Ints)first) | (~is_first & (Ints)second));
}

// Runs a network on the planes at the start of a workspace, and returns its outputs.
static const float *forward(const Program *program, float *work, bool follows) {
    const Step *step = (const Step *)(program + 1);
    const float *all_numbers = (const float *)((const char *)program + program->numbers_offset);
    for (const Step *end = step + program->step_count; step < end; step++) {
        const float *numbers = all_numbers + step->numbers;
        const Floats *x = vector_at(work + step->from), *y = vector_at(work + step->other);
        const Floats *first = vector_at(numbers), *second = vector_at(numbers + step->stride);
        Floats *out = vector_at(work + step->to);
        int size = step->outputs, vectors = (size + FLOATS - 1) / FLOATS;
        switch (step->kind) {
            case DENSE:
                dense(step, numbers, work, work + program->scratch, follows);
                break;
            case CONVOLVE:
                convolve(step, numbers, work);
                break;
            case SCALE:
                for (int i = 0; i < vectors; i++) out[i] = x[i] * first[i] + second[i];
                break;
            case CLIP:
                for (int i = 0; i < vectors; i++) {
                    Floats raised = select_lanes((Ints)(x[i] < first[i]), first[i], x[i]);
                    out[i] = select_lanes((Ints)(raised > second[i]), second[i], raised);
                }
                break;
            case TANH:
                for (int i = 0; i < size; i++)
                    work[step->to + i] = quick_tanh(work[step->from + i]);
                break;
            case ADD:
                for (int i = 0; i < vectors; i++) out[i] = x[i] + y[i];
                break;
            case MULTIPLY:
                for (int i = 0; i < vectors; i++) out[i] = x[i] * y[i];
                break;
            case GATHER:
                for (int i = 0; i < size; i++) work[step->to + i] = work[(int32_t)numbers[i]];
                break;
            case PICK:
                pick(step, numbers, work);
                break;
        }
    }
    return work + program->result;
}

// The outputs for a batch of planes. The workspace must have been zeroed once.
EXPORT int tt_forward(const Program *program, float *work, const float *planes, int count,
                      float *outputs) {
    size_t inputs = (size_t)program->inputs, width = (size_t)program->outputs;
    for (size_t i = 0; i < (size_t)count; i++) {
        __builtin_memcpy(work, planes + i * inputs, inputs * sizeof(float));
        __builtin_memcpy(outputs + i * width, forward(program, work, false), width * sizeof(float));
    }
    return 0;
}
