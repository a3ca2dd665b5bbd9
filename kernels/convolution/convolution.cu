#include "../common/gpu.h"

#define TAPS 7

KERNEL(WIDTH* HEIGHT)
convolution(int n, GLOBAL const float* RESTRICT filter, GLOBAL const float* RESTRICT in,
            GLOBAL float* RESTRICT out) {
    SHARED float tile[HEIGHT + TAPS - 1][WIDTH + TAPS - 1];
    const int pitch = n + TAPS - 1;
    const int left = GROUP_X * WIDTH;
    const int top = GROUP_Y * HEIGHT;
    for (int y = THREAD_Y; y < HEIGHT + TAPS - 1; y += HEIGHT) {
        for (int x = THREAD; x < WIDTH + TAPS - 1; x += WIDTH) {
            tile[y][x] = in[(size_t)min(top + y, pitch - 1) * pitch + min(left + x, pitch - 1)];
        }
    }
    BARRIER();
    float sum = 0;
#pragma unroll
    for (int i = 0; i < TAPS * TAPS; ++i) sum += filter[i] * tile[THREAD_Y + i / TAPS][THREAD + i % TAPS];
    if (left + THREAD < n && top + THREAD_Y < n) out[(size_t)(top + THREAD_Y) * n + left + THREAD] = sum;
}
