#include "../common/gpu.h"

#define SEGMENT 1024
#define ITEMS (SEGMENT / BLOCK)

// Each thread sums a run of its own; the runs' totals are then scanned at doubling distances.
KERNEL(BLOCK) scan(long len, GLOBAL const unsigned* RESTRICT in, GLOBAL unsigned* RESTRICT out) {
    SHARED unsigned values[SEGMENT];
    SHARED unsigned totals[2][BLOCK];
    const long start = (long)GROUP_X * SEGMENT;
    for (int i = THREAD; i < SEGMENT; i += BLOCK) values[i] = start + i < len ? in[start + i] : 0;
    BARRIER();

    unsigned sum = 0;
    for (int i = THREAD * ITEMS; i < (THREAD + 1) * ITEMS; ++i) values[i] = sum += values[i];
    totals[0][THREAD] = sum;
    BARRIER();

    int side = 0;
    for (int distance = 1; distance < BLOCK; distance *= 2, side ^= 1) {
        const unsigned before = THREAD >= distance ? totals[side][THREAD - distance] : 0;
        totals[side ^ 1][THREAD] = totals[side][THREAD] + before;
        BARRIER();
    }
    for (int i = THREAD; i < SEGMENT && start + i < len; i += BLOCK) {
        out[start + i] = values[i] + (i >= ITEMS ? totals[side][i / ITEMS - 1] : 0);
    }
}
