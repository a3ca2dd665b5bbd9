#include "../common/gpu.h"

KERNEL(32) touch(GLOBAL const unsigned* in, GLOBAL unsigned* out) {
    unsigned value = in[THREAD];
#ifdef SALT
    // Work for the compiler alone, as inputs are below 100. With a new SALT, no cache has seen it.
    if (value >= 100) {
#pragma unroll
        for (int i = 0; i < 16; ++i) value = value * (SALT + 2 * i) + in[(value >> 7) % 32];
    }
#endif
    out[THREAD] = value + 1;
}
