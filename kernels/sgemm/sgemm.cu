// C -= A B^T, column-major. A group computes a TILE_M x TILE_N tile of C, from slices TILE_K deep that it
// stages in shared memory, VECTOR floats at a time. Each thread keeps ITEMS_M x ITEMS_N sums in registers,
// and a warp's threads lie WARP_M to a column.

#include "../common/gpu.h"
#include "../common/pack.h"

#define THREADS_M (TILE_M / ITEMS_M)
#define THREADS_N (TILE_N / ITEMS_N)
#define THREADS (THREADS_M * THREADS_N)
#define LANES_M (WARP_M < THREADS_M ? WARP_M : THREADS_M)

// A thread's items are runs of four, spread across the tile: 16-byte reads with no bank conflicts.
#define POSITION(item, thread, threads) ((item) / 4 * 4 * (threads) + 4 * (thread) + (item) % 4)

// The slice at `depth` goes to registers first, so that its loads overlap the work on the one before.
#define FETCH(staged, matrix, rows, first_row, tile, depth)                                \
    UNROLLED for (int i = 0; i < (tile)*TILE_K / VECTOR / THREADS; ++i) {                  \
        const int row = (first_row) + (THREAD + i * THREADS) % ((tile) / VECTOR) * VECTOR; \
        const int column = (depth) + (THREAD + i * THREADS) / ((tile) / VECTOR);           \
        GLOBAL const float* first = (matrix) + column * (rows) + row;                      \
        if (VECTOR > 1 && (rows) % VECTOR == 0 && row < (rows) && column < k) {            \
            (staged)[i] = *(GLOBAL const Pack*)first;                                      \
        } else {                                                                           \
            UNROLLED for (int v = 0; v < VECTOR; ++v)(staged)[i].item[v] =                 \
                row + v < (rows) && column < k ? first[v] : 0.0f;                          \
        }                                                                                  \
    }

#define STORE(slice, staged, tile)                                           \
    UNROLLED for (int i = 0; i < (tile)*TILE_K / VECTOR / THREADS; ++i) {    \
        ((SHARED_POINTER Pack*)(slice))[THREAD + i * THREADS] = (staged)[i]; \
    }

#define READ(values, line, items, thread, threads)              \
    UNROLLED for (int run = 0; run < (items) / 4; ++run) {      \
        const float4 four = (line)[run * (threads) + (thread)]; \
        (values)[4 * run] = four.x;                             \
        (values)[4 * run + 1] = four.y;                         \
        (values)[4 * run + 2] = four.z;                         \
        (values)[4 * run + 3] = four.w;                         \
    }

KERNEL(THREADS)
sgemm(int m, int n, int k, GLOBAL const float* RESTRICT a, GLOBAL const float* RESTRICT b,
      GLOBAL float* RESTRICT c) {
    // With two of each slice, used in turn, one barrier a step is enough.
    SHARED float4 slice_a[BUFFERS][TILE_K][TILE_M / 4];
    SHARED float4 slice_b[BUFFERS][TILE_K][TILE_N / 4];
    const int top = GROUP_X * TILE_M;
    const int left = GROUP_Y * TILE_N;
    const int thread_m = THREAD % LANES_M + THREAD / (LANES_M * THREADS_N) * LANES_M;
    const int thread_n = THREAD / LANES_M % THREADS_N;

    float sums[ITEMS_N][ITEMS_M] = {{0}};
    Pack staged_a[TILE_M * TILE_K / VECTOR / THREADS];
    Pack staged_b[TILE_N * TILE_K / VECTOR / THREADS];
    FETCH(staged_a, a, m, top, TILE_M, 0)
    FETCH(staged_b, b, n, left, TILE_N, 0)

    for (int depth = 0; depth < k; depth += TILE_K) {
        const int turn = depth / TILE_K % BUFFERS;
        if (BUFFERS == 1) BARRIER();
        STORE(slice_a[turn], staged_a, TILE_M)
        STORE(slice_b[turn], staged_b, TILE_N)
        BARRIER();
        FETCH(staged_a, a, m, top, TILE_M, depth + TILE_K)
        FETCH(staged_b, b, n, left, TILE_N, depth + TILE_K)
        UNROLLED for (int p = 0; p < TILE_K; ++p) {
            float from_a[ITEMS_M];
            float from_b[ITEMS_N];
            READ(from_a, slice_a[turn][p], ITEMS_M, thread_m, THREADS_M)
            READ(from_b, slice_b[turn][p], ITEMS_N, thread_n, THREADS_N)
            UNROLLED for (int j = 0; j < ITEMS_N; ++j) {
                UNROLLED for (int i = 0; i < ITEMS_M; ++i) sums[j][i] += from_a[i] * from_b[j];
            }
        }
    }

    UNROLLED for (int j = 0; j < ITEMS_N; ++j) {
        const int column = left + POSITION(j, thread_n, THREADS_N);
        UNROLLED for (int i = 0; i < ITEMS_M; ++i) {
            const int row = top + POSITION(i, thread_m, THREADS_M);
            if (row < m && column < n) c[column * m + row] -= sums[j][i];
        }
    }
}
