#include "../common/gpu.h"

KERNEL(BLOCK) histogram(long len, GLOBAL const unsigned char* RESTRICT values, GLOBAL unsigned* bins) {
    SHARED unsigned own[256];
    for (int bin = THREAD; bin < 256; bin += BLOCK) own[bin] = 0;
    BARRIER();
    const long start = (long)GROUP_X * BLOCK * ITEMS;
    for (int i = THREAD; i < BLOCK * ITEMS && start + i < len; i += BLOCK)
        ATOMIC_ADD(&own[values[start + i]], 1u);
    BARRIER();
    for (int bin = THREAD; bin < 256; bin += BLOCK) ATOMIC_ADD(&bins[bin], own[bin]);
}
