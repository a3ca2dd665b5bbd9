// A tile of HEIGHT rows by WIDTH is turned in shared memory, so that reads and writes are both coalesced.

#include "../common/gpu.h"
#include "../common/pack.h"

KERNEL(THREADS) transpose(int n, GLOBAL const float* RESTRICT in, GLOBAL float* RESTRICT out) {
    SHARED float tile[HEIGHT][WIDTH + 1];  // the extra column keeps a column's elements in different banks
    // Neighbouring groups read neighbouring memory, or else write it.
    const int left = (BY_ROWS ? GROUP_X : GROUP_Y) * WIDTH;
    const int top = (BY_ROWS ? GROUP_Y : GROUP_X) * HEIGHT;
    const bool is_whole = n % VECTOR == 0 && left + WIDTH <= n && top + HEIGHT <= n;
    in += (size_t)top * n + left;
    out += (size_t)left * n + top;

    if (is_whole) {
        UNROLLED for (int i = 0; i < WIDTH * HEIGHT / VECTOR / THREADS; ++i) {
            const int y = (THREAD + i * THREADS) / (WIDTH / VECTOR);
            const int x = (THREAD + i * THREADS) % (WIDTH / VECTOR) * VECTOR;
            const Pack pack = *(GLOBAL const Pack*)(in + y * n + x);
            UNROLLED for (int v = 0; v < VECTOR; ++v) tile[y][x + v] = pack.item[v];
        }
    } else {
        UNROLLED for (int i = 0; i < WIDTH * HEIGHT / THREADS; ++i) {
            const int y = (THREAD + i * THREADS) / WIDTH;
            const int x = (THREAD + i * THREADS) % WIDTH;
            if (left + x < n && top + y < n) tile[y][x] = in[y * n + x];
        }
    }
    BARRIER();
    if (is_whole) {
        UNROLLED for (int i = 0; i < WIDTH * HEIGHT / VECTOR / THREADS; ++i) {
            const int x = (THREAD + i * THREADS) / (HEIGHT / VECTOR);
            const int y = (THREAD + i * THREADS) % (HEIGHT / VECTOR) * VECTOR;
            Pack pack;
            UNROLLED for (int v = 0; v < VECTOR; ++v) pack.item[v] = tile[y + v][x];
            *(GLOBAL Pack*)(out + x * n + y) = pack;
        }
    } else {
        UNROLLED for (int i = 0; i < WIDTH * HEIGHT / THREADS; ++i) {
            const int x = (THREAD + i * THREADS) / HEIGHT;
            const int y = (THREAD + i * THREADS) % HEIGHT;
            if (left + x < n && top + y < n) out[x * n + y] = tile[y][x];
        }
    }
}
