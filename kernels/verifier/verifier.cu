// Fills, digests and multiplies buffers where they lie, as bench/worker/patterns.cpp and equations.cpp do on
// the host. The first two work on whole 64-bit words, and leave out what the last one has beyond `bytes`.

#include "../common/gpu.h"

#ifdef __OPENCL_VERSION__
#define FUNCTION
#define ATOMIC_XOR atomic_xor
#define BITS_OF_FLOAT as_uint
#define BITS_OF_DOUBLE as_ulong
#define FLOAT_OF_BITS as_float
#else
#define FUNCTION __device__
#define ATOMIC_XOR atomicXor
#define BITS_OF_FLOAT __float_as_uint
#define BITS_OF_DOUBLE __double_as_longlong
#define FLOAT_OF_BITS __uint_as_float
#endif

#define Word unsigned long  // a typedef would cost an OpenCL worker another compilation

FUNCTION Word mixed(Word seed, Word index) {
    Word bits = seed + (index + 1) * 0x9e3779b97f4a7c15UL;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9UL;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111ebUL;
    return bits ^ (bits >> 31);
}

// Types are told as bench/worker/device_verifier.cpp's Encoding says.

FUNCTION float power_of_two(int exponent) {
    return FLOAT_OF_BITS((unsigned)(127 + exponent) << 23);
}

FUNCTION int least_exponent(int width, int fraction_bits) {
    return 2 - (1 << (8 * width - fraction_bits - 2));
}

// To a real of one or two bytes, as core/small_float.h rounds. The value is 0, or from 2^-63 to 1.
FUNCTION Word narrowed(float value, int width, int fraction_bits) {
    if (value == 0) return 0;
    const int least = least_exponent(width, fraction_bits);
    const int exponent = max((int)(BITS_OF_FLOAT(value) >> 23 & 0xff) - 127, least);
    const int steps = (int)rint(fabs(value) * power_of_two(fraction_bits - exponent));
    return ((exponent - least) << fraction_bits) + steps + (value < 0 ? 1 << (8 * width - 1) : 0);
}

FUNCTION Word input(Word bits, int width, int fraction_bits, float added) {
    if (fraction_bits == 0) return (bits >> 32) * 100 >> 32;
#if !defined(__OPENCL_VERSION__) || defined(cl_khr_fp64)
    if (width == 8) return BITS_OF_DOUBLE((double)(long)bits * 0x1p-63 + added);
#endif
    const float value = (float)(long)bits * 0x1p-63f + added;
    return width == 4 ? BITS_OF_FLOAT(value) : narrowed(value, width, fraction_bits);
}

FUNCTION Word random_word(int kind, Word seed, Word index) {
    return kind == BYTES ? mixed(seed, index) : ~mixed(seed, index);
}

FUNCTION Word part_within(Word index, Word bytes) {
    return 8 * index + 8 <= bytes ? ~0UL : (1UL << 8 * (bytes % 8)) - 1;
}

#define FOR_EACH_WORD(index)                                                                               \
    for (Word index = (Word)GROUP_X * BLOCK * ITEMS + THREAD, item = 0; item < ITEMS && 8 * index < bytes; \
         index += BLOCK, ++item)

// `kind` is a Pattern::Kind. For poison, the seed is the word itself.
KERNEL(BLOCK)
fill(Word bytes, GLOBAL Word* data, int kind, int width, int fraction_bits, Word rows, float diagonal,
     unsigned seed_low, unsigned seed_high) {
    const Word seed = (Word)seed_high << 32 | seed_low;
    FOR_EACH_WORD(index) {
        Word word = kind == POISON ? seed : 0;
        if (kind == INPUT) {
            for (int i = 0; i < 8 / width; ++i) {
                const Word at = index * (8 / width) + i;
                const int is_on_diagonal = diagonal != 0 && at < rows * rows && at % (rows + 1) == 0;
                word |= input(mixed(seed, at), width, fraction_bits, is_on_diagonal ? diagonal : 0)
                        << 8 * width * i;
            }
        } else if (kind != POISON) {
            word = random_word(kind, seed, index);
        }
        const Word part = part_within(index, bytes);
        data[index] = part == ~0UL ? word : (word & part) | (data[index] & ~part);
    }
}

