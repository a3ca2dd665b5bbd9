// Fills, digests and multiplies buffers where they lie, as bench/worker/patterns.cpp and equations.cpp do on
// the host. The first two work on whole 64-bit words, and leave out what the last one has beyond `bytes`.

#include "../common/gpu.h"

#ifdef __OPENCL_VERSION__
#define FUNCTION
#define ATOMIC_XOR atomic_xor
#define BITS_OF_FLOAT as_uint
#define BITS_OF_DOUBLE as_ulong
#else
#define FUNCTION __device__
#define ATOMIC_XOR atomicXor
#define BITS_OF_FLOAT __float_as_uint
#define BITS_OF_DOUBLE __double_as_longlong
#endif

#define Word unsigned long  // a typedef would cost an OpenCL worker another compilation

FUNCTION Word mixed(Word seed, Word index) {
    Word bits = seed + (index + 1) * 0x9e3779b97f4a7c15UL;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9UL;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111ebUL;
    return bits ^ (bits >> 31);
}

FUNCTION Word input(Word bits, int width, int is_real, float added) {
    if (!is_real) return (bits >> 32) * 100 >> 32;
#if !defined(__OPENCL_VERSION__) || defined(cl_khr_fp64)
    if (width == 8) return BITS_OF_DOUBLE((double)(long)bits * 0x1p-63 + added);
#endif
    return BITS_OF_FLOAT((float)(long)bits * 0x1p-63f + added);
}

FUNCTION Word part_within(Word index, Word bytes) {
    return 8 * index + 8 <= bytes ? ~0UL : (1UL << 8 * (bytes % 8)) - 1;
}

#define FOR_EACH_WORD(index)                                                                               \
    for (Word index = (Word)GROUP_X * BLOCK * ITEMS + THREAD, item = 0; item < ITEMS && 8 * index < bytes; \
         index += BLOCK, ++item)

// `kind` is a Pattern::Kind. For poison, the seed is the word itself.
KERNEL(BLOCK)
fill(Word bytes, GLOBAL Word* data, int kind, int width, int is_real, unsigned seed_low, unsigned seed_high,
     Word rows, float diagonal) {
    const Word seed = (Word)seed_high << 32 | seed_low;
    FOR_EACH_WORD(index) {
        Word word = kind == POISON ? seed : 0;
        if (kind == INPUT) {
            for (int i = 0; i < 8 / width; ++i) {
                const Word at = index * (8 / width) + i;
                const int is_on_diagonal = diagonal != 0 && at < rows * rows && at % (rows + 1) == 0;
                word |= input(mixed(seed, at), width, is_real, is_on_diagonal ? diagonal : 0)
                        << 8 * width * i;
            }
        } else if (kind != POISON) {
            word = kind == BYTES ? mixed(seed, index) : ~mixed(seed, index);
        }
        const Word part = part_within(index, bytes);
        data[index] = part == ~0UL ? word : (word & part) | (data[index] & ~part);
    }
}

FUNCTION int has_nan(Word word, int real_width) {
    if (real_width == 8) return (word & 0x7fffffffffffffffUL) > 0x7ff0000000000000UL;
    return real_width == 4 && ((word & 0x7fffffff) > 0x7f800000 || (word >> 32 & 0x7fffffff) > 0x7f800000);
}

// `result` has the two halves of the hash, then a flag that a NaN raises. `real_width` is 0 for integers.
KERNEL(BLOCK) digest(Word bytes, GLOBAL const Word* data, GLOBAL unsigned* result, int real_width) {
    SHARED Word sums[BLOCK];
    Word sum = 0;
    int is_nan = 0;
    FOR_EACH_WORD(index) {
        const Word word = data[index] & part_within(index, bytes);
        sum ^= mixed(word, index);
        is_nan |= has_nan(word, real_width);
    }
    if (is_nan) result[2] = 1;
    sums[THREAD] = sum;
    BARRIER();
    if (THREAD != 0) return;
    for (int i = 1; i < BLOCK; ++i) sum ^= sums[i];
    ATOMIC_XOR(&result[0], (unsigned)sum);
    ATOMIC_XOR(&result[1], (unsigned)(sum >> 32));
}

#if !defined(__OPENCL_VERSION__) || defined(cl_khr_fp64)
// A column-major matrix, or its transpose, times a vector. Only the elements whose row less their column is
// from `least` to `most` count. `vectors` holds the vector, then the product. A group makes SIDE of the
// product's elements, and neighbouring threads always read neighbouring rows.
KERNEL(BLOCK)
multiply(GLOBAL const float* matrix, GLOBAL double* vectors, int width, long rows, long columns, long least,
         long most, int is_transposed) {
    SHARED double sums[SIDE][SIDE];
    const int own = is_transposed ? THREAD / SIDE : THREAD % SIDE;
    const int share = is_transposed ? THREAD % SIDE : THREAD / SIDE;
    const long terms = is_transposed ? rows : columns;
    const long out = (long)GROUP_X * SIDE + own;
    const int is_within = out < (is_transposed ? columns : rows);
    const long first = is_transposed ? out + least : out - most;
    const long last = is_transposed ? out + most : out - least;
    const long end = !is_within ? 0 : last < terms ? last + 1 : terms;
    const long step = is_transposed ? 1 : rows;
    const long origin = is_transposed ? out * rows : out;
    double sum = 0;
    if (width == 8) {
        GLOBAL const double* wide = (GLOBAL const double*)matrix;
#pragma unroll 8
        for (long i = (first > 0 ? first : 0) + share; i < end; i += SIDE)
            sum += wide[origin + i * step] * vectors[i];
    } else {
#pragma unroll 8
        for (long i = (first > 0 ? first : 0) + share; i < end; i += SIDE)
            sum += matrix[origin + i * step] * vectors[i];
    }
    sums[own][share] = sum;
    BARRIER();
    if (share != 0 || !is_within) return;
    for (int i = 1; i < SIDE; ++i) sum += sums[own][i];
    vectors[terms + out] = sum;
}
#endif
