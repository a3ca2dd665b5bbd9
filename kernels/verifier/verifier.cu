// Fills and digests buffers where they lie, exactly as bench/worker/patterns.cpp does on the host. Both work
// on whole 64-bit words, and leave out what the last one has beyond `bytes`.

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

typedef unsigned long Word;

FUNCTION Word mixed(Word seed, Word index) {
    Word bits = seed + (index + 1) * 0x9e3779b97f4a7c15UL;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9UL;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111ebUL;
    return bits ^ (bits >> 31);
}

FUNCTION Word input(Word bits, int width, int is_real) {
    if (!is_real) return (bits >> 32) * 100 >> 32;
#if !defined(__OPENCL_VERSION__) || defined(cl_khr_fp64)
    if (width == 8) return BITS_OF_DOUBLE((double)(long)bits * 0x1p-63);
#endif
    return BITS_OF_FLOAT((float)(long)bits * 0x1p-63f);
}

FUNCTION Word part_within(Word index, Word bytes) {
    return 8 * index + 8 <= bytes ? ~0UL : (1UL << 8 * (bytes % 8)) - 1;
}

#define FOR_EACH_WORD(index)                                                                               \
    for (Word index = (Word)GROUP_X * BLOCK * ITEMS + THREAD, item = 0; item < ITEMS && 8 * index < bytes; \
         index += BLOCK, ++item)

// `kind` is a Pattern::Kind. For poison, the seed is the word itself.
KERNEL(BLOCK)
fill(Word bytes, GLOBAL Word* data, int kind, int width, int is_real, unsigned seed_low, unsigned seed_high) {
    const Word seed = (Word)seed_high << 32 | seed_low;
    FOR_EACH_WORD(index) {
        Word word = kind == POISON ? seed : 0;
        if (kind == INPUT) {
            for (int i = 0; i < 8 / width; ++i)
                word |= input(mixed(seed, index * (8 / width) + i), width, is_real) << 8 * width * i;
        } else if (kind != POISON) {
            word = kind == BYTES ? mixed(seed, index) : ~mixed(seed, index);
        }
        const Word part = part_within(index, bytes);
        data[index] = part == ~0UL ? word : (word & part) | (data[index] & ~part);
    }
}

KERNEL(BLOCK) digest(Word bytes, GLOBAL const Word* data, GLOBAL unsigned* halves) {
    SHARED Word sums[BLOCK];
    Word sum = 0;
    FOR_EACH_WORD(index) sum ^= mixed(data[index] & part_within(index, bytes), index);
    sums[THREAD] = sum;
    BARRIER();
    if (THREAD != 0) return;
    for (int i = 1; i < BLOCK; ++i) sum ^= sums[i];
    ATOMIC_XOR(&halves[0], (unsigned)sum);
    ATOMIC_XOR(&halves[1], (unsigned)(sum >> 32));
}
