#include "../common/gpu.h"

#define SEGMENT 1024

// Batcher's bitonic network. The last segment is padded with keys above any input.
KERNEL(BLOCK) sort(long len, GLOBAL const float* RESTRICT in, GLOBAL float* RESTRICT out) {
    SHARED float keys[SEGMENT];
    const long start = (long)GROUP_X * SEGMENT;
    for (int i = THREAD; i < SEGMENT; i += BLOCK) keys[i] = start + i < len ? in[start + i] : 3.4e38f;
    BARRIER();
    for (int run = 2; run <= SEGMENT; run *= 2) {
        for (int stride = run / 2; stride > 0; stride /= 2) {
            for (int pair = THREAD; pair < SEGMENT / 2; pair += BLOCK) {
                const int low = 2 * pair - (pair & (stride - 1));
                const float a = keys[low];
                const float b = keys[low + stride];
                const bool swaps = (a > b) == ((low & run) == 0);
                keys[low] = swaps ? b : a;
                keys[low + stride] = swaps ? a : b;
            }
            BARRIER();
        }
    }
    for (int i = THREAD; i < SEGMENT && start + i < len; i += BLOCK) out[start + i] = keys[i];
}
