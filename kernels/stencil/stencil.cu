#include "../common/gpu.h"

// One thread marches down ROWS points of a column, with the points above and below in registers; those
// to the sides come from the cache lines that its neighbours load.
KERNEL(BLOCK* BLOCK_Y)
stencil(int n, float centre, float side, GLOBAL const float* RESTRICT in, GLOBAL float* RESTRICT out) {
    // Groups that run together lie side by side, or else above each other.
    const int x = (BY_ROWS ? GROUP_X : GROUP_Y) * BLOCK + THREAD;
    const int top = ((BY_ROWS ? GROUP_Y : GROUP_X) * BLOCK_Y + THREAD_Y) * ROWS;
    if (x >= n || top >= n) return;
    const int pitch = n + 2;
    in += (size_t)top * pitch + x + 1;
    out += (size_t)top * n + x;
    const int rows = min(ROWS, n - top);

    // All the loads come first, so that they are in flight together.
    float column[ROWS + 2];
    float beside[ROWS];
#pragma unroll
    for (int y = 0; y < ROWS + 2; ++y) column[y] = in[min(y, rows + 1) * pitch];
#pragma unroll
    for (int y = 0; y < ROWS; ++y) {
        beside[y] = in[min(y + 1, rows) * pitch - 1] + in[min(y + 1, rows) * pitch + 1];
    }
#pragma unroll
    for (int y = 0; y < ROWS; ++y) {
        if (y < rows) out[y * n] = centre * column[y + 1] + side * (column[y] + column[y + 2] + beside[y]);
    }
}
