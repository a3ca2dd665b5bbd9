#include "../common/gpu.h"
#include "structs.h"

KERNEL(BLOCK)
aligned_copy(long len, GLOBAL const Bytes3* in3, GLOBAL Bytes3* out3, GLOBAL const Bytes8* in8,
             GLOBAL Bytes8* out8, GLOBAL const Bytes12* in12, GLOBAL Bytes12* out12,
             GLOBAL const Bytes16* in16, GLOBAL Bytes16* out16, GLOBAL const Bytes32* in32,
             GLOBAL Bytes32* out32) {
    const long i = (long)GROUP_X * BLOCK + THREAD;
    if (i >= len) return;
    out3[i] = in3[i];
    out8[i] = in8[i];
    out12[i] = in12[i];
    out16[i] = in16[i];
    out32[i] = in32[i];
}