// `result` has the two halves of the hash, then a flag that a NaN raises. `real_width` is 0 for integers.
// Unless `removed` is -1, the hash is of the words' differences from a pattern of that kind.
KERNEL(BLOCK)
digest(Word bytes, GLOBAL const Word* data, GLOBAL unsigned* result, int real_width, Word greatest,
       int removed, unsigned seed_low, unsigned seed_high) {
    // In each of a word's reals at once, adding `excess` to a NaN without its sign carries into the sign.
    Word ones = 0;
    for (int at = 0; at < 64 && real_width != 0; at += 8 * real_width) ones |= 1UL << at;
    const Word signs = ones << (8 * real_width + 63) % 64;
    const Word excess = signs - ones - greatest * ones;
    SHARED Word sums[BLOCK];
    Word sum = 0;
    int is_nan = 0;
    FOR_EACH_WORD(index) {
        const Word pattern = removed < 0 ? 0 : random_word(removed, (Word)seed_high << 32 | seed_low, index);
        const Word word = (data[index] ^ pattern) & part_within(index, bytes);
        sum ^= mixed(word, index);
        is_nan |= (((word & ~signs) + excess) & signs) != 0;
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
// An integer, or a real of one or two bytes that is no NaN.
FUNCTION double widened(Word bits, int width, int fraction_bits, Word greatest) {
    if (fraction_bits == 0) return bits > greatest ? -(double)(2 * greatest + 2 - bits) : (double)bits;
    const int sign = 1 << (8 * width - 1);
    const int magnitude = (int)bits & (sign - 1);
    const int scale = max((magnitude >> fraction_bits) - 1, 0);
    const float value = (magnitude - (scale << fraction_bits)) * power_of_two(-fraction_bits) *
                        power_of_two(scale + least_exponent(width, fraction_bits));
    // The top exponent of most types is for infinity, which fails any equation.
    const int is_infinite = magnitude == greatest && (greatest & 3) == 0;
    return is_infinite ? FLOAT_OF_BITS(0x7f800000u) : (bits & sign) != 0 ? -value : value;
}

#define ADD_PRODUCTS(Type, value)                                                      \
    UNROLLED_BY_8 for (long i = (first > 0 ? first : 0) + share; i < end; i += SIDE) { \
        const Type element = ((GLOBAL const Type*)matrix)[origin + i * step];          \
        sum += (value)*vectors[i];                                                     \
    }
#define UNROLLED_BY_8 _Pragma("unroll 8")

// A column-major matrix, or its transpose, times a vector. Only the elements whose row less their column is
// from `least` to `most` count. `vectors` holds the vector, then the product. A group makes SIDE of the
// product's elements, and neighbouring threads always read neighbouring rows.
KERNEL(BLOCK)
multiply(GLOBAL const float* matrix, GLOBAL double* vectors, int width, int fraction_bits, long rows,
         long columns, long least, long most, int is_transposed, unsigned greatest_low,
         unsigned greatest_high) {
    const Word greatest = (Word)greatest_high << 32 | greatest_low;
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
    if (width == 8 && fraction_bits != 0) {
        ADD_PRODUCTS(double, element)
    } else if (width == 4 && fraction_bits != 0) {
        ADD_PRODUCTS(float, element)
    } else if (width == 8) {
        ADD_PRODUCTS(Word, widened(element, 8, 0, greatest))
    } else if (width == 4) {
        ADD_PRODUCTS(unsigned, widened(element, 4, 0, greatest))
    } else if (width == 2) {
        ADD_PRODUCTS(unsigned short, widened(element, 2, fraction_bits, greatest))
    } else {
        ADD_PRODUCTS(unsigned char, widened(element, 1, fraction_bits, greatest))
    }
    sums[own][share] = sum;
    BARRIER();
    if (share != 0 || !is_within) return;
    for (int i = 1; i < SIDE; ++i) sum += sums[own][i];
    vectors[terms + out] = sum;
}
#endif
